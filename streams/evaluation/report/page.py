"""Filling in the page. The template escapes all that it is given."""

from importlib.metadata import version
from pathlib import Path

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from models.durations import format_duration
from models.posts import Posts
from models.settings import MODELS, EngineSettings
from streams.evaluation import tables
from streams.evaluation.report.themes import portray
from streams.evaluation.results import AnyEvaluation

_HERE = Path(__file__).parent
_WORKERS_PAGE = _HERE.parents[1] / "web" / "static"
"""The report wears its styles."""


def render(found: AnyEvaluation, posts: Posts, settings: EngineSettings) -> str:
    loader = FileSystemLoader([_HERE, _WORKERS_PAGE])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.get_template("report.html").render(
        found=msgspec.to_builtins(found),
        table=tables.table(found),
        method=tables.method(found),
        verdict=tables.verdict(found),
        engine_models=MODELS,
        portrait=portray(posts, settings),
        interval=format_duration(settings.interval),
        version=version("terec"),
        source=lambda name: loader.get_source(environment, name)[0],
        plotly=get_plotlyjs(),
    )
