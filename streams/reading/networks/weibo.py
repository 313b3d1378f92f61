"""Weibo's posts, as its own sites serve them and as WeiboSpider saves them."""

from typing import Any

import msgspec

from streams.reading import hashtags
from streams.reading.events import Event
from streams.reading.networks.markup import text_of

NAME = "Weibo"
_POST_IDS = ("mblogid", "mid", "bid")
_SPIDER_TIME = len("2022-10-27 18:47:50")


class Author(msgspec.Struct, gc=False):
    id: str | int | None = None
    spider_id: str | int | None = msgspec.field(name="_id", default=None)


class Audience(msgspec.Struct, gc=False):
    type: int = 0
    """0 is everyone; the others are friends, fans, a group or nobody."""


class Content(msgspec.Struct, gc=False, kw_only=True):
    content: str | None = None
    text_raw: str | None = None
    text: str | None = None
    visible: Audience | None = None

    @property
    def is_public(self) -> bool:
        return not (self.visible and self.visible.type)


class Status(Content, kw_only=True):
    user: Author
    created_at: str
    id: str | int | None = None
    spider_id: str | int | None = msgspec.field(name="_id", default=None)
    retweeted_status: Content | None = None


def recognises(record: dict[str, Any]) -> bool:
    is_comment_or_profile = "crawl_time" in record and ("comment_user" in record or "nick_name" in record)
    return is_comment_or_profile or _is_post(record)


def events(record: dict[str, Any]) -> list[Event]:
    if not _is_post(record):
        return []
    status = msgspec.convert(record, Status)
    original = status.retweeted_status or status
    if not (status.is_public and original.is_public):
        return []
    topics, words = hashtags.split_weibo(
        original.content or original.text_raw or text_of(original.text or "")
    )
    # WeiboSpider writes Beijing time and does not say so.
    time = status.created_at + ("+08:00" if len(status.created_at) == _SPIDER_TIME else "")
    user = status.user.id or status.user.spider_id
    return [Event(user, time, list(filter(str.strip, topics)), words, status.id or status.spider_id)]


def _is_post(record: dict[str, Any]) -> bool:
    return type(record.get("user")) is dict and "created_at" in record and any(map(record.get, _POST_IDS))
