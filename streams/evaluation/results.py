"""What an evaluation found. `--json` prints these as they are."""

from dataclasses import dataclass

from msgspec import UNSET, Struct, UnsetType

from models.evaluation.recall import Recall
from streams.evaluation.plan import Kind


@dataclass(kw_only=True)
class Result:
    model: str
    setting: str | UnsetType = UNSET
    seconds: float | UnsetType = UNSET
    """Processor time: of the whole replay, or of training on one fold."""


@dataclass(kw_only=True)
class StreamResult(Recall, Result):
    lists: Kind


@dataclass(kw_only=True)
class HoldoutResult(Result):
    precision: float
    ndcg: float
    f1: float
    margin: float
    """Half of the 95% confidence interval of `ndcg`, over the folds."""
    precision_at: list[float]
    ndcg_at: list[float]
    f1_at: list[float]


class Lead(Struct):
    """How far the first of the engine's models is ahead of the best baseline, on the same events."""

    model: str
    baseline: str
    difference: float
    margin: float | None


class Evaluation(Struct, kw_only=True, tag_field="protocol"):
    file: str
    events: int
    users: int
    items: int
    k: int
    seed: int


class StreamEvaluation(Evaluation, kw_only=True, tag="stream"):
    new: bool
    scored: int
    repeats: float
    """The share of the scored events whose user had used the item before."""
    ceiling: float
    periods: list[int]
    results: list[StreamResult]
    lead: Lead | None


class HoldoutEvaluation(Evaluation, kw_only=True, tag="holdout"):
    folds: int
    results: list[HoldoutResult]


AnyEvaluation = StreamEvaluation | HoldoutEvaluation
