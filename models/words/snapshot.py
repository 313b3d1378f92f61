"""The draft model as plain arrays for `models.packing`, holding only what is in use."""

from typing import NamedTuple

import numpy as np

from models.memory import as_bytes
from models.words.tables import Words, new_words


class _Used(NamedTuple):
    places: np.ndarray
    content: np.ndarray
    """The bytes of a table's rows at those places."""


class WordsSnapshot(NamedTuple):
    posts: float
    tables: list[_Used]


def save(words: Words) -> WordsSnapshot:
    posts = float(words.posts[0])
    tables = []
    for table, in_use in _tables(words):
        # Without text only the tags have been written, and reading the rest would fault its pages in.
        places = np.flatnonzero(in_use[: None if posts or table is words.tags else 0] != 0).astype(np.int32)
        tables.append(_Used(places, as_bytes(table).take(places, axis=0)))
    return WordsSnapshot(posts, tables)


def restore(snapshot: WordsSnapshot, item_capacity: int) -> Words:
    """`item_capacity` covers every slot that was in use."""
    words = new_words(item_capacity)
    words.posts[0] = snapshot.posts
    for (table, _), used in zip(_tables(words), snapshot.tables, strict=True):
        as_bytes(table)[used.places] = used.content
        if table is words.tags:
            # Drafts are numbered from the start again.
            table["draft"][used.places] = 0
    return words


def _tables(words: Words) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each table, with a column that is zero for its unused rows."""
    embedding = words.embedding
    return [
        (words.rows, words.rows["hold"]),
        (words.tags, words.tags["id"]),
        (words.spelled, words.spelled[:, 0]),
        (words.profiles, words.profiles),
        (embedding.word_vectors, embedding.word_energy),
        (embedding.word_energy, embedding.word_energy),
        (embedding.tag_vectors, embedding.tag_energy),
        (embedding.tag_energy, embedding.tag_energy),
    ]
