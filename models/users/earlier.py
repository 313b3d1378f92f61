"""The items that have left a user's history: a quick Bloom filter, and fingerprints to confirm it."""

import numpy as np

from models.compiled import Record, kernel
from models.keys import draw
from models.users.filters import add_key, has_key
from models.users.records import FILTER_WORDS, FINGERPRINTS, HISTORY, Section

_FILTER_CAPACITY = 3500


@kernel
def used_earlier(user: Record, key: int) -> bool:
    """False until the history is full; then true of every remembered item, and of some unused ones."""
    return user.lengths[Section.EARLIER] > 0 and has_key(user.earlier, key)


@kernel
def surely_used_earlier(user: Record, shelf: Record, key: int) -> bool:
    """Slower, and wrong about one unused item in a million at most, if there are fingerprints.

    A row of format version 1 has none until its filter starts again.
    """
    return used_earlier(user, key) and (not _places(user) or _has_fingerprint(user, shelf, key))


@kernel
def note_used(user: Record, shelf: Record, key: int) -> None:
    """An item enters a full history. A filter that is too full would hold everything, so it starts again."""
    is_full = user.earlier_count == _FILTER_CAPACITY or _places(user) == FINGERPRINTS
    if is_full or not user.lengths[Section.EARLIER]:
        _start_from_history(user, shelf)
    if _places(user) and not surely_used_earlier(user, shelf, key):
        _add_fingerprint(user, shelf, key)
    user.earlier_count += not has_key(user.earlier, key)
    add_key(user.earlier, key)


@kernel
def _start_from_history(user: Record, shelf: Record) -> None:
    for word in range(FILTER_WORDS):
        user.earlier[word] = 0
    user.lengths[Section.EARLIER], user.earlier_count = FILTER_WORDS, HISTORY
    for place in range(HISTORY):
        add_key(user.earlier, user.history[place].key)
        _add_fingerprint(user, shelf, user.history[place].key)


@kernel
def _places(user: Record) -> int:
    """Fingerprints come two to a word of the section, and the last may be zero, for none."""
    places: int = 2 * max(user.lengths[Section.EARLIER] - FILTER_WORDS, 0)
    return places


@kernel
def _fingerprint(key: int) -> np.uint32:
    """Drawn afresh, because the filter has used the key's own bits."""
    return np.uint32(max(draw(key, 0) >> 31, 1))


@kernel
def _has_fingerprint(user: Record, shelf: Record, key: int) -> bool:
    found, wanted = False, _fingerprint(key)
    for place in range(_places(user)):
        found |= shelf.fingerprints[place] == wanted
    return found


@kernel
def _add_fingerprint(user: Record, shelf: Record, key: int) -> None:
    places = _places(user)
    if places and not shelf.fingerprints[places - 1]:
        shelf.fingerprints[places - 1] = _fingerprint(key)
    else:
        shelf.fingerprints[places], shelf.fingerprints[places + 1] = _fingerprint(key), 0
        user.lengths[Section.EARLIER] += 1
