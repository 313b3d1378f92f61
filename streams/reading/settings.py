"""How records and files are read."""

from dataclasses import dataclass
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from models.durations import Seconds

TimeUnit = Literal["auto", "s", "ms", "us", "ns", "spreadsheet"]


@dataclass(frozen=True, kw_only=True)
class ReadingSettings:
    user_field: str | None = None
    """The column or dotted path that holds the user, if it has no usual name."""
    item_field: str | None = None
    """The column or dotted path that holds the item, or a list of items."""
    time_field: str | None = None
    """The column or dotted path that holds the time; `none` dates events as they are read."""
    text_field: str | None = None
    """The column or dotted path that holds the text, whose hashtags are the items if there are no others."""
    weight_field: str | None = None
    """The column or dotted path that holds the event's weight, such as a rating; `none` ignores it."""
    where: tuple[str, ...] = ()
    """Keep only records with FIELD=VALUE. Repeat it to require several fields, or to allow several values."""
    exact_items: bool = False
    """Match items exactly as written, for ids in which case or a leading # matters."""
    time_unit: TimeUnit = "auto"
    """What numeric times count; `auto` tells seconds from ms, µs and ns by their size."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """How to read a date such as 01/02/2024."""
    timezone: str = "UTC"
    """The zone of times that name none, such as Europe/Paris."""
    max_future: Seconds = 86_400
    """Reject an event dated more than this long after Kafka's timestamp of its record."""

    def __post_init__(self) -> None:
        for condition in self.where:
            if "=" not in condition[1:]:
                raise ValueError(f"--where takes FIELD=VALUE, such as op=c, not {condition!r}.")
        if self.max_future < 0:
            raise ValueError("--max-future cannot be negative.")
        try:
            if self.timezone != "UTC":
                ZoneInfo(self.timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(
                f"--timezone takes a name such as Europe/Paris, not {self.timezone!r}."
            ) from None


@dataclass(frozen=True, kw_only=True)
class FileSettings(ReadingSettings):
    columns: str | None = None
    """The columns of a table that has no header row, such as user,item,time."""
    encoding: str | None = None
    """The encoding of a text file, such as cp1252, if it is not Unicode."""
    sheet: str | None = None
    """The sheet of a workbook to read, if several hold events."""
    skip_bad_rows: bool = False
    """Name the rows that cannot be used and go on without them, instead of stopping."""

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise ValueError(f"--encoding takes a name such as cp1252, not {self.encoding!r}.") from None
