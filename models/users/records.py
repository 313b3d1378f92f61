"""A user in memory. Their stored row is the same bytes, without the unused ends of the sections."""

from enum import IntEnum

import numpy as np

from models.durations import DAY, HOUR
from models.lanes import WIDTH

HISTORY = 128
HIDDEN = 256
PASSED = 32
POST_IDS = 64
TICKETS = 16
FILTER_WORDS = 256
SIGNATURE_WORDS = 8
OWN_RATES = 1 / np.array([HOUR, DAY, 14 * DAY, 365 * DAY], np.float64)
"""Halvings a second of a user's own decayed counts."""
OWN_TRENDS = len(OWN_RATES)
HOURS, DAYS, WEEKS, YEARS = range(OWN_TRENDS)

HABIT = np.dtype([("time", "u4"), ("intervals", "u4"), ("counts", "f4", OWN_TRENDS)])
"""Decayed counts as of the latest `time`, and a bit for each of the 32 intervals up to it that had a use."""

ENTRY = np.dtype(
    [
        ("key", "i8"),
        ("habit", HABIT),
        ("count", "u4"),
        ("slot", "i4"),
    ]
)
"""One item of a history. `slot` is a guess, to be checked against `key`: slots differ between workers."""

TICKET = np.dtype([("key", "i8"), ("place", "u4"), ("stamp", "u4")])
"""An event that entered the reservoir. It is still there if its place still bears its stamp."""

PASS = np.dtype([("key", "i8"), ("weight", "f8")])


class Section(IntEnum):
    HISTORY = 0
    """Least recently used first."""
    EARLIER = 1
    """Once the history is full: a Bloom filter of every item that has been in it."""
    HIDDEN = 2
    PASSED = 3
    POST_IDS = 4
    TICKETS = 5


_SECTIONS = [
    ("history", ENTRY, HISTORY + 1),
    ("earlier", "i8", FILTER_WORDS),
    ("hidden", "i8", HIDDEN),
    ("passed", PASS, PASSED),
    ("post_ids", "u8", POST_IDS),
    ("tickets", TICKET, TICKETS),
]
_HEADER = [
    ("forgotten_before", "i8"),
    ("events", "i8"),
    ("habit", HABIT),
    ("posts", "i8"),
    ("last_post", "u4"),
    ("last_seen", "u4"),
    ("repeat_rate", "f4"),
    ("usual_gap", "f4"),
    ("earlier_count", "u2"),
    ("next_post_id", "u2"),
    ("lengths", "u2", len(Section)),
    ("listed_blocks", "i8"),
    ("signature", "i8", SIGNATURE_WORDS),
    ("factors", "f4", WIDTH),
    ("taste", "f4", WIDTH),
]

HEADER = np.dtype(_HEADER)
"""`signature` is a Bloom filter of the last published list, and `listed_blocks` the digest of the blocked
items at that time. `last_post` is as the producer dated it, and `last_seen` as far as it can be believed."""

USER = np.dtype([*_HEADER, ("identity", "i8"), ("shard", "i8"), *_SECTIONS])
"""`identity` and `shard` follow from the user's name, and are not stored."""

SECTION_STARTS = np.array([USER.fields[name][1] for name, _, _ in _SECTIONS])  # type: ignore[index]
ENTRY_SIZES = np.array([np.dtype(kind).itemsize for _, kind, _ in _SECTIONS])  # type: ignore[call-overload]
SECTION_LIMITS = np.array([HISTORY, FILTER_WORDS, HIDDEN, PASSED, POST_IDS, TICKETS])
