"""docs/settings.md, made from the commands and their settings. `make settings` runs this module."""

import inspect
from collections.abc import Iterable, Iterator

from streams.command_line import descriptions
from streams.command_line.catalogue import COMMANDS, load
from streams.command_line.options import Option, options_of
from streams.command_line.sources import is_setting

_INTRODUCTION = """\
# Settings

<!-- Made from the code by `make settings`. -->

A setting can be given in three ways. The first of them wins.

| Way | Example | Several values |
|---|---|---|
| A flag | `--app-id shop` | Repeat the flag |
| A variable | `TEREC_APP_ID=shop` | Commas, or a JSON array |
| A key in the file of `--config` or `TEREC_CONFIG` | `app_id = "shop"` | An array |

One file serves all commands. Each takes the keys that it has, and then those in the table of its own
name. A key that no command has is an error.

```toml
broker = "kafka-1:9092,kafka-2:9092"
app_id = "shop"
interval = "6h"

[worker]
source = ["clicks"]
```

A duration is a number of seconds, or has a unit: `250ms`, `30s`, `15m`, `1h30m`, `3d`, `2w`. A switch that
a variable or the file has turned on is turned off by `--no-` and its name.

A secret has no flag, because other users of a machine can read command lines. Give it in a variable
(`TEREC_SASL_PASSWORD`), in a file of its own (`--sasl-password-file`), or in the configuration file.

The local Kafka keeps its jars in `terec/jars` under `XDG_CACHE_HOME` (`~/.cache`). It gets them from Maven
Central, or from the mirror whose URL is in `TEREC_MAVEN_REPOSITORY`.
"""


def page() -> str:
    return "\n".join([_INTRODUCTION, *_shared_settings(), *_commands()])


def _shared_settings() -> Iterator[str]:
    names = sorted(COMMANDS, key=lambda name: name != "worker")
    options: dict[tuple[type, str], Option] = {}
    for each in (option for name in names for option in options_of(load(name))):
        # Where commands differ in a default, this is the worker's.
        if each.owner:
            options.setdefault((each.owner, each.name), each)
    for title in descriptions.titles(options.values()):
        yield f"## {title}\n"
        section = (option for option in options.values() if descriptions.title(option) == title)
        yield from _table((option, descriptions.description(option)) for option in section)


def _commands() -> Iterator[str]:
    yield "## Commands\n"
    for name in COMMANDS:
        command = load(name)
        options, texts = options_of(command), descriptions.parameter_descriptions(command)
        shared = descriptions.titles(option for option in options if option.owner)
        summary = (inspect.getdoc(command) or "").partition("\n\n")[0].replace("\n", " ")
        yield f"### terec {name}\n\n{summary} Settings: {', '.join(shared)}.\n"
        if own := [(option, texts.get(option.name, "")) for option in options if not option.owner]:
            yield from _table(own)


def _table(rows: Iterable[tuple[Option, str]]) -> Iterator[str]:
    yield "| Name | Default | Meaning |\n|---|---|---|"
    for option, text in rows:
        if not option.secret:
            name = option.flag if is_setting(option) else option.key.upper()
            default = descriptions.default(option)
            choices = ", ".join(f"`{choice}`" for choice in option.choices)
            meaning = f"{text} One of {choices}." if choices else text
            cells = f"`{name}`", default and f"`{default}`", meaning.replace("|", r"\|")
            yield f"| {' | '.join(cells)} |"
    yield ""


if __name__ == "__main__":
    print(page(), end="")
