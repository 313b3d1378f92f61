"""Themes laid out for queries, with the engine's slots as the names of items."""

from typing import NamedTuple

import numpy as np

from models.compiled import kernel
from models.posts import starts_of
from models.tcam.settings import TcamSettings
from models.tcam.themes import Themes

FRESH_ITEMS = 128
LEADING = 2
EXTRA_LISTS = 3
# Earlier intervals count as this many events in the running one, however busy the stream is.
CARRIED_EVENTS = 100.0
MOST_CARRIED = 0.9


class Table(NamedTuple):
    """The entries of `Themes` by item. Row 0 stands for every item that the fit did not see."""

    row_of_slot: np.ndarray
    slot_of_row: np.ndarray
    """-1 if the engine has dropped the item."""
    starts: np.ndarray
    context_starts: np.ndarray
    """Where a row's entries for context themes begin."""
    theme: np.ndarray
    probability: np.ndarray
    popularity: np.ndarray
    item_context: np.ndarray
    average_interest: np.ndarray
    """P(v | θ) for the mixture of all users together."""
    smoothing: np.ndarray


class Leading(NamedTuple):
    """[row, rank]: each item's few largest entries for interest themes, then for context themes."""

    theme: np.ndarray
    probability: np.ndarray


class Lists(NamedTuple):
    """The sorted lists of section 4.2, one for each theme, and three more.

    Those hold popularity, the sum of all interest themes and the sum of all context themes.
    """

    starts: np.ndarray
    row: np.ndarray
    probability: np.ndarray
    weights: np.ndarray
    heads: np.ndarray
    seen: np.ndarray
    """The number of the query that last scored each row; that of the latest query is in row 0."""


class Contexts(NamedTuple):
    """θ't of the window's intervals, and of the running one as counts that every event adds to."""

    intervals: np.ndarray
    mixtures: np.ndarray
    theme_counts: np.ndarray
    """Indexed like all themes; zero for interest themes."""
    place_of_slot: np.ndarray
    """Items that the themes do not explain are counted one by one. Place 0 stands for all others."""
    fresh_slots: np.ndarray
    fresh_counts: np.ndarray
    fresh_claims: np.ndarray
    """A count, plus that of the item whose place was taken: the least claim gives way (Space-Saving)."""
    running: np.ndarray
    """One `RUNNING` record."""


RUNNING = np.dtype([("interval", "i8"), ("total", "f8"), ("smoothed", "f8")])


class Query(NamedTuple):
    """The latest query."""

    interests: np.ndarray
    """θu"""
    counts: np.ndarray
    weights: np.ndarray
    """ϑq of Eq. 22, by theme, and last the weight of popularity."""
    asked: np.ndarray
    """One `ASKED` record."""


ASKED = np.dtype([("mixing", "f8"), ("fresh", "f8"), ("interest_smoothed", "f8")])


class Priors(NamedTuple):
    interval: float
    usual_mixing: float
    mixing: float
    mixture: float


class Serving(NamedTuple):
    table: Table
    leading: Leading
    lists: Lists
    contexts: Contexts
    query: Query
    priors: Priors


def serving_of(themes: Themes, slots: np.ndarray, capacity: int, settings: TcamSettings) -> Serving:
    """`slots` holds the slot of each of `themes.item_keys`, or -1; every slot is below `capacity`."""
    entry_rows = themes.entry_items() + 1
    table = _table(themes, entry_rows, slots, capacity)
    lists = _lists(table, entry_rows, themes.interest_count)
    interests = np.zeros(themes.interest_count, np.float32)
    query = Query(interests, interests.copy(), np.zeros(len(themes.totals) + 1), np.zeros(1, ASKED))
    priors = settings.interval, settings.usual_mixing, settings.mixing_prior, settings.mixture_prior
    return Serving(
        table, _leading(table), lists, _contexts(themes, capacity), query, Priors(*map(float, priors))
    )


def widened(serving: Serving, capacity: int) -> Serving:
    table, contexts = serving.table, serving.contexts
    extra = (0, capacity - len(table.row_of_slot))
    return serving._replace(
        table=table._replace(row_of_slot=np.pad(table.row_of_slot, extra)),
        contexts=contexts._replace(place_of_slot=np.pad(contexts.place_of_slot, extra)),
    )


def _after_row_zero(values: np.ndarray, first: int = 0) -> np.ndarray:
    return np.concatenate([np.full(1, first, values.dtype), values])


