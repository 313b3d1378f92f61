"""The rows of any table as terec's own events."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter
from typing import Any

import msgspec

from streams.reading import fields
from streams.reading.kinds import cells, time_cells
from streams.reading.kinds.chunks import Chunk, Column, Fault
from streams.reading.kinds.columns import columns_of, date_beside_time, index_of, names_of
from streams.reading.lanes.plain import PlainColumns
from streams.reading.rejections import quoted
from streams.reading.settings import ReadingSettings

log = logging.getLogger(__name__)
_encode = msgspec.json.Encoder(enc_hook=str).encode


class Table:
    def __init__(self, header: Sequence[Any], settings: ReadingSettings) -> None:
        self._header, self._names = list(header), names_of(header)
        columns = columns_of(self._names, settings)
        self._columns = {role: columns[role] for role in cells.CONVERSIONS if role in columns}
        self._conversions = dict(cells.CONVERSIONS)
        conditions = fields.conditions(settings).items()
        self._conditions = {index_of(field, self._names, "where"): values for field, values in conditions}
        self._event = msgspec.defstruct("Event", list(self._columns), gc=False)
        self._time_is_settled = settings.time_unit != "auto" or "time" not in columns
        self.time_unit = settings.time_unit
        self._date_column = date_beside_time(self._names, columns)
        if "items" in columns and fields.bare(self._names[columns["items"]]) == "hashtags":
            self._conversions["items"] = cells.hashtag_lists
        self._least_width = 1 + max(columns.get(role, 0) for role in ("user", "item", "time"))
        found = {role: self._names[at] for role, at in self._columns.items()}
        if any(role != name for role, name in found.items()):
            log.info("Reading %s", ", ".join(f"{role} from {quoted(name)}" for role, name in found.items()))

    def records(self, chunk: Chunk) -> Chunk:
        if not self._is_regular(chunk.values):
            chunk = self._regular(chunk)
        if self._conditions:
            chunk = self._wanted(chunk)
        if not chunk.values:
            return chunk
        columns: list[Column] = list(zip(*chunk.values, strict=True))
        if self._date_column is not None:
            at = self._columns["time"]
            columns[at] = time_cells.dated(columns[at], columns[self._date_column])
        if not self._time_is_settled:
            self._settle_time(columns[self._columns["time"]])
        values = {role: self._conversions[role](columns[at]) for role, at in self._columns.items()}
        if "id" in values and ("item" in values or "items" in values):
            # Each of a post's rows repeats its id, and the column may not be a post's id at all.
            rows = zip(*values.values(), strict=True)
            values["id"] = [repr(row) if id_ else None for id_, row in zip(values["id"], rows, strict=True)]
        return chunk._replace(values=self._as_records(values))

    def _as_records(self, values: dict[str, Column]) -> Sequence[bytes]:
        if values.keys() == {"user", "item", "time"}:
            with suppress(msgspec.ValidationError):
                return PlainColumns(**values)
        return list(map(_encode, map(self._event, *values.values())))

    def _is_regular(self, rows: Sequence[Sequence[Any]]) -> bool:
        if set(map(len, rows)) != {len(self._names)}:
            return False
        at = self._columns["user"]
        users = list(map(itemgetter(at), rows))
        if self._header[at] in users:
            return False
        try:
            return all(map(str.strip, users))
        except TypeError:
            return all(map(str.strip, map(str, users))) and None not in users

    def _regular(self, chunk: Chunk) -> Chunk:
        """Without blank rows and repeats of the header, and with every row as wide as the header."""
        width = len(self._names)
        rows, lines, faults = [], [], list(chunk.faults)
        for row, line in zip(chunk.values, chunk.lines, strict=True):
            written = names_of(row)
            if not any(written) or written == self._names:
                continue
            if any(written[width:]):
                detail = f"The row has {len(row)} cells, not {width}; quote cells that hold the delimiter."
                faults.append(Fault(line, detail))
            elif len(row) < self._least_width:
                faults.append(
                    Fault(line, f"The row has only {len(row)} of {width} cells; complete or remove it.")
                )
            else:
                rows.append([*row, *[None] * width][:width])
                lines.append(line)
        return Chunk(rows, lines, faults)

    def _wanted(self, chunk: Chunk) -> Chunk:
        kept = [
            index
            for index, row in enumerate(chunk.values)
            if all(fields.as_written(row[at]).strip() in values for at, values in self._conditions.items())
        ]
        rows, lines = [chunk.values[index] for index in kept], [chunk.lines[index] for index in kept]
        return Chunk(rows, lines, chunk.faults, len(chunk.values) - len(kept))

    def _settle_time(self, column: Column) -> None:
        self._time_is_settled = True
        self.time_unit = time_cells.unit_of(column)
        self._conversions["time"] = time_cells.time_conversion(column)


def table_records(
    chunks: Iterable[Chunk], settings: ReadingSettings
) -> Iterator[tuple[Chunk, ReadingSettings]]:
    """The records of rows that begin with their header, and the settings to read them with."""
    table = None
    for chunk in chunks:
        if table is None and chunk.values:
            table = Table(chunk.values[0], settings)
            chunk = chunk._replace(values=chunk.values[1:], lines=chunk.lines[1:])
        if table:
            chunk = table.records(chunk)
            settings = replace(fields.without_options(settings), time_unit=table.time_unit)
        yield chunk, settings
