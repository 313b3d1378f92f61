"""How often each tag has come with each word: P(word | tag), for any candidate.

A word's row knows only its commonest tags. This table also knows that a rare tag goes with a common word.
"""

import numpy as np

from models.compiled import kernel
from models.lanes import WIDTH, inverse_root, load, log2, store

CELLS = 1 << 21
"""Each holds 16 bits that check whose it is, above a count of 16 bits."""
MOST_WORDS = 32
TELLING_IDF = 3.0
MOST_POSTS = 0xFFFF
"""A tag's posts stop where the counts of its words do."""

_COUNT = 0xFFFF
_PRIOR_POSTS = 100
"""A tag's words are smoothed with so many posts of everybody's."""
_NATS_PER_BIT = float(np.log(2))


@kernel
def count_word(cells: np.ndarray, word: int, tag_id: int) -> None:
    """A pair gets an occupied cell by wearing its count down, which is also how the table forgets."""
    place, owner = _place(word, tag_id), _owner(word, tag_id)
    count = cells[place] & _COUNT
    if cells[place] - count == owner:
        cells[place] += count < _COUNT
    else:
        cells[place] = cells[place] - 1 if count > 1 else owner + 1


@kernel
def compare_words(
    cells: np.ndarray, words: np.ndarray, idfs: np.ndarray, tag_ids: np.ndarray, rows: np.ndarray
) -> None:
    """`rows[0]` comes in with each tag's posts, and `rows[1]` is working space.

    `rows[2]` gets the mean log of P(word | tag) / P(word), and `rows[3]` the mean of idf · √P(word | tag).
    """
    posts, counts, likelihood, overlap = rows[0], rows[1], rows[2], rows[3]
    for at in range(0, len(tag_ids), WIDTH):
        store(likelihood, at, log2(load(posts, at) * (1 / _PRIOR_POSTS) + 1) * -len(words))
        store(overlap, at, 0)
    for index, word in enumerate(words):
        for at in range(len(tag_ids)):
            count = cells[_place(word, tag_ids[at])] ^ _owner(word, tag_ids[at])
            counts[at] = count if count <= _COUNT else 0
        lift = np.exp(idfs[index]) / _PRIOR_POSTS
        for at in range(0, len(tag_ids), WIDTH):
            seen = load(counts, at)
            store(likelihood, at, load(likelihood, at) + log2(seen * lift + 1))
            store(overlap, at, load(overlap, at) + seen * inverse_root(seen + 1e-6) * idfs[index])
    share = 1 / (len(words) + 4)
    for at in range(0, len(tag_ids), WIDTH):
        store(likelihood, at, load(likelihood, at) * (share * _NATS_PER_BIT))
        store(overlap, at, load(overlap, at) * inverse_root(load(posts, at) + 1) * share)


@kernel
def _place(word: int, tag_id: int) -> np.uint32:
    """A word's cells lie in the order of slots, so the much used early ones share cache lines."""
    return np.uint32((word >> 1) + tag_id & CELLS - 1)


@kernel
def _owner(word: int, tag_id: int) -> np.uint32:
    return np.uint32((word ^ tag_id) & ~_COUNT)
