"""Parquet. The fields of a struct are columns with dotted names."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from streams.reading.kinds.chunks import Chunk, UnreadableError

_ROWS_AT_ONCE = 8192


def parquet_rows(file: IO[bytes]) -> Iterator[Chunk]:
    """The names of the columns, and then the rows."""
    try:
        parquet = pq.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
        yield Chunk([_flattened(parquet.schema_arrow.empty_table()).column_names], [0])
        count = 0
        for batch in parquet.iter_batches(_ROWS_AT_ONCE, use_threads=False):
            columns = map(_cells, _flattened(pa.Table.from_batches([batch])).columns)
            yield Chunk(list(zip(*columns, strict=True)), range(count + 1, count + 1 + len(batch)))
            count += len(batch)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise UnreadableError(
            f"The Parquet file cannot be read ({' '.join(str(error).split()).rstrip('.')}); export it again."
        ) from None


def _flattened(table: Any) -> Any:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _cells(column: Any) -> list[Any]:
    if pa.types.is_timestamp(column.type):
        # Python's times stop at microseconds.
        column = column.cast(pa.timestamp("us", column.type.tz and "UTC"), safe=False)
    cells: list[Any] = column.to_pylist()
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
        return [None if cell is None else cell.decode(errors="backslashreplace") for cell in cells]
    return cells
