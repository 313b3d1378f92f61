"""What help and the settings page say about an option, all taken from its declaration."""

from collections.abc import Iterable
from enum import Enum
from functools import cache

import docstring_parser

from models.durations import format_duration
from streams.command_line.options import SECRET_FILE, Option

# In the order of the page: what most people need comes first. Other classes go before all these.
_TITLES = {
    "ClusterSettings": "Kafka",
    "AccessSettings": "HTTP",
    "WebSettings": "HTTP",
    "ClientSettings": "HTTP",
    "ReadingSettings": "Reading events",
    "FileSettings": "Reading files",
    "EngineSettings": "Lists and models",
    "TerecSettings": "TeRec",
    "TcamSettings": "TCAM",
    "LogSettings": "General",
    "GeneralSettings": "General",
}


def title(option: Option) -> str:
    if option.owner is None:
        return "Options"
    return _TITLES.get(option.owner.__name__, option.owner.__name__.removesuffix("Settings"))


def titles(options: Iterable[Option]) -> list[str]:
    places = {each: place for place, each in enumerate(_TITLES.values())}
    return sorted(dict.fromkeys(map(title, options)), key=lambda each: places.get(each, -1))


def description(option: Option) -> str:
    assert option.owner
    texts = parameter_descriptions(option.owner)
    if option.name in texts:
        return texts[option.name]
    secret = option.name.removesuffix(SECRET_FILE)
    return (
        f"{texts[secret]} Read from this file, or else from TEREC_{secret.upper()}."
        if secret in texts
        else ""
    )


def default(option: Option) -> str:
    """As it would be typed, or empty if there is nothing to show."""
    value = option.parameter.default
    if value is False or value in (None, "", (), [], option.parameter.empty):
        return ""
    if option.is_duration:
        return format_duration(value) if value else "0"
    if option.is_list:
        return ", ".join(map(str, value))
    return str(value.value if isinstance(value, Enum) else value).replace("True", "true")


@cache
def parameter_descriptions(declaration: object) -> dict[str, str]:
    parameters = docstring_parser.parse_from_object(declaration).params
    return {parameter.arg_name: " ".join((parameter.description or "").split()) for parameter in parameters}
