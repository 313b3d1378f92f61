"""The local copy of the table: a RocksDB database for each shard, holding only what Kafka has committed."""

import errno
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice

import msgspec
import rocksdict
from faust.types import TableT

from models.packing import pack, unpack
from streams.adapter.table import TablePartitions
from streams.errors import UserError

_PROGRESS_KEY = b"!progress"
_OUR_PREFIX = b"!"

Row = tuple[bytes, bytes | None]


class DamagedCopyError(Exception):
    """A shard's database could not be used. It has been deleted, so the next restore rebuilds it."""


class Progress(msgspec.Struct, frozen=True):
    """How much of the changelog a database holds."""

    topic_id: str
    offset: int
    deletions: int
    loading_since: float | None = None
    """Set while a first load is under way, when `deletions` is not yet known."""


class Rows:
    def __init__(self, table: TableT[bytes, bytes]) -> None:
        self._partitions = TablePartitions(table, _options())
        self._failures: dict[int, Exception] = {}

    def fetch(self, shard: int, keys: list[bytes]) -> list[bytes | None]:
        with self._database(shard) as database:
            values: list[bytes | None] = database.get(keys)  # type: ignore[assignment,arg-type]
        return values

    def peek(self, shard: int, key: bytes) -> bytes:
        """A row of a shard that is not served here, if a copy has it. It may be old.

        Damage is left for a restore to find, since it must not stop the shards that are served.
        """
        with suppress(Exception):
            if self._partitions.path(shard).exists():
                return self._partitions.open(shard).get(key) or b""
        return b""

    def held(self, shard_count: int) -> list[int]:
        """The shards that have a copy here, the most recently used first."""
        paths = {shard: self._partitions.path(shard) for shard in range(shard_count)}
        used = {shard: path.stat().st_mtime for shard, path in paths.items() if path.exists()}
        return sorted(used, key=used.__getitem__, reverse=True)

    def progress(self, shard: int) -> Progress | None:
        [stored] = self.fetch(shard, [_PROGRESS_KEY])
        return None if stored is None else unpack(stored, Progress)

    def write(self, shard: int, rows: Iterable[Row], progress: Progress | None = None) -> None:
        """All or nothing, so that `progress` is never ahead of the rows."""
        batch = rocksdict.WriteBatch(raw_mode=True)
        for key, value in rows:
            if value is None:
                batch.delete(key)
            else:
                batch.put(key, value)
        if progress is not None:
            batch.put(_PROGRESS_KEY, pack(progress))
        with self._database(shard) as database:
            database.write(batch)

    def scan(self, shard: int, after: bytes, count: int) -> list[tuple[bytes, bytes]]:
        """The engine's next rows, in the order of their keys. None are left when this is empty."""
        with self._database(shard) as database:
            rows: Iterator[tuple[bytes, bytes]] = database.items(from_key=after + b"\0")  # type: ignore[assignment]
            return list(islice((row for row in rows if not row[0].startswith(_OUR_PREFIX)), count))

    def raise_failure(self) -> None:
        """If any database has failed, whoever was using it at the time."""
        for failure in self._failures.values():
            raise failure

    def close(self, shard: int) -> None:
        self._failures.pop(shard, None)
        database = self._partitions.release(shard)
        if database is not None:
            # Closing flushes, which fails on the same broken disk that we may be closing it for.
            with suppress(Exception):
                database.close()

    def discard(self, shard: int) -> None:
        self.close(shard)
        shutil.rmtree(self._partitions.path(shard), ignore_errors=True)

    @contextmanager
    def _database(self, shard: int) -> Iterator[rocksdict.Rdict]:
        # A failed database is deleted. Opened again, it would be empty, and all its users would look new.
        if shard in self._failures:
            raise self._failures[shard]
        try:
            yield self._partitions.open(shard)
        except Exception as error:  # rocksdict raises nothing more specific.
            self.discard(shard)
            self._failures[shard] = self._explain(shard, error)
            raise self._failures[shard] from error

    def _explain(self, shard: int, error: Exception) -> Exception:
        if any(cause in str(error) for cause in ("No space left", "quota exceeded", "File too large")):
            return UserError(
                f"The disk that holds {self._partitions.path(shard).parent} is full; free some space or "
                "choose another --data-dir, and the worker will restore its state from Kafka."
            )
        if "Too many open files" in str(error):
            return OSError(errno.EMFILE, str(error))
        return DamagedCopyError(f"The local copy of shard {shard} is damaged ({error})")


def _options() -> rocksdict.Options:
    tables = rocksdict.BlockBasedOptions()
    # One cache for all shards, which also holds their indexes: memory does not grow with users.
    tables.set_block_cache(rocksdict.Cache(32 << 20))
    tables.set_cache_index_and_filter_blocks(True)
    tables.set_pin_l0_filter_and_index_blocks_in_cache(True)
    # Most look-ups are for users who are new, since the engine caches the active ones.
    tables.set_bloom_filter(10, False)
    options = rocksdict.Options(raw_mode=True)
    options.create_if_missing(True)
    options.set_block_based_table_factory(tables)
    options.set_write_buffer_size(6 << 20)
    options.set_memtable_prefix_bloom_ratio(0.02)
    options.set_memtable_whole_key_filtering(True)
    options.set_compression_type(rocksdict.DBCompressionType.lz4())
    options.set_max_open_files(128)
    options.set_keep_log_file_num(2)
    return options
