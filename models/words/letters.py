"""What each character means to the tokeniser: its plain form, and how its script makes words."""

import sys
import unicodedata

import numpy as np

UNSEEN = 0
BREAK = 1
"""Spaces and punctuation end a word."""
SILENT = 2
"""Accents, joiners and apostrophes neither count nor end a word."""
SPACED = 3
"""A letter or digit of a script that puts spaces between words."""
UNSPACED = 4
"""A letter of a script that does not, or that glues particles to its words. Each pair stands for a word."""
IDEOGRAPH = 5
"""A Chinese character or an emoji is a word by itself."""

KIND_BITS = 3
KIND_MASK = (1 << KIND_BITS) - 1

_UNSPACED_SCRIPTS = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "HIRAGANA", "KATAKANA", "HANGUL", "YI ")
_SILENT_CHARACTERS = "'’\N{ARABIC TATWEEL}\N{VARIATION SELECTOR-15}\N{VARIATION SELECTOR-16}"

# Filled as characters turn up: describing all of Unicode would add seconds to every start.
_LETTERS = np.zeros(sys.maxunicode + 1, np.uint32)


def letters_of(text: str) -> np.ndarray:
    """For each character, the code point of its plain form shifted by `KIND_BITS`, plus its kind."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    letters = _LETTERS.take(codes)
    if np.count_nonzero(letters) == len(letters):
        return letters
    for code in np.unique(codes[letters == UNSEEN]).tolist():
        plain = _plain(chr(code))
        _LETTERS[code] = ord(plain) << KIND_BITS | _kind(plain)
    return _LETTERS.take(codes)


def _plain(character: str) -> str:
    """Without case, width or accents. A ligature stands for its first letter."""
    plain = unicodedata.normalize("NFKC", character).casefold()[0]
    parts = unicodedata.normalize("NFD", plain)
    return parts[0] if all(map(unicodedata.combining, parts[1:])) else plain


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    name = unicodedata.name(character, "")
    if character in _SILENT_CHARACTERS or category == "Cf" or unicodedata.combining(character):
        return SILENT
    if category == "So" or name.startswith("CJK"):
        return IDEOGRAPH
    if category[0] not in "LMN":
        return BREAK
    return UNSPACED if name.startswith(_UNSPACED_SCRIPTS) else SPACED
