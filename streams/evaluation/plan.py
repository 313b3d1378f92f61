"""From the command's options to the runs that it makes."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import Any, Literal, NamedTuple

from models.durations import parse_duration
from models.evaluation.contestants import BASELINES, READERS, STREAM_MODELS
from models.evaluation.holdout import HOLDOUT_MODELS
from models.evaluation.stream import Stream
from models.settings import EngineSettings
from streams.command_line.catalogue import did_you_mean
from streams.command_line.options import fields_of
from streams.errors import UsageError, UserError
from streams.evaluation.settings import EvaluatedSettings, EvaluationSettings

log = logging.getLogger(__name__)

Kind = Literal["fresh", "published", "half-typed"]

_MODELS = {"stream": STREAM_MODELS, "holdout": HOLDOUT_MODELS}
_QUICK = {
    "stream": ("blend", "popular", "most-recent", "most-frequent", "bll", "words"),
    "holdout": ("itcam", "ttcam", "w-itcam", "w-ttcam", "ut", "tt", "bprmf", "popular"),
}
_NEED_IMPLICIT = ("wrmf", "bprmf")
_SHORT_FILE_POSTS = 50_000


class Run(NamedTuple):
    model: str
    settings: EngineSettings
    setting: str | None = None
    """The swept setting with its value, as in interval=3d."""
    lists: Kind = "fresh"


class Plan(NamedTuple):
    runs: list[Run]
    extras: list[Run]
    """Made as well if the file is short enough for them to take only seconds."""

    def runs_for(self, stream: Stream) -> list[Run]:
        extras = self.extras if len(stream) <= _SHORT_FILE_POSTS else []
        if self.extras and not extras:
            log.info(
                "The file is long, so only the quickest models run; --model all and --published add more"
            )
        runs = [*self.runs, *extras]
        if extras:
            runs.sort(key=lambda run: STREAM_MODELS.index(run.model))
        return [
            run for run in runs if stream.has_text or (run.model != "words" and run.lists != "half-typed")
        ]


def plan(asked: Sequence[str], evaluation: EvaluationSettings, settings: EngineSettings) -> Plan:
    models = [model for model in _models(asked, evaluation) if _is_installed(model, required=model in asked)]
    if evaluation.published and all(model in BASELINES for model in models):
        raise UsageError("Baselines publish no lists: add --model blend, or leave out --published.")
    points = _sweep(evaluation.sweep, settings) if evaluation.sweep else {None: settings}
    runs = [
        Run(model, varied, setting, kind)
        for model in models
        for kind in _kinds(model, evaluation)
        for setting, varied in points.items()
    ]
    if asked or evaluation.sweep or evaluation.protocol != "stream":
        return Plan(runs, [])
    extras = [Run("terec", settings), Run("ttcam", settings)]
    if not evaluation.new and not evaluation.published:
        extras.append(Run("blend", settings, lists="published"))
    return Plan(runs, extras)


def _is_installed(model: str, required: bool) -> bool:
    if model not in _NEED_IMPLICIT or find_spec("implicit"):
        return True
    advice = f"{model} comes from the implicit library: pip install 'terec[baselines]'."
    if required:
        raise UserError(advice)
    log.warning("Left out, because %s", advice)
    return False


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
