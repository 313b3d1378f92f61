"""From the command's options to the runs that it makes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import Any, Literal, NamedTuple

from models.durations import parse_duration
from models.evaluation.contestants import BASELINES, READERS, STREAM_MODELS
from models.evaluation.holdout import HOLDOUT_MODELS
from models.settings import EngineSettings
from streams.command_line.catalogue import did_you_mean
from streams.command_line.options import fields_of
from streams.errors import UsageError, UserError
from streams.evaluation.settings import EvaluatedSettings, EvaluationSettings

Kind = Literal["fresh", "published", "half-typed"]

_MODELS = {"stream": STREAM_MODELS, "holdout": HOLDOUT_MODELS}
_QUICK = {
    "stream": ("blend", "popular", "most-recent", "most-frequent", "bll", "words"),
    "holdout": ("itcam", "ttcam", "w-itcam", "w-ttcam", "ut", "tt", "bprmf", "popular"),
}
_NEED_IMPLICIT = ("wrmf", "bprmf")


class Run(NamedTuple):
    model: str
    settings: EngineSettings
    setting: str | None = None
    """The swept setting with its value, as in interval=3d."""
    lists: Kind = "fresh"


class Plan(NamedTuple):
    runs: list[Run]
    """Some are for files with text only."""
    left_out: list[str]
    """Models that would have run if `implicit` were installed."""

    def runs_for(self, has_text: bool) -> list[Run]:
        return [run for run in self.runs if has_text or (run.model != "words" and run.lists != "half-typed")]


def plan(asked: Sequence[str], evaluation: EvaluationSettings, settings: EngineSettings) -> Plan:
    models = _models(asked, evaluation)
    left_out = [model for model in models if model in _NEED_IMPLICIT and not find_spec("implicit")]
    if named := [model for model in left_out if model in asked]:
        raise UserError(f"{named[0]} comes from the implicit library: pip install 'terec[baselines]'.")
    if evaluation.published and all(model in BASELINES for model in models):
        raise UsageError("Baselines publish no lists: add --model blend, or leave out --published.")
    points = _sweep(evaluation.sweep, settings) if evaluation.sweep else {None: settings}
    runs = [
        Run(model, varied, setting, kind)
        for model in models
        if model not in left_out
        for kind in _kinds(model, evaluation)
        for setting, varied in points.items()
    ]
    return Plan(runs, left_out)


def _models(asked: Sequence[str], evaluation: EvaluationSettings) -> list[str]:
    known = _MODELS[evaluation.protocol]
    for model in asked:
        if model not in (*known, "all"):
            raise UsageError(
                f"{model} is no model of the {evaluation.protocol} protocol: use {', '.join(known)} or all."
            )
    if asked:
        return list(dict.fromkeys(name for model in asked for name in (known if model == "all" else [model])))
    if evaluation.sweep:
        return ["blend" if evaluation.protocol == "stream" else "ttcam"]
    return list(_QUICK[evaluation.protocol])


def _kinds(model: str, evaluation: EvaluationSettings) -> list[Kind]:
    kinds: list[Kind] = ["fresh"]
    if model in READERS and not evaluation.sweep:
        kinds.append("half-typed")
    if evaluation.published and model not in BASELINES:
        kinds.append("published")
    return kinds


def _sweep(sweep: str, settings: EngineSettings) -> dict[str | None, EngineSettings]:
    name, _, values = sweep.partition("=")
    options = {option.flag[2:]: option for option in fields_of(EvaluatedSettings) if option.name != "k"}
    name = name.strip("- ").replace("_", "-")
    if name == "k":
        raise UsageError("There is no need to sweep k: --json and --report have every length up to --k.")
    if name not in options:
        advice = did_you_mean(name, list(options), "write it as in --sweep interval=1d,3d,7d.")
        raise UsageError(f"{name} is not a setting of the models: {advice}")
    option = options[name]
    parse: Callable[[str], Any] = parse_duration if option.is_duration else option.parameter.annotation
    try:
        return {
            f"{name}={value}": replace(settings, **{option.name: parse(value)})
            for value in map(str.strip, values.split(","))
        }
    except ValueError as error:
        raise UsageError(f"--sweep {sweep} has a value that does not fit: {error}") from None
