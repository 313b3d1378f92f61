"""Hashtags in free text: Twitter's rules (those of twitter-text) and Weibo's closed #话题#."""

import re

import regex

# Every repeat below is possessive or bounded, so that matching takes time linear in the text.
_TAG_PUNCTUATION = (
    r"_\u200c\u200d\ua67e\u05be\u05f3\u05f4\uff5e\u301c\u309b\u309c\u30a0\u30fb\u3003\u0f0b\u0f0c\xb7"
)
_IN_TAG = rf"\p{{L}}\p{{M}}\p{{Nd}}{_TAG_PUNCTUATION}"
_WORD = rf"(?![\ufe0f\u20e3])[\p{{Nd}}{_TAG_PUNCTUATION}]*+[\p{{L}}\p{{M}}][{_IN_TAG}]*+"
_AFTER_BOUNDARY = rf"(?<![&{_IN_TAG}](?<![\ufe0e\ufe0f]).)"
_OPEN = rf"{_AFTER_BOUNDARY}({_WORD})(?!#|://)"
# Outside Weibo a pair of # marks a topic only around Chinese, or around one word that ends there.
# A comma before the second # shows that it opens the next tag of a list: #北京，#上海.
_IN_TOPIC = r"[^#\n\p{Hiragana}\p{Katakana}]"
_CLOSED_CHINESE = rf"(?!\s)(?={_IN_TOPIC}{{0,63}}?\p{{Han}})({_IN_TOPIC}{{1,64}}+)(?<![\s,，、。;；:：/(（])#"
_CLOSED_WORD = rf"(?<![&A-Za-z0-9]#)({_WORD})#(?![A-Za-z0-9])"
_HASHTAG = regex.compile(rf"#(?|{_CLOSED_CHINESE}|{_OPEN}|{_CLOSED_WORD})")
_ASCII_HASHTAG = re.compile(r"#(?<!\S#)([0-9_]*+[A-Za-z]\w*+)(?![^\0-\x7f]|#|://)", re.ASCII)
"""The commonest case, which the standard library finds several times faster."""
_WEIBO_TOPIC = re.compile(r"#([^#\n]{1,64}+)#")

_PATH = r"[!\"$-~]*+(?:#[!-~]++)?"
_LINK = re.compile(rf"https?://{_PATH}")
_BARE_LINK = re.compile(rf"(?<![\w.#＃-])(?:[A-Za-z0-9-]++\.)++[a-z]{{2,}}+/{_PATH}")
_SIGN_OF_BARE_LINK = re.compile(r"\.[a-z]{2,}+/")


def split(text: str) -> tuple[list[str], str]:
    """The hashtags of a text as written, without their #, and the text without them and without links."""
    text = without_links(text).replace("＃", "#")
    if "#" not in text:
        return [], text.strip()
    pieces = _ASCII_HASHTAG.split(text)
    return _separate(pieces if "#" not in "".join(pieces) else _HASHTAG.split(text, concurrent=False))


def split_weibo(text: str) -> tuple[list[str], str]:
    """As `split`, for Weibo itself, where whatever stands between two # is a topic and nothing else is."""
    return _separate(_WEIBO_TOPIC.split(without_links(text)))


def without_links(text: str) -> str:
    text = _LINK.sub(" ", text)
    return _BARE_LINK.sub(" ", text) if "/" in text and _SIGN_OF_BARE_LINK.search(text) else text


def _separate(pieces: list[str]) -> tuple[list[str], str]:
    return pieces[1::2], " ".join(filter(None, map(str.strip, pieces[::2])))
