"""A generated stream whose answer is known: communities of interest, bursts, and each user's λ.

It follows TCAM's story. With probability λ a post comes from its author's own interests, otherwise from
the event that everybody is talking about.

>>> planted = plant(posts=1000, users=50)
>>> len(planted.posts), planted.names[0], planted.labels[0]
(1000, 'python', 'Python')
"""

import unicodedata
from itertools import permutations
from typing import NamedTuple

import numpy as np

from models.durations import DAY
from models.planted_tags import BURSTS, COMMUNITIES, SENTENCES, VARIATIONS, Vocabulary
from models.posts import Posts, Ragged, starts_of

_TAGS_PER_POST = (0.6, 0.3, 0.1)
_TEXTS_PER_TAG = 12
_FAVOURITE_SHARE = 0.5
_FAVOURITES = 3
_HANDLES = ("otter", "maple", "comet", "pixel", "heron", "ember", "tundra", "quartz", "fern", "delta", "lynx")


class Planted(NamedTuple):
    """The posts, in time order and one per user and time, and the truth behind them."""

    posts: Posts
    users: np.ndarray
    """Handles, the most active first."""
    community: np.ndarray
    """Each user's."""
    own_share: np.ndarray
    """Each user's λ."""
    names: np.ndarray
    """Items, in matching form."""
    labels: np.ndarray
    item_community: np.ndarray
    """Each item's, or -1 if it belongs to a burst."""
    item_burst: np.ndarray
    """Each item's, or -1 if it belongs to a community."""
    burst_start: np.ndarray
    """When each burst begins. It fades from then on."""


class _Tags(NamedTuple):
    """Hashtags by group (a community or a burst) and by rank within it."""

    labels: np.ndarray
    texts: np.ndarray


