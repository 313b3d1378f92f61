"""`terec evaluate`."""

import gc
import os
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from streams.evaluation.settings import EvaluatedSettings, EvaluationSettings
from streams.reading.settings import FileSettings


def evaluate(
    file: str,
    /,
    *,
    models: Annotated[tuple[str, ...], Parameter(name="--model")] = (),
    lists: Path | None = None,
    report: Path | None = None,
    json: bool = False,
    evaluation: EvaluationSettings,
    engine: EvaluatedSettings,
    reading: FileSettings,
) -> None:
    """Measure how accurate models are on a file, with the worker's own engine and without Kafka.

    Parameters
    ----------
    file
        Events or posts, in any form that `terec events` reads. With -, standard input.
    models
        A model to measure; repeat it for several, or say all. For the stream protocol: blend, terec, itcam,
        ttcam, w-itcam, w-ttcam, trending, and the baselines popular, most-recent, most-frequent, bll, words,
        wrmf, rmfx. For holdout: the four TCAMs, ut, tt, bprmf, bptf, popular. Without it, the quick ones.
    lists
        Write the first model's list before each post to this file, as JSON Lines.
    report
        Write the results, with charts and the file's themes, to this HTML file.
    json
        Print the results as JSON.
    """
    # Models run side by side on threads of their own, and the matrices are small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from streams.evaluation.main import Outputs, evaluate_file

    evaluate_file(file, reading, models, evaluation, engine.for_engine(), Outputs(lists, report, json))
    # Or Python would spend its exit looking through numba's objects for garbage.
    gc.freeze()
