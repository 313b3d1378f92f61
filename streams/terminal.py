"""Tables on stdout and progress on stderr, in which users' text stays text."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Column, Table

from streams.logs import printable

_UNLIMITED = 10_000


def number_column(heading: str) -> Column:
    return Column(heading, justify="right")


def print_table(columns: list[Column], rows: Iterable[Sequence[str]]) -> None:
    """At its natural width, whatever the terminal's, so that no figure is ever cut short."""
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    Console(markup=False, emoji=False, highlight=False, width=_UNLIMITED).print(table)


def progress_bar(label: str, amount: ProgressColumn, wanted: bool = True) -> Progress:
    console = Console(stderr=True)
    columns = (TextColumn(label), BarColumn(), amount, TimeRemainingColumn())
    return Progress(*columns, console=console, transient=True, disable=not (wanted and console.is_terminal))