def plant(
    posts: int = 20_000,
    users: int = 300,
    items: int = 240,
    bursts: int = 10,
    days: float = 30,
    end: int = 1_700_000_000,
    text: bool = True,
    seed: int = 0,
) -> Planted:
    """Generate `posts` posts, of 1.4 events each, over the `days` that end at `end`.

    About `items` hashtags belong to communities, and two more to each burst.
    """
    random = np.random.default_rng(seed)
    seconds = int(days * DAY)
    if posts > users * seconds // 4:
        raise ValueError("So many posts need more users or more days: a user posts at most once a second.")
    time = end - np.sort(random.integers(0, seconds, posts))[::-1]
    author = _authors(random, time, users)
    community = np.arange(users) % len(COMMUNITIES)
    own_share = random.beta(3, 1.5, users)
    burst_start = end - seconds + np.arange(bursts) * seconds // bursts

    interests = _tags(COMMUNITIES, len(COMMUNITIES), max(items // len(COMMUNITIES), 8))
    events = _tags(BURSTS, bursts, 2)
    own = random.random(posts) < own_share[author]
    width = interests.labels.shape[1]
    chosen = np.where(
        own[:, None],
        community[author, None] * width + _interest_ranks(random, author, users, width),
        interests.labels.size + _current_burst(random, time, burst_start, seconds / bursts)[:, None] * 2
        + (random.random((posts, len(_TAGS_PER_POST))) < 0.35),
    )  # fmt: skip

    labels = np.concatenate([interests.labels.ravel(), events.labels.ravel()])
    names = np.array([label.casefold() for label in labels], object)
    texts = np.concatenate([tags.texts.reshape(-1, _TEXTS_PER_TAG) for tags in (interests, events)])
    handles = np.array([f"{_HANDLES[user % len(_HANDLES)]}{user}" for user in range(users)], object)
    starts, used = _first_few_distinct(random, chosen)
    wording = random.integers(0, _TEXTS_PER_TAG, posts)
    stream = Posts(
        user=handles[author],
        time=time,
        items=Ragged(starts, names[used]),
        labels=Ragged(starts, labels[used]),
        shown=Ragged(np.zeros(posts + 1, np.int64), np.empty(0, object)),
        text=texts[chosen[:, 0], wording] if text else np.full(posts, "", object),
        id=np.zeros(posts, np.uint64),
        weight=np.ones(posts, np.float32),
        action=np.zeros(posts, np.uint8),
    )
    item_community = np.r_[np.arange(len(COMMUNITIES)).repeat(width), np.full(2 * bursts, -1)]
    item_burst = np.r_[np.full(interests.labels.size, -1), np.arange(bursts).repeat(2)]
    return Planted(
        stream, handles, community, own_share, names, labels, item_community, item_burst, burst_start
    )


def _authors(random: np.random.Generator, time: np.ndarray, users: int) -> np.ndarray:
    """A few users post a lot, most post a little, and nobody posts twice in one second."""
    author = (users * random.random(len(time)) ** 2).astype(np.int64)
    while True:
        key = (time - time[:1]) * users + author
        order = key.argsort(kind="stable")
        clashes = order[1:][np.diff(key[order]) == 0]
        if not len(clashes):
            return author
        author[clashes] = random.integers(0, users, len(clashes))


def _interest_ranks(random: np.random.Generator, author: np.ndarray, users: int, width: int) -> np.ndarray:
    """Ranks within the author's community: one of their favourites, or a fresh draw from Zipf's law."""

    def zipf(rows: int, columns: int) -> np.ndarray:
        ranks: np.ndarray = (2 * (width / 2 + 1) ** random.random((rows, columns))).astype(np.int64) - 2
        return ranks

    shape = len(author), len(_TAGS_PER_POST)
    favourite = zipf(users, _FAVOURITES)[author[:, None], random.integers(0, _FAVOURITES, shape)]
    return np.where(random.random(shape) < _FAVOURITE_SHARE, favourite, zipf(*shape))


def _current_burst(
    random: np.random.Generator, time: np.ndarray, burst_start: np.ndarray, spacing: float
) -> np.ndarray:
    """The newest burst as of a moment ago, so that one gives way to the next gradually."""
    heard_at = time - random.exponential(spacing / 8, len(time))
    burst: np.ndarray = np.maximum(burst_start.searchsorted(heard_at, side="right") - 1, 0)
    return burst


def _first_few_distinct(random: np.random.Generator, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    wanted = random.choice(len(_TAGS_PER_POST), len(chosen), p=_TAGS_PER_POST)
    kept = np.arange(len(_TAGS_PER_POST)) <= wanted[:, None]
    for column in range(1, len(_TAGS_PER_POST)):
        kept[:, column] &= (chosen[:, :column] != chosen[:, column, None]).all(axis=1)
    return starts_of(kept.sum(axis=1)), chosen[kept]


def _tags(vocabulary: Vocabulary, groups: int, width: int) -> _Tags:
    """The vocabulary, stretched with numbered and varied hashtags to `groups` rows of `width`."""
    written = list(vocabulary.values())
    tags = _Tags(np.empty((groups, width), object), np.empty((groups, width, _TEXTS_PER_TAG), object))
    for group in range(groups):
        edition, index = divmod(group, len(written))
        for first, (stem, phrases) in enumerate(written[index].items()):
            ranks = slice(first, width, len(written[index]))
            variations = range(len(tags.labels[group, ranks]))
            tags.labels[group, ranks] = [_label(stem, variation, edition) for variation in variations]
            tags.texts[group, ranks] = _texts(stem, phrases.split(","))
    return tags


def _label(stem: str, variation: int, edition: int) -> str:
    if not variation:
        return f"{stem}{edition + 1}" if edition else stem
    endings = VARIATIONS[unicodedata.name(stem[0]).split()[0]]
    number, ending = divmod(variation - 1, len(endings))
    return f"{stem}{endings[ending]}{number or ''}"


def _texts(stem: str, phrases: list[str]) -> list[str]:
    sentences = SENTENCES if stem.isascii() else ("{} {}",)
    pairs = list(permutations(phrases, 2))
    return [
        sentences[index // 2 % len(sentences)].format(*pairs[index % len(pairs)])
        for index in range(_TEXTS_PER_TAG)
    ]
