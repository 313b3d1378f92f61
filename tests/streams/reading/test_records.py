import json

import pytest

from models.packing import pack
from models.posts import Action
from streams.reading import limits
from streams.reading.rejections import diagnosis
from tests.streams.reading.samples import change, enveloped
from tests.streams.reading.verdicts import NOW, TIME, events, is_skipped, read, rejection

PLAIN = {"user": "ann", "item": "python", "time": TIME}


def test_items_match_after_folding_and_keep_their_first_spelling():
    posts = read({"user": 42, "items": ["#Straße", "STRASSE", "Ｇｏ"], "time": "2023-11-14T22:13:20Z"}).posts
    assert (posts.user[0], posts.time[0]) == ("42", TIME)
    assert (list(posts.items.values), list(posts.labels.values)) == (["strasse", "go"], ["Straße", "Ｇｏ"])


def test_exact_items_are_left_as_written():
    assert events(PLAIN | {"item": "#Ab"}, exact_items=True) == [("ann", "#Ab", TIME)]


def test_without_items_the_hashtags_are_the_items_and_the_rest_is_the_text():
    posts = read({"user": "ann", "text": "Shipping #Python today https://example.org/#top"}).posts
    assert (list(posts.items.values), posts.text[0], posts.time[0]) == (["python"], "Shipping today", NOW)


def test_what_was_shown_is_a_post_even_if_nothing_was_taken():
    posts = read({"user": "ann", "text": "no tags", "shown": ["#Rust"]}).posts
    assert (list(posts.items.values), list(posts.shown.values)) == ([], ["rust"])


def test_an_id_is_the_same_as_text_or_number():
    first, second, other, none = read(*(PLAIN | {"id": id_} for id_ in (81, "81", "82", None))).posts.id
    assert first == second != other != none == 0


def test_rows_that_share_a_posts_id_all_count():
    rows = [{"user_id": 1, "post_id": 9, "hashtag": tag} for tag in ("a", "b", "a")]
    first, second, repeat = read(*rows).posts.id
    assert first == repeat != second


def test_a_field_chosen_for_one_role_has_no_other():
    posts = read({"id": "ann", "text": "#a", "weight": "2 kg"}, user_field="id", weight_field="none").posts
    assert (posts.user[0], posts.id[0], posts.weight[0]) == ("ann", 0, 1)


def test_actions_are_honoured_only_where_they_are_addressed_to_us():
    records = [
        {"user": "ann", "action": "forget"},
        {"action": "block", "item": "#Spam"},
        PLAIN | {"action": "hide"},
    ]
    posts = read(*records, actions=True).posts
    assert list(zip(posts.user, posts.action, strict=True)) == [
        ("ann", Action.FORGET),
        ("", Action.BLOCK),
        ("ann", Action.HIDE),
    ]
    assert {rejection(record).reason for record in records} == {"action-not-allowed"}


def test_an_unknown_action_is_a_use_on_a_source_and_a_mistake_on_our_topic():
    assert events(PLAIN | {"action": "click"}) == [("ann", "python", TIME)]
    assert rejection(PLAIN | {"action": "forgett"}, actions=True).field == "action"


@pytest.mark.parametrize(
    "record", [None, b"", b"null", [], {"user": "ann", "text": "no tags"}, PLAIN | {"visibility": "direct"}]
)
def test_nothing_to_learn_is_skipped(record):
    assert is_skipped(record)


