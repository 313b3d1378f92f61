"""The tags that suit a draft, and how well any tag does."""

import numpy as np

from models.compiled import Record, kernel
from models.lanes import WIDTH, load, log2, store
from models.selecting import select_best
from models.words.profiles import MOST_WORDS, TELLING_IDF, compare_words
from models.words.rows import prefetch_rows, row_of
from models.words.tables import CANDIDATES, ONE, SLOT_MASK, TAGS_PER_GRAM, TAGS_PER_ROW, Draft, Words
from models.words.tokens import OPENING, PAIR, Tokens, span

DRAFT_FEATURES = 9
RELATIVE, SCORE, LEAD, LIKELIHOOD, OVERLAP, TYPICAL, SPELLED, BEST, WEIGHT = range(DRAFT_FEATURES)
"""The tag's score over the best one; the logarithms of its score and of that ratio; three measures of how
typical the draft is of it; how much of it the draft spells; the best score; how much the draft says."""

PRIOR_USES = 3
"""Added to a token's uses, so that one coincidence is not a certainty."""
PAIR_WEIGHT = 0.5
SPELLING_WEIGHT = 3
PRIOR_POSTS = 100
"""Added to the number of posts in the idf, so that the words of the first posts count."""
LEAST_IDF = 1.5
"""Commoner tokens say too little to be worth their time."""


@kernel
def match_draft(words: Words, tokens: Tokens, row: int) -> int:
    """Read text number `row` of `tokens`, put the best slots in `words.draft.best`, and say how many."""
    text = tokens.words.values[span(tokens.words, row)]
    grams = tokens.grams.values[span(tokens.grams, row)]
    if not len(text):
        return 0
    prefetch_rows(words.rows, text)
    _begin(words.draft.reading[0], words.draft.has_gram, grams)
    _score_spelling(words.spelled, words.tags, words.draft, grams)
    _score_tokens(words.rows, words.tags, words.draft, text, words.posts[0])
    return _keep_best(words.tags, words.draft)


@kernel
def describe_matches(words: Words, slots: np.ndarray, features: np.ndarray) -> None:
    """Fill `features[feature, index]` for each of `slots`, after a `match_draft` that found something.

    `features` is contiguous float32, with room for a whole number of lanes in each of DRAFT_FEATURES rows.
    """
    draft, best = words.draft, words.draft.scores[0]
    reading, ids = draft.reading[0], draft.touched[: len(slots)]
    # The rows of SCORE and LEAD are lent to `compare_words` before they get their own values.
    for index in range(0, len(slots), WIDTH):
        store(features, (SCORE, index), 0)
        store(features, (LEAD, index), 0)
    for index, slot in enumerate(slots):
        tag = words.tags[slot]
        ids[index], features[SCORE, index] = tag.id, tag.posts
        matched = np.float32(tag.draft == reading.number)
        features[RELATIVE, index] = matched * tag.score / best
        features[TYPICAL, index] = np.sqrt(matched * tag.shared / (tag.posts + np.float32(PRIOR_USES))) / 4
        # A tag that has come with text is indexed by its spelling, so the draft would have matched it.
        may_be_spelled = matched or not tag.posts
        features[SPELLED, index] = (
            _spelled_share(draft.has_gram, reading.number, tag) if may_be_spelled else 0
        )
    telling = reading.words[: reading.word_count]
    compare_words(words.profiles, telling, reading.idfs, ids, features[SCORE:])
    for index in range(0, len(slots), WIDTH):
        relative = load(features, (RELATIVE, index))
        store(features, (SCORE, index), log2(relative * best + 0.02) * 0.35)
        store(features, (LEAD, index), log2(relative + 0.005) * 0.35)
        store(features, (BEST, index), np.sqrt(best) / 4)
        store(features, (WEIGHT, index), np.sqrt(reading.weight) / 16)


@kernel
def _begin(reading: Record, has_gram: np.ndarray, grams: np.ndarray) -> None:
    reading.number += 1
    if reading.number & 0xFF == 0:
        # Grams are marked with one byte of the number, which has come full circle.
        reading.number += 1
        for gram in range(len(has_gram)):
            has_gram[gram] = 0
    reading.weight = reading.touched = reading.word_count = 0
    for gram in grams:
        has_gram[gram >> 1] = reading.number & 0xFF


@kernel
def _score_spelling(spelled: np.ndarray, tags: np.ndarray, draft: Draft, grams: np.ndarray) -> None:
    """Find the tags in which a word of the draft begins, however new they are."""
    reading = draft.reading[0]
    for gram in grams:
        if not gram & OPENING:
            continue
        for place in range(TAGS_PER_GRAM):
            tag_id = spelled[gram >> 1, place]
            if not tag_id:
                break
            tag = tags[tag_id & SLOT_MASK]
            if tag.id == tag_id and tag.draft != reading.number:
                draft.touched[_touch(reading, tag)] = tag_id & SLOT_MASK
                tag.score = SPELLING_WEIGHT * _spelled_share(draft.has_gram, reading.number, tag) ** 2


@kernel
def _score_tokens(rows: np.ndarray, tags: np.ndarray, draft: Draft, text: np.ndarray, posts: float) -> None:
    """Add up idf · P(tag | token) over the draft's tokens."""
    reading = draft.reading[0]
    for token in text:
        entry = rows[row_of(token)]
        idf = np.log(np.float32(posts + PRIOR_POSTS) / entry.posts) if entry.token == token else np.float32(0)
        if idf < LEAST_IDF:
            continue
        reading.weight += idf
        if not token & PAIR and idf >= TELLING_IDF and reading.word_count < MOST_WORDS:
            reading.words[reading.word_count], reading.idfs[reading.word_count] = token, idf
            reading.word_count += 1
        score_per_count = np.float32(
            idf * (PAIR_WEIGHT if token & PAIR else 1) / (entry.uses + PRIOR_USES * ONE)
        )
        for place in range(TAGS_PER_ROW):
            tag_id = entry.tags[place]
            if not tag_id:
                break
            tag = tags[tag_id & SLOT_MASK]
            if tag.id == tag_id:
                if tag.draft != reading.number:
                    draft.touched[_touch(reading, tag)] = tag_id & SLOT_MASK
                tag.score += np.float32(entry.counts[place]) * score_per_count
                tag.shared += np.float32(entry.counts[place]) * (idf / np.float32(ONE))


@kernel
def _touch(reading: Record, tag: Record) -> int:
    """Start the tag's sums for this draft, and give it a place among the touched."""
    tag.draft = reading.number
    tag.score = tag.shared = 0
    place: int = reading.touched
    reading.touched += 1
    return place


@kernel
def _keep_best(tags: np.ndarray, draft: Draft) -> int:
    touched = draft.touched[: draft.reading[0].touched]
    for at, slot in enumerate(touched):
        draft.touched_scores[at] = tags[slot].score
    kept = select_best(draft.touched_scores[: len(touched)], CANDIDATES, draft.best, draft.scores)
    while kept and draft.scores[kept - 1] <= 0:
        kept -= 1
    for at in range(kept):
        draft.best[at] = touched[draft.best[at]]
    return kept


@kernel
def _spelled_share(has_gram: np.ndarray, number: int, tag: Record) -> np.float32:
    """How many of the tag's grams are in the draft, over one more than it has."""
    shared = 0
    for place in range(tag.gram_count):
        shared += has_gram[tag.grams[place]] == number & 0xFF
    return np.float32(shared) / np.float32(tag.gram_count + 1)
