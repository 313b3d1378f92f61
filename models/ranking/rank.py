"""One list for one user, by any of the models."""

import numpy as np

from models.blend import features
from models.blend.leanings import lean
from models.blend.network import score
from models.compiled import Record, inlined_kernel, integer, kernel
from models.items.counting import never_repeats
from models.ranking import sources
from models.ranking.choice import choose
from models.ranking.records import Request, Scorer, Source
from models.state import State
from models.tcam.query import NOW, ask, terms
from models.tcam.serving import Serving
from models.tcam.threshold import top_items
from models.terec.steps import rate
from models.users.records import Section
from models.words.embedding import add_affinities
from models.words.matching import describe_matches, match_draft
from models.words.tokens import Tokens, has_words

_FROM_TEREC = 4
_FROM_THEME = 8
_SHORT_LIST = 16
_YOUNG_LESSONS = 10_000
_LATEST_FOR_TEREC = 64
_BANNED = 0x80


@kernel
def rank(
    state: State, pool: Record, request: Request, user: Record, time: int, drafts: Tokens, row: int
) -> None:
    """Leave in `pool.best` the list for a user at a time of theirs, who is writing text `row` of `drafts`."""
    catalog, places, withheld = state.catalog, state.places, request.withheld
    reads_draft = request.scorer == Scorer.BLEND and has_words(drafts, row)
    matches = match_draft(state.words, drafts, row) if reads_draft else 0
    pool.scorer, pool.has_draft = request.scorer, matches > 0
    if not user.events and request.scorer != Scorer.BLEND:
        pool.scorer = Scorer.TRENDING.value
    pool.only_new = request.new or (pool.scorer != Scorer.BLEND and never_repeats(catalog.public))

    pool.count = pool.barred_count = 0
    shelf = state.shelves[user.shelf]
    hidden = shelf.hidden[: user.lengths[Section.HIDDEN]]
    sources.bar_hidden(pool, places, catalog.items, catalog.by_key, hidden)
    sources.offer_history(pool, places, withheld, catalog.items, catalog.by_key, user)
    if pool.scorer == Scorer.BLEND:
        _offer_to_blend(state, pool, request, user, matches)
    else:
        sources.offer_trends(pool, places, withheld, catalog.public)
    if pool.scorer == Scorer.TEREC:
        sources.offer_latest(pool, places, withheld, catalog.public, _LATEST_FOR_TEREC)
    elif pool.scorer == Scorer.TCAM:
        _offer_top_of_tcam(state, pool, request, user)
    sources.offer(pool, places, withheld, request.extras)
    sources.bar_earlier(pool, places, catalog.items, user, shelf, pool.own_count)
    sources.fill_up(pool, places, request, catalog.items, catalog.public, user, shelf)
    if pool.scorer == Scorer.TEREC or pool.scorer == Scorer.TCAM:
        # Their scores say nothing of how many users an item has, and one user can make up any number.
        sources.ration_newborn(pool, places, catalog.items, request.k)

    features.describe_items(pool, catalog.items, catalog.public)
    if pool.scorer == Scorer.BLEND:
        _describe_for_blend(state, pool, user, time, drafts, row)
        score(state.network.weights, pool)
    else:
        _score_by_one_model(state.serving, pool, catalog.items, user)
    sources.clear_places(pool, places)
    choose(pool, request.k)


@inlined_kernel
def _offer_to_blend(state: State, pool: Record, request: Request, user: Record, matches: int) -> None:
    places, items, public = state.places, state.catalog.items, state.catalog.public
    withheld, unused = request.withheld, state.network.unused_sources
    if not unused[Source.TRENDS]:
        if _needs_whole_trends(pool, request, state.network):
            sources.offer_trends(pool, places, withheld, public)
        else:
            sources.offer_leading_trends(pool, places, withheld, public)
        sources.offer_newborn(pool, places, withheld, items, public)
    if not unused[Source.SUCCESSORS]:
        sources.offer_successors(pool, places, withheld, items)
    sources.offer(pool, places, withheld, state.words.draft.best[:matches])
    if pool.liked_count and not unused[Source.TEREC]:
        sources.offer_highly_rated(pool, places, withheld, items, public, user, _FROM_TEREC)
    if pool.liked_count and not unused[Source.THEMES]:
        _offer_top_of_theme(state.serving, pool, places, withheld)


