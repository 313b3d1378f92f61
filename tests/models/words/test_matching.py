import math

import numpy as np
import pytest

from models.packing import pack, unpack
from models.words import matching
from models.words.embedding import add_affinities, learn_affinities
from models.words.learning import DECAY, learn_words
from models.words.matching import DRAFT_FEATURES, RELATIVE, SPELLED, describe_matches, match_draft
from models.words.snapshot import WordsSnapshot, restore, save
from models.words.tables import name_items, new_words
from models.words.tokens import tokenise

TAGS = ["baking", "rust", "buildbackbetter", "火锅", "aca", "علوم"]
SLOTS = np.arange(len(TAGS), dtype=np.int32)


@pytest.fixture
def words():
    words = new_words(100)
    name_items(words, SLOTS, TAGS)
    return words


def learn(words, text, *tags):
    learn_words(words, tokenise([text]).for_learning(), 0, SLOTS[[TAGS.index(tag) for tag in tags]])


def suggested(words, text):
    found = match_draft(words, tokenise([text]), 0)
    return {TAGS[slot]: words.draft.scores[place] for place, slot in enumerate(words.draft.best[:found])}


def affinities(words, text):
    scores = np.zeros(len(TAGS), np.float32)
    add_affinities(words.embedding, tokenise([text]), 0, SLOTS, scores)
    return scores


def train_affinities(words, text, tag):
    gradients = np.exp(affinities(words, text))
    gradients = gradients / gradients.sum() - (TAGS.index(tag) == SLOTS).astype(np.float32)
    learn_affinities(words.embedding, tokenise([text]), 0, SLOTS, gradients)


def test_words_suggest_the_tags_they_came_with(words):
    learn(words, "butter and flour", "baking")
    learn(words, "lifetimes and cargo", "rust")
    learn(words, "تجربة جديدة", "علوم")
    assert [*suggested(words, "Flour and eggs")] == ["baking", "rust"]
    assert [*suggested(words, "هذه تجربة")] == ["علوم"]
    assert suggested(words, "nothing known") == suggested(words, "") == {}


def test_a_score_is_idf_times_the_decayed_share_of_uses(words):
    tags = ["baking", "rust", "baking", "baking", "rust"]
    for tag in tags:
        learn(words, "oven", tag)
    decayed = DECAY ** np.arange(len(tags))[::-1]
    idf = math.log((len(tags) + matching.PRIOR_POSTS) / len(tags))
    expected = {
        tag: idf * decayed[np.array(tags) == tag].sum() / (decayed.sum() + matching.PRIOR_USES)
        for tag in tags
    }
    assert suggested(words, "oven") == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("draft", "tag"),
    [
        ("we will Build Back Better", "buildbackbetter"),
        ("time for some baki", "baking"),
        ("time for some bak", "baking"),
        ("今晚吃火锅吧", "火锅"),
        ("protect the ACA", "aca"),
    ],
)
def test_a_tag_used_once_is_found_by_its_spelling(words, draft, tag):
    learn(words, "unrelated", *TAGS)
    assert next(iter(suggested(words, draft))) == tag


def test_features_describe_this_draft_only(words):
    learn(words, "cargo", "rust")
    learn(words, "flour", "baking")
    features = np.zeros((DRAFT_FEATURES, 16), np.float32)
    # More drafts than the marks on grams can number.
    for draft in ["flour, build back better"] + ["cargo"] * 600:
        suggested(words, draft)
        describe_matches(words, SLOTS[:3], features)
        first = draft != "cargo"
        assert features[RELATIVE, :3] == pytest.approx([1, 0, 0] if first else [0, 1, 0])
        assert (features[SPELLED, 2] > 0.9) if first else (features[SPELLED, 2] == 0)


def test_likelihood_and_overlap_follow_from_how_often_a_tag_has_had_each_word(words):
    texts = {"baking": ["oven flour", "oven", "eggs"], "rust": ["oven", "cargo"], "aca": []}
    for tag, its_texts in texts.items():
        for text in its_texts:
            learn(words, text, tag)
    suggested(words, "oven flour")
    features = np.zeros((DRAFT_FEATURES, 16), np.float32)
    describe_matches(words, SLOTS[[TAGS.index(tag) for tag in texts]], features)
    counts, posts, usual = (
        np.array([[2, 1], [1, 0], [0, 0]]),
        np.array([[3], [2], [0]]),
        np.array([3, 1]) / 105,
    )
    likelihood = np.log((counts + 100 * usual) / (posts + 100) / usual).sum(axis=1) / 6
    overlap = (-np.log(usual) * np.sqrt(counts / (posts + 1))).sum(axis=1) / 6
    assert features[matching.LIKELIHOOD, :3] == pytest.approx(likelihood, abs=0.001)
    assert features[matching.OVERLAP, :3] == pytest.approx(overlap, abs=0.001)


def test_a_slot_that_is_reused_inherits_nothing(words):
    learn(words, "flour", "baking")
    for _ in range(3):
        train_affinities(words, "flour", "baking")
    assert affinities(words, "flour")[0] > 0
    name_items(words, SLOTS[:1], ["chess"])
    assert suggested(words, "baking with flour") == {}
    assert affinities(words, "flour")[0] == 0


def test_vectors_learn_from_the_gradient(words):
    for _ in range(20):
        train_affinities(words, "butter and flour", "baking")
        train_affinities(words, "lifetimes and cargo", "rust")
    assert [TAGS[affinities(words, text).argmax()] for text in ("flour", "cargo")] == ["baking", "rust"]


def test_a_snapshot_is_small_holds_no_text_and_restores_everything(words):
    assert len(pack(save(words))) < 1000
    for _ in range(3):
        learn(words, "butter and flour", "baking", "rust")
        train_affinities(words, "butter and flour", "baking")
    before = suggested(words, "baking with flour")
    packed = pack(save(words))
    assert len(packed) < 5000
    assert b"flour" not in packed
    restored = restore(unpack(packed, WordsSnapshot), 200)
    assert suggested(restored, "baking with flour") == before
    assert (affinities(restored, "flour") == affinities(words, "flour")).all()
