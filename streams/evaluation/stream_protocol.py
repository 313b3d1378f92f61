"""The stream protocol: replay the file through each model, and score the list made before each post."""

import time
from collections import deque
from typing import Any, BinaryIO, NamedTuple

import msgspec
import numpy as np

from models.evaluation.contestants import BASELINES, replay
from models.evaluation.recall import Scoring
from models.evaluation.stream import NO_ITEM, SlicedLists, Stream, Task
from streams.errors import UserError
from streams.evaluation.plan import Run
from streams.evaluation.results import Lead, StreamEvaluation, StreamResult
from streams.evaluation.running import Advance, Refitter, run_all
from streams.evaluation.settings import EvaluationSettings

_WARM_UP_ROWS = 500


class _Replayed(NamedTuple):
    places: np.ndarray
    seconds: float


def evaluate_stream(
    stream: Stream,
    runs: list[Run],
    evaluation: EvaluationSettings,
    facts: dict[str, Any],
    lists: BinaryIO | None,
) -> StreamEvaluation:
    """The lists of the first run are written to `lists`."""
    try:
        scoring = Scoring(stream, evaluation.new)
    except ValueError as error:
        raise UserError(str(error)) from None

    def lists_of(part: Stream, run: Run) -> SlicedLists:
        # A run is timed by its own thread, which then has to do the refits too.
        background = None if evaluation.timed else refitter
        task = Task(part, run.settings, evaluation.new, run.lists == "half-typed", background)
        return replay(run.model, task, published=run.lists == "published")

    def work(run: Run, advance: Advance) -> _Replayed:
        if evaluation.timed:
            # Kernels are compiled or loaded on first use, which is not the model's time.
            first_use = stream.first_row[stream.event_post[0]]
            deque(lists_of(Stream(stream.rows.take(slice(first_use + _WARM_UP_ROWS))), run), 0)
        started, places = time.thread_time(), []
        for posts, made in zip(stream.slices, lists_of(stream, run), strict=True):
            places.append(stream.places_in(made, posts))
            if lists and run is runs[0]:
                lists.write(_lines(stream, posts, made))
            advance(len(made) / len(stream))
            if run.model in BASELINES:
                refitter.give_way()
        return _Replayed(np.concatenate(places), time.thread_time() - started)

    with Refitter(len(runs)) as refitter:
        replayed = run_all(runs, work)
    results = [
        StreamResult(
            model=run.model,
            lists=run.lists,
            setting=run.setting or msgspec.UNSET,
            seconds=seconds if evaluation.timed else msgspec.UNSET,
            **vars(scoring.recall(places, run.settings.k)),
        )
        for run, (places, seconds) in zip(runs, replayed, strict=True)
    ]
    hits = {
        run.model: places[scoring.events] < run.settings.k
        for run, (places, _) in zip(runs, replayed, strict=True)
        if run.lists == "fresh" and not run.setting
    }
    return StreamEvaluation(
        **facts,
        new=evaluation.new,
        scored=len(scoring.events),
        repeats=scoring.repeats,
        ceiling=scoring.ceiling,
        periods=scoring.periods,
        results=results,
        lead=_lead(hits, scoring),
    )


def _lines(stream: Stream, posts: slice, lists: np.ndarray) -> bytes:
    users, times = stream.users[stream.user[posts]], stream.time[posts].tolist()
    names, lengths = stream.names[lists].tolist(), (lists != NO_ITEM).sum(axis=1).tolist()
    return msgspec.json.Encoder().encode_lines(
        {"user": user, "time": moment, "items": items[:length]}
        for user, moment, items, length in zip(users, times, names, lengths, strict=True)
    )


def _lead(hits: dict[str, np.ndarray], scoring: Scoring) -> Lead | None:
    model = next((model for model in hits if model not in BASELINES), None)
    baseline = max(filter(BASELINES.__contains__, hits), key=lambda model: hits[model].sum(), default=None)
    if model is None or baseline is None:
        return None
    gained = hits[model].astype(float) - hits[baseline]
    return Lead(model, baseline, float(gained.mean()), scoring.margin(gained))
