import pytest

from streams.web.operations import MAX_BODY_BYTES
from streams.web.requests import MOST_EVENTS


@pytest.mark.parametrize(
    ("path", "status", "field"),
    [
        ("recommendations?k=0", 400, "k"),
        ("recommendations?k=1001", 400, "k"),
        ("recommendations?k=ten", 400, "k"),
        ("recommendations?k=1&k=2", 400, "k"),
        ("recommendations?model=oracle", 400, "model"),
        ("recommendations?model=null", 400, "model"),
        ("recommendations?new=perhaps", 400, "new"),
        ("recommendations?exlude=typo", 400, "exlude"),
        ("recommendations?text=drafts+stay+out+of+urls", 400, "text"),
        (f"users/{'x' * 513}", 400, "user"),
        ("items/never-used", 404, "item"),
        ("nowhere", 404, None),
        ("events", 405, None),
    ],
)
def test_a_bad_url_gets_its_status_and_the_field_at_fault(site, path, status, field):
    assert site.request("GET", f"/api/v1/{path}").fault == (status, field)


@pytest.mark.parametrize(
    ("path", "body", "status", "field"),
    [
        ("recommendations", b"{", 400, "body"),
        ("recommendations", b"", 400, "body"),
        ("recommendations", b'{"user": "\xff"}', 400, "body"),
        ("recommendations", b'{"user": "\\ud800"}', 400, "body"),
        ("recommendations", {"exclude": ["a", None]}, 400, "exclude[1]"),
        ("recommendations", {"text": "x" * 10_001}, 400, "text"),
        ("events", {"user": "ann", "action": "shout"}, 400, "action"),
        ("events", [{"user": "ann", "item": "a", "weight": -1}], 400, "[0].weight"),
        ("events", {"item": "orphan"}, 422, "user"),
        ("events", {"user": "ann", "action": "hide"}, 422, "item"),
        ("events", b'{"other": ' + b"[" * 100_000, 400, "body"),
        ("events", [{}] * (MOST_EVENTS + 1), 400, "body"),
        ("events", b" " * (MAX_BODY_BYTES + 1), 413, "body"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_body_gets_its_status_and_the_field_at_fault(site, path, body, status, field):
    assert site.post(path, body).fault == (status, field)


def test_the_largest_body_fits_in_a_kafka_record(site):
    site.send({"user": "wordy", "item": "essay", "text": "x" * (MAX_BODY_BYTES - 100)})
    assert site.user("wordy").json["events"] == 1
