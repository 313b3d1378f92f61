"""Coverage-guided fuzzing of the record and file readers: `make fuzz`. The arguments are libFuzzer's."""

import gzip
import io
import json
import sys
import tempfile
from pathlib import Path

TABLES = [
    b'user,item,time\nann,python,1700000000\n007,"a,b",14/11/2023 10:00 PM\n',
    b"Title\r\n\r\nuserId;hashtags;date;weight;id;action\r\n1;['a', 'b'];45244,5;1,5;p;hide\r\n",
    b"user\ttext\tday\n1\t#a b\t20231114\n",
    b"1::2::5::978300760\n",
    b'[{"user": 1, "item": 2},\n {"user": "a", "text": "#b"}]',
    b'{"user": 1, "item": 2}\n\n{"user": 1}\n',
    gzip.compress("user,item\né,東\n".encode("utf-16")),
]


def check_record(value):
    """Exactly one of posts, a skip or a rejection, and never a fault of ours, with options or without."""
    from models.packing import pack
    from tests.streams.reading.verdicts import read

    for options in ({}, {"user_field": "user.id", "text_field": "data.0.text", "where": ("lang=en",)}):
        reading = read(value, actions=True, **options)
        assert bool(len(reading.posts)) + reading.skipped + len(reading.rejected) == 1
        for rejected in reading.rejected:
            assert rejected.reason != "internal-error", rejected.detail
            assert rejected.detail.isprintable() and len(rejected.detail) < 2000, rejected.detail
        pack(reading.posts)


def check_file(content):
    """Records, or a refusal in words."""
    from streams.reading.kinds.chunks import UnreadableError
    from streams.reading.kinds.opening import records_in
    from streams.reading.settings import FileSettings

    try:
        for chunk, _ in records_in(io.BufferedReader(io.BytesIO(content)), FileSettings()):
            assert len(chunk.values) == len(chunk.lines)
            for value in chunk.values[:3]:
                check_record(value)
    except UnreadableError:
        pass


def check(data):
    (check_file if data.startswith(b"F") else check_record)(data[1:])


def main():
    import atheris

    with atheris.instrument_imports(include=["streams"]):
        import streams.reading.files  # noqa: F401
    from tests.streams.reading.samples import ONE_OF_EACH

    seeds = [b"R" + json.dumps(one, ensure_ascii=False).encode() for one in ONE_OF_EACH]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds + [b"F" + table for table in TABLES]):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([*sys.argv, "-timeout=5", corpus], check)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
