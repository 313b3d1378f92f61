"""The engine's lists as JSON.

The lists of a batch share most of their items. So msgspec encodes each item and each reason once, with a
gap for the score, and a kernel joins those pieces: a list then costs under half of encoding it whole.
"""

from collections.abc import Iterable
from itertools import repeat
from typing import Any, NamedTuple

import msgspec
import numpy as np

from models.compiled import integer, kernel
from models.lists import REASONS, Lists
from streams.worker.lists import Recommendation, UserList

_ENCODER = msgspec.json.Encoder()
# JSON escapes a line break in a string, so a bare one can only be a gap or the end of a line.
_GAP: Any = msgspec.Raw(b"\n")
_BREAK, _OPEN, _COMMA, _CLOSE, _MINUS, _POINT, _ZERO = b"\n[,]-.0"
# A float32 written out in full would make a list a sixth longer.
_DECIMALS = 6
_LARGEST_SCORE = 1e9
_LONGEST_SCORE = len(f"{-_LARGEST_SCORE:.{_DECIMALS}f}")
_REASON_ENTRIES = [Recommendation("", "", _GAP, reason) for reason in REASONS]
_REASON_COUNT = len(REASONS)
_LONGEST_ENDING = max(len(_ENCODER.encode(entry)) for entry in _REASON_ENTRIES)


class _Pieces(NamedTuple):
    """Of recommendation i, piece 2i is all before its score, and piece 2i + 1 all after."""

    text: np.ndarray
    starts: np.ndarray


def documents_of(lists: Lists, model: str, versions: Iterable[int]) -> list[bytes]:
    """A `UserList` for each row."""
    users = [user or None for user in lists.user.tolist()]
    columns = users, versions, lists.time.tolist(), lists.events.tolist(), repeat(model), _items_of(lists)
    return list(map(_ENCODER.encode, map(UserList, *columns)))


def _items_of(lists: Lists) -> Iterable[Any]:
    # The reasons come first, and then the items.
    entries = [*_REASON_ENTRIES, *map(Recommendation, lists.names, lists.labels, repeat(_GAP), repeat(""))]
    pieces = _Pieces(np.frombuffer(_ENCODER.encode_lines(entries), np.uint8), _starts(2 * len(entries)))
    columns, starts = (lists.length, lists.entry, lists.score, lists.reason), _starts(len(lists.user))
    text = np.empty(_measure(pieces, lists.length, lists.entry), np.uint8)
    _join(pieces, *columns, text, starts)
    bounds = starts.tolist()
    return map(msgspec.Raw, map(text.data.__getitem__, map(slice, bounds, bounds[1:])))


def _starts(count: int) -> np.ndarray:
    return np.zeros(count + 1, np.int64)


@kernel
def _measure(pieces: _Pieces, lengths: np.ndarray, entries: np.ndarray) -> int:
    """Finds where the pieces start. Returns enough room for all lists."""
    count = 0
    for at in range(len(pieces.text)):
        if pieces.text[at] == _BREAK:
            count += 1
            pieces.starts[count] = at + 1
    room = 2 * len(lengths)
    for row in range(len(lengths)):
        for entry in entries[row, : lengths[row]]:
            piece = 2 * (_REASON_COUNT + entry)
            room += pieces.starts[piece + 1] - pieces.starts[piece] + _LONGEST_SCORE + _LONGEST_ENDING
    return room


@kernel
def _join(
    pieces: _Pieces,
    lengths: np.ndarray,
    entries: np.ndarray,
    scores: np.ndarray,
    reasons: np.ndarray,
    text: np.ndarray,
    starts: np.ndarray,
) -> None:
    for row in range(len(lengths)):
        text[starts[row]], end = _OPEN, starts[row] + 1
        for rank in range(lengths[row]):
            text[end] = _COMMA
            end += rank > 0
            end += _write_piece(text[end:], pieces, 2 * (_REASON_COUNT + integer(entries[row, rank])))
            end += _write_score(text[end:], scores[row, rank])
            end += _write_piece(text[end:], pieces, 2 * integer(reasons[row, rank]) + 1)
        text[end], starts[row + 1] = _CLOSE, end + 1


@kernel
def _write_piece(text: np.ndarray, pieces: _Pieces, number: int) -> int:
    piece = pieces.text[pieces.starts[number] : pieces.starts[number + 1] - 1]
    for at in range(len(piece)):
        text[at] = piece[at]
    return len(piece)


@kernel
def _write_score(text: np.ndarray, score: np.float32) -> int:
    units = np.uint64(np.rint(min(_LARGEST_SCORE, abs(np.float64(score))) * 10.0**_DECIMALS))
    text[0], first = _MINUS, integer(score < 0)
    point = first + 1
    while units >= np.uint64(10 ** (_DECIMALS + point - first)):
        point += 1
    text[point] = _POINT
    for at in range(point + _DECIMALS, first - 1, -1):
        if at != point:
            text[at], units = _ZERO + units % np.uint64(10), units // np.uint64(10)
    return point + _DECIMALS + 1
