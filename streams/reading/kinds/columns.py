"""Which of a table's columns holds what."""

from collections.abc import Sequence

from streams.reading import fields
from streams.reading.kinds.chunks import UnreadableError
from streams.reading.rejections import quoted
from streams.reading.settings import ReadingSettings

HEADER_WITHIN = 50
"""How many lines of titles and notes may stand above the header."""


def is_header(cells: Sequence[object], settings: ReadingSettings) -> bool:
    roles = _roles(names_of(cells), settings)
    return "user" in roles and not roles.keys().isdisjoint(("item", "items", "text"))


def best_header(rows: Sequence[Sequence[object]], settings: ReadingSettings) -> int:
    """Of rows that are not quite a header, the one that comes closest."""
    merits = [(len(_roles(names, settings)), sum(map(bool, names))) for names in map(names_of, rows)]
    return merits.index(max(merits))


def names_of(cells: Sequence[object]) -> list[str]:
    return ["" if cell is None else fields.as_written(cell).strip() for cell in cells]


def columns_of(names: list[str], settings: ReadingSettings) -> dict[str, int]:
    """The index of the column for each role. Refuses a table in which one is missing or in doubt."""
    roles = _roles(names, settings)
    for role, field in fields.chosen_fields(settings).items():
        if field != fields.NO_FIELD:
            index_of(field, names, role)
    if not is_header(names, settings):
        detail = fields.missing("item" if "user" in roles else "user", None, names).detail
        hint = "" if roles else ", or all of them with --columns if the table has no header row"
        raise UnreadableError(f"{detail.removesuffix('.')}{hint}.")
    # A column we do not know may be the time, and then dating every event now would be a misreading.
    if "time" not in roles and not settings.time_field and set(filter(None, names)) - set(roles.values()):
        detail = fields.missing("time", None, names).detail
        raise UnreadableError(f"{detail.removesuffix('.')} (`none` if there is no time).")
    return {role: index_of(name, names, role) for role, name in roles.items()}


def date_beside_time(names: list[str], columns: dict[str, int]) -> int | None:
    """The column of dates, if the column of times may hold only the time of day."""
    date = _named("date", names)
    return names.index(date) if date and "time" in columns and names[columns["time"]] != date else None


def index_of(field: str, names: list[str], role: str) -> int:
    name = _named(field, names)
    if name is None:
        raise UnreadableError(fields.missing(role, field, names).detail)
    if names.count(name) > 1:
        raise UnreadableError(f"Two columns are named {quoted(name)}; rename or remove one.")
    return names.index(name)


def _roles(names: list[str], settings: ReadingSettings) -> dict[str, str]:
    chosen = fields.chosen_fields(settings)
    found = {role: name for role, field in chosen.items() if (name := _named(field, names))}
    roles = fields.beside_chosen(fields.usual_fields(names), chosen | found) | found
    if "item" in found and "items" in fields.usual_fields([found["item"]]):
        roles["items"] = roles.pop("item")
    return roles


def _named(field: str, names: list[str]) -> str | None:
    if field in names:
        return field
    return next((name for name in names if name and fields.bare(name) == fields.bare(field) != ""), None)
