"""What every kind of file is read into."""

from collections.abc import Sequence
from typing import Any, NamedTuple

Column = Sequence[Any]


class Fault(NamedTuple):
    line: int
    detail: str
    reason: str = ""


class Chunk(NamedTuple):
    """Some of a file's rows (lists of cells) or records (JSON), as many as could be had without waiting."""

    values: Sequence[Any]
    lines: Sequence[int]
    """Where each value begins, counting from 1."""
    faults: Sequence[Fault] = ()
    """The lines among these that could not be made a value."""
    skipped: int = 0


class UnreadableError(Exception):
    """The rest of the file cannot be read. The message is a sentence that will follow the file's name."""

    def __init__(self, detail: str, line: int | None = None) -> None:
        super().__init__(detail)
        self.line = line
