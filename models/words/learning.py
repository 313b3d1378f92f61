"""Learning from a post that its words go with its tags."""

import numpy as np

from models.compiled import Record, kernel
from models.words.profiles import MOST_POSTS, count_word
from models.words.rows import prefetch_rows, row_of
from models.words.tables import MOST_TAGS, ONE, TAGS_PER_GRAM, TAGS_PER_ROW, Words
from models.words.tokens import PAIR, Tokens, span

DECAY = 0.97
"""What is left of a word's counts after each use of it."""

_DECAY_16_BITS = np.uint32(DECAY * 65536)
_MAX_HOLD = 16


@kernel
def learn_words(words: Words, tokens: Tokens, row: int, tags: np.ndarray) -> None:
    """Learn text number `row` of `tokens`, which came with the distinct item slots `tags`."""
    text = tokens.words.values[span(tokens.words, row)]
    if not len(text) or not len(tags):
        return
    prefetch_rows(words.rows, text)
    words.posts[0] += 1
    tags = tags[:MOST_TAGS]
    for slot in tags:
        words.tags[slot].posts = min(words.tags[slot].posts + 1, MOST_POSTS)
        _index_spelling(words.spelled, words.tags[slot])
    for token in text:
        entry = words.rows[row_of(token)]
        if entry.token == token or _take_over(entry, token):
            _use(entry)
            for slot in tags:
                _count(entry, words.tags[slot].id)
                if not token & PAIR:
                    count_word(words.profiles, token, words.tags[slot].id)


@kernel
def _take_over(entry: Record, token: int) -> bool:
    """A token gets an occupied row by wearing down its hold, so rare tokens do not displace common ones."""
    if entry.hold > 1:
        entry.hold -= 1
        return False
    entry.token = token
    entry.posts = entry.uses = entry.hold = 0
    for place in range(TAGS_PER_ROW):
        entry.tags[place] = entry.counts[place] = 0
    return True


@kernel
def _use(entry: Record) -> None:
    entry.posts += 1
    entry.hold = min(entry.hold + 1, _MAX_HOLD)
    entry.uses = (entry.uses * _DECAY_16_BITS >> 16) + ONE
    for place in range(TAGS_PER_ROW):
        entry.counts[place] = entry.counts[place] * _DECAY_16_BITS >> 16


@kernel
def _count(entry: Record, tag: int) -> None:
    """Rows are kept in order of count. A tag that is not in the row replaces its last."""
    place = 0
    while place < TAGS_PER_ROW - 1 and entry.tags[place] != tag and entry.tags[place]:
        place += 1
    count = min(ONE + (entry.counts[place] if entry.tags[place] == tag else 0), entry.uses)
    while place and entry.counts[place - 1] <= count:
        entry.tags[place] = entry.tags[place - 1]
        entry.counts[place] = entry.counts[place - 1]
        place -= 1
    entry.tags[place] = tag
    entry.counts[place] = count


@kernel
def _index_spelling(spelled: np.ndarray, tag: Record) -> None:
    """Put the tag first under each of its grams."""
    for gram in tag.grams[: tag.gram_count]:
        moving = tag.id
        for place in range(TAGS_PER_GRAM):
            moving, spelled[gram, place] = spelled[gram, place], moving
            if moving == tag.id:
                break
