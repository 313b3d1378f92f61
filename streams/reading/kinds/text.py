"""A stream's text, handed on as soon as it arrives, so that a pipe can be followed live."""

import codecs
import io
import json
from collections.abc import Iterable, Iterator

from streams.reading import limits
from streams.reading.kinds.chunks import UnreadableError

BLOCK_BYTES = 256 * 1024


def text_blocks(blocks: Iterable[bytes], head: bytes, encoding: str | None) -> Iterator[str]:
    """Every kind of line ending becomes a line feed."""
    encoding = encoding or json.detect_encoding(head)
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    line = 1
    try:
        for block in blocks:
            text = decoder.decode(block)
            line += text.count("\n")
            yield text
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        line += error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0
        detail = (
            f"The text is not {encoding}; name its encoding, as in --encoding cp1252, or save it as UTF-8."
        )
        raise UnreadableError(detail, line) from None


def line_blocks(texts: Iterable[str]) -> Iterator[list[str]]:
    """Whole lines, each with its line feed. One past the limit on a record is cut short just after it."""
    unfinished = ""
    for text in texts:
        end = text.rfind("\n") + 1
        if end:
            # A byte-order mark survives in the middle of files that were joined with `cat`.
            whole = ("\n" + unfinished + text[:end]).replace("\n\ufeff", "\n")[1:]
            yield io.StringIO(whole, newline="\n").readlines()
            unfinished = text[end:]
        elif len(unfinished) <= limits.RECORD_BYTES:
            unfinished += text
    # Old Windows programs end a file with Ctrl-Z.
    if unfinished := unfinished.rstrip("\x1a"):
        yield [unfinished]
