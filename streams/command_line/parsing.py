"""Running a command: Cyclopts parses its options as one flat list, and we fold them back into settings."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from cyclopts import App, CycloptsError, Group, Parameter, Token

from models.durations import parse_duration
from streams import logs
from streams.command_line import descriptions
from streams.command_line.catalogue import Command
from streams.command_line.options import (
    SECRET_FILE,
    GeneralSettings,
    Option,
    fields_of,
    options_of,
    parameters_of,
    settings_class,
)
from streams.command_line.sources import fill_in, warn_of_misspelt_variables
from streams.errors import UsageError


def run(command: Command, tokens: Sequence[str]) -> Any:
    options = options_of(command)
    app = _app(command, options, with_help="--help" in tokens or "-h" in tokens)
    try:
        chosen, bound, _ = app.parse_args(tokens, print_error=False, exit_on_error=False)
    except CycloptsError as error:
        raise UsageError(" ".join(str(error).split())) from None
    if chosen is not app.default_command:
        return chosen(*bound.args, **bound.kwargs)
    bound.apply_defaults()
    logs.configure(_settings(GeneralSettings, bound.arguments))
    warn_of_misspelt_variables(options)
    call = inspect.signature(command).bind_partial()
    for parameter in parameters_of(command):
        kind = settings_class(parameter)
        call.arguments[parameter.name] = (
            _settings(kind, bound.arguments) if kind else bound.arguments[parameter.name]
        )
    return command(*call.args, **call.kwargs)


def _app(command: Command, options: Sequence[Option], with_help: bool) -> App:
    titles = dict.fromkeys(["Options", *descriptions.titles(options)])
    groups = {title: Group(title, sort_key=place) for place, title in enumerate(titles, 1)}
    parameters = [_flat_parameter(option, groups, with_help) for option in options]
    parameters.sort(key=lambda parameter: parameter.kind)

    def flat() -> None: ...

    flat.__doc__ = command.__doc__
    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app = App(
        name=f"terec {command.__name__}",
        default_command=flat,
        default_parameter=Parameter(negative_iterable=(), json_dict=False, json_list=False),
        config=lambda _app, _commands, arguments: fill_in(command.__name__, options, arguments),
        group_arguments=Group("Arguments", sort_key=0),
        group_parameters=groups["Options"],
        help_format="plaintext",
        version_flags=(),
    )
    app["--help"].show = False
    return app


def _flat_parameter(option: Option, groups: Mapping[str, Group], with_help: bool) -> inspect.Parameter:
    traits: dict[str, Any] = {}
    if option.is_duration:
        traits |= {"converter": _duration, "metavar": "DURATION"}
    if with_help:  # Finding the docstrings of fields means parsing their modules.
        traits["show_default"] = descriptions.default(option) or False
        if option.parameter.default is False:
            traits["negative"] = ()  # --no-x works, to override a variable, but would crowd the page.
        if option.secret:
            traits["show"] = False
        if option.owner:
            traits |= {"group": groups[descriptions.title(option)], "help": descriptions.description(option)}
    return option.parameter.replace(annotation=Annotated[option.parameter.annotation, Parameter(**traits)])


def _duration(_: type, tokens: Sequence[Token]) -> float:
    try:
        return parse_duration(tokens[0].value)
    except ValueError as error:
        raise UsageError(f"{tokens[0].keyword}: {error}") from None


def _settings(kind: type, values: Mapping[str, Any]) -> Any:
    fields = {option.name: values[option.name] for option in fields_of(kind)}
    for secret in (option.name for option in fields_of(kind) if option.secret):
        if path := fields.pop(secret + SECRET_FILE):
            fields[secret] = path.read_text("utf-8", errors="replace").rstrip("\r\n")
    try:
        return kind(**fields)
    except ValueError as error:
        raise UsageError(str(error)) from None
