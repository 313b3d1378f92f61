import json

import pytest

from streams.errors import UserError
from tests.running import terec


def test_figures_are_what_the_written_lists_give(evaluate, file, posts, tmp_path):
    found = json.loads(evaluate(file, "--json", "--k", 3, "--lists", tmp_path / "lists"))
    lists = [json.loads(line) for line in (tmp_path / "lists").read_text().splitlines()]
    assert [(one["user"], one["time"]) for one in lists] == [(post["user"], post["time"]) for post in posts]
    hits = [item in one["items"] for post, one in zip(posts, lists, strict=True) for item in post["items"]]
    scored = hits[len(hits) // 5 :]
    blend, half_typed, published, factors, themes, *baselines = found["results"]
    assert (found["scored"], blend["recall"]) == (len(scored), sum(scored) / len(scored))
    assert (half_typed["lists"], published["lists"]) == ("half-typed", "published")
    assert (factors["model"], themes["model"]) == ("terec", "ttcam")
    assert half_typed["recall"] < blend["recall"]
    assert found["lead"]["difference"] == pytest.approx(
        blend["recall"] - max(one["recall"] for one in baselines)
    )


def test_the_same_seed_prints_the_same_table_in_another_process(evaluate, file):
    options = [file, "--model", "terec", "--model", "rmfx", "--published"]
    table = evaluate(*options)
    assert "terec, published" in table
    assert table == terec("evaluate", *options).stdout != evaluate(*options, "--seed", 1)


def test_new_scores_only_items_new_to_the_user_and_the_filter_thins_the_file(evaluate, file):
    whole, new, filtered = (
        json.loads(evaluate(file, "--json", "--model", "popular", *options))
        for options in ([], ["--new"], ["--filter", "15-10"])
    )
    assert new["scored"] == round(whole["scored"] * (1 - whole["repeats"]))
    assert new["results"][0]["recall"] > whole["results"][0]["recall_new"]
    assert 0 < filtered["events"] < whole["events"]


@pytest.mark.parametrize(("protocol", "measure"), [("stream", "recall"), ("holdout", "ndcg")])
def test_a_sweep_runs_and_times_each_value(evaluate, file, protocol, measure):
    options = ["--json", "--model", "ttcam", "--protocol", protocol, "--fit-iterations", 5]
    short, long = json.loads(evaluate(file, *options, "--sweep", "interval=1d,2w"))["results"]
    assert (short["setting"], long["setting"]) == ("interval=1d", "interval=2w")
    assert "seconds" in short
    (alone,) = json.loads(evaluate(file, *options, "--interval", "2w"))["results"]
    assert short[measure] != long[measure] == alone[measure]


def test_a_file_of_one_event_is_evaluated(evaluate, tmp_path):
    (tmp_path / "one.csv").write_text("user,item,time\nann,tea,1700000000\n")
    options = ["--json", "--model", "all", "--published", "--report", tmp_path / "report.html"]
    assert {
        result["recall"] for result in json.loads(evaluate(tmp_path / "one.csv", *options))["results"]
    } == {0}


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("--model bprmf", "no model of the stream protocol"),
        ("--protocol holdout --new", "belong to the stream protocol"),
        ("--filter 15", "as in 15-10"),
        ("--filter 1000-1000", "leaves no events"),
        ("--sweep intervall=1d", "did you mean interval"),
        ("--sweep interest-themes=5,0", "must be between"),
        ("--sweep interval", "not a duration"),
        ("--model bll --published", "publish no lists"),
        ("--k 0", "must be between"),
        ("--lists /nowhere/lists", "Cannot write /nowhere/lists"),
    ],
)
def test_a_mistake_is_explained_and_leaves_a_former_report_alone(evaluate, file, tmp_path, options, advice):
    (tmp_path / "report").write_text("former")
    with pytest.raises(UserError, match=advice):
        evaluate(file, "--report", tmp_path / "report", *options.split())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["former"]


def test_a_file_of_actions_alone_has_nothing_to_score(evaluate, tmp_path):
    (tmp_path / "hide.jsonl").write_text(
        '{"user": "ann", "item": "tea", "action": "hide", "time": 1700000000}'
    )
    with pytest.raises(UserError, match="no event to score"):
        evaluate(tmp_path / "hide.jsonl")


def test_hidden_and_blocked_items_leave_the_engines_lists(evaluate, tmp_path):
    events = [{"user": "ann", "items": ["tea", "rust", "spam"]}] * 3
    events += [{"user": "ann", "item": "rust", "action": "hide"}, {"item": "spam", "action": "block"}]
    events += [{"user": "ann", "item": "tea"}]
    lines = [json.dumps({**event, "time": 1700000000 + 60 * turn}) for turn, event in enumerate(events)]
    (tmp_path / "events.jsonl").write_text("\n".join(lines))
    evaluate(tmp_path / "events.jsonl", "--lists", tmp_path / "lists")
    lists = [json.loads(line)["items"] for line in (tmp_path / "lists").read_text().splitlines()]
    assert [len(items) for items in lists] == [0, 3, 3, 1]


def test_the_input_is_never_overwritten(evaluate, file):
    with pytest.raises(UserError, match="overwrite"):
        evaluate(file, "--lists", file)
