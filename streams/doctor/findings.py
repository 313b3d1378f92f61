"""What a check has to say."""

from typing import Literal, NamedTuple

Level = Literal["ok", "warning", "error"]


class Finding(NamedTuple):
    level: Level
    """With an error, a worker would not run or would lose data."""
    subject: str
    message: str
    acl: str | None = None
    """The arguments of `kafka-acls.sh` that put it right."""