@pytest.mark.parametrize(
    ("record", "reason", "field"),
    [
        (b'{"user": "ann", ', "not-json", ""),
        (b'{"user": "\xe9", "item": "a"}', "not-json", ""),
        (b"42", "unknown-shape", ""),
        ({"item": "a"}, "missing-field", "user"),
        ({"user": "ann"}, "missing-field", "item"),
        (PLAIN | {"item": None}, "missing-field", "item"),
        (PLAIN | {"user": ""}, "bad-value", "user"),
        (PLAIN | {"user": True}, "bad-value", "user"),
        (PLAIN | {"user": 1.2345678901234568e18}, "bad-value", "user"),
        (PLAIN | {"item": "#"}, "bad-value", "item"),
        (PLAIN | {"weight": -1}, "bad-value", "weight"),
        (PLAIN | {"weight": "nan"}, "bad-value", "weight"),
        (PLAIN | {"time": "soon"}, "bad-time", "time"),
        (PLAIN | {"time": -1}, "bad-time", "time"),
        (PLAIN | {"time": NOW + 86_401}, "future-time", "time"),
        (PLAIN | {"user": "é" * (limits.ID_BYTES // 2 + 1)}, "over-limit", "user"),
        ({"user": "ann", "items": list(range(limits.ITEMS_PER_POST + 1))}, "over-limit", "item"),
        (PLAIN | {"text": "a" * limits.RECORD_BYTES}, "over-limit", ""),
        (
            b'{"user": "a", "item": "b", "x": ' + b"[" * limits.NESTING + b"]" * limits.NESTING + b"}",
            "over-limit",
            "",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_record_is_rejected_with_its_reason(record, reason, field):
    rejected = rejection(record)
    assert (rejected.reason, rejected.field) == (reason, field)


def test_brackets_in_text_are_not_nesting():
    assert events(PLAIN | {"text": '\\"[{' * 500}) == [("ann", "python", TIME)]


def test_the_largest_post_packs_well_under_a_record():
    names = [f"{number:04}".ljust(100, "x") for number in range(limits.ITEMS_PER_POST)]
    posts = read(
        {"user": "u" * limits.ID_BYTES, "items": names, "shown": names, "text": "😀" * 100_000}
    ).posts
    assert 300_000 < len(pack(posts)) < 400_000


def test_two_halves_of_a_record_never_make_a_whole():
    reading = read(b'{"user": "ann"', b'"item": "a"}', PLAIN, json.dumps(PLAIN).encode() * 2, [PLAIN, PLAIN])
    assert [rejected.index for rejected in reading.rejected] == [0, 1, 3]
    assert list(reading.origin) == [2, 4, 4]


def test_usual_names_need_no_options():
    assert events({"userId": 7, "movieId": 8, "Timestamp": TIME * 1000}) == [("7", "8", TIME)]


def test_dotted_paths_lead_through_objects_and_lists():
    order = {"buyer": {"id": 7}, "lines": [{"sku": "A"}, {"sku": "B"}], "at": [TIME], "stars": "4.5"}
    options = {
        "user_field": "buyer.id",
        "item_field": "lines.sku",
        "time_field": "at.0",
        "weight_field": "stars",
    }
    assert events(order, **options) == [("7", "a", TIME), ("7", "b", TIME)]
    assert read(order, **options).posts.weight[0] == 4.5


def test_where_needs_every_field_to_have_one_of_its_values():
    records = [PLAIN | {"item": kind, "kind": kind, "paid": paid} for kind in "abc" for paid in (True, False)]
    assert [item for _, item, _ in events(*records, where=("kind=a", "kind=b", "paid=true"))] == ["a", "b"]


def test_options_leave_our_own_events_alone_on_our_own_topic_only():
    options = {"user_field": "who", "where": ("kind=like",), "time_unit": "ms"}
    foreign = {"who": "bob", "item": "go", "kind": "like", "time": TIME * 1000}
    own = [PLAIN, PLAIN | {"id": "p1"}]
    assert events(*own, foreign, actions=True, **options) == [("ann", "python", TIME)] * 2 + [
        ("bob", "go", TIME)
    ]
    assert events(*own, foreign, **options) == [("bob", "go", TIME)]


@pytest.mark.parametrize(
    "record",
    [
        enveloped(PLAIN),
        enveloped(json.dumps(PLAIN)),
        b"\0\0\0\0\x07" + json.dumps(PLAIN).encode(),
        json.dumps(PLAIN).encode("utf-8-sig"),
        {"results": [PLAIN], "page": 1},
    ],
)
def test_envelopes_are_opened(record):
    assert events(record) == [("ann", "python", TIME)]


@pytest.mark.parametrize("prefix", ["", "after.", "payload.after."])
def test_only_debeziums_new_rows_are_events(prefix):
    row = {"fan": 7, "band": "Abba", "created_at": TIME * 10**6}
    changes = [change("c", row), change("r", row), change("u", row), change("d", None)]
    reading = read(*map(enveloped, changes), None, user_field=f"{prefix}fan", item_field=f"{prefix}band")
    assert (list(reading.origin), list(reading.posts.time), reading.skipped) == ([0, 1], [TIME, TIME], 3)


def test_where_can_ask_for_debeziums_updates():
    assert events(change("u", PLAIN), change("c", PLAIN | {"user": "bob"}), where=("op=u",)) == [
        ("ann", "python", TIME)
    ]


def test_an_unusable_source_is_diagnosed_by_its_commonest_fault():
    avro = b"\0\0\0\0\x01\x06ann"
    assert "Avro" in diagnosis(read({}, avro, avro).rejected)
    advice = diagnosis(read({"who": {"id": 1}}, user_field="how.id").rejected)
    assert "'who.id'" in advice and "--user-field" in advice
