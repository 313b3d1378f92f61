"""Which field of a record, or column of a table, holds the user, the item and the rest."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any

from streams.reading.events import ACTIONS
from streams.reading.rejections import Reason, UnusableError, quoted
from streams.reading.settings import ReadingSettings

# For each role, the usual names in order of preference, without case, spaces or punctuation.
_USUAL_NAMES = {
    "user": "user userid useridstr uid authorid accountid customerid visitorid username screenname author",
    "item": "item itemid movieid productid articleid trackid songid bookid videoid hashtag tag sku",
    "items": "items itemids hashtags tags",
    "time": "time timestamp createdat eventtime datetime ts timestampms unixtime created date tsms",
    "text": "text fulltext tweet content body message",
    "weight": "weight",
    "id": "id postid tweetid statusid eventid",
    "id_hash": "idhash",
    "shown": "shown",
    "action": "action",
    "visibility": "visibility privacy",
    "protected": "protected isprotected authorprotected userprotected",
    "private": "private isprivate",
}
OWN_FIELDS = frozenset(_USUAL_NAMES) - {"visibility", "protected", "private"}
_CHOOSABLE = ("user", "item", "time", "text", "weight")
NO_FIELD = "none"
"""As an option's value: there is no such field, whatever one is called."""
ABSENT: Any = object()
_PUNCTUATION = re.compile(r"[\W_]")


def bare(name: str) -> str:
    return _PUNCTUATION.sub("", name).casefold()


def is_own(record: object) -> bool:
    """Whether this is in terec's own format."""
    return (
        type(record) is dict and record.keys() <= OWN_FIELDS and str(record.get("action") or "use") in ACTIONS
    )


def usual_fields(names: Iterable[str]) -> dict[str, str]:
    """For each role that one of these names usually has, that name."""
    by_bare_name = {bare(name): name for name in sorted(names, key=OWN_FIELDS.__contains__)}
    return {
        role: by_bare_name[usual]
        for role, usual_names in _USUAL_NAMES.items()
        if (usual := next(filter(by_bare_name.__contains__, usual_names.split()), None))
    }


def chosen_fields(settings: ReadingSettings) -> dict[str, str]:
    """For each role that an option names a field for, that field."""
    return {role: field for role in _CHOOSABLE if (field := getattr(settings, f"{role}_field"))}


def without_options(settings: ReadingSettings) -> ReadingSettings:
    return replace(settings, where=(), **{f"{role}_field": None for role in _CHOOSABLE})  # type: ignore[arg-type]


def beside_chosen(usual: dict[str, str], chosen: dict[str, str]) -> dict[str, str]:
    """The usual fields that still count: a role has one field, and a field one role."""
    taken = {*chosen, "items"} if "item" in chosen else chosen.keys()
    return {role: name for role, name in usual.items() if role not in taken and name not in chosen.values()}


def conditions(settings: ReadingSettings) -> dict[str, set[str]]:
    """The values that `--where` allows for each field."""
    allowed: dict[str, set[str]] = {}
    for condition in settings.where:
        field, _, value = condition.partition("=")
        allowed.setdefault(field, set()).add(value)
    return allowed


def missing(role: str, field: str | None, names: Iterable[str]) -> UnusableError:
    shortened = tuple([name[:200] for name in islice(names, 20)])
    return UnusableError(Reason.MISSING_FIELD, _lack(role, field, shortened), field or role)


@lru_cache(maxsize=256)  # A wrong option makes every record lack the same.
def _lack(role: str, field: str | None, names: tuple[str, ...]) -> str:
    lack = f"There is no {quoted(field)}" if field else f"No {role} is found"
    options = "--item-field or --text-field" if role == "item" and not field else f"--{role}-field"
    option = "--where" if role == "where" else options
    return f"{lack} among the fields {quoted(list(names))}; name the right one with {option}."


def paths_of(record: dict[str, Any]) -> list[str]:
    """The record's fields, and those one level down."""
    if dict not in map(type, record.values()):
        return list(islice(record, 20))
    paths = (
        f"{name[:60]}.{inner}" if inner else name
        for name, value in record.items()
        for inner in (value if value and type(value) is dict else [""])
    )
    return list(islice(paths, 20))


def follow(value: Any, path: str) -> Any:
    """What a dotted path leads to. Through a list it leads to each element, or by a number to one."""
    if type(value) is dict and path in value:
        return value[path]
    step, _, rest = path.partition(".")
    if type(value) is list and not step.isdecimal():
        found = [one for element in value if (one := follow(element, path)) is not ABSENT]
        return found if found or not value else ABSENT
    if type(value) is list:
        value = value[int(step)] if int(step) < len(value) else None
    elif value is not None:
        value = value.get(step, ABSENT) if type(value) is dict else ABSENT
    return follow(value, rest) if rest and value is not None and value is not ABSENT else value


def as_written(value: object) -> str:
    """A value as one would type it after --where."""
    if type(value) is float and value % 1 == 0:
        value = int(value)
    return "null" if value is None else str(value).lower() if type(value) is bool else str(value)


def usual_fields_of(record: dict[str, Any]) -> dict[str, str]:
    names = tuple(record)
    return _remembered_usual_fields(names) if sum(map(len, names)) < 2000 else usual_fields(names)


_remembered_usual_fields = lru_cache(maxsize=256)(usual_fields)
