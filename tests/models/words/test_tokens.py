import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.packing import pack, unpack
from models.words.tokens import MAX_CHARACTERS, PAIR, Tokens, tokenise


def words_of(text):
    return set(tokenise([text]).words.values.tolist())


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("HELLO, World!", "hello world"),
        ("Ｐｙｔｈｏｎ 𝐫𝐨𝐜𝐤𝐬", "python rocks"),
        ("café", "cafe\N{COMBINING ACUTE ACCENT}"),
        ("don’t", "dont"),
        ("مُوسِيقَـى", "موسيقى"),
        ("ΟΔΟΣ", "οδος"),
        ("photographers", "photogr"),
    ],
)
def test_case_width_accents_and_endings_do_not_matter(written, plain):
    assert words_of(written) == words_of(plain) != set()


def test_a_text_gives_each_word_and_each_adjacent_pair_once():
    hashes = tokenise(["red fox, red fox jumps"]).words.values
    assert ((hashes & PAIR == 0).sum(), (hashes & PAIR == PAIR).sum()) == (3, 3)


@pytest.mark.parametrize(
    ("word", "sentence", "other"),
    [
        ("火锅", "今晚吃火锅吧", "周末去爬山"),
        ("ラーメン", "今日はラーメンを食べた", "あしたはあめです"),
        ("กาแฟ", "ฉันชอบกาแฟร้อน", "วันนี้ฝนตก"),
        ("커피", "오늘 커피를 마셨다", "비가 온다"),
        ("🍕", "dinner🍕🍷", "dinner🍷"),
        ("किताब", "यह किताब अच्छी है", "कातिब"),
    ],
)
def test_a_word_is_found_within_a_sentence_of_any_script(word, sentence, other):
    assert words_of(word) & words_of(sentence)
    assert not words_of(word) & words_of(other)


def test_only_the_beginning_of_a_huge_text_is_read():
    assert words_of("a" + " " * MAX_CHARACTERS + "b " * 100_000) == words_of("a")


@settings(deadline=None, derandomize=True)
@given(st.lists(st.text(st.characters(exclude_categories=())), min_size=1))
def test_a_text_has_the_same_tokens_alone_and_in_a_batch(texts):
    alone = Tokens.concatenate([tokenise([text]) for text in texts])
    assert pack(unpack(pack(tokenise(texts)), Tokens)) == pack(alone)
