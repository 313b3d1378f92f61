"""A request for a list, and the working space in which it is answered."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from models.lanes import WIDTH
from models.users.records import HIDDEN, HISTORY
from models.words.matching import DRAFT_FEATURES


class Scorer(IntEnum):
    BLEND = 0
    TEREC = 1
    TCAM = 2
    TRENDING = 3

    @classmethod
    def of(cls, model: str) -> int:
        return cls.__members__.get(model.upper(), cls.TCAM).value


class Source(IntEnum):
    """Where the blend's candidates come from."""

    HISTORY = 0
    TRENDS = 1
    SUCCESSORS = 2
    TEREC = 3
    THEMES = 4
    DRAFT = 5


Feature = IntEnum(  # type: ignore[misc]
    "Feature",
    [
        # Of any candidate; the draft's features come before these. First, its share of each trend.
        *("SHARE", "SHARE_HOURS", "SHARE_DAYS", "SHARE_MONTH", "NEWCOMERS_HOURS", "NEWCOMERS_WEEK"),
        *("SINCE_USE", "SINCE_BIRTH", "USERS", "LOYALTY"),
        *("FOLLOWS_LAST", "FOLLOWS_RECENT", "TEREC", "THEME_INTEREST", "THEME_CONTEXT", "USED", "PASSED"),
        # Of the user's own items only. First, their decayed counts.
        *("OWN", "OWN_DAY", "OWN_WEEKS", "OWN_YEAR", "OWN_AGE", "OWN_ORDER", "OWN_LAG", "OWN_INTERVALS"),
        *("OWN_REPEATER", "OWN_IDLE"),
        # Of the user, so the same for every candidate.
        *("BIAS", "IDLE", "EVENTS", "BUSY_HOUR", "BUSY_WEEKS", "REPEATER", "MIXING", "TRAFFIC", "HAS_DRAFT"),
    ],
    start=DRAFT_FEATURES,
)
COMMON_FROM = int(Feature.SHARE)
OWN_FROM = int(Feature.OWN)
TRAITS_FROM = int(Feature.BIAS)
FEATURES = DRAFT_FEATURES + len(Feature)

MOST_CANDIDATES = 2048
"""More than the longest list, a history and all hidden items together."""
# Lanes may run past the last candidate; and rows a power of two apart would share their cache sets.
_ROW = MOST_CANDIDATES + WIDTH
SPARE_EXTRAS = 64
BARRED = -1

POOL = np.dtype(
    [
        ("features", "f4", (TRAITS_FROM, _ROW)),
        ("scores", "f4", _ROW),
        ("trending", "f4", _ROW),
        ("slots", "i4", _ROW),
        ("entries", "i4", HISTORY),
        ("barred", "i4", HISTORY + HIDDEN),
        ("liked", "i4", HISTORY),
        ("liking", "f4", HISTORY),
        ("best", "i4", MOST_CANDIDATES),
        ("best_scores", "f4", MOST_CANDIDATES),
        ("traits", "f4", FEATURES),
        ("count", "i8"),
        ("own_count", "i8"),
        ("barred_count", "i8"),
        ("liked_count", "i8"),
        ("best_count", "i8"),
        ("scorer", "i8"),
        ("only_new", "u1"),
        ("has_draft", "u1"),
    ],
    align=True,
)
"""The candidates for one list. The user's own come first, and `entries` has their places in the history.
`liked` and `liking` are the history as TCAM takes it. `best` indexes the candidates that make the list."""


class Request(NamedTuple):
    scorer: int
    k: int
    new: bool
    withheld: np.ndarray
    """The catalog's, or a copy that also withholds what a query filters out."""
    extras: np.ndarray
    """Slots to offer besides the sources', best first."""


class Answers(NamedTuple):
    """`Lists` as kernels write them."""

    events: np.ndarray
    time: np.ndarray
    length: np.ndarray
    slot: np.ndarray
    score: np.ndarray
    reason: np.ndarray

    @classmethod
    def empty(cls, count: int, k: int) -> "Answers":
        by_list = (np.zeros(count, np.int64) for _ in range(3))
        return cls(*by_list, *(np.zeros((count, k), kind) for kind in (np.int32, np.float32, np.uint8)))

    def take(self, rows: np.ndarray) -> "Answers":
        return Answers(*(column[rows] for column in self))
