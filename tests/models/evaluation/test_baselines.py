"""The simple rules against plain statements of them."""

from collections import Counter

import numpy as np
import pytest

from models.durations import DAY
from models.evaluation.baselines import bll, rules
from models.evaluation.baselines.fairness import best_so_far
from models.evaluation.stream import NO_ITEM, Stream, Task
from models.planted import plant
from models.posts import Post, Posts
from models.settings import EngineSettings

K = 4
STREAM = Stream(plant(posts=400, users=6, days=5).posts)
TASK = Task(STREAM, EngineSettings(k=K))


def plain_scores(rule, post):
    scores = Counter()
    for event in range(STREAM.items.starts[post]):
        item, age = STREAM.items.values[event], STREAM.time[post] - STREAM.time[STREAM.event_post[event]]
        if rule is rules.popular:
            scores[item] += 0.5 ** (age / DAY)
        elif STREAM.event_user[event] != STREAM.user[post]:
            continue
        elif rule is rules.most_recent:
            scores[item] = event
        elif rule is rules.most_frequent:
            scores[item] += 1
        else:
            scores[item] += (age + 1) ** -0.5
    return scores


@pytest.mark.parametrize("rule", [rules.popular, rules.most_recent, rules.most_frequent, bll.base_level])
def test_a_rule_lists_the_items_that_its_plain_statement_scores_highest(rule, monkeypatch):
    monkeypatch.setattr(rules, "HALF_LIVES", (DAY,))
    monkeypatch.setattr(bll, "DECAYS", (0.5,))
    lists = np.concatenate(list(rule(TASK)))
    for post in range(60, len(STREAM), 7):
        scores = plain_scores(rule, post)
        best = sorted(scores.values(), reverse=True)[:K]
        assert [scores[item] for item in lists[post, : len(best)]] == pytest.approx(best, rel=0.002)
        assert NO_ITEM not in lists[post]


def test_own_items_are_left_out_where_nobody_repeats():
    posts = [Post(f"user{user}", 10 * user + film, [f"film{film}"]) for user in range(9) for film in range(6)]
    lists = np.concatenate(list(rules.most_recent(Task(Stream(Posts.of(posts)), TASK.settings))))
    assert lists[-1].tolist() == [5, NO_ITEM, NO_ITEM, NO_ITEM]


def test_the_setting_that_has_done_best_takes_over():
    useless = (TASK.empty_lists(posts) for posts in STREAM.slices)
    chosen = list(best_so_far(TASK, [useless, rules.popular(TASK)]))
    assert (chosen[0] == NO_ITEM).all()
    assert (chosen[-1] == list(rules.popular(TASK))[-1]).all()
