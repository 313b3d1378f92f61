from tests.chaos import verifier
from tests.chaos.run import run

EVENTS = [("ann", "python", 10), ("bob", "python", 20), ("ann", "rust", 150)]


def test_three_workers_stay_exact_through_a_few_faults(tmp_path):
    kinds = ("kill-in-checkpoint", "freeze", "terminate", "corrupt-data", "age-the-topics")
    flags = ("--session-timeout", "3")
    assert run(tmp_path, seed=1, faults=len(kinds), posts=60_000, users=2000, kinds=kinds, flags=flags) == []


def test_the_verifier_notices_an_event_that_is_lost_doubled_or_moved():
    def differences(events):
        return sorted(verifier.differences(verifier.count(EVENTS, 100), verifier.count(events, 100)))

    assert differences(EVENTS[::-1]) == []
    assert "users ann: sent 2, found 1" in differences(EVENTS[1:])
    assert "items rust: sent 1, found 2" in differences([*EVENTS, EVENTS[2]])
    assert "intervals ('rust', 100): sent (1, 1), found None" in differences(
        [*EVENTS[:2], ("ann", "rust", 50)]
    )


def test_the_verifier_notices_an_older_list_after_a_newer():
    assert verifier.out_of_order([("ann", 1), ("bob", 1), ("ann", 3)]) == []
    assert verifier.out_of_order([("ann", 3), ("ann", 2)]) == ["user ann: version 2 came after 3"]
