"""The engine's state as people look at it."""

import numpy as np

from models import views
from models.compiled import Record, kernel
from models.items.intervals import look_up
from models.items.records import Withheld
from models.items.side import ItemSide
from models.items.trends import BURSTING, burstiness
from models.lists import Lists
from models.tcam.query import NOW, ask
from models.tcam.summary import ThemeSummary
from models.users.records import WEEKS, Section

CURVE_INTERVALS = 48
_MOST_INTERVALS = 1000
_INTERVALS_AHEAD = 48
_THEME_ITEMS = 10
_INTERESTS = 5
_INTEREST_LABELS = 4
_RELATED = 10


def describe_user(side: ItemSide, name: str, user: Record, shelf: Record) -> views.UserView:
    """Items that have left the item table have no name any more, and are left out."""
    table = side.table
    history = user["history"][: user["lengths"][Section.HISTORY]][::-1]
    slots = table.slots_of_keys(history["key"])
    hidden = table.slots_of_keys(shelf["hidden"][: user["lengths"][Section.HIDDEN]])
    used = zip(slots.tolist(), history["count"].tolist(), history["habit"]["time"].tolist(), strict=True)
    own_interest, interests = _interests(side, slots, np.sqrt(history["habit"]["counts"][:, WEEKS]))
    return views.UserView(
        user=name,
        events=int(user["events"]),
        last_seen=int(user["last_seen"]),
        history=[views.UsedItem(*_names(side, slot), count, time) for slot, count, time in used if slot],
        hidden=[views.NamedItem(*_names(side, slot)) for slot in hidden[hidden > 0].tolist()],
        own_interest=own_interest,
        interests=interests,
    )


def describe_item(side: ItemSide, slot: int) -> views.ItemView:
    """Its intervals run from its first use, at most `_MOST_INTERVALS` back, to now or its last use."""
    catalog = side.table.catalog
    item, latest = catalog.items[slot], int(side.time / catalog.interval)
    intervals = np.arange(max(latest - _MOST_INTERVALS, 0), latest + _INTERVALS_AHEAD)
    cells = look_up(catalog.intervals, catalog.items["key"][[slot]], intervals)
    used = intervals[cells["events"] > 0]
    shown = (intervals >= used.min(initial=latest)) & (intervals <= used.max(initial=latest))
    counts = zip(
        _starts(side, intervals[shown]),
        *(cells[name][shown].tolist() for name in ("events", "users")),
        strict=True,
    )
    weights = item["successor_weights"]
    return views.ItemView(
        *_names(side, slot),
        events=int(item["events"]),
        users=int(item["users"]),
        blocked=bool(item["blocked"]),
        burstiness=float(_burstiness(side, np.array([slot]))[0]),
        intervals=[views.IntervalCount(*count) for count in counts],
        related=_scored(side, item["successors"], weights / (weights.sum() or 1))[:_RELATED],
    )


def describe_trends(side: ItemSide, trending: Lists) -> views.Trends:
    catalog, length = side.table.catalog, trending.length[0]
    latest = int(side.time / catalog.interval)
    intervals = np.arange(max(latest - CURVE_INTERVALS + 1, 0), latest + 1)

    def describe(slots: np.ndarray, scores: np.ndarray) -> list[views.TrendingItem]:
        curves = look_up(catalog.intervals, catalog.items["key"][slots][:, None], intervals)["events"]
        columns = slots.tolist(), scores.tolist(), _burstiness(side, slots).tolist(), curves.tolist()
        return [views.TrendingItem(*_names(side, slot), *rest) for slot, *rest in zip(*columns, strict=True)]

    on_boards = np.unique(catalog.public["boards"])
    on_boards = on_boards[catalog.withheld[on_boards] == Withheld.NO]
    bursts = _burstiness(side, on_boards)
    order = np.argsort(-bursts, kind="stable")[
        : min(trending.entry.shape[1], np.count_nonzero(bursts >= BURSTING))
    ]
    return views.Trends(
        time=side.time,
        interval=catalog.interval,
        starts=_starts(side, intervals),
        popular=describe(side.table.slots_of(trending.items_of(0)), trending.score[0, :length]),
        bursting=describe(on_boards[order], bursts[order]),
    )


def describe_themes(side: ItemSide) -> views.ThemesView:
    def describe(kind: str) -> list[views.Theme]:
        return [
            views.Theme(summary.number, summary.share, items, summary.curve.tolist())
            for summary in side.theme_summaries()
            if summary.kind == kind and (items := _theme_items(side, summary))
        ]

    return views.ThemesView(_starts(side, side.themes.intervals), describe("interest"), describe("context"))


def _interests(
    side: ItemSide, slots: np.ndarray, weights: np.ndarray
) -> tuple[float | None, list[views.Interest]]:
    if not side.themes.interest_count:
        return None, []
    mixing, shares = ask(side.serving, slots, weights, NOW), side.serving.query.interests
    summaries = [summary for summary in side.theme_summaries() if summary.kind == "interest"]
    summaries.sort(key=lambda summary: -shares[summary.number])
    return mixing, [
        views.Interest(summary.number, float(shares[summary.number]), labels)
        for summary in summaries[:_INTERESTS]
        if shares[summary.number] > 1 / len(shares) or len(shares) == 1
        if (labels := [item.label for item in _theme_items(side, summary)[:_INTEREST_LABELS]])
    ]


def _theme_items(side: ItemSide, summary: ThemeSummary) -> list[views.ScoredItem]:
    return _scored(side, side.table.slots_of_keys(summary.item_keys), summary.probabilities)[:_THEME_ITEMS]


def _scored(side: ItemSide, slots: np.ndarray, scores: np.ndarray) -> list[views.ScoredItem]:
    """Without the items that may not be shown."""
    shown = side.table.catalog.withheld[slots] == Withheld.NO
    scored = zip(slots[shown].tolist(), scores[shown].tolist(), strict=True)
    return [views.ScoredItem(*_names(side, slot), score) for slot, score in scored]


def _names(side: ItemSide, slot: int) -> tuple[str, str]:
    return side.table.names[slot], side.table.labels[slot]


def _starts(side: ItemSide, intervals: np.ndarray) -> list[int]:
    starts: list[int] = np.ceil(intervals * side.table.catalog.interval).astype(np.int64).tolist()
    return starts


def _burstiness(side: ItemSide, slots: np.ndarray) -> np.ndarray:
    ratios, catalog = np.empty(len(slots)), side.table.catalog
    _measure_bursts(catalog.public, catalog.items, slots.astype(np.int64), ratios)
    return ratios


@kernel
def _measure_bursts(public: Record, items: np.ndarray, slots: np.ndarray, ratios: np.ndarray) -> None:
    for at, slot in enumerate(slots):
        ratios[at] = burstiness(public, items[slot])