def _table(themes: Themes, entry_rows: np.ndarray, slots: np.ndarray, capacity: int) -> Table:
    row_of_slot = np.zeros(capacity, np.int32)
    row_of_slot[slots[slots >= 0]] = np.flatnonzero(slots >= 0) + 1
    starts, popularity = _after_row_zero(themes.entry_starts), _after_row_zero(themes.popularity)
    of_interest = themes.entry_theme < themes.interest_count
    rows, counts = (
        entry_rows[of_interest],
        (themes.entry_probability * themes.totals[themes.entry_theme])[of_interest],
    )
    totals, smoothing = themes.totals[: themes.interest_count], themes.smoothing[: themes.interest_count]
    interest_counts = np.bincount(rows, counts, len(popularity)) + popularity * (totals @ smoothing)
    return Table(
        row_of_slot=row_of_slot,
        slot_of_row=_after_row_zero(slots.astype(np.int32), -1),
        starts=starts,
        context_starts=starts[:-1] + np.bincount(rows, minlength=len(popularity)).astype(np.int32),
        theme=themes.entry_theme,
        probability=themes.entry_probability,
        popularity=popularity,
        item_context=_after_row_zero(themes.item_context),
        average_interest=(interest_counts / (totals.sum() or 1)).astype(np.float32),
        smoothing=themes.smoothing,
    )


def _lists(table: Table, entry_rows: np.ndarray, interest_count: int) -> Lists:
    rows, count = len(table.popularity), len(table.smoothing)
    of_context = table.theme >= interest_count
    sums = np.bincount(of_context * rows + entry_rows, table.probability, 2 * rows)
    extras = np.concatenate([table.popularity, sums], dtype=np.float32)
    listed = np.flatnonzero(extras)
    theme = np.concatenate([table.theme, count + listed // rows])
    probability = np.concatenate([table.probability, extras[listed]])
    # The bits of positive floats sort as the floats do.
    order = np.argsort((theme << 32) - probability.view(np.int32))
    return Lists(
        starts=starts_of(np.bincount(theme, minlength=count + EXTRA_LISTS)),
        row=np.concatenate([entry_rows, listed % rows], dtype=np.int32)[order],
        probability=probability[order],
        weights=np.zeros(count + EXTRA_LISTS),
        heads=np.zeros(count + EXTRA_LISTS, np.int64),
        seen=np.zeros(rows, np.int64),
    )


def _leading(table: Table) -> Leading:
    shape = len(table.popularity), 2 * LEADING
    leading = Leading(np.zeros(shape, np.uint16), np.zeros(shape, np.float32))
    _pick_leading(table, leading)
    return leading


@kernel
def _pick_leading(table: Table, leading: Leading) -> None:
    for row in range(len(table.popularity)):
        themes, probabilities = leading.theme[row], leading.probability[row]
        for entry in range(table.starts[row], table.starts[row + 1]):
            theme, probability = table.theme[entry], table.probability[entry]
            first = 0 if entry < table.context_starts[row] else LEADING
            for rank in range(first, first + LEADING):
                if probability > probabilities[rank]:
                    themes[rank], theme = theme, themes[rank]
                    probabilities[rank], probability = probability, probabilities[rank]


def _contexts(themes: Themes, capacity: int) -> Contexts:
    """The running context starts as the window's intervals would have left it."""
    carried = np.zeros(len(themes.intervals))
    for index, mass in enumerate(themes.context_mass.tolist()):
        carried *= min(MOST_CARRIED, CARRIED_EVENTS / (carried.sum() or 1))
        carried[index] = mass
    counts = carried if themes.variant.item_based else carried @ themes.context_mixtures
    theme_counts = np.concatenate([np.zeros(themes.interest_count), counts])
    latest = themes.intervals[-1] if len(themes.intervals) else 0
    return Contexts(
        intervals=themes.intervals,
        mixtures=themes.context_mixtures,
        theme_counts=theme_counts,
        place_of_slot=np.zeros(capacity, np.uint8),
        fresh_slots=np.full(FRESH_ITEMS + 1, -1, np.int32),
        fresh_counts=np.zeros(FRESH_ITEMS + 1),
        fresh_claims=np.zeros(FRESH_ITEMS + 1),
        running=np.array([(latest, counts.sum(), theme_counts @ themes.smoothing)], RUNNING),
    )
