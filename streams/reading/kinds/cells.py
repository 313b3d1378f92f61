"""Columns of cells as the values of terec's own events. Nonsense is left for the reader to reject."""

import re
from collections.abc import Callable
from typing import Any

from streams.reading.events import ACTIONS
from streams.reading.kinds.chunks import Column
from streams.reading.kinds.time_cells import times
from streams.reading.privacy import MARKS

_ROUNDED_ID = re.compile(r"[1-9][.,]\d+E\+\d\d")
_CELL_ERRORS = frozenset({"#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"})
_TEXT_AS_FORMULA = re.compile(r'="(.*)"')
_BETWEEN_ITEMS = re.compile(r"[,;|，、\n]|\s(?=[#＃])")
_DECIMAL_COMMA = re.compile(r"\s*\d+,(\d\d?|\d{4,})\s*")


def ids(column: Column) -> Column:
    try:
        names = list(map(str.strip, column))
    except TypeError:
        return list(map(_id, column))
    together = "\n".join(names)
    is_sound = all(names) and _CELL_ERRORS.isdisjoint(names) and "E+" not in together and '="' not in together
    return names if is_sound else list(map(_id, names))


def hashtag_lists(column: Column) -> Column:
    """Unlike other items, hashtags hold no spaces, so a space separates them too."""
    return [" ".join(_list(cell)).split() if type(cell) is str else _list(cell) for cell in column]


def _id(cell: Any) -> Any:
    if type(cell) is not str:
        return cell
    name = cell.strip()
    if name in _CELL_ERRORS:
        return None
    if _ROUNDED_ID.fullmatch(name):
        # As a number it is rejected; as text it would merge all the ids that round to it.
        return max(float(name.replace(",", ".")), 1e15)
    return formula[1] if (formula := _TEXT_AS_FORMULA.fullmatch(name)) else name or None


def _list(cell: Any) -> Any:
    """Of `a, b`, `#a #b`, or a list as JSON, Python or PostgreSQL prints one."""
    if type(cell) is not str:
        return [] if cell is None else cell
    cell = cell.strip()
    if cell[:1] + cell[-1:] in ("[]", "{}"):
        return [name for part in cell[1:-1].split(",") if (name := part.strip().strip("'\""))]
    return list(filter(None, map(str.strip, _BETWEEN_ITEMS.split(cell))))


def _weight(cell: Any) -> Any:
    if type(cell) is str and _DECIMAL_COMMA.fullmatch(cell):
        return cell.replace(",", ".")
    return _unless_blank(cell)


def _action(cell: Any) -> Any:
    """A table's actions are mostly its own, such as click."""
    return action if (action := str(cell).strip().lower()) in ACTIONS else None


def _unless_blank(cell: Any) -> Any:
    return cell.strip() or None if type(cell) is str else cell


def _each(convert: Callable[[Any], Any]) -> Callable[[Column], Column]:
    return lambda column: list(map(convert, column))


CONVERSIONS: dict[str, Callable[[Column], Column]] = {
    "user": ids,
    "item": ids,
    "id": ids,
    "time": times,
    "items": _each(_list),
    "shown": _each(_list),
    "weight": _each(_weight),
    "action": _each(_action),
    "text": _each(_unless_blank),
    **dict.fromkeys(MARKS, _each(_unless_blank)),
}
