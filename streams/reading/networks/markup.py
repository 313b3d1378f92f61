"""The text in the HTML that networks wrap it in."""

import re
from html import unescape

_BREAK = re.compile(r"<(?:br|/p)\b[^<>]*+>")
_ELEMENT = re.compile(r"<[^<>]*+>")
_ENTITY = re.compile(r"&#?\w{1,32};")


def text_of(html: str) -> str:
    return unescaped(_ELEMENT.sub("", _BREAK.sub("\n", html)))


def unescaped(text: str) -> str:
    # One at a time, because `unescape` raises on a number of thousands of digits.
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if "&" in text else text
