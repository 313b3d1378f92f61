"""`terec events`."""

from streams.reading.settings import FileSettings


def events(
    file: str,
    /,
    *,
    json: bool = False,
    reading: FileSettings,
) -> None:
    """Print the events read from a file, a line of JSON for each user, item and time, and send nothing.

    Parameters
    ----------
    file
        CSV, TSV, JSON, JSON Lines, Parquet or xlsx, compressed or not. With -, standard input.
    json
        Print the closing counts, on stderr, as JSON too.
    """
    from streams.reading.listing import print_events

    print_events(file, reading, as_json=json)
