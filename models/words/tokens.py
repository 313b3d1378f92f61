"""Texts in any script, as hashes of their words, word pairs and runs of letters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.compiled import kernel
from models.posts import Ragged
from models.words.letters import (
    BREAK,
    IDEOGRAPH,
    KIND_BITS,
    KIND_MASK,
    SILENT,
    SPACED,
    UNSPACED,
    letters_of,
)

MAX_CHARACTERS = 2000
"""Only the beginning of a longer text is read, which bounds the work per post."""
STEM = 7
"""Words are told apart by this many letters, so other endings and a half-typed word still match."""
PAIR = 1
"""The bit of a word's hash that marks a pair of words."""
OPENING = 1
"""The bit of a gram that marks the start of a word."""

_HEAD = 3
_RECENT = 1 << 10
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Tokens(NamedTuple):
    """A row for each text."""

    words: Ragged
    """The distinct words and pairs of adjacent words, as uint32."""
    grams: Ragged
    """The spelling, as uint16: each word's first three letters, and every four letters across spaces."""

    @classmethod
    def concatenate(cls, parts: Sequence["Tokens"]) -> "Tokens":
        return cls(*map(Ragged.concatenate, zip(*parts, strict=True)))

    def take(self, rows: np.ndarray | slice) -> "Tokens":
        return Tokens(self.words.take(rows), self.grams.take(rows))

    def for_learning(self) -> "Tokens":
        """Without the grams, which only matching reads."""
        return Tokens(self.words, Ragged(np.zeros_like(self.grams.starts), np.empty(0, np.uint16)))


def tokenise(texts: Sequence[str] | np.ndarray) -> Tokens:
    if isinstance(texts, np.ndarray):
        texts = texts.tolist()
    text = "".join(texts)
    if len(text) > MAX_CHARACTERS and max(map(len, texts)) > MAX_CHARACTERS:
        return tokenise([text[:MAX_CHARACTERS] for text in texts])
    words = Ragged(np.zeros(len(texts) + 1, np.int64), np.empty(2 * len(text), np.uint32))
    grams = Ragged(np.zeros(len(texts) + 1, np.int64), np.empty(2 * len(text), np.uint16))
    if not text:
        return Tokens(words, grams)
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    _tokenise(letters_of(text), lengths, words, grams, np.empty(_RECENT, np.uint32))
    return Tokens(*(Ragged(starts, values[: starts[-1]].copy()) for starts, values in (words, grams)))


@kernel
def span(column: Ragged, row: int) -> slice:
    return slice(column.starts[row], column.starts[row + 1])


@kernel
def has_words(tokens: Tokens, row: int) -> bool:
    return bool(tokens.words.starts[row + 1] > tokens.words.starts[row])


@kernel
def _tokenise(
    letters: np.ndarray, lengths: np.ndarray, words: Ragged, grams: Ragged, recent: np.ndarray
) -> None:
    for row, length in enumerate(lengths):
        text, letters = letters[:length], letters[length:]
        found = words.values[words.starts[row] :]
        words.starts[row + 1] = words.starts[row] + _drop_repeats(found, _write_words(text, found), recent)
        grams.starts[row + 1] = grams.starts[row] + _write_grams(text, grams.values[grams.starts[row] :])


@kernel
def _write_words(text: np.ndarray, out: np.ndarray) -> int:
    count = position = 0
    previous = np.uint64(0)
    while position < len(text):
        if text[position] & KIND_MASK < SPACED:
            position += 1
            continue
        word, position = _read_word(text, position)
        out[count] = _top_bits(word, 31) << 1
        count += 1
        if previous:
            out[count] = _top_bits(_mix(_mix(previous, 0), word), 31) << 1 | PAIR
            count += 1
        previous = word
    return count


@kernel
def _read_word(text: np.ndarray, position: int) -> tuple[np.uint64, int]:
    """The hash of the word that starts at `position`, and where to look for the next."""
    kind = text[position] & KIND_MASK
    word = _mix(np.uint64(0), text[position])
    length = 1
    for following in range(position + 1, len(text)):
        letter = text[following]
        if letter & KIND_MASK == SILENT:
            continue
        if letter & KIND_MASK != kind or kind == IDEOGRAPH:
            return word, following
        if length < STEM:
            word = _mix(word, letter)
        if kind == UNSPACED:
            return word, following
        length += 1
    return word, len(text)


@kernel
def _write_grams(text: np.ndarray, out: np.ndarray) -> int:
    """Grams run across spaces because hashtags do: "build back better" spells #BuildBackBetter."""
    count = read = in_word = 0
    window = np.uint64(0)
    for letter in text:
        kind = letter & KIND_MASK
        if kind < SPACED:
            if kind == BREAK:
                in_word = 0
            continue
        # The window holds the last four letters. An ideograph says as much as two of them.
        width = 2 if kind == IDEOGRAPH else 1
        window = window << np.uint64(16 * width) | np.uint64(letter >> KIND_BITS & 0xFFFF)
        read += width
        in_word = in_word + 1 if kind == SPACED else 0
        if in_word == _HEAD:
            out[count] = _top_bits(_mix(window << np.uint64(16), 1), 15) << 1 | OPENING
            count += 1
        if read >= 4:
            out[count] = _top_bits(_mix(window, 0), 15) << 1 | (in_word == 4 or in_word == 0)
            count += 1
    return count


@kernel
def _drop_repeats(hashes: np.ndarray, count: int, recent: np.ndarray) -> int:
    """`recent` is a direct-mapped set, so now and then a repeat gets through."""
    for index in range(count):
        recent[hashes[index] >> 1 & _RECENT - 1] = 0
    kept = 0
    for index in range(count):
        token = hashes[kept] = hashes[index]
        place = token >> 1 & _RECENT - 1
        kept += recent[place] != token
        recent[place] = token
    return kept


@kernel
def _mix(state: np.uint64, value: int | np.uint64) -> np.uint64:
    return (state ^ state >> np.uint64(29) ^ np.uint64(value)) * _MULTIPLIER


@kernel
def _top_bits(state: np.uint64, bits: int) -> np.int64:
    return np.int64(state >> np.uint64(64 - bits))
