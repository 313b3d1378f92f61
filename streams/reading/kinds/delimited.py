"""CSV and its relatives, and MovieLens's files."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from streams.reading import limits
from streams.reading.kinds.chunks import Chunk, Fault
from streams.reading.kinds.columns import HEADER_WITHIN, best_header, is_header
from streams.reading.kinds.text import line_blocks
from streams.reading.settings import FileSettings

_DELIMITERS = ",;\t|"
_STAND_IN = "\x1f"
"""For MovieLens's `::`, since a delimiter is one character."""
_MOVIELENS_COLUMNS = {
    re.compile(r"\d+\t\d+\t[1-5]\t\d{9,10}\s*"): "user,item,rating,time",
    re.compile(r"\d+::\d+::[0-9.]{1,3}::\d{9,10}\s*"): "user,item,rating,time",
    re.compile(r"\d+::\d+::.*::\d{9,10}\s*"): "user,item,tag,time",
}
_MOST_ROWS = 4096


def delimited_rows(texts: Iterable[str], settings: FileSettings) -> Iterator[Chunk]:
    """The rows from the header on. A file that has none is given one."""
    blocks = line_blocks(texts)
    seen: list[str] = []
    for block in blocks:
        seen += block
        if len(seen) >= HEADER_WITHIN or _layout(seen, settings):
            break
    if not any(map(str.strip, seen)):
        return
    start, delimiter, given = _layout(seen, settings) or _nearest_layout(seen, settings)
    blocks = chain([seen[start:]], blocks)
    if given:
        yield Chunk([given.split(",")], [start + 1])
    if delimiter == _STAND_IN:
        blocks = ([line.replace("::", _STAND_IN) for line in block] for block in blocks)
    yield from _Rows(blocks, start).chunks(delimiter)


def _layout(lines: list[str], settings: FileSettings) -> tuple[int, str, str | None] | None:
    """The line to start at, the delimiter, and the columns if the file does not name them.

    Nothing is guessed from the data: the right delimiter is the one under which a line names our columns.
    """
    for start, line in enumerate(lines[:HEADER_WITHIN]):
        if given := settings.columns or _movielens_columns(line):
            if line.isspace():
                continue
            fitting = (one for one in _DELIMITERS if len(_cells(line, one)) == given.count(",") + 1)
            return start, _STAND_IN if line.count("::") == given.count(",") else next(fitting, ","), given
        for delimiter in _DELIMITERS:
            if is_header(_cells(line, delimiter), settings):
                return start, delimiter, None
    return None


def _nearest_layout(lines: list[str], settings: FileSettings) -> tuple[int, str, None]:
    """No line is a header we can use. The likeliest makes for the best account of what is missing."""
    places = [(start, one) for start in range(len(lines[:HEADER_WITHIN])) for one in _DELIMITERS]
    return *places[best_header([_cells(lines[start], one) for start, one in places], settings)], None


def _movielens_columns(line: str) -> str | None:
    return next((columns for shape, columns in _MOVIELENS_COLUMNS.items() if shape.fullmatch(line)), None)


def _cells(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return []


class _Rows:
    def __init__(self, blocks: Iterable[list[str]], lines_before: int) -> None:
        self._blocks, self._lines_before = blocks, lines_before
        self._lines_at_hand = 0
        self._is_plain = False
        """The latest block has no quotes, and is too short to hold a cell over the limit."""

    def chunks(self, delimiter: str) -> Iterator[Chunk]:
        csv.field_size_limit(limits.RECORD_BYTES)
        reader = csv.reader(
            chain.from_iterable(self._counted_blocks()),
            delimiter=delimiter,
            quoting=csv.QUOTE_NONE if delimiter == _STAND_IN else csv.QUOTE_MINIMAL,
            skipinitialspace=True,
            strict=True,
        )
        first_line, read = self._lines_before + 1, 0
        while True:
            rows, lines, faults = [], [], []
            try:
                for row in reader:
                    rows.append(row)
                    lines.append(first_line + read)
                    if self._is_plain:
                        # Each of the block's other lines is a row, so they need no counting.
                        rest = range(reader.line_num, self._lines_at_hand)[: _MOST_ROWS - len(rows)]
                        lines += range(first_line + rest.start, first_line + rest.stop)
                        rows += islice(reader, len(rest))
                    read = reader.line_num
                    if read == self._lines_at_hand or len(rows) == _MOST_ROWS:
                        break
            except csv.Error as error:
                detail = f'The quotes do not pair up ({error}); write a " as "" and quote its cell.'
                faults.append(Fault(first_line + read, detail))
                read = reader.line_num
            if not rows and not faults:
                return
            yield Chunk(rows, lines, faults)

    def _counted_blocks(self) -> Iterator[list[str]]:
        for block in self._blocks:
            self._lines_at_hand += len(block)
            text = "".join(block)
            self._is_plain = '"' not in text and len(text) <= limits.RECORD_BYTES
            yield block
