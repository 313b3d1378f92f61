"""The commands, and the first page of help. Nothing heavy is imported until one is chosen."""

from collections.abc import Callable
from difflib import get_close_matches
from importlib import import_module
from typing import Any

Command = Callable[..., Any]

_GROUPS = {
    "Try it": {
        "demo": "Run Kafka, a worker and a stream, and print the address of the page",
        "kafka": "Run a one-node Apache Kafka on loopback",
    },
    "Serve": {
        "worker": "Learn from events and publish lists; start more to scale out",
        "send": "Produce the events of files",
        "watch": "Follow the lists as they are published",
        "recommend": "Ask a worker for a fresh list",
        "status": "Show workers, shards, lag and live accuracy",
    },
    "Study a file, without Kafka": {
        "events": "Print the events that are read from it",
        "evaluate": "Measure the accuracy of models on it",
        "fit": "Fit a model to it and save the parameters",
    },
    "Operate": {
        "doctor": "Check the connection, rights and topics, and say what to change",
        "backup": "Save the learned state to a file",
        "restore": "Load a backup",
        "reset": "Discard the learned state of an app id",
    },
}

COMMANDS = [name for group in _GROUPS.values() for name in group]


def load(name: str) -> Command:
    command: Command = getattr(import_module(f"streams.commands.{name}"), name)
    return command


def overview() -> str:
    lines = ["Usage: terec COMMAND [OPTIONS]", "", "A real-time recommender for Kafka."]
    for title, commands in _GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:<11}{summary}" for name, summary in commands.items())]
    return "\n".join(
        [*lines, "", "`terec COMMAND --help` lists a command's options; `terec --version` gives the version."]
    )


def did_you_mean(word: str, choices: list[str], otherwise: str) -> str:
    close = get_close_matches(word, choices, n=1, cutoff=0.7)
    return f"did you mean {close[0]}?" if close else otherwise
