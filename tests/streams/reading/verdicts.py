"""What the reader makes of records, in a form that is easy to compare."""

import json
from functools import cache

from streams.reading.records import RecordReader
from streams.reading.settings import ReadingSettings
from tests.traffic import events_of

NOW = 1_800_000_000
TIME = 1_700_000_000


@cache
def reader_with(**settings):
    return RecordReader(ReadingSettings(**settings))


def read(*records, actions=False, **settings):
    values = [
        record if record is None or type(record) is bytes else json.dumps(record).encode()
        for record in records
    ]
    return reader_with(**settings).read(values, [NOW * 1000] * len(values), actions=actions)


def events(*records, **options):
    reading = read(*records, **options)
    assert reading.rejected == []
    return events_of(reading.posts)


def is_skipped(record, **options):
    reading = read(record, **options)
    return (len(reading.posts), reading.rejected, reading.skipped) == (0, [], 1)


def rejection(record, **options):
    reading = read(record, **options)
    assert (len(reading.posts), reading.skipped) == (0, 0)
    return reading.rejected[0]


def rows(posts):
    """Every column of every row."""
    columns = (posts.user, posts.time, posts.text, posts.id, posts.weight, posts.action)
    runs = (posts.items, posts.labels, posts.shown)
    return [
        [column[at] for column in columns] + [list(run.take(slice(at, at + 1)).values) for run in runs]
        for at in range(len(posts))
    ]
