"""Tables of parameters as a file, in the format that its name ends with."""

import codecs
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from models.columns import Columns
from streams.errors import UsageError

Tables = dict[str, Columns]
_FORMULA_START = r"^(\s*[=+\-@]|[\t\r\n'])"


def writer_for(path: Path) -> Callable[[Tables, BinaryIO], None]:
    if write := _WRITERS.get(path.suffix.lower()):
        return write
    raise UsageError(f"--out names the format by its ending: use one of {', '.join(_WRITERS)}.")


def _stacked(tables: Tables) -> pa.Table:
    """One table, with a column that names the parameter; other columns are empty where they do not apply."""
    parts = [
        pa.table({"parameter": pa.repeat(name, len(table["value"])), **table})
        for name, table in tables.items()
    ]
    stacked = pa.concat_tables(parts, promote_options="permissive")
    return stacked.select(sorted(stacked.column_names, key="value".__eq__))


def _write_csv(tables: Tables, file: BinaryIO) -> None:
    """For spreadsheets: they run what looks like a formula, and need the mark to read UTF-8."""
    table = _stacked(tables)
    columns = [
        pc.replace_substring_regex(column, _FORMULA_START, r"'\1")
        if pa.types.is_string(column.type)
        else column
        for column in table.columns
    ]
    file.write(codecs.BOM_UTF8)
    pyarrow.csv.write_csv(pa.table(columns, table.column_names), file)


def _write_parquet(tables: Tables, file: BinaryIO) -> None:
    pyarrow.parquet.write_table(_stacked(tables), file, compression="zstd")


def _write_json(tables: Tables, file: BinaryIO) -> None:
    file.write(msgspec.json.encode(tables, enc_hook=np.ndarray.tolist))


_WRITERS = {".csv": _write_csv, ".parquet": _write_parquet, ".json": _write_json}
