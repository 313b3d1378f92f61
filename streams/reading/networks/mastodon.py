"""Mastodon's statuses and notifications, bare or as its streaming API wraps them."""

from typing import Any

import msgspec

from streams.reading import decoding
from streams.reading.events import Event
from streams.reading.networks.markup import text_of

NAME = "Mastodon"
_STREAM_FIELDS = frozenset({"stream", "event", "payload"})
_ERROR_FIELDS = frozenset({"error", "error_description", "status"})


class Tag(msgspec.Struct, gc=False):
    name: str


class Account(msgspec.Struct, gc=False):
    id: str | int


class Content(msgspec.Struct, gc=False, kw_only=True):
    content: str | None = None
    tags: list[Tag] | None = None
    visibility: str | None = None

    @property
    def is_public(self) -> bool:
        # Anyone may read an unlisted status; it is only kept off the public timelines.
        return self.visibility in ("public", "unlisted", None)


class Status(Content, kw_only=True):
    id: str | int
    created_at: str
    account: Account
    reblog: Content | None = None


def recognises(record: dict[str, Any]) -> bool:
    if type(record.get("account")) is dict and "created_at" in record and "user" not in record:
        return "content" in record or ("type" in record and "acct" in record["account"])
    is_error = "error" in record and record.keys() <= _ERROR_FIELDS
    return is_error or _is_streamed(record)


def unwrapped(record: dict[str, Any]) -> dict[str, Any]:
    """The new status that a streaming message brings. Any other record stays as it is."""
    if not (_is_streamed(record) and record["event"] == "update"):
        return record
    return msgspec.convert(decoding.embedded(record.get("payload")), dict[str, Any])


def events(record: dict[str, Any]) -> list[Event]:
    return _events(msgspec.convert(record, Status)) if "content" in record else []


def _is_streamed(record: dict[str, Any]) -> bool:
    is_wrapped = "stream" in record or type(record.get("payload")) is str
    return "event" in record and is_wrapped and record.keys() <= _STREAM_FIELDS


def _events(status: Status) -> list[Event]:
    original = status.reblog or status
    if not (status.is_public and original.is_public):
        return []
    tags = None if original.tags is None else [tag.name for tag in original.tags]
    return [Event(status.account.id, status.created_at, tags, text_of(original.content or ""), status.id)]
