"""A request for a list, and the working space in which it is answered."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from models.blend.inputs import FEATURES, TRAITS_FROM
from models.lanes import WIDTH
from models.users.records import FINGERPRINTS, HIDDEN, HISTORY
from models.words.tables import MOST_TAGS


class Scorer(IntEnum):
    BLEND = 0
    TEREC = 1
    TCAM = 2
    TRENDING = 3

    @classmethod
    def of(cls, model: str) -> int:
        return cls.__members__.get(model.upper(), cls.TCAM).value


class Source(IntEnum):
    """What the blend draws on apart from its features. Each can be left unused, to measure what it adds."""

    TRENDS = 0
    SUCCESSORS = 1
    TEREC = 2
    THEMES = 3
    LEANINGS = 4


MOST_CANDIDATES = 2048
"""More than the longest list and a history together."""
# Lanes may run past the last candidate; and rows a power of two apart would share their cache sets.
_ROW = MOST_CANDIDATES + WIDTH
SPARE_EXTRAS = 64
LEADS = 8
"""How many of the user's latest items lead to successors."""
BARRED = -1

POOL = np.dtype(
    [
        ("features", "f4", (TRAITS_FROM, _ROW)),
        *((name, "f4", _ROW) for name in ("scores", "trending", "follows_last", "follows_recent")),
        *((name, "f4", _ROW) for name in ("interest", "context", "affinities", "errors")),
        ("slots", "u4", _ROW),
        ("entries", "u4", HISTORY),
        ("barred", "i4", HISTORY + HIDDEN + FINGERPRINTS + MOST_CANDIDATES),
        ("liked", "i4", HISTORY),
        ("liking", "f4", HISTORY),
        ("best", "i4", MOST_CANDIDATES),
        ("best_scores", "f4", MOST_CANDIDATES),
        ("tags", "i4", MOST_TAGS),
        ("inputs", "u4", TRAITS_FROM),
        ("occasion", "f4", WIDTH),
        ("bias", "f4", WIDTH),
        ("traits", "f4", FEATURES),
        ("common_inputs", "i8"),
        ("own_inputs", "i8"),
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
`liked` and `liking` are the history as TCAM takes it, and `interest` and `context` the terms of its Eq. 1.
`affinities` are added to the network's scores. `inputs` lists the features in use: so
many `common_inputs`, and up to `own_inputs` those that only the user's own items have. `best` indexes the
candidates that make the list."""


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

    shard: np.ndarray
    events: np.ndarray
    time: np.ndarray
    length: np.ndarray
    slot: np.ndarray
    score: np.ndarray
    reason: np.ndarray

    @classmethod
    def empty(cls, count: int, k: int) -> "Answers":
        by_list = np.zeros((4, count), np.int64)
        return cls(*by_list, *(np.zeros((count, k), kind) for kind in (np.int32, np.float32, np.uint8)))

    def take(self, rows: np.ndarray) -> "Answers":
        return Answers(*(column[rows] for column in self))
