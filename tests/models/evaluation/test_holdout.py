from collections import Counter
from itertools import count

import numpy as np
import pytest

from models.evaluation.holdout import HOLDOUT_MODELS, Holdout, measure
from models.evaluation.holdout_scans import train_popular
from models.evaluation.holdout_split import Fold, split
from models.evaluation.holdout_topics import ranker_of
from models.planted import plant
from models.posts import Post, Posts
from models.tcam.cuboid import Cells
from models.tcam.job import RefitJob
from models.tcam.settings import TcamSettings, Variant
from tests.tcam_data import SMALL, random_cells

SETTINGS = TcamSettings(interest_themes=24, context_themes=12)


@pytest.fixture(scope="module")
def holdout():
    holdout = Holdout(plant(posts=8000, users=150, text=False).posts, SETTINGS, seed=0)
    del holdout.folds[2:]
    return holdout


@pytest.fixture(scope="module")
def ndcg(holdout):
    return {model: holdout.score(model, 5, count().__next__).ndcg[:, 4].mean() for model in HOLDOUT_MODELS}


def held_out(fold):
    asking = fold.queries.user[fold.test_query], fold.queries.interval[fold.test_query]
    return list(zip(*asking, fold.test_item, strict=True))


def excluded(fold, query):
    return set(fold.queries.excluded[fold.queries.excluded_from[query] : fold.queries.excluded_to[query]])


def test_each_cell_is_held_out_once_and_each_users_interval_is_split_evenly():
    cells = random_cells(0, events=2000)
    folds = list(split(cells, 5, 0))
    everything = Counter(cell for fold in folds for cell in held_out(fold))
    assert (len(everything), max(everything.values())) == (cells.size, 1)
    sizes = Counter(cell[:2] for cell in everything)
    for fold in folds:
        assert set(zip(*fold.training[:3], strict=True)) == set(everything) - set(held_out(fold))
        tested = Counter(cell[:2] for cell in held_out(fold))
        assert all(abs(tested[group] - size / 5) < 1 for group, size in sizes.items())


@pytest.mark.parametrize("repeats", [True, False])
def test_only_items_that_cannot_be_hits_are_excluded(repeats):
    steps = np.arange(200)
    cells = Cells.of_events(steps % 2, steps // 50, steps % 50 if repeats else steps, np.ones(200))
    fold = next(split(cells, 5, 0))
    for query, (user, interval) in enumerate(zip(*fold.queries[:2], strict=True)):
        own = (fold.training.user == user) & ((fold.training.interval == interval) | (not repeats))
        assert excluded(fold, query) == set(fold.training.item[own])


def test_the_measures_of_a_worked_example():
    fold = Fold(None, None, None, test_query=np.array([0, 0, 1]), test_item=np.array([5, 7, 9]))
    precision, ndcg, f1 = measure(np.array([[5, 6, 7], [1, -1, -1]]), fold)
    np.testing.assert_allclose(precision, np.array([1, 1 / 2, 2 / 3]) / 2)
    np.testing.assert_allclose(ndcg, np.array([1, 1 / 1.63093, 1.5 / 1.63093]) / 2, rtol=1e-5)
    np.testing.assert_allclose(f1, np.array([2 / 3, 1 / 2, 4 / 5]) / 2)


def test_popular_ranks_by_users_in_the_interval():
    fold = next(split(random_cells(0), 5, 0))
    for query, items in enumerate(train_popular(fold, SMALL, 0)(fold.queries, 3)):
        users = np.bincount(
            fold.training.item[fold.training.interval == fold.queries.interval[query]], None, 40
        )
        users[list(excluded(fold, query))] = -1
        assert users[items].tolist() == sorted(users, reverse=True)[:3]


def test_tcam_beats_the_models_that_know_only_the_user_or_only_the_time(ndcg):
    assert min(ndcg[variant] for variant in Variant) > max(ndcg[m] for m in ("ut", "tt", "bprmf", "popular"))


def test_every_baseline_learns(ndcg):
    # A random list of five of the 260 items scores about 0.01.
    assert min(ndcg.values()) > 0.15
    assert ndcg["bptf"] > ndcg["bprmf"], "it knows the time too"


@pytest.mark.parametrize("model", ["w-ttcam", "bprmf", "bptf"])
def test_the_same_seed_gives_the_same_result(model):
    posts = plant(posts=300, users=20, text=False).posts
    first, second = (Holdout(posts, SETTINGS, 3, folds=2).score(model, 5, count().__next__) for _ in range(2))
    assert (first.ndcg == second.ndcg).all()


def test_an_incremental_refit_comes_within_two_percent_of_a_cold_fit(holdout):
    def score(fold, warm):
        cells, job = fold.training, RefitJob(fold.training, SETTINGS, Variant.TTCAM, 0)
        if warm:
            earlier = cells.take(np.argsort(cells.interval)[: int(cells.size / (1 + SETTINGS.refit_share))])
            job = RefitJob(
                cells, SETTINGS, Variant.TTCAM, 0, RefitJob(earlier, SETTINGS, Variant.TTCAM, 0).run()
            )
        assert job.warm == warm
        return measure(ranker_of(job, fold.shape[2])(fold.queries, 5), fold)[1, 4]

    warm, cold = (sum(score(fold, warm) for fold in holdout.folds) for warm in (True, False))
    assert warm > 0.98 * cold


@pytest.mark.parametrize("posts", [[], [Post("ann", 0, ["python"])]])
def test_too_few_events_are_refused(posts):
    with pytest.raises(ValueError, match="too few events"):
        Holdout(Posts.of(posts), SETTINGS, 0)
