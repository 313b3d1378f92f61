from collections import Counter

import numpy as np
import pytest

from models.evaluation.filtering import well_used
from models.evaluation.recall import Scoring
from models.evaluation.stream import Stream
from models.planted import plant
from models.posts import Action, Post, Posts


def test_rows_of_one_user_and_time_are_one_post_and_actions_are_no_events():
    stream = Stream(
        Posts.of(
            [
                Post("ann", 1, ["a"]),
                Post("ann", 1, ["b"], weight=2),
                Post("ann", 2, ["c"], action=Action.HIDE),
                Post("bob", 2, ["a"]),
                Post("ann", 3, ["a"]),
            ]
        )
    )
    assert stream.first_row.tolist() == [0, 3, 4]
    assert stream.items.lengths.tolist() == [2, 1, 1]
    assert stream.is_repeat.tolist() == [False, False, False, True]


def test_recall_counts_the_events_after_the_first_fifth():
    stream = Stream(Posts.of([Post("ann", time, [item]) for time, item in enumerate("aabac")]))
    scoring = Scoring(stream, new=False)
    recall = scoring.recall(np.array([0, 1, 2, 0, 2]), k=2)
    assert (recall.recall_at, recall.recall_repeat, recall.recall_new) == ([0.25, 0.5], 1, 0)
    assert (scoring.ceiling, recall.margin) == (0.5, None)
    assert Scoring(stream, new=True).events.tolist() == [2, 4]


def test_the_interval_covers_the_truth_although_users_differ():
    stream = Stream(Posts.of([Post(f"user{time % 80}", time, ["a"]) for time in range(4000)]))
    scoring, random = Scoring(stream, new=False), np.random.default_rng(0)
    covered = []
    for _ in range(400):
        missed = random.random(4000) > random.random(80)[stream.event_user]
        recall = scoring.recall(missed.astype(int), k=1)
        covered.append(abs(recall.recall - 0.5) <= recall.margin)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.03)


def test_the_filter_keeps_the_largest_part_that_meets_both_limits():
    def events_of(posts):
        return list(zip(posts.user.repeat(posts.items.lengths), posts.items.values, strict=True))

    posts = plant(posts=3000, users=120).posts
    events, rounds = events_of(posts), 0
    while True:
        items, uses = Counter(user for user, _ in set(events)), Counter(item for _, item in events)
        kept = [(user, item) for user, item in events if items[user] >= 15 and uses[item] >= 10]
        if kept == events:
            break
        events, rounds = kept, rounds + 1
    assert rounds > 1
    assert events_of(well_used(posts, 15, 10)) == events != []
