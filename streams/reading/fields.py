"""Which field of a record, or column of a table, holds the user, the item and the rest."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from models.posts import Action
from streams.reading.events import ACTIONS, Event
from streams.reading.rejections import Reason, UnusableError, quoted
from streams.reading.settings import ReadingSettings

# For each role, the usual names in order of preference, without case, spaces or punctuation.
_USUAL_NAMES = {
    "user": "user userid useridstr uid authorid accountid customerid visitorid username screenname author",
    "item": "item itemid hashtag tag movieid productid articleid trackid songid bookid videoid sku",
    "items": "items itemids hashtags tags",
    "time": "time timestamp createdat eventtime datetime ts timestampms unixtime created date",
    "text": "text fulltext tweet content body message",
    "weight": "weight",
    "id": "id postid tweetid statusid eventid",
    "id_hash": "idhash",
    "shown": "shown",
    "action": "action",
}
OWN_FIELDS = frozenset(_USUAL_NAMES)
NO_TIME_FIELD = "none"
_ABSENT: Any = object()
_PUNCTUATION = re.compile(r"[\W_]")


def bare(name: str) -> str:
    return _PUNCTUATION.sub("", name).casefold()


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
    roles = ("user", "item", "time", "text", "weight")
    return {role: field for role in roles if (field := getattr(settings, f"{role}_field"))}


def conditions(settings: ReadingSettings) -> dict[str, set[str]]:
    """The values that `--where` allows for each field."""
    allowed: dict[str, set[str]] = {}
    for condition in settings.where:
        field, _, value = condition.partition("=")
        allowed.setdefault(field, set()).add(value)
    return allowed


def missing(role: str, field: str | None, names: Iterable[str]) -> UnusableError:
    lack = f"There is no {quoted(field)}" if field else f"No {role} is found"
    options = "--item-field or --text-field" if role == "item" and not field else f"--{role}-field"
    option = "--where" if role == "where" else options
    detail = f"{lack} among the fields {quoted(list(names))}; name the right one with {option}."
    return UnusableError(Reason.MISSING_FIELD, detail, field or role)


def meets(record: dict[str, Any], allowed: dict[str, set[str]]) -> bool:
    return all(_as_written(follow(record, field)) in values for field, values in allowed.items())


def event_of(record: dict[str, Any], chosen: dict[str, str], *, actions: bool) -> Event:
    """The event in a record of terec's own format, or of any other whose fields are usual or chosen."""
    values = {role: record[name] for role, name in _usual_fields_of(record).items()}
    if chosen:
        _take_chosen(values, record, chosen)
    items = _joined(values.get("item"), values.get("items"))
    action = _action(values.get("action"), record, allowed=actions)
    if "user" not in values and action not in (Action.BLOCK, Action.UNBLOCK):
        raise missing("user", None, record)
    if action is Action.USE and values.keys().isdisjoint(("item", "items", "text", "shown")):
        raise missing("item", None, record)
    get = values.get
    return Event(
        get("user"),
        get("time"),
        items,
        get("text"),
        get("id"),
        get("id_hash"),
        get("shown"),
        get("weight"),
        action,
    )


def follow(value: Any, path: str) -> Any:
    """What a dotted path leads to. Through a list it leads to each element, or by a number to one."""
    if type(value) is dict and path in value:
        return value[path]
    step, _, rest = path.partition(".")
    if type(value) is list and not step.isdecimal():
        found = [one for element in value if (one := follow(element, path)) is not _ABSENT]
        return found if found or not value else _ABSENT
    if type(value) is list:
        value = value[int(step)] if int(step) < len(value) else None
    elif value is not None:
        value = value.get(step, _ABSENT) if type(value) is dict else _ABSENT
    return follow(value, rest) if rest and value is not None and value is not _ABSENT else value


def _take_chosen(values: dict[str, Any], record: dict[str, Any], chosen: dict[str, str]) -> None:
    if "item" in chosen:
        values.pop("items", None)
    for role, field in chosen.items():
        values[role] = None if (role, field) == ("time", NO_TIME_FIELD) else follow(record, field)
        if values[role] is _ABSENT:
            raise missing(role, field, _paths(record))


def _paths(record: dict[str, Any]) -> list[str]:
    """The record's fields, and those one level down."""
    return [
        path
        for name, value in record.items()
        for path in ([f"{name}.{inner}" for inner in value] if type(value) is dict else [name])
    ]


def _usual_fields_of(record: dict[str, Any]) -> dict[str, str]:
    names = tuple(record)
    return _remembered_usual_fields(names) if sum(map(len, names)) < 2000 else usual_fields(names)


_remembered_usual_fields = lru_cache(maxsize=256)(usual_fields)


def _joined(item: Any, items: Any) -> Any:
    if item is None or items is None:
        return items if item is None else item
    return [one for part in (item, items) for one in (part if type(part) is list else [part])]


def _action(written: object, record: dict[str, Any], *, allowed: bool) -> Action:
    if written is None:
        return Action.USE
    action = ACTIONS.get(str(written).lower())
    if action is None:
        detail = f"The action {quoted(written)} is none of {', '.join(ACTIONS)}; correct it or leave it out."
        raise UnusableError(Reason.BAD_VALUE, detail, "action")
    if action is not Action.USE and not allowed:
        detail = f"The action {quoted(written)} is honoured only on terec's own events topic; send it there."
        raise UnusableError(Reason.ACTION_NOT_ALLOWED, detail, "action")
    return action


def _as_written(value: object) -> str:
    return "null" if value is None else str(value).lower() if type(value) is bool else str(value)
