"""The snapshots topic: manifests, and the large values that they point to."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

import cramjam
import numpy as np
from aiokafka import TopicPartition

from models.packing import pack, pack_in_pieces, unpack
from streams.adapter.consumer import Record
from streams.adapter.writer import BATCH_BYTES, Writer
from streams.state import format
from streams.state.format import (
    CHUNKS,
    MANIFESTS,
    Blob,
    Cursor,
    ItemsManifest,
    Layout,
    Source,
    ThemesManifest,
)
from streams.state.log import Log

Value = TypeVar("Value")

_FRAME_BYTES = 8 << 20


class SupersededError(Exception):
    """What was being read has been replaced by a newer snapshot, and removed."""


@dataclass
class Manifests:
    """The latest of each manifest."""

    layout: Layout | None = None
    items: ItemsManifest | None = None
    themes: ThemesManifest | None = None
    sources: dict[str, Source] = field(default_factory=dict)
    fresh: bool = False
    next_offset: int = 0

    def add(self, record: Record) -> None:
        self.next_offset = record.offset + 1
        if record.key is None or record.value is None:
            return
        if record.key == format.LAYOUT_KEY:
            self.layout = unpack(record.value, Layout)
        elif record.key == format.FRESH_KEY:
            self.fresh = True
        elif record.key == format.ITEMS_KEY:
            self.items = unpack(record.value, ItemsManifest)
        elif record.key == format.THEMES_KEY:
            self.themes = unpack(record.value, ThemesManifest)
        elif record.key.startswith(format.SOURCE_PREFIX):
            self.sources[record.key.removeprefix(format.SOURCE_PREFIX).decode()] = unpack(
                record.value, Source
            )


async def read_manifests(log: Log, topic: str, at_least: int = 0) -> Manifests:
    """All that are committed, waiting if need be until those before offset `at_least` are."""
    partition = TopicPartition(topic, MANIFESTS)
    start, end = (await log.bounds([partition]))[partition]
    manifests = Manifests()
    async for _, records in log.read({partition: start}, {partition: max(end, at_least)}):
        for record in records:
            manifests.add(record)
    return manifests


async def write_manifest(writer: Writer, topic: str, key: bytes, manifest: object) -> int:
    """Returns the offset after it."""
    return await (await writer.send(topic, MANIFESTS, [(key, pack(manifest))])).end()


async def write_items(
    writer: Writer, topic: str, content: bytes | memoryview, cursors: list[Cursor]
) -> ItemsManifest:
    manifest = ItemsManifest(await _write_blob(writer, topic, format.ITEMS_KEY, content), cursors)
    await write_manifest(writer, topic, format.ITEMS_KEY, manifest)
    return manifest


async def write_themes(
    writer: Writer, topic: str, content: bytes | memoryview, fitted: float, seconds: float
) -> ThemesManifest:
    manifest = ThemesManifest(await _write_blob(writer, topic, format.THEMES_KEY, content), fitted, seconds)
    await write_manifest(writer, topic, format.THEMES_KEY, manifest)
    return manifest


async def _write_blob(writer: Writer, topic: str, key: bytes, content: bytes | memoryview) -> Blob:
    """Commit the manifest in the same transaction: compaction then drops the chunks of the one before."""
    starts = range(0, len(content), BATCH_BYTES)
    records = ((b"%s/%d" % (key, n), bytes(content[at : at + BATCH_BYTES])) for n, at in enumerate(starts))
    end = await (await writer.send(topic, CHUNKS, records)).end()
    return Blob(end - len(starts), len(starts), len(content))


async def read_blob(log: Log, topic: str, blob: Blob) -> bytes:
    partition, end = TopicPartition(topic, CHUNKS), blob.offset + blob.chunks
    chunks: list[bytes] = []
    async for _, records in log.read({partition: blob.offset}, {partition: end}):
        chunks += (record.value or b"" for record in records if record.offset < end)
    if len(chunks) != blob.chunks:
        raise SupersededError("A snapshot was replaced while it was being read")
    return b"".join(chunks)


def compress(value: object) -> memoryview:
    """A zstd frame for each piece, so that a large value is never copied whole, and other threads can run."""
    pieces = (memoryview(piece) for piece in pack_in_pieces(value))
    parts = (piece[at : at + _FRAME_BYTES] for piece in pieces for at in range(0, len(piece), _FRAME_BYTES))
    frames: Iterator[Any] = (cramjam.zstd.compress(part, level=1) for part in parts)
    return np.concatenate([np.frombuffer(frame, np.uint8) for frame in frames]).data


def expand(content: bytes | memoryview, kind: type[Value]) -> Value:
    return unpack(memoryview(cramjam.zstd.decompress(content)), kind)
