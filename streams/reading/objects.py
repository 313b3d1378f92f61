"""The event in a JSON object that is terec's own, or has usual or chosen fields."""

from itertools import islice
from typing import Any

from models.posts import Action
from streams.reading.events import ACTIONS, WITHOUT_USER, Event
from streams.reading.fields import (
    ABSENT,
    NO_FIELD,
    as_written,
    beside_chosen,
    follow,
    missing,
    usual_fields_of,
)
from streams.reading.rejections import Reason, UnusableError, quoted

_NOT_PUBLIC = frozenset(
    {"direct", "private", "protected", "followers", "followers-only", "limited", "friends"}
)


def event_of(
    record: dict[str, Any], chosen: dict[str, str], *, actions: bool, only_known_actions: bool
) -> Event | None:
    """None if the record says that it is not public."""
    if _is_private(record) or any(_is_private(follow(record, path)) for path in _enclosing(chosen)):
        return None
    names = beside_chosen(usual_fields_of(record), chosen) if chosen else usual_fields_of(record)
    values = {role: record[name] for role, name in names.items()} | _chosen_values(record, chosen)
    action = _action(values.get("action"), allowed=actions, only_known=only_known_actions)
    _require_user_and_item(values, record, action)
    get = values.get
    items, id_ = _joined(get("item"), get("items")), get("id")
    if id_ and "item" in values and (names["id"], names.get("item")) != ("id", "item"):
        id_ = repr((id_, items, get("time")))  # Where a post's items are separate rows, each repeats its id.
    text = (
        None
        if type(get("text")) is not str and names.get("text", "text") != "text" and items
        else get("text")
    )
    return Event(
        get("user"), get("time"), items, text, id_, get("id_hash"), get("shown"), get("weight"), action
    )


def override(events: list[Event], record: dict[str, Any], chosen: dict[str, str]) -> None:
    """Puts the chosen fields in place of those that a network's format would use."""
    if chosen and len(events) > 1:
        raise UnusableError(
            Reason.UNKNOWN_SHAPE, "Field options cannot apply to a page of posts; flatten it."
        )
    values = _chosen_values(record, chosen)
    for role in chosen:
        setattr(events[0], "items" if role == "item" else role, values.get(role))


def _chosen_values(record: dict[str, Any], chosen: dict[str, str]) -> dict[str, Any]:
    values = {}
    for role, field in chosen.items():
        if field != NO_FIELD:
            values[role] = follow(record, field)
            if values[role] is ABSENT:
                raise missing(role, field, _paths(record))
    return values


def _enclosing(chosen: dict[str, str]) -> set[str]:
    """The paths of the objects that hold chosen fields: a post may come in a wrapper of any shape."""
    return {path[:at] for path in chosen.values() for at, sign in enumerate(path) if sign == "."}


def _is_private(record: Any) -> bool:
    names = usual_fields_of(record) if type(record) is dict else {}
    if "visibility" in names and str(record[names["visibility"]]).lower().replace("_", "-") in _NOT_PUBLIC:
        return True
    return "protected" in names and as_written(record[names["protected"]]).lower() in (
        "true",
        "1",
        "t",
        "yes",
    )


def _require_user_and_item(values: dict[str, Any], record: dict[str, Any], action: Action) -> None:
    if "user" not in values and action not in WITHOUT_USER:
        raise missing("user", None, _paths(record))
    if (
        action is Action.USE
        and values.get("item") is None
        and values.keys().isdisjoint(("items", "text", "shown"))
    ):
        if "item" in values:
            raise UnusableError(Reason.MISSING_FIELD, "The item has no value; give it one.", "item")
        raise missing("item", None, _paths(record))


def _paths(record: dict[str, Any]) -> list[str]:
    """The record's fields, and those one level down."""
    paths = (
        f"{name[:60]}.{inner}" if inner else name
        for name, value in record.items()
        for inner in (value if value and type(value) is dict else [""])
    )
    return list(islice(paths, 20))


def _joined(item: Any, items: Any) -> Any:
    if item is None or items is None:
        return items if item is None else item
    return [one for part in (item, items) for one in (part if type(part) is list else [part])]


def _action(written: object, *, allowed: bool, only_known: bool) -> Action:
    """Other people's records have actions of their own, such as click, which are all uses."""
    if written is None:
        return Action.USE
    action = ACTIONS.get(str(written).lower(), None if only_known else Action.USE)
    if action is None:
        detail = f"The action {quoted(written)} is none of {', '.join(ACTIONS)}; fix it or use --where."
        raise UnusableError(Reason.BAD_VALUE, detail, "action")
    if action is not Action.USE and not allowed:
        detail = f"The action {quoted(written)} is honoured only on terec's own events topic; send it there."
        raise UnusableError(Reason.ACTION_NOT_ALLOWED, detail, "action")
    return action
