"""Every model of the stream protocol, by name."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from models.evaluation import replays
from models.evaluation.baselines.bll import base_level
from models.evaluation.baselines.rmfx import rmfx
from models.evaluation.baselines.rules import most_frequent, most_recent, popular
from models.evaluation.baselines.words import words_alone
from models.evaluation.baselines.wrmf import wrmf
from models.evaluation.stream import SlicedLists, Task
from models.settings import MODELS

BASELINES: dict[str, Callable[[Task], SlicedLists]] = {
    "popular": popular,
    "most-recent": most_recent,
    "most-frequent": most_frequent,
    "bll": base_level,
    "words": words_alone,
    "wrmf": wrmf,
    "rmfx": rmfx,
}
STREAM_MODELS: tuple[str, ...] = (*MODELS, *BASELINES)
READERS = ("blend", "words")
"""The models that read a post's text."""


def replay(model: Any, task: Task, published: bool = False) -> SlicedLists:
    """Only the engine's models publish."""
    if model in BASELINES:
        return BASELINES[model](task)
    task = task._replace(settings=replace(task.settings, model=model))
    return replays.published(task) if published else replays.fresh(task)
