"""Twitter's API v2: stream messages, pages of results, and tweets flattened as twarc writes them."""

from typing import Any

import msgspec

from streams.reading import limits
from streams.reading.events import Event
from streams.reading.networks.markup import unescaped
from streams.reading.privacy import is_private
from streams.reading.rejections import Reason, UnusableError

NAME = "Twitter v2"
_COMPLIANCE_FIELDS = frozenset({"id", "action", "created_at", "redacted_at", "reason"})
_SIGNS_OF_A_TWEET = ("entities", "edit_history_tweet_ids", "referenced_tweets", "referenced_posts", "author")


class Hashtag(msgspec.Struct, gc=False):
    tag: str


class Entities(msgspec.Struct, gc=False):
    hashtags: list[Hashtag] | None = None


class Author(msgspec.Struct, gc=False):
    id: str | int | None = None
    protected: bool | None = None


class Content(msgspec.Struct, gc=False, kw_only=True):
    text: str | None = None
    entities: Entities | None = None


class Original(Content, kw_only=True):
    """A tweet that another refers to: in full, or only its id."""

    id: str | int
    type: str | None = None
    author_id: str | int | None = None
    author: Author | None = None
    note_tweet: Content | None = None
    note_post: Content | None = None
    visibility: str = "public"
    """Not Twitter's, nor are the next two: they keep out another service's private post of this shape."""
    private: Any = None
    protected: Any = None

    @property
    def content(self) -> Content:
        return self.note_tweet or self.note_post or self

    def is_protected(self, protected_users: set[Any]) -> bool:
        is_locked = self.author_id in protected_users or bool(self.author and self.author.protected)
        return is_locked or self.visibility != "public" or self._is_marked_private()

    def _is_marked_private(self) -> bool:
        return bool(self.private or self.protected) and is_private(
            {"private": self.private, "protected": self.protected}
        )


class Tweet(Original, kw_only=True):
    text: str
    user: Any = msgspec.UNSET
    """A post that has one is no tweet."""
    created_at: Any = None
    edit_history_tweet_ids: list[str] | None = None
    referenced_tweets: list[Original] | None = None
    referenced_posts: list[Original] | None = None

    def original(self, included: dict[Any, Original]) -> Original:
        """What it retweets, if the message holds that, since a retweet's own text is cut short."""
        for reference in self.referenced_tweets or self.referenced_posts or ():
            if reference.type in ("retweeted", "reposted"):
                original = included.get(reference.id, reference)
                return self if original.text is None else original
        return self


class Includes(msgspec.Struct, gc=False):
    tweets: list[Original] = []
    posts: list[Original] = []
    users: list[Author] = []


class Response(msgspec.Struct, gc=False, forbid_unknown_fields=True):
    """Any other field may be a mark of privacy, so it must not be passed over."""

    data: Tweet | list[Tweet]
    includes: Includes = msgspec.field(default_factory=Includes)
    meta: Any = None
    errors: Any = None
    matching_rules: Any = None
    twarc: Any = msgspec.field(default=None, name="__twarc")

    @property
    def tweets(self) -> list[Tweet]:
        return self.data if isinstance(self.data, list) else [self.data]

    @property
    def is_beyond_doubt(self) -> bool:
        """Whether `recognises` would surely have said yes, and every tweet has its author."""
        tweets = self.tweets
        return bool(tweets) and all(tweet.author_id and tweet.user is msgspec.UNSET for tweet in tweets)

    def events(self) -> list[Event]:
        tweets = self.tweets
        included = {tweet.id: tweet for tweet in self.includes.tweets + self.includes.posts}
        protected = {user.id for user in self.includes.users if user.protected}
        originals = [tweet.original(included) for tweet in tweets]
        if len(tweets) > 1:
            _refuse_repetition(originals)
        return [
            _event(tweet, original.content)
            for tweet, original in zip(tweets, originals, strict=True)
            if not (tweet.is_protected(protected) or original.is_protected(protected))
        ]


_RESPONSE_FIELDS = frozenset(Response.__struct_encode_fields__)


def recognises(record: dict[str, Any]) -> bool:
    if record and record.keys() <= _RESPONSE_FIELDS:
        return _holds_tweets(record) or _is_other_response(record)
    return _is_flattened(record) or _is_compliance(record)


def events(record: dict[str, Any]) -> list[Event]:
    if _is_flattened(record):
        return Response(msgspec.convert(record, Tweet)).events()
    return msgspec.convert(record, Response).events() if _holds_tweets(record) else []


def response_in(record: dict[str, Any]) -> dict[str, Any] | None:
    """Twitter's part of a message to which a collector has added fields of its own."""
    if _holds_tweets(record) and ("includes" in record or "author_id" in record["data"]):
        return {name: record[name] for name in record.keys() & _RESPONSE_FIELDS}
    return None


def _event(tweet: Tweet, content: Content) -> Event:
    user = tweet.author_id or (tweet.author and tweet.author.id)
    if not user:
        detail = "The tweet names no author; ask Twitter for tweet.fields=author_id,created_at,entities."
        raise UnusableError(Reason.MISSING_FIELD, detail, "user")
    tags = [hashtag.tag for hashtag in content.entities.hashtags or ()] if content.entities else None
    # An edit comes as a tweet of its own. Under its first version's id, it counts once.
    first_id = tweet.edit_history_tweet_ids[0] if tweet.edit_history_tweet_ids else tweet.id
    return Event(user, tweet.created_at, tags, unescaped(content.text or ""), first_id)


def _refuse_repetition(originals: list[Original]) -> None:
    """A page could otherwise retweet one huge tweet many times, for a few bytes each."""
    size = 0
    for content in (original.content for original in originals):
        size += len(content.text or "") + 100 * len((content.entities and content.entities.hashtags) or ())
    if size > limits.RECORD_BYTES:
        raise UnusableError(
            Reason.OVER_LIMIT, "The page's retweets are too large in full; send smaller pages."
        )


def _is_flattened(record: dict[str, Any]) -> bool:
    is_post = "text" in record and "id" in record and "user" not in record
    is_attributed = "author_id" in record or "edit_history_tweet_ids" in record
    return is_post and is_attributed and any(sign in record for sign in _SIGNS_OF_A_TWEET)


def _holds_tweets(record: dict[str, Any]) -> bool:
    data = record.get("data")
    first = data[0] if type(data) is list and data else data
    return type(first) is dict and "id" in first and "text" in first and "user" not in first


def _is_other_response(record: dict[str, Any]) -> bool:
    """Lists, users, counts, an empty page or an error."""
    meta = record.get("meta")
    is_counted = type(meta) is dict and ("result_count" in meta or "total_tweet_count" in meta)
    return is_counted or "__twarc" in record or record.keys() == {"errors"}


def _is_compliance(record: dict[str, Any]) -> bool:
    return (
        "id" in record
        and "action" in record
        and "created_at" in record
        and record.keys() <= _COMPLIANCE_FIELDS
    )
