"""A user in memory. Their stored row is the same bytes, without the unused ends of the sections."""

from enum import IntEnum

import numpy as np

from models.durations import DAY, HOUR
from models.lanes import WIDTH

HISTORY = 128
HIDDEN = 4096
PASSED = 32
POST_IDS = 64
TICKETS = 16
FILTER_WORDS = 256
FINGERPRINTS = 4096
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
    """Once the history is full: a Bloom filter of every item that has been in it, then their fingerprints.

    Rows that were stored before there were fingerprints have none, until their filter starts again.
    """
    HIDDEN = 2
    PASSED = 3
    POST_IDS = 4
    TICKETS = 5


_SECTIONS = [
    ("history", ENTRY, HISTORY + 1),
    ("earlier", "i8", FILTER_WORDS),
    ("hidden", "i8", 0),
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
    ("next_post_id", "u1"),
    ("run", "u1"),
    ("lengths", "u2", len(Section)),
    ("listed_blocks", "i8"),
    ("signature", "i8", SIGNATURE_WORDS),
    ("factors", "f4", WIDTH),
    ("taste", "f4", WIDTH),
]

HEADER = np.dtype(_HEADER)
"""`signature` is a Bloom filter of the last published list, and `listed_blocks` the digest of the blocked
items at that time. `last_post` is as the producer dated it, and `last_seen` as far as it can be believed.
`run` is how many of the history's latest items were used since a post was last dated in another interval."""

USER = np.dtype([*_HEADER, ("identity", "i8"), ("shard", "i8"), ("shelf", "i8"), *_SECTIONS])
"""Not stored: `identity` and `shard`, which follow from the name, and `shelf`, their place in the cache."""

SHELF = np.dtype([("fingerprints", "u4", FINGERPRINTS), ("hidden", "i8", HIDDEN)])
"""The rest of the sections that are long for a few users. It takes memory only as far as it is used."""

SECTION_STARTS = np.array([USER.fields[name][1] for name, _, _ in _SECTIONS])  # type: ignore[index]
ENTRY_SIZES = np.array([np.dtype(kind).itemsize for _, kind, _ in _SECTIONS])  # type: ignore[call-overload]
SECTION_LIMITS = np.array([HISTORY, FILTER_WORDS + FINGERPRINTS // 2, HIDDEN, PASSED, POST_IDS, TICKETS])
UNSHELVED = np.array([length for _, _, length in _SECTIONS])
"""How many entries of each section lie in `USER`. Any more lie on the shelf, from `SHELF_STARTS`."""
SHELF_STARTS = np.array([0, SHELF.fields["fingerprints"][1], SHELF.fields["hidden"][1], 0, 0, 0])  # type: ignore[index]
