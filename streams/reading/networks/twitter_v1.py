"""Tweets and stream notices of Twitter's API v1.1."""

from typing import Any

import msgspec

from streams.reading.events import Event
from streams.reading.networks.markup import unescaped

NAME = "Twitter v1.1"
_NOTICES = frozenset(
    {
        "delete", "limit", "scrub_geo", "status_withheld", "user_withheld",
        "disconnect", "warning", "friends", "friends_str", "direct_message",
    }
)  # fmt: skip


class Hashtag(msgspec.Struct, gc=False):
    text: str


class Entities(msgspec.Struct, gc=False):
    hashtags: list[Hashtag] | None = None


class Author(msgspec.Struct, gc=False):
    id_str: str
    protected: bool | None = None


class Content(msgspec.Struct, gc=False, kw_only=True):
    text: str | None = None
    full_text: str | None = None
    entities: Entities | None = None
    extended_tweet: "Content | None" = None


class Original(Content, kw_only=True):
    user: Author | None = None


class Tweet(Content, kw_only=True):
    id_str: str
    created_at: str
    user: Author
    retweeted_status: Original | None = None
    private: Any = None
    is_private: Any = None
    protected: Any = None
    visibility: Any = None
    privacy: Any = None

    @property
    def may_be_marked(self) -> bool:
        """Twitter sends none of these, but a collector may add one to say that the tweet is not public."""
        return bool(self.private or self.is_private or self.protected or self.visibility or self.privacy)

    def events(self) -> list[Event]:
        original = self.retweeted_status or self
        if self.user.protected or (original.user and original.user.protected):
            return []
        content = original.extended_tweet or original
        text = content.full_text or content.text or ""
        tags = [tag.text for tag in content.entities.hashtags or ()] if content.entities else None
        return [Event(self.user.id_str, self.created_at, tags, unescaped(text), self.id_str)]


def recognises(record: dict[str, Any]) -> bool:
    return ("id_str" in record and type(record.get("user")) is dict) or _is_notice(record)


def events(record: dict[str, Any]) -> list[Event]:
    return [] if _is_notice(record) else msgspec.convert(record, Tweet).events()


def _is_notice(record: dict[str, Any]) -> bool:
    return len(record) == 1 and record.keys() <= _NOTICES
