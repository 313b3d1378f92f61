"""The draft model's memory, whose size does not depend on traffic."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.compiled import kernel
from models.memory import aligned_zeros
from models.posts import Ragged
from models.words.embedding import Embedding, forget_tags, new_embedding
from models.words.profiles import CELLS, MOST_WORDS
from models.words.tokens import tokenise

ROWS = 1 << 18
TAGS_PER_ROW = 19
GRAMS = 1 << 15
TAGS_PER_GRAM = 4
GRAMS_PER_TAG = 21
CANDIDATES = 32
MOST_TAGS = 8
"""Of a post. A wall of tags says little about any of them, and would flush every row that it touches."""
ONE = 512
"""Counts are 16-bit fixed point, and this is a count of one."""
SLOT_BITS = 24
SLOT_MASK = (1 << SLOT_BITS) - 1

ROW = np.dtype(
    [
        ("token", np.uint32),
        ("posts", np.float32),
        ("uses", np.uint16),
        ("hold", np.uint16),
        ("tags", np.uint32, TAGS_PER_ROW),
        ("counts", np.uint16, TAGS_PER_ROW),
    ],
    align=True,
)
"""What is known of one word or pair, in two cache lines: the `posts` that had it, its decayed `uses`, how
many collisions it can `hold` out against, and its commonest `tags` with their decayed `counts`."""

TAG = np.dtype(
    [
        ("id", np.uint32),
        ("posts", np.float32),
        ("draft", np.uint32),
        ("score", np.float32),
        ("shared", np.float32),
        ("gram_count", np.uint16),
        ("grams", np.uint16, GRAMS_PER_TAG),
    ],
    align=True,
)
"""One item slot, in one cache line. Rows name a tag by its `id`: the slot, and above it a count of the slot's
tenants, so a new tenant inherits nothing. `score` and `shared` hold for draft number `draft` only."""

READING = np.dtype(
    [
        ("number", np.uint32),
        ("weight", np.float32),
        ("touched", np.int32),
        ("word_count", np.int32),
        ("words", np.uint32, MOST_WORDS),
        ("idfs", np.float32, MOST_WORDS),
    ]
)
"""A draft's `number`, which tells its marks from older ones without clearing them, the total `weight` of its
known tokens, how many tags they `touched`, and its first telling `words`."""


class Draft(NamedTuple):
    """Working space: what `match_draft` found."""

    reading: np.ndarray
    has_gram: np.ndarray
    touched: np.ndarray
    """The slots of the tags with a score; later, the ids of the tags that are being described."""
    touched_scores: np.ndarray
    best: np.ndarray
    """Item slots, best first. It and `scores` have room for choosing among all that were touched."""
    scores: np.ndarray


class Words(NamedTuple):
    rows: np.ndarray
    tags: np.ndarray
    spelled: np.ndarray
    """For each gram, the ids of the tags spelled with it that were used last."""
    profiles: np.ndarray
    posts: np.ndarray
    """One element: how many posts with text have been learned."""
    draft: Draft
    embedding: Embedding


def new_words(item_capacity: int) -> Words:
    """`item_capacity` is below 2**SLOT_BITS."""
    draft = Draft(
        reading=np.zeros(1, READING),
        has_gram=np.zeros(GRAMS, np.uint8),
        touched=np.zeros(item_capacity, np.uint32),
        touched_scores=np.zeros(item_capacity, np.float32),
        best=np.zeros(item_capacity, np.int32),
        scores=np.zeros(item_capacity, np.float32),
    )
    return Words(
        rows=aligned_zeros(ROWS, ROW),
        tags=aligned_zeros(item_capacity, TAG),
        spelled=np.zeros((GRAMS, TAGS_PER_GRAM), np.uint32),
        profiles=np.zeros(CELLS, np.uint32),
        posts=np.zeros(1),
        draft=draft,
        embedding=new_embedding(item_capacity),
    )


def name_items(words: Words, slots: np.ndarray, names: Sequence[str] | np.ndarray) -> None:
    """Give slots to new items. What their former items had learned is forgotten."""
    if len(slots):
        _name_items(words.tags, slots.astype(np.int32), tokenise(names).grams)
        forget_tags(words.embedding, slots)


@kernel
def _name_items(tags: np.ndarray, slots: np.ndarray, grams: Ragged) -> None:
    for index in range(len(slots)):
        tag = tags[slots[index]]
        # Tenants are numbered from 1, so that no id is 0, which marks an empty place in a row.
        tag.id = ((tag.id >> SLOT_BITS) % 255 + 1) << SLOT_BITS | slots[index]
        tag.posts = 0
        tag.draft = 0
        tag.gram_count = min(grams.starts[index + 1] - grams.starts[index], GRAMS_PER_TAG)
        for place in range(tag.gram_count):
            tag.grams[place] = grams.values[grams.starts[index] + place] >> 1
