"""JSON Lines, a JSON array, or JSON values one after another as `jq` prints them."""

import json
import re
from collections.abc import Iterable, Iterator

from streams.reading import limits
from streams.reading.kinds.chunks import Chunk, UnreadableError
from streams.reading.kinds.text import line_blocks

# Numbers stay as they are written: only the extent of each value is wanted here.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
_SPACE = re.compile(r"[\s\ufeff\x1a]*")
_COMMENTS = re.compile(r"(?:[\s\ufeff]++|(?:#|//|```)[^\n]*+\n)*+")
_OPENING = re.compile(r"\{|\[\s*+(?:[\[{\]]|$)")


def is_json(beginning: str) -> bool:
    """A bad first line does not stop JSON Lines from being JSON Lines."""
    beginning = without_comments(beginning)
    return bool(_OPENING.match(beginning)) or beginning.partition("\n")[2].startswith('{"')


def without_comments(beginning: str) -> str:
    """JSON has none, but should be refused as JSON for having them rather than taken for a table."""
    return _COMMENTS.sub("", beginning, count=1)


def json_chunks(beginning: str, texts: Iterable[str]) -> Iterator[Chunk]:
    first, _, rest = without_comments(beginning).partition("\n")
    last_sign = first.rstrip()[-1:]
    # A first record that is unfinished goes on in the next line, unless a new one starts there.
    goes_on = first.startswith("{") and last_sign != "}" and (last_sign == "[" or not rest.startswith("{"))
    return _Values().chunks(texts) if first.startswith("[") or goes_on else _lines(texts)


def _lines(texts: Iterable[str]) -> Iterator[Chunk]:
    count = 0
    for lines in line_blocks(texts):
        numbers = [number for number, line in enumerate(lines, count + 1) if not line.isspace()]
        yield Chunk([line.encode() for line in lines if not line.isspace()], numbers)
        count += len(lines)


class _Values:
    """Cuts a text into its top-level values, or the elements of those that are arrays."""

    def __init__(self) -> None:
        self._text, self._at, self._line = "", 0, 1
        self._in_array = False

    def chunks(self, texts: Iterable[str]) -> Iterator[Chunk]:
        for text in texts:
            self._text, self._at = self._text[self._at :] + text, 0
            yield self._take(is_last=False)
        yield self._take(is_last=True)
        if self._in_array:
            raise UnreadableError("The JSON array is never closed; the file may be cut short.", self._line)

    def _take(self, *, is_last: bool) -> Chunk:
        values, lines = [], []
        while self._skip_to_value() and (end := self._end_of_value(is_last)):
            values.append(self._text[self._at : end].encode())
            lines.append(self._line)
            self._move_to(end)
        return Chunk(values, lines)

    def _skip_to_value(self) -> bool:
        while True:
            self._move_to(_SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            sign = self._text[self._at : self._at + 1]
            if sign == ("]" if self._in_array else "["):
                self._in_array = not self._in_array
            elif sign != ",":
                return bool(sign)
            self._at += 1

    def _end_of_value(self, is_last: bool) -> int | None:
        """None if more text may complete it."""
        try:
            return _DECODER.raw_decode(self._text, self._at)[1]
        except RecursionError:
            raise UnreadableError(
                f"The JSON nests over {limits.NESTING} levels deep; flatten it.", self._line
            ) from None
        except json.JSONDecodeError as error:
            is_cut_short = error.msg.startswith("Unterminated") or len(self._text) - error.pos < 16
            if is_last or not is_cut_short:
                self._move_to(error.pos)
                raise UnreadableError(
                    f"The JSON is not valid ({error.msg}); correct it.", self._line
                ) from None
        if len(self._text) - self._at > limits.RECORD_BYTES:
            detail = f"A JSON value is over {limits.RECORD_BYTES // 2**20} MiB; save its events as an array."
            raise UnreadableError(detail, self._line)
        return None

    def _move_to(self, at: int) -> None:
        self._line += self._text.count("\n", self._at, at)
        self._at = at
