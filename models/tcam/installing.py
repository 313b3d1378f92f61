"""Laying themes out for serving, once for each refit."""

import numpy as np

from models.compiled import kernel
from models.posts import starts_of
from models.tcam.context import carried_share
from models.tcam.serving import (
    ASKED,
    EXTRA_LISTS,
    FRESH_ITEMS,
    LEADING,
    RUNNING,
    Contexts,
    Leading,
    Priors,
    QueryVector,
    Serving,
    SortedLists,
    Table,
)
from models.tcam.settings import TcamSettings
from models.tcam.themes import Themes


def serving_of(themes: Themes, slots: np.ndarray, capacity: int, settings: TcamSettings) -> Serving:
    serving = lay_out(themes, capacity, settings)
    assign_slots(serving, slots)
    return serving


def lay_out(themes: Themes, capacity: int, settings: TcamSettings) -> Serving:
    """For slots below `capacity`. No item has a slot until `assign_slots`."""
    entry_rows = themes.entry_items() + 1
    table = _table(themes, entry_rows, capacity)
    lists = _lists(table, entry_rows, themes.interest_count)
    interests = np.zeros(themes.interest_count, np.float32)
    query = QueryVector(interests, interests.copy(), np.zeros(len(themes.totals) + 1), np.zeros(1, ASKED))
    priors = settings.interval, settings.usual_mixing, settings.mixing_prior, settings.mixture_prior
    return Serving(
        table, _leading(table), lists, _contexts(themes, capacity), query, Priors(*map(float, priors))
    )


def assign_slots(serving: Serving, slots: np.ndarray) -> None:
    """`slots` holds the slot of each of the themes' `item_keys`, or -1."""
    serving.table.slot_of_row[1:] = slots
    serving.table.row_of_slot[slots[slots >= 0]] = np.flatnonzero(slots >= 0) + 1


def _after_row_zero(values: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros(1, values.dtype), values])


def _table(themes: Themes, entry_rows: np.ndarray, capacity: int) -> Table:
    starts, popularity = _after_row_zero(themes.entry_starts), _after_row_zero(themes.popularity)
    of_interest = themes.entry_theme < themes.interest_count
    rows, counts = (
        entry_rows[of_interest],
        (themes.entry_probability * themes.totals[themes.entry_theme])[of_interest],
    )
    totals, smoothing = themes.totals[: themes.interest_count], themes.smoothing[: themes.interest_count]
    interest_counts = np.bincount(rows, counts, len(popularity)) + popularity * (totals @ smoothing)
    return Table(
        row_of_slot=np.zeros(capacity, np.int32),
        slot_of_row=np.full(len(popularity), -1, np.int32),
        starts=starts,
        context_starts=starts[:-1] + np.bincount(rows, minlength=len(popularity)).astype(np.int32),
        theme=themes.entry_theme,
        probability=themes.entry_probability,
        popularity=popularity,
        item_context=_after_row_zero(themes.item_context),
        average_interest=(interest_counts / (totals.sum() or 1)).astype(np.float32),
        smoothing=themes.smoothing,
    )


def _lists(table: Table, entry_rows: np.ndarray, interest_count: int) -> SortedLists:
    rows, count = len(table.popularity), len(table.smoothing)
    of_context = table.theme >= interest_count
    sums = np.bincount(of_context * rows + entry_rows, table.probability, 2 * rows)
    extras = np.concatenate([table.popularity, sums], dtype=np.float32)
    listed = np.flatnonzero(extras)
    theme = np.concatenate([table.theme, count + listed // rows])
    probability = np.concatenate([table.probability, extras[listed]])
    # The bits of positive floats sort as the floats do.
    order = np.argsort((theme << 32) - probability.view(np.int32))
    return SortedLists(
        starts=starts_of(np.bincount(theme, minlength=count + EXTRA_LISTS)),
        row=np.concatenate([entry_rows, listed % rows], dtype=np.int32)[order],
        probability=probability[order],
        weights=np.zeros(count + EXTRA_LISTS),
        heads=np.zeros(count + EXTRA_LISTS, np.int64),
        seen=np.zeros(rows, np.int64),
    )


def _leading(table: Table) -> Leading:
    shape = len(table.popularity), LEADING
    leading = Leading(np.zeros(shape, np.uint16), np.zeros(shape, np.float32))
    _pick_leading(table, leading)
    return leading


@kernel
def _pick_leading(table: Table, leading: Leading) -> None:
    for row in range(len(table.popularity)):
        themes, probabilities = leading.theme[row], leading.probability[row]
        for entry in range(table.starts[row], table.context_starts[row]):
            theme, probability = table.theme[entry], table.probability[entry]
            for rank in range(LEADING):
                if probability > probabilities[rank]:
                    themes[rank], theme = theme, themes[rank]
                    probabilities[rank], probability = probability, probabilities[rank]


def _contexts(themes: Themes, capacity: int) -> Contexts:
    """The running context starts as the window's intervals would have left it."""
    carried = _carried_masses(themes)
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
        running=np.array([(latest, counts.sum())], RUNNING),
    )


def _carried_masses(themes: Themes) -> np.ndarray:
    """What is left of each interval's mass in the last one."""
    masses, gaps = themes.context_mass.tolist(), np.diff(themes.intervals).tolist()
    total, shares = 0.0, []
    for mass, gap in zip(masses, gaps, strict=False):
        shares.append(carried_share(total + mass, gap))
        total = (total + mass) * shares[-1]
    carried: np.ndarray = masses * np.cumprod([1.0, *reversed(shares)])[::-1]
    return carried
