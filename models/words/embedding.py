"""Vectors for words and tags, whose product corrects what the ranker makes of the counts.

They learn from the ranker's own gradient, so like its weights they belong to one worker.
"""

from typing import NamedTuple

import numpy as np

from models.compiled import kernel
from models.lanes import WIDTH, Lanes, load, spread, store, total
from models.words.tokens import PAIR, Tokens, span

VECTORS = 1 << 15
DIMENSIONS = 2 * WIDTH

_STEP = 0.15
_NEGLIGIBLE_GRADIENT = 0.01
_FIRST_ENERGY = 0.01
_MOST_ENERGY = 25.0
"""Adagrad's sums stop here, so that the vectors go on following the stream."""
_STARTS = np.random.default_rng(0).normal(0, 0.1, (251, DIMENSIONS)).astype(np.float32)


class Embedding(NamedTuple):
    """The energies are Adagrad's sums of squared gradients, and zero for a vector that never learned."""

    word_vectors: np.ndarray
    word_energy: np.ndarray
    tag_vectors: np.ndarray
    tag_energy: np.ndarray
    draft_vector: np.ndarray


def new_embedding(item_capacity: int) -> Embedding:
    shapes = (VECTORS, DIMENSIONS), VECTORS, (item_capacity, DIMENSIONS), item_capacity, DIMENSIONS
    return Embedding(*(np.zeros(shape, np.float32) for shape in shapes))


def forget_tags(embedding: Embedding, slots: np.ndarray) -> None:
    learned = slots[embedding.tag_energy[slots] > 0]
    embedding.tag_vectors[learned] = embedding.tag_energy[learned] = 0


@kernel
def add_affinities(
    embedding: Embedding, tokens: Tokens, row: int, slots: np.ndarray, scores: np.ndarray
) -> None:
    """Add to the score of each of `slots` the product of its vector and that of text number `row`."""
    text = tokens.words.values[span(tokens.words, row)]
    low = high = spread(0)
    for token in text:
        if not token & PAIR:
            low += load(embedding.word_vectors, (_vector_of(token), 0))
            high += load(embedding.word_vectors, (_vector_of(token), WIDTH))
    low, high = low * _word_share(text), high * _word_share(text)
    store(embedding.draft_vector, 0, low)
    store(embedding.draft_vector, WIDTH, high)
    tags = embedding.tag_vectors
    for index, slot in enumerate(slots):
        scores[index] += total(low * load(tags, (slot, 0)) + high * load(tags, (slot, WIDTH)))


@kernel
def learn_affinities(
    embedding: Embedding, tokens: Tokens, row: int, slots: np.ndarray, gradients: np.ndarray
) -> None:
    """After `add_affinities`, step against the loss's `gradients` by the scores of `slots`."""
    text = tokens.words.values[span(tokens.words, row)]
    tags, words = embedding.tag_vectors, embedding.word_vectors
    draft_low, draft_high = load(embedding.draft_vector, 0), load(embedding.draft_vector, WIDTH)
    low = high = spread(0)
    for index, slot in enumerate(slots):
        gradient = gradients[index]
        if abs(gradient) > _NEGLIGIBLE_GRADIENT:
            low += load(tags, (slot, 0)) * gradient
            high += load(tags, (slot, WIDTH)) * gradient
            _step(tags, embedding.tag_energy, slot, draft_low * gradient, draft_high * gradient)
    low, high = low * _word_share(text), high * _word_share(text)
    for token in text:
        if not token & PAIR:
            vector = _vector_of(token)
            if not embedding.word_energy[vector]:
                # Tags start at zero, so words must not, or neither would ever move.
                for dimension in range(DIMENSIONS):
                    words[vector, dimension] = _STARTS[vector % len(_STARTS), dimension]
            _step(words, embedding.word_energy, vector, low, high)


@kernel
def _step(vectors: np.ndarray, energy: np.ndarray, vector: int, low: Lanes, high: Lanes) -> None:
    gained = total(low * low + high * high) / DIMENSIONS
    energy[vector] = min(max(energy[vector], _FIRST_ENERGY) + gained, _MOST_ENERGY)
    rate = _STEP / np.sqrt(max(energy[vector], gained))
    store(vectors, (vector, 0), load(vectors, (vector, 0)) - low * rate)
    store(vectors, (vector, WIDTH), load(vectors, (vector, WIDTH)) - high * rate)


@kernel
def _vector_of(token: int) -> int:
    return token >> 1 & VECTORS - 1


@kernel
def _word_share(text: np.ndarray) -> float:
    """One over the root of the number of words, which are about half of the tokens."""
    return float(1 / np.sqrt(len(text) / 2 + 1))
