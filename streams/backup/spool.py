"""Values set aside on disk, because a learner that lags can have more waiting than fits in memory."""

from collections.abc import Iterator
from pathlib import Path


class Spool:
    def __init__(self, path: Path) -> None:
        self._path = path
        path.write_bytes(b"")

    def extend(self, values: list[bytes]) -> None:
        with self._path.open("ab") as file:
            file.writelines(len(value).to_bytes(4) + value for value in values)

    def __iter__(self) -> Iterator[bytes]:
        with self._path.open("rb") as file:
            while length := file.read(4):
                yield file.read(int.from_bytes(length))
