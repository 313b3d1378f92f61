"""The cut: the best k candidates, each with the reason why it is there."""

from models.blend.inputs import Feature
from models.compiled import Record, inlined_kernel, integer, kernel
from models.items.records import TREND_USERS, Catalog
from models.items.trends import BURSTING, burstiness, is_trending, usual_share
from models.lists import Reason
from models.ranking.records import Answers, Scorer
from models.selecting import select_best
from models.state import State
from models.tcam.quick import fold_in_quickly, quick_interest
from models.tcam.serving import Serving
from models.users.earlier import surely_used_earlier
from models.words.matching import RELATIVE

# A draft's score for the item, as a share of its best; more if the item has been used before anyway.
_MATCHES_DRAFT, _OWN_MATCHES_DRAFT = 0.05, 0.3
# A chance speaks for an item if it is this high, and so many times the item's share of all use.
_TELLING_CHANCE = 0.01
_TELLING_LIFT = 3
# Half of TeRec's margin.
_HIGH_RATING = 0.5
_LIKED_FOR_THEMES = 16


@kernel
def choose(pool: Record, k: int) -> None:
    pool.best_count = select_best(pool.scores[: pool.count], k, pool.best, pool.best_scores)


@inlined_kernel
def write_answer(answers: Answers, row: int, pool: Record, state: State, user: Record) -> None:
    if pool.scorer == Scorer.BLEND:
        _weigh_interests(pool, state.serving)
    _write(answers, row, pool, state.catalog, user, state.shelves[user.shelf])


@inlined_kernel
def _weigh_interests(pool: Record, serving: Serving) -> None:
    """The blend gains nothing from TCAM's term, so it is found only for what is in the list and new."""
    liked, total = min(pool.liked_count, _LIKED_FOR_THEMES), 0.0
    for at in pool.best[: pool.best_count]:
        if at >= pool.own_count:
            total = total or fold_in_quickly(serving, pool.liked[:liked], pool.liking[:liked])
            pool.interest[at] = quick_interest(serving, integer(pool.slots[at])) / total


@kernel
def _write(answers: Answers, row: int, pool: Record, catalog: Catalog, user: Record, shelf: Record) -> None:
    answers.events[row], answers.time[row] = user.events, catalog.public.clock.now
    answers.shard[row], answers.length[row] = user.shard, pool.best_count
    for rank in range(pool.best_count):
        at = integer(pool.best[rank])
        answers.slot[row, rank], answers.score[row, rank] = pool.slots[at], pool.best_scores[rank]
        item = catalog.items[pool.slots[at]]
        is_used = at < pool.own_count or surely_used_earlier(user, shelf, item.key)
        answers.reason[row, rank] = _reason(pool, at, item, catalog.public, is_used)


@kernel
def _reason(pool: Record, at: int, item: Record, public: Record, is_used: bool) -> int:
    """The most telling of the reasons that are true, among those that the model went by."""
    features, is_blend = pool.features, pool.scorer == Scorer.BLEND
    least_match = _OWN_MATCHES_DRAFT if is_used else _MATCHES_DRAFT
    if is_blend and pool.has_draft and features[RELATIVE, at] > least_match:
        return Reason.MATCHES_DRAFT.value
    if is_used and pool.scorer != Scorer.TRENDING:
        return Reason.USED_BEFORE.value
    if pool.scorer == Scorer.TEREC and pool.scores[at] > 0:
        return Reason.MATCHES_INTERESTS.value
    if pool.scorer == Scorer.TCAM and pool.interest[at] > pool.context[at]:
        return Reason.MATCHES_INTERESTS.value
    if burstiness(public, item) >= BURSTING:
        return Reason.BURSTING.value
    is_personal = is_blend and pool.liked_count > 0 and item.users >= TREND_USERS
    telling = max(_TELLING_CHANCE, _TELLING_LIFT * usual_share(public, item))
    if is_personal and max(pool.follows_last[at], pool.follows_recent[at]) > telling:
        return Reason.FOLLOWS_YOURS.value
    if is_personal and pool.interest[at] > telling:
        return Reason.MATCHES_INTERESTS.value
    if is_trending(public, item, integer(pool.slots[at])):
        return Reason.TRENDING.value
    if is_personal and features[Feature.TEREC, at] > _HIGH_RATING:
        return Reason.MATCHES_INTERESTS.value
    return Reason.USED_BEFORE.value if is_used else Reason.USED_BY_OTHERS.value
