"""One list for one user, by any of the models."""

import numpy as np

from models.blend import features
from models.blend.network import score, softmax
from models.compiled import Record, kernel
from models.items.counting import never_repeats
from models.ranking import sources
from models.ranking.choice import choose
from models.ranking.records import Feature, Request, Scorer, Source
from models.state import State
from models.tcam.query import NOW, ask, terms
from models.tcam.quick import quick_terms
from models.tcam.serving import Serving
from models.tcam.threshold import top_items
from models.terec.steps import rate
from models.words.embedding import add_affinities
from models.words.matching import describe_matches, match_draft
from models.words.tokens import Tokens

_FROM_TEREC = 8
_FROM_THEME = 8
_LIKED_FOR_THEMES = 24
_LATEST_FOR_TEREC = 256


@kernel
def rank(
    state: State, pool: Record, request: Request, user: Record, time: int, drafts: Tokens, row: int
) -> None:
    """Leave in `pool.best` the list for a user at a time of theirs, who is writing text `row` of `drafts`."""
    catalog, places, withheld = state.catalog, state.places, request.withheld
    matches = match_draft(state.words, drafts, row) if request.scorer == Scorer.BLEND else 0
    pool.scorer, pool.has_draft = request.scorer, matches > 0
    if not user.events and request.scorer != Scorer.BLEND:
        pool.scorer = Scorer.TRENDING.value
    pool.only_new = request.new or (pool.scorer != Scorer.BLEND and never_repeats(catalog.public))

    pool.count = pool.barred_count = 0
    sources.bar_hidden(pool, places, catalog.items, catalog.index, user)
    sources.offer_history(pool, places, withheld, catalog.items, catalog.index, user)
    if pool.scorer == Scorer.BLEND:
        _offer_to_blend(state, pool, withheld, user, matches)
    else:
        sources.offer_trends(pool, places, withheld, catalog.public)
    if pool.scorer == Scorer.TEREC:
        sources.offer_latest(pool, places, withheld, catalog.public, _LATEST_FOR_TEREC)
    elif pool.scorer == Scorer.TCAM:
        _offer_top_of_tcam(state.serving, pool, places, request)
    sources.bar_earlier(pool, places, catalog.items, user, pool.own_count)
    sources.fill_up(pool, places, request, catalog.items, catalog.public, user)

    features.describe_items(pool, catalog.items, catalog.public)
    if pool.scorer == Scorer.BLEND:
        _score_by_blend(state, pool, user, time)
        if pool.has_draft:
            add_affinities(state.words.embedding, drafts, row, pool.slots[: pool.count], pool.scores)
        softmax(pool.scores, pool.count)
    else:
        _score_by_one_model(state.serving, pool, catalog.items, user)
    sources.clear_places(pool, places)
    choose(pool, pool.scores, request.k)


@kernel
def _offer_to_blend(state: State, pool: Record, withheld: np.ndarray, user: Record, matches: int) -> None:
    places, items, public = state.places, state.catalog.items, state.catalog.public
    unused = state.network.unused_sources
    if not unused[Source.TRENDS]:
        sources.offer_trends(pool, places, withheld, public)
    if not unused[Source.SUCCESSORS]:
        sources.offer_successors(pool, places, withheld, items)
    if not unused[Source.DRAFT]:
        sources.offer_all(pool, places, withheld, state.words.draft.best[:matches])
    if user.events and not unused[Source.TEREC]:
        sources.offer_highly_rated(pool, places, withheld, items, public, user, _FROM_TEREC)
    if user.events and not unused[Source.THEMES]:
        _offer_top_of_theme(state.serving, pool, places, withheld)


@kernel
def _score_by_blend(state: State, pool: Record, user: Record, time: int) -> None:
    catalog = state.catalog
    sources.weigh_successors(pool, state.places, catalog.items)
    features.describe_pairs(pool, state.places, catalog.items, catalog.index, user)
    mixing = _weigh_themes(state.serving, pool, pool.count)
    features.rescale(pool)
    if pool.has_draft:
        describe_matches(state.words, pool.slots[: pool.count], pool.features)
    features.describe_user(pool, catalog.public, user, time, mixing)
    features.describe_own(pool, user, time)
    score(state.network, pool)


@kernel
def _score_by_one_model(serving: Serving, pool: Record, items: np.ndarray, user: Record) -> None:
    for at in range(pool.count):
        pool.scores[at] = pool.trending[at]
        if pool.scorer == Scorer.TEREC:
            pool.scores[at] = rate(user, items[pool.slots[at]])
        elif pool.scorer == Scorer.TCAM:
            interest, context = terms(serving, np.int64(pool.slots[at]))
            pool.features[Feature.THEME_INTEREST, at], pool.features[Feature.THEME_CONTEXT, at] = (
                interest,
                context,
            )
            # Trends order the items of which the themes know nothing.
            pool.scores[at] = interest + context + 1e-12 * pool.trending[at]


@kernel
def _offer_top_of_tcam(serving: Serving, pool: Record, places: np.ndarray, request: Request) -> None:
    ask(serving, pool.liked[: pool.liked_count], pool.liking[: pool.liked_count], NOW)
    wanted = request.k + pool.barred_count
    found = top_items(serving, request.withheld, pool.best[:wanted], pool.best_scores[:wanted])
    sources.offer_all(pool, places, request.withheld, pool.best[:found])


@kernel
def _weigh_themes(serving: Serving, pool: Record, candidates: int) -> float:
    liked = min(pool.liked_count, _LIKED_FOR_THEMES)
    interest, context = pool.features[Feature.THEME_INTEREST], pool.features[Feature.THEME_CONTEXT]
    return quick_terms(
        serving, pool.liked[:liked], pool.liking[:liked], pool.slots[:candidates], interest, context
    )


@kernel
def _offer_top_of_theme(serving: Serving, pool: Record, places: np.ndarray, withheld: np.ndarray) -> None:
    """The likeliest items of the user's strongest interest."""
    _weigh_themes(serving, pool, 0)
    counts, lists, strongest = serving.query.counts, serving.lists, 0
    for theme in range(len(counts)):
        strongest = theme if counts[theme] > counts[strongest] else strongest
    for row in lists.row[lists.starts[strongest] : lists.starts[strongest + 1]][:_FROM_THEME]:
        sources.offer(pool, places, withheld, np.int32(max(serving.table.slot_of_row[row], 0)))
