"""Bulk access to a Faust table, whose own interface takes one key at a time, inside an agent."""

from pathlib import Path
from typing import Any, cast

import rocksdict
from faust.stores.rocksdb import RocksDBOptions
from faust.types import TableT


class TablePartitions:
    """The table's RocksDB databases, one for each partition."""

    def __init__(self, table: TableT[bytes, bytes], options: rocksdict.Options) -> None:
        self._store = cast(Any, table).data
        self._store.rocksdb_options = _FixedOptions(options)

    def path(self, partition: int) -> Path:
        return Path(self._store.partition_path(partition))

    def open(self, partition: int) -> rocksdict.Rdict:
        database: rocksdict.Rdict = self._store._db_for_partition(partition)
        return database

    def release(self, partition: int) -> rocksdict.Rdict | None:
        """Make Faust forget the database, and return it, if it is open, for closing."""
        database: rocksdict.Rdict | None = self._store._dbs.pop(partition, None)
        return database


class _FixedOptions(RocksDBOptions):
    """Faust's own options give each partition a 2 GiB cache."""

    def __init__(self, options: rocksdict.Options) -> None:
        super().__init__(use_rocksdict=True)
        self._options = options

    def open(self, path: Path, *, read_only: bool = False) -> rocksdict.Rdict:
        return rocksdict.Rdict(str(path), self._options)
