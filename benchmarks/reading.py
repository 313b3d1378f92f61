"""What reading a record costs, from its bytes to posts, beside msgspec's decoding of the same records.

Times are CPU seconds of one core, the best of five rounds.
"""

import gzip
import sys
import time
from pathlib import Path

import msgspec

from benchmarks.timing import best_seconds
from streams.reading.files import read_file
from streams.reading.records import RecordReader
from streams.reading.settings import FileSettings, ReadingSettings

_BATCH = 500
_TWEETS = 20_000


def compare(name: str, records: list[bytes], batch: int = _BATCH) -> None:
    batches = [records[at : at + batch] for at in range(0, len(records), batch)]
    timestamps = [int(time.time() * 1000)] * batch

    def read() -> None:
        reader = RecordReader(ReadingSettings())
        for values in batches:
            assert not reader.read(values, timestamps[: len(values)], actions=False).rejected

    def decode() -> None:
        for record in records:
            msgspec.json.decode(record)

    ours, bare = (best_seconds(work, 5, time.process_time) / len(records) for work in (read, decode))
    print(
        f"{name}, {sum(map(len, records)) // len(records):,} bytes each: {1 / ours:,.0f} records/s "
        f"({ours * 1e6:.1f} µs), bare msgspec {1 / bare:,.0f} ({bare * 1e6:.1f} µs)",
        flush=True,
    )


def tweet(number: int, post: dict, *, tagged: bool) -> dict:
    """A real post's words in all the fields of API v1.1. A third are retweets, which hold a second tweet."""
    tags = post["items"] if tagged else []
    text = " ".join([post["text"], *(f"#{tag}" for tag in tags), "https://t.co/AbCdEfGhIj"])
    link = {"url": "https://t.co/AbCdEfGhIj", "expanded_url": "https://example.org/" + "a" * 60}
    entities = {
        "hashtags": [{"text": tag, "indices": [0, len(tag)]} for tag in tags],
        "urls": [link | {"display_url": "example.org/aaaa…", "indices": [100, 123]}],
        "user_mentions": [{"screen_name": "someone", "name": "Some One", "id": 1, "id_str": "1"}],
        "symbols": [],
    }
    profile = {f"profile_setting_{at}": "https://example.org/images/1234567890/a.jpg" for at in range(16)}
    counts = {f"some_things_count_{at}": 12_345 for at in range(20)}
    made = {
        "created_at": time.strftime("%a %b %d %H:%M:%S +0000 %Y", time.gmtime(post["time"])),
        "id": 10**18 + number,
        "id_str": str(10**18 + number),
        "text": text[:140],
        "source": '<a href="https://example.org/download/phone" rel="nofollow">An app for phones</a>',
        **{f"in_reply_to_something_{at}": None for at in range(20)},
        "user": {"id_str": post["user"], "protected": False, "description": "d" * 160, **profile, **counts},
        "extended_tweet": {"full_text": text, "display_text_range": [0, len(text)], "entities": entities},
        "entities": entities,
    }
    return made | {"retweeted_status": made} if number % 3 == 0 else made


def main(data: Path) -> None:
    lines = gzip.decompress((data / "congress-2020-text.jsonl.gz").read_bytes()).splitlines()
    posts = list(map(msgspec.json.decode, lines))
    for name, every in (("all", 1), ("half", 2)):
        tweets = [tweet(at, post, tagged=at % every == 0) for at, post in enumerate(posts[:_TWEETS])]
        compare(f"Tweets, {name} with hashtags", list(map(msgspec.json.encode, tweets)))
    compare("Posts with items and text", lines)
    events = [
        {"user": post["user"], "item": item, "time": post["time"]} for post in posts for item in post["items"]
    ]
    compare("Plain events", list(map(msgspec.json.encode, events)))
    compare("Plain events, one to a batch", list(map(msgspec.json.encode, events[:5000])), batch=1)
    seconds = best_seconds(
        lambda: read_file(data / "congress-timelines.csv.gz", FileSettings()), 2, time.process_time
    )
    print(f"congress-timelines.csv.gz, read, sorted and grouped into posts: {seconds:.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
