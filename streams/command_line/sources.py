"""Values for the options that no flag gave: from TEREC_* variables, and then from `--config`."""

import json
import logging
import os
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from cyclopts import Argument, ArgumentCollection, Token

from streams.command_line.catalogue import COMMANDS, did_you_mean, load
from streams.command_line.options import SECRET_FILE, Option, fields_of, options_of
from streams.errors import UsageError

log = logging.getLogger(__name__)


def fill_in(command: str, options: Sequence[Option], arguments: ArgumentCollection) -> None:
    by_name = {argument.field_info.name: argument for argument in arguments if not argument.keys}
    settable = [
        option for option in options if is_setting(option) and by_name[option.name].parameter.allow_config
    ]
    for option in settable:
        if option.secret and by_name[option.name].tokens:
            raise UsageError(
                f"Other users of this machine can read a command line: instead of {option.flag}, "
                f"set {option.variable} or use {option.flag}-file."
            )
    for option in _unset(settable, by_name):
        # Compose and shells pass an unset variable on as an empty one. A secret's owner decides about that.
        if (text := os.environ.get(option.variable)) or (option.secret and text == ""):
            _give(by_name[option.name], option.variable, _split(option, text or ""))
    if by_name["config"].tokens:
        path = Path(by_name["config"].tokens[0].value)
        values = _read_config(path, command, settable)
        for option in _unset(settable, by_name):
            if isinstance(values.get(option.key), list) and not option.is_list:
                raise UsageError(f"{option.key} in {path} takes one value, not an array.")
            if option.key in values:
                _give(by_name[option.name], f"{option.key} in {path}", values[option.key])


def is_setting(option: Option) -> bool:
    return option.parameter.kind is option.parameter.KEYWORD_ONLY


def as_variables(*settings: Any) -> dict[str, str]:
    """The environment in which a child process gets these same settings."""
    values = [
        (option, getattr(each, option.name, None)) for each in settings for option in fields_of(type(each))
    ]
    return {
        option.variable: json.dumps(list(map(str, value))) if option.is_list else str(value)
        for option, value in values
        if value is not None and value != option.parameter.default
    }


def warn_of_misspelt_variables(options: Iterable[Option]) -> None:
    """Only a warning, because an environment is shared with programs that are not ours."""
    ours = [option.variable for option in options]
    for name in os.environ:
        close = name.startswith("TEREC_") and name not in ours and get_close_matches(name, ours, 1, 0.9)
        if close and name.removeprefix("TEREC_").lower() not in _keys_of(COMMANDS):
            log.warning("%s is not a setting and has no effect; did you mean %s?", name, close[0])


def _unset(options: Sequence[Option], arguments: Mapping[str, Argument]) -> list[Option]:
    """A secret and its file are one setting, so a source that gave either has settled both."""
    given = {name.removesuffix(SECRET_FILE) for name, argument in arguments.items() if argument.tokens}
    return [option for option in options if option.name.removesuffix(SECRET_FILE) not in given]


def _split(option: Option, text: str) -> Any:
    if not option.is_list:
        return text
    try:
        return json.loads(text) if text.startswith("[") else [part.strip() for part in text.split(",")]
    except ValueError:
        raise UsageError(f"{option.variable} must be values separated by commas, or a JSON array.") from None


def _give(argument: Argument, origin: str, value: Any) -> None:
    for index, each in enumerate(value if isinstance(value, list) else [value]):
        argument.append(Token(keyword=origin, value=str(each), index=index, source="cli"))


def _read_config(path: Path, command: str, options: Sequence[Option]) -> dict[str, Any]:
    """The keys at the top serve every command; those in a table such as [worker] serve that one."""
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
    tables = {name: _normal(value) for name, value in document.items() if isinstance(value, dict)}
    shared = _normal({key: value for key, value in document.items() if key not in tables})
    # The other commands are loaded only for a key that this one does not have.
    _refuse_unknown(shared.keys() - {option.key for option in options}, COMMANDS, str(path))
    for name, table in tables.items():
        if name not in COMMANDS:
            advice = did_you_mean(name, COMMANDS, "move its keys to the top of the file.")
            raise UsageError(f"The table [{name}] in {path} is not named after a command: {advice}")
        _refuse_unknown(table.keys(), [name], f"[{name}] of {path}")
    return shared | tables.get(command, {})


def _normal(table: dict[str, Any]) -> dict[str, Any]:
    return {key.replace("-", "_"): value for key, value in table.items()}


def _refuse_unknown(keys: Iterable[str], commands: Sequence[str], place: str) -> None:
    for key in sorted(keys):
        if key not in (known := _keys_of(commands)):
            advice = did_you_mean(key, known, "`terec COMMAND --help` lists the settings.")
            raise UsageError(f"{key} in {place} is not a setting: {advice}")


def _keys_of(commands: Sequence[str]) -> list[str]:
    return [option.key for name in commands for option in options_of(load(name)) if is_setting(option)]
