"""A command's options: its own parameters, and every field of the settings that it takes."""

import dataclasses
import inspect
from collections.abc import Iterator
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from cyclopts import Parameter

from models.durations import Seconds
from streams.command_line.catalogue import Command
from streams.logs import LogSettings

SECRET_FILE = "_file"


@dataclasses.dataclass(frozen=True, kw_only=True)
class GeneralSettings(LogSettings):
    """What every command takes."""

    config: Path | None = None
    """A TOML file of settings. A flag overrides a TEREC_* variable, which overrides the file."""


class Option(NamedTuple):
    parameter: inspect.Parameter
    owner: type | None = None
    """The settings class that declares it, unless the command itself does."""
    secret: bool = False

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def key(self) -> str:
        """Its name in a configuration file, which follows the flag where that is not the field's name."""
        declared = [part for part in get_args(self.parameter.annotation) if isinstance(part, Parameter)]
        flags = [flag for part in declared for flag in part.name or ()]
        return (flags[0] if flags else self.name).strip("-_").replace("-", "_")

    @property
    def flag(self) -> str:
        return "--" + self.key.replace("_", "-")

    @property
    def variable(self) -> str:
        return "TEREC_" + self.key.upper()

    @property
    def is_duration(self) -> bool:
        return any(
            get_args(Seconds)[1] in get_args(hint)
            for hint in _alternatives(self.parameter.annotation)
            if get_origin(hint) is Annotated
        )

    @property
    def choices(self) -> list[str]:
        literals = (hint for hint in _alternatives(self.parameter.annotation) if get_origin(hint) is Literal)
        return [choice for literal in literals for choice in get_args(literal)]

    @property
    def is_list(self) -> bool:
        return any(get_origin(hint) in (list, tuple) for hint in _alternatives(self.parameter.annotation))


def options_of(command: Command) -> list[Option]:
    options: dict[str, Option] = {}
    for parameter in parameters_of(command):
        settings = settings_class(parameter)
        for option in fields_of(settings) if settings else [Option(parameter)]:
            options.setdefault(option.name, option)
    for option in fields_of(GeneralSettings):
        options.setdefault(option.name, option)
    return list(options.values())


def parameters_of(command: Command) -> list[inspect.Parameter]:
    return list(inspect.signature(command, eval_str=True).parameters.values())


def settings_class(parameter: inspect.Parameter) -> type | None:
    classes = (hint for hint in _alternatives(parameter.annotation) if isinstance(hint, type))
    return next(filter(dataclasses.is_dataclass, classes), None)


def fields_of(settings: type) -> Iterator[Option]:
    """A field that is kept out of `repr` is a secret, and gains a twin that names a file to read it from."""
    hints = get_type_hints(settings, include_extras=True)
    for field in dataclasses.fields(settings):
        owner = next(
            base for base in reversed(settings.__mro__) if field.name in inspect.get_annotations(base)
        )
        default = field.default_factory() if callable(field.default_factory) else field.default
        yield Option(_keyword(field.name, hints[field.name], default), owner, secret=not field.repr)
        if not field.repr:
            yield Option(_keyword(field.name + SECRET_FILE, Path | None, None), owner)


def _keyword(name: str, hint: Any, default: Any) -> inspect.Parameter:
    default = inspect.Parameter.empty if default is dataclasses.MISSING else default
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=hint, default=default)


def _alternatives(hint: Any) -> Iterator[Any]:
    """The hint, and all that it wraps in `Annotated` or offers in a union."""
    yield hint
    if get_origin(hint) is Annotated:
        yield from _alternatives(get_args(hint)[0])
    elif get_origin(hint) in (Union, UnionType):
        for alternative in get_args(hint):
            yield from _alternatives(alternative)