@kernel
def _needs_whole_trends(pool: Record, request: Request, network: Record) -> bool:
    """Trends are all that a newcomer has, and a young network has to learn how little their tails count."""
    is_deep = request.new or request.k > _SHORT_LIST
    return bool(is_deep or not pool.liked_count or network.lessons < _YOUNG_LESSONS)


@inlined_kernel
def _describe_for_blend(
    state: State, pool: Record, user: Record, time: int, drafts: Tokens, row: int
) -> None:
    """In this order: `rescale` works in place, a draft adds to what `lean` sets, and traits are copied."""
    catalog = state.catalog
    features.weigh_successors(pool, state.places, catalog.items)
    features.describe_pairs(pool, state.places, catalog.items, catalog.by_key, user)
    features.rescale(pool)
    lean(pool, catalog.items, user, time)
    if pool.has_draft:
        slots = pool.slots[: pool.count]
        describe_matches(state.words, slots, pool.features)
        add_affinities(state.words.embedding, drafts, row, slots, pool.affinities)
    features.describe_user(pool, catalog.public, user, time)
    features.describe_own(pool, user, time)
    features.list_inputs(pool, user)


@kernel
def _score_by_one_model(serving: Serving, pool: Record, items: np.ndarray, user: Record) -> None:
    for at in range(pool.count):
        pool.scores[at] = pool.trending[at]
        if pool.scorer == Scorer.TEREC:
            pool.scores[at] = rate(user, items[pool.slots[at]])
        elif pool.scorer == Scorer.TCAM:
            interest, context = terms(serving, integer(pool.slots[at]))
            pool.interest[at], pool.context[at] = interest, context
            # Trends order the items of which the themes know nothing.
            pool.scores[at] = interest + context + 1e-12 * pool.trending[at]


@inlined_kernel
def _offer_top_of_tcam(state: State, pool: Record, request: Request, user: Record) -> None:
    """The search itself passes over what is hidden or was used long ago, since no depth would cover it."""
    serving, places, withheld, items = state.serving, state.places, request.withheld, state.catalog.items
    ask(serving, pool.liked[: pool.liked_count], pool.liking[: pool.liked_count], NOW)
    wanted, hidden = request.k + pool.only_new * pool.liked_count, user.lengths[Section.HIDDEN]
    passed_over, shelf = pool.barred[:hidden], state.shelves[user.shelf]
    while True:
        _ban(withheld, passed_over, True)
        found = pool.best[: top_items(serving, withheld, pool.best[:wanted], pool.best_scores[:wanted])]
        _ban(withheld, passed_over, False)
        if not (pool.only_new and sources.bar_used(pool, places, items, user, shelf, found)):
            break
        passed_over = pool.barred[: pool.barred_count]
    sources.offer(pool, places, withheld, found)


@kernel
def _ban(withheld: np.ndarray, slots: np.ndarray, banned: bool) -> None:
    """In place, in a bit of its own: a copy for each list would cost more than the search."""
    for slot in slots:
        withheld[slot] = withheld[slot] & ~_BANNED | _BANNED * banned


@kernel
def _offer_top_of_theme(serving: Serving, pool: Record, places: np.ndarray, withheld: np.ndarray) -> None:
    """The likeliest items of the interest theme that best explains the user's latest item."""
    row = serving.table.row_of_slot[pool.liked[0]]
    if serving.leading.probability[row, 0] > 0:
        lists, theme = serving.lists, serving.leading.theme[row, 0]
        count = min(lists.starts[theme + 1] - lists.starts[theme], _FROM_THEME)
        for at in range(count):
            pool.best[at] = max(serving.table.slot_of_row[lists.row[lists.starts[theme] + at]], 0)
        sources.offer(pool, places, withheld, pool.best[:count])
