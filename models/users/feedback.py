"""What users say apart from their items: what they hide or pass over, and which posts they have sent."""

import numpy as np

from models.compiled import Record, integer, kernel
from models.users.records import HIDDEN, PASSED, POST_IDS, Section

_PASS_MEMORY = 0.95
_TELLING_PASSES = 5


@kernel
def is_new_post(user: Record, post_id: np.uint64) -> bool:
    """Also notes the id. A post without one is always new."""
    if not post_id:
        return True
    for place in range(user.lengths[Section.POST_IDS]):
        if user.post_ids[place] == post_id:
            return False
    user.post_ids[user.next_post_id] = post_id
    user.next_post_id = (user.next_post_id + 1) % POST_IDS
    user.lengths[Section.POST_IDS] = min(user.lengths[Section.POST_IDS] + 1, POST_IDS)
    return True


@kernel
def set_hidden(user: Record, keys: np.ndarray, key: int, hidden: bool) -> bool:
    """`keys` are the shelf's. False if there is no room: what is hidden already never makes way."""
    length = integer(user.lengths[Section.HIDDEN])
    place = 0
    while place < length and keys[place] != key:
        place += 1
    if hidden and place == HIDDEN:
        return False
    if place < length:
        length -= 1
        for at in range(place, length):
            keys[at] = keys[at + 1]
    if hidden:
        keys[length] = key
    user.lengths[Section.HIDDEN] = length + hidden
    return True


@kernel
def fade_passes(user: Record) -> None:
    for place in range(user.lengths[Section.PASSED]):
        user.passed[place].weight *= _PASS_MEMORY


@kernel
def note_pass(user: Record, key: int) -> bool:
    """Returns whether this is still news. When the list is full, the item replaces the one passed least."""
    length, lightest = integer(user.lengths[Section.PASSED]), 0
    for place in range(length):
        if user.passed[place].key == key:
            user.passed[place].weight += 1
            return bool(user.passed[place].weight < _TELLING_PASSES)
        if user.passed[place].weight < user.passed[lightest].weight:
            lightest = place
    passed = user.passed[length if length < PASSED else lightest]
    passed.key, passed.weight = key, 1
    user.lengths[Section.PASSED] = min(length + 1, PASSED)
    return True


@kernel
def pardon(user: Record, key: int) -> None:
    """The user took the item after all."""
    last = user.lengths[Section.PASSED] - 1
    for place in range(last + 1):
        if user.passed[place].key == key:
            user.passed[place] = user.passed[last]
            user.lengths[Section.PASSED] = last
            return
