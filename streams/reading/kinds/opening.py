"""From a stream of bytes to the records of whatever kind of file it is."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from itertools import chain, repeat
from pathlib import PurePosixPath
from typing import IO, cast

from xopen import xopen

from streams.reading.kinds.chunks import Chunk, UnreadableError
from streams.reading.kinds.delimited import delimited_rows
from streams.reading.kinds.json_files import is_json, json_chunks, without_comments
from streams.reading.kinds.tables import table_records
from streams.reading.kinds.text import BLOCK_BYTES, text_blocks
from streams.reading.rejections import quoted
from streams.reading.settings import FileSettings, ReadingSettings

Records = Iterator[tuple[Chunk, ReadingSettings]]

_PARQUET, _ZIP, _OLD_EXCEL, _AVRO = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"Obj\x01"
_IN_A_WORKBOOK = {"[Content_Types].xml", "mimetype"}
_MOVIELENS_RATINGS = {"ratings.csv", "ratings.dat", "u.data"}


def records_in(file: IO[bytes], settings: FileSettings) -> Records:
    """The file's records, and the settings to read them with. Its content says what it is, not its name."""
    return _records(cast(BufferedIOBase, xopen(file, "rb", threads=0)), settings, file)


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each decompressor has errors of its own, with nothing in common.
        raise UnreadableError(
            f"The file is damaged or cut short ({error}); fetch or export it again."
        ) from None


def _blocks(stream: BufferedIOBase) -> Iterator[bytes]:
    with _unpacking():
        while block := stream.read1(BLOCK_BYTES):
            yield block


def _records(stream: BufferedIOBase, settings: FileSettings, original: IO[bytes] | None = None) -> Records:
    with _unpacking():
        head = stream.read(len(_PARQUET))
    if head == _AVRO:
        raise UnreadableError("This is an Avro file; convert it to JSON Lines, CSV or Parquet.")
    if head in (_PARQUET, _ZIP, _OLD_EXCEL):
        with _seekable(head, stream, original) as file:
            yield from _binary_records(head, file, settings)
    else:
        blocks = chain([head], _blocks(stream))
        yield from _text_records(text_blocks(blocks, head, settings.encoding), settings)


def _text_records(texts: Iterator[str], settings: FileSettings) -> Records:
    beginning = ""
    for text in texts:
        beginning += text
        if "\n" in without_comments(beginning) or len(beginning) >= BLOCK_BYTES:
            break
    texts = chain([beginning], texts)
    if is_json(beginning):
        return zip(json_chunks(beginning, texts), repeat(settings))
    return table_records(delimited_rows(texts, settings), settings)


def _binary_records(head: bytes, file: IO[bytes], settings: FileSettings) -> Records:
    if head == _PARQUET:
        from streams.reading.kinds.parquet import parquet_rows

        yield from table_records(parquet_rows(file), settings)
    elif head == _ZIP and _IN_A_WORKBOOK.isdisjoint((archive := _archive(file)).namelist()):
        with _only_file_in(archive) as member:
            yield from _records(cast(BufferedIOBase, member), settings)
    else:
        from streams.reading.kinds.workbooks import workbook_rows

        file.seek(0)
        yield from table_records(workbook_rows(file, settings), settings)


def _archive(file: IO[bytes]) -> zipfile.ZipFile:
    with _unpacking():
        return zipfile.ZipFile(file)


def _only_file_in(archive: zipfile.ZipFile) -> IO[bytes]:
    """Or the ratings, if it is one of MovieLens's archives."""
    files = {
        entry.filename: PurePosixPath(entry.filename).name
        for entry in archive.infolist()
        if not entry.is_dir()
    }
    names = [path for path, name in files.items() if not name.startswith(".")]
    names = [path for path in names if files[path] in _MOVIELENS_RATINGS] or names
    if len(names) != 1:
        raise UnreadableError(
            f"The archive holds {quoted(names)}; unpack it and name the file with the events."
        )
    try:
        return archive.open(names[0])
    except (RuntimeError, OSError, ValueError, zipfile.BadZipFile):
        raise UnreadableError(
            "The archive is damaged, encrypted or packed in an unusual way; unpack it first."
        ) from None


@contextmanager
def _seekable(head: bytes, stream: BufferedIOBase, original: IO[bytes] | None) -> Iterator[IO[bytes]]:
    """These kinds keep their index at the end, so one that is piped or compressed has to be copied first."""
    if original is not None and original is cast(IO[bytes], stream) and original.seekable():
        yield original
        return
    with tempfile.TemporaryFile() as copy:
        copy.write(head)
        copy.writelines(_blocks(stream))
        yield copy
