"""Sorts more posts than memory holds: sorted runs in a temporary file, merged as they are read back."""

import os
from collections.abc import Iterator
from typing import IO

import numpy as np

from models.packing import pack, unpack
from models.posts import Posts

_RUN_BATCHES = 128
"""A batch comes of at most 256 kB of text or 8,192 rows, so this bounds the memory of a run."""
_PIECE_ROWS = 8192


class Spool:
    def __init__(
        self, file: IO[bytes], run_batches: int = _RUN_BATCHES, piece_rows: int = _PIECE_ROWS
    ) -> None:
        self._file, self._run_batches, self._piece_rows = file, run_batches, piece_rows
        self._waiting: list[Posts] = []
        self._runs: list[list[tuple[int, int]]] = []
        """The offset and length in the file of each piece of each run."""
        self._latest = 0
        self.count = 0

    def add(self, posts: Posts) -> None:
        self._waiting.append(posts)
        self.count += len(posts)
        if len(self._waiting) == self._run_batches:
            self._write_run()

    def in_time_order(self) -> Iterator[Posts]:
        """Posts of the same time keep the order in which they were added."""
        if not self._runs:
            yield from self._pieces_waiting()
            return
        self._write_run()
        self._file.flush()
        runs = [map(self._read, pieces) for pieces in self._runs]
        heads = {number: next(run) for number, run in enumerate(runs)}
        while heads:
            # No piece still on disk holds anything before the end of the piece at hand that ends first.
            until, first = min((head.time[-1], number) for number, head in heads.items())
            yield _sorted([_cut(heads, number, until, number <= first) for number in list(heads)])
            if (following := next(runs[first], None)) is None:
                del heads[first]
            else:
                heads[first] = following

    def _pieces_waiting(self) -> list[Posts]:
        if not self._waiting:
            return []
        posts, self._waiting = _sorted(self._waiting), []
        return [posts.take(slice(at, at + self._piece_rows)) for at in range(0, len(posts), self._piece_rows)]

    def _write_run(self) -> None:
        for piece in self._pieces_waiting():
            # A file that is in order already makes one long run, and there is nothing to merge.
            if not self._runs or piece.time[0] < self._latest:
                self._runs.append([])
            self._runs[-1].append((self._file.tell(), self._file.write(pack(piece))))
            self._latest = piece.time[-1]

    def _read(self, piece: tuple[int, int]) -> Posts:
        offset, length = piece
        return unpack(os.pread(self._file.fileno(), length, offset), Posts)


def _cut(heads: dict[int, Posts], number: int, until: int, inclusive: bool) -> Posts:
    head = heads[number]
    end = head.time.searchsorted(until, "right" if inclusive else "left")
    heads[number] = head.take(slice(end, None))
    return head.take(slice(end))


def _sorted(parts: list[Posts]) -> Posts:
    posts = Posts.concatenate(parts)
    return posts if (np.diff(posts.time) >= 0).all() else posts.take(posts.time.argsort(kind="stable"))
