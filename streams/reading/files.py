"""The posts in a file."""

import logging
import os
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np

from models.posts import Posts
from streams.errors import UserError
from streams.reading.kinds.chunks import Fault, UnreadableError
from streams.reading.kinds.opening import records_in
from streams.reading.merging import whole_posts
from streams.reading.records import RecordReader
from streams.reading.rejections import Reason
from streams.reading.settings import FileSettings, ReadingSettings

log = logging.getLogger(__name__)

STDIN = "-"
_FAULTS_NAMED = 100


def read_file(path: Path | str, settings: FileSettings) -> Posts:
    """The whole file in the order of time, with a row for each post: one user's items at one time.

    As in a worker, an event from the future is left out, with a warning, and a repeated post counts once.
    """
    file = File(path, settings, require_time=True, tolerated=(Reason.FUTURE_TIME,))
    batches = list(without_repeats(file.batches()))
    if not sum(map(len, batches)):
        raise UserError(
            f"{file.name} holds no events ({file.tally}); `terec events` shows how a file is read."
        )
    return whole_posts(Posts.concatenate(batches))


def without_repeats(batches: Iterable[Posts]) -> Iterator[Posts]:
    """Leaves out each post whose id its user has used before."""
    seen: set[tuple[str, int]] = set()
    for posts in batches:
        kept = np.ones(len(posts), bool)
        rows = posts.id.nonzero()[0]
        for row, post in zip(
            rows.tolist(), zip(posts.user[rows], posts.id[rows].tolist(), strict=True), strict=True
        ):
            kept[row] = post not in seen
            seen.add(post)
        yield posts if kept.all() else posts.take(kept)


@dataclass
class Tally:
    read: int = 0
    skipped: int = 0
    bad: int = 0

    def __str__(self) -> str:
        return f"{self.read:,} read, {self.skipped:,} skipped, {self.bad:,} bad"


class File:
    """One pass over a file or a pipe. A bad row stops it, unless its reason is among those `tolerated`."""

    def __init__(
        self,
        path: Path | str,
        settings: FileSettings,
        *,
        require_time: bool = False,
        tolerated: Iterable[str] = (),
    ) -> None:
        self._path = None if str(path) == STDIN else Path(path)
        self._settings, self._require_time, self._tolerated = settings, require_time, tuple(tolerated)
        self.name = str(self._path or "stdin")
        self.tally = Tally()
        self.position = 0
        status = self._path.stat() if self._path else os.fstat(sys.stdin.fileno())
        if stat.S_ISDIR(status.st_mode):
            raise UserError(f"{self.name} is a folder; name the files in it.")
        if stat.S_ISREG(status.st_mode) and not status.st_size:
            raise UserError(f"{self.name} is empty; check the export or download that made it.")
        self.size = status.st_size if stat.S_ISREG(status.st_mode) else None
        """None for a pipe, which can be read only once and may never end."""

    def batches(self, *, go_on: bool = False) -> Iterator[Posts]:
        """The posts in the file's own order. With `go_on`, no bad row stops them."""
        reader_for = cache(self._reader)
        with self._open() as file:
            try:
                for chunk, settings in records_in(file, self._settings):
                    now = [int(time.time() * 1000)] * len(chunk.values)
                    reading = reader_for(settings).read(chunk.values, now, actions=True)
                    rejected = [
                        Fault(chunk.lines[one.index], one.detail, one.reason) for one in reading.rejected
                    ]
                    self._report(sorted([*chunk.faults, *rejected]), go_on or self._settings.skip_bad_rows)
                    self.tally.read += len(chunk.values) - len(rejected) - reading.skipped
                    self.tally.skipped += chunk.skipped + reading.skipped
                    self.position = file.tell() if self.size and not file.closed else 0
                    if len(reading.posts):
                        yield reading.posts
            except UnreadableError as error:
                raise UserError(f"{self._place(error.line)}: {error}") from None
        if diagnosis := reader_for(self._settings).where.diagnosis():
            raise UserError(f"{self.name}: {diagnosis}")

    def _open(self) -> IO[bytes]:
        # Nameless, or the decompressor would trust the .gz on a file that a browser has already unpacked.
        return os.fdopen(os.open(self._path, os.O_RDONLY) if self._path else os.dup(sys.stdin.fileno()), "rb")

    def _reader(self, settings: ReadingSettings) -> RecordReader:
        return RecordReader(settings, options_for_all=True, require_time=self._require_time)

    def _report(self, faults: list[Fault], go_on: bool) -> None:
        for fault in faults:
            if not go_on and fault.reason not in self._tolerated:
                detail = fault.detail.removesuffix(".")
                raise UserError(
                    f"{self._place(fault.line)}: {detail} (--skip-bad-rows leaves such rows out)."
                )
            self.tally.bad += 1
            if self.tally.bad <= _FAULTS_NAMED or self.size is None:
                log.warning("Left out %s: %s", self._place(fault.line), fault.detail)
            elif self.tally.bad == _FAULTS_NAMED + 1:
                log.warning("%s has more bad rows, which are left out without being named", self.name)

    def _place(self, line: int | None) -> str:
        return f"{self.name}, line {line}" if line else self.name
