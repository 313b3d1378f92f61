"""What `terec events` prints."""

import json
import sys
from dataclasses import asdict

from models.posts import Action, Posts
from streams.logs import printable
from streams.reading.files import File, without_repeats
from streams.reading.settings import FileSettings

_encode = json.JSONEncoder(ensure_ascii=False).encode


def print_events(path: str, settings: FileSettings, *, as_json: bool) -> None:
    file = File(path, settings)
    events = actions = 0
    for posts in without_repeats(file.batches()):
        uses = posts.take(posts.action == Action.USE)
        sys.stdout.buffer.write(_lines(uses).encode())
        sys.stdout.buffer.flush()
        events += len(uses.items.values)
        actions += len(posts) - len(uses)
    if as_json:
        print(json.dumps({"events": events, "actions": actions, **asdict(file.tally)}), file=sys.stderr)
    else:
        unlisted = f"; actions, which are not listed: {actions:,}" if actions else ""
        print(
            printable(
                f"{file.name}: {events:,} event{'s' * (events != 1)}{unlisted} (records: {file.tally})."
            ),
            file=sys.stderr,
        )


def _lines(posts: Posts) -> str:
    lengths = posts.items.lengths
    users, items = map(_quoted, posts.user.repeat(lengths)), map(_quoted, posts.items.values)
    events = zip(users, items, posts.time.repeat(lengths).tolist(), strict=True)
    return "".join([f'{{"user": {user}, "item": {item}, "time": {time}}}\n' for user, item, time in events])


def _quoted(name: str) -> str:
    """Any script stays readable, and nothing can steer a terminal."""
    return _encode(name) if name.isprintable() else json.dumps(name)
