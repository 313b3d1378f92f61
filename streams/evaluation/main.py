"""The steps of `terec evaluate`."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from models.evaluation.filtering import well_used
from models.evaluation.stream import Stream
from models.posts import Posts
from models.settings import EngineSettings
from streams.errors import UsageError, UserError
from streams.evaluation.holdout_protocol import evaluate_holdout
from streams.evaluation.plan import Plan, plan
from streams.evaluation.results import AnyEvaluation
from streams.evaluation.settings import EvaluationSettings
from streams.evaluation.stream_protocol import evaluate_stream
from streams.evaluation.tables import print_results
from streams.output import replacing
from streams.reading.files import read_file
from streams.reading.settings import FileSettings


class Outputs(NamedTuple):
    lists: Path | None
    report: Path | None
    json: bool


def evaluate_file(
    file: str,
    reading: FileSettings,
    models: Sequence[str],
    evaluation: EvaluationSettings,
    settings: EngineSettings,
    outputs: Outputs,
) -> None:
    planned = plan(models, evaluation, settings)
    _check_outputs(file, outputs, evaluation)
    with ExitStack() as files:
        lists = files.enter_context(replacing(outputs.lists)) if outputs.lists else None
        report = files.enter_context(replacing(outputs.report)) if outputs.report else None
        posts = _filtered(read_file(file, reading), evaluation.filter)
        found = _evaluate(file, posts, planned, evaluation, lists)
        if report:
            from streams.evaluation.report.page import render

            report.write(render(found, posts, settings).encode(errors="replace"))
    if outputs.json:
        sys.stdout.buffer.write(msgspec.json.encode(found) + b"\n")
    else:
        print_results(found)


def _check_outputs(file: str, outputs: Outputs, evaluation: EvaluationSettings) -> None:
    if outputs.lists and (evaluation.protocol == "holdout" or evaluation.sweep):
        raise UsageError("--lists is for one run of the stream protocol: leave out --sweep and --protocol.")
    paths = [path.resolve() for path in (Path(file), outputs.lists, outputs.report) if path]
    if len(set(paths)) < len(paths):
        raise UsageError("One file would overwrite another: give --lists and --report paths of their own.")


def _filtered(posts: Posts, limits: str) -> Posts:
    if not limits:
        return posts
    kept = well_used(posts, *map(int, limits.split("-")))
    if not len(kept.items.values):
        raise UserError(f"--filter {limits} leaves no events: lower its numbers, or leave it out.")
    return kept


def _evaluate(
    file: str, posts: Posts, planned: Plan, evaluation: EvaluationSettings, lists: BinaryIO | None
) -> AnyEvaluation:
    stream = Stream(posts)
    runs = planned.runs_for(stream)
    if not runs:
        raise UserError(f"{file} has no text for the words model to read: choose another --model.")
    facts = {
        "file": Path(file).name.encode(errors="replace").decode(),
        "events": len(stream.items.values),
        "users": len(stream.users),
        "items": len(stream.names),
        "k": runs[0].settings.k,
        "seed": runs[0].settings.seed,
    }
    if evaluation.protocol == "holdout":
        return evaluate_holdout(posts, runs, evaluation, facts)
    return evaluate_stream(stream, runs, evaluation, facts, lists)
