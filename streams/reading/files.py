"""The posts in a file."""

import csv
import time
from pathlib import Path

import msgspec
from xopen import xopen

from models.posts import Posts
from streams.errors import UserError
from streams.reading.merging import whole_posts
from streams.reading.records import RecordReader
from streams.reading.settings import ReadingSettings


def read_file(path: Path | str, settings: ReadingSettings) -> Posts:
    """The whole file in the order of time, with a row for each post: one user's items at one time."""
    with xopen(path, "rt", threads=0) as lines:
        if ".json" in Path(path).name:
            values = [line.encode() for line in lines]
        else:
            rows = csv.DictReader(lines)
            values = [msgspec.json.encode(row | {"time": int(row["time"])}) for row in rows]
    reading = RecordReader(settings).read(values, [int(time.time() * 1000)] * len(values), actions=True)
    if reading.rejected:
        raise UserError(f"{path}, record {reading.rejected[0].index + 1}: {reading.rejected[0].detail}")
    return whole_posts(reading.posts)
