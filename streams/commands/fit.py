"""`terec fit`."""

from dataclasses import dataclass
from json import dumps
from pathlib import Path

from models.settings import EngineSettings, Model
from streams.errors import UsageError, UserError
from streams.reading.settings import FileSettings


@dataclass(frozen=True, kw_only=True)
class FitSettings(EngineSettings):
    model: Model = "ttcam"
    """The model to fit."""


def fit(file: str, /, *, out: Path, json: bool = False, engine: FitSettings, reading: FileSettings) -> None:
    """Fit a model, by default ttcam, to a file, and save its parameters with the names of users and items.

    Parameters
    ----------
    file
        Events or posts, in any form that `terec events` reads. With -, standard input.
    out
        The file to write, ending in .csv, .parquet or .json.
    json
        Print the summary as JSON.
    """
    from rich.console import Console

    from models.parameters import fitted_parameters
    from streams.exporting import writer_for
    from streams.output import replacing
    from streams.reading.files import read_file

    if out.exists() and Path(file).exists() and out.samefile(file):
        raise UsageError("--out would overwrite the events: give it a path of its own.")
    write = writer_for(out)
    with replacing(out) as output, Console(stderr=True).status("Fitting"):
        posts = read_file(file, reading)
        try:
            tables = fitted_parameters(posts, engine)
        except ValueError as error:
            raise UserError(str(error)) from error
        write(tables, output)
    rows = {name: len(table["value"]) for name, table in tables.items()}
    listed = ", ".join(f"{name} ({count:,})" for name, count in rows.items())
    summary = {"model": engine.model, "out": str(out), "parameters": rows}
    print(dumps(summary) if json else f"Saved {engine.model}'s parameters to {out}: {listed}.")
