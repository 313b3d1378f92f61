"""Spreadsheets: xlsx, xls and ods."""

from collections.abc import Iterator
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, CellError

from streams.reading.kinds.chunks import Chunk, UnreadableError
from streams.reading.kinds.columns import HEADER_WITHIN, best_header, is_header
from streams.reading.rejections import quoted
from streams.reading.settings import FileSettings

_ROWS_AT_ONCE = 8192


def workbook_rows(file: IO[bytes], settings: FileSettings) -> Iterator[Chunk]:
    """The rows of the sheet that holds the events, from its header on."""
    try:
        rows = _sheet(CalamineWorkbook.from_filelike(file), settings)
    except CalamineError as error:
        raise UnreadableError(
            f"The workbook cannot be read ({error}); save it again, without a password."
        ) from None
    if not rows:
        return
    start = 0 if settings.columns else _header_in(rows, settings)
    if start is None:
        start = best_header(rows[:HEADER_WITHIN], settings)
    if settings.columns:
        yield Chunk([settings.columns.split(",")], [1])
    for at in range(start, len(rows), _ROWS_AT_ONCE):
        some = [
            [cell.value if type(cell) is CellError else cell for cell in row]
            for row in rows[at : at + _ROWS_AT_ONCE]
        ]
        yield Chunk(some, range(at + 1, at + 1 + len(some)))


def _sheet(workbook: CalamineWorkbook, settings: FileSettings) -> list[list[Any]]:
    names = workbook.sheet_names
    if settings.sheet and settings.sheet not in names:
        raise UnreadableError(
            f"There is no sheet {quoted(settings.sheet)}; give --sheet one of {quoted(names)}."
        )
    sheets = {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False, preserve_errors=True
        )
        for name in ([settings.sheet] if settings.sheet else names)
    }
    filled = [name for name, rows in sheets.items() if rows]
    usable = [name for name in filled if settings.columns or _header_in(sheets[name], settings) is not None]
    if len(usable) > 1:
        raise UnreadableError(f"The sheets {quoted(usable)} all hold events; choose one with --sheet.")
    return sheets[(usable or filled)[0]] if filled else []


def _header_in(rows: list[list[Any]], settings: FileSettings) -> int | None:
    return next((at for at, row in enumerate(rows[:HEADER_WITHIN]) if is_header(row, settings)), None)
