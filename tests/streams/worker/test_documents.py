import json

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from models.lists import REASONS, Lists
from streams.worker.documents import documents_of
from tests.engines import lists_of

TEXT = st.text(max_size=6) | st.sampled_from(["\n", '"}\n', "\\", "\u2028"])
SCORE = st.floats(-(2**20), 2**20, width=32) | st.sampled_from([0.9999996, 9.9999996, -1e-9, 10, 1e-6])
ENTRY = st.tuples(TEXT, TEXT, SCORE, st.integers(0, len(REASONS) - 1))
ROWS = st.lists(st.lists(ENTRY, max_size=4), max_size=4)


def plainly(entry):
    item, label, score, reason = entry
    score = float(np.float64(np.float32(score)).round(6))
    return {"item": item, "label": label, "score": score, "reason": REASONS[reason]}


@given(ROWS, TEXT)
@example([[], [("a", "A", 0.41, 0)]], "")
def test_lists_are_json_whatever_their_items_and_scores(rows, user):
    documents = documents_of(lists_of(rows, [user] * len(rows)), "blend", range(7, 7 + len(rows)))
    assert list(map(json.loads, documents)) == [
        {"user": user or None, "version": version, "time": 0, "events": 0, "model": "blend", "items": items}
        for version, items in enumerate(([*map(plainly, row)] for row in rows), 7)
    ]


@pytest.mark.parametrize("score", [np.nan, np.inf, -np.inf, -3e38])
def test_a_score_that_has_overflowed_still_makes_json(score):
    (document,) = documents_of(lists_of([[("a", "a", score, 0)]]), "blend", [1])
    assert abs(json.loads(document)["items"][0]["score"]) <= 1e9


def test_joined_lists_keep_their_own_items():
    parts = [lists_of([[(item, item.upper(), 1, 0)]]) for item in "ab"]
    documents = documents_of(Lists.concatenate(parts).take(np.array([1, 0])), "blend", [1, 2])
    assert [json.loads(document)["items"][0]["label"] for document in documents] == ["B", "A"]
