"""The backup file: a header and then frames, each with its length, in one zstd stream with a checksum."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import zstandard

from streams.errors import UserError
from streams.output import replacing
from streams.state.format import VERSION, Checkpoint, Cursor, Source

KeyValue = tuple[bytes | None, bytes | None]

_SIGNATURE = b"terec backup\n"
_RECORDS_PER_FRAME = 256


class Header(msgspec.Struct, tag="header"):
    version: int
    """Of the stored state's format."""
    app_id: str
    made: float
    shape: dict[str, Any] = {}
    sources: dict[str, Source] = {}
    """Each input topic, starting at the first records that the backup may not hold."""


class Part(StrEnum):
    """What a shard consists of, in the order of the file."""

    ROWS = "rows"
    LISTS = "lists"
    UPDATES = "updates"
    PENDING = "pending"
    """Posts that had been taken from the input, and not yet learned."""


class Records(msgspec.Struct, tag="records"):
    shard: int
    part: Part
    records: list[KeyValue]


class ShardEnd(msgspec.Struct, tag="shard-end"):
    shard: int
    checkpoint: Checkpoint


class Items(msgspec.Struct, tag="items"):
    content: bytes
    cursors: list[Cursor]


class Themes(msgspec.Struct, tag="themes"):
    content: bytes
    fitted: float
    seconds: float


Frame = Header | Records | ShardEnd | Items | Themes


def record_frames(shard: int, part: Part, records: Iterable[KeyValue]) -> Iterator[Records]:
    remaining = iter(records)
    while chunk := list(islice(remaining, _RECORDS_PER_FRAME)):
        yield Records(shard, part, chunk)


@contextmanager
def writing(path: Path) -> Iterator[Callable[[Frame], None]]:
    """The file appears under its name only when it is whole and on disk, and only its owner can read it."""
    with replacing(path) as file:
        os.fchmod(file.fileno(), 0o600)
        with zstandard.ZstdCompressor(write_checksum=True).stream_writer(file, closefd=False) as stream:

            def write(frame: Frame) -> None:
                content = msgspec.msgpack.encode(frame)
                stream.write(len(content).to_bytes(4) + content)

            stream.write(_SIGNATURE)
            yield write
            stream.write(bytes(4))
        file.flush()
        os.fsync(file.fileno())


def frames(path: Path) -> Iterator[Frame]:
    decoder = msgspec.msgpack.Decoder(Frame)
    try:
        with zstandard.open(path, "rb") as stream:
            if stream.read(len(_SIGNATURE)) != _SIGNATURE:
                raise _unusable(path)
            while (length := stream.read(4)) != bytes(4):
                yield decoder.decode(stream.read(int.from_bytes(length)))
            stream.read()  # The checksum is verified at the end.
    except (zstandard.ZstdError, msgspec.DecodeError) as error:
        raise _unusable(path) from error


def verify(path: Path) -> Header:
    """Read the whole file, so that a damaged one is refused before anything is discarded for it."""
    content = frames(path)
    header = next(content, None)
    if not isinstance(header, Header):
        raise _unusable(path)
    if header.version > VERSION:
        raise UserError(
            f"{path} holds state of format version {header.version} and this terec reads up to {VERSION}: "
            "restore it with the release that made it."
        )
    for _ in content:
        pass
    return header


def _unusable(path: Path) -> UserError:
    return UserError(f"{path} is not a whole backup made by `terec backup`: copy it again, or use another.")


def is_backup(path: Path) -> bool:
    try:
        return path.is_file() and isinstance(next(frames(path), None), Header)
    except UserError:
        return False
