"""The `terec` command: choosing what to run, and ending without a traceback."""

import gc
import os
import signal
import sys

from streams.command_line.catalogue import COMMANDS, did_you_mean, load, overview
from streams.errors import UsageError, UserError
from streams.logs import report_failure


def main() -> None:
    # `docker stop` and `kill` unwind a command just as Ctrl-C does. The worker has handlers of its own.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    # A batch is thousands of short-lived objects. By default they would set off collection after collection.
    gc.set_threshold(50_000)
    try:
        status = _dispatch(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except BrokenPipeError:
        # As after `| head`. Python would otherwise complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except (UserError, OSError) as error:
        report_failure(_sentence(error))
        status = 2 if isinstance(error, UsageError) else 1
    sys.exit(status)


def _dispatch(words: list[str]) -> int:
    match words:
        case [] | ["-h" | "--help" | "help"]:
            print(overview())
        case ["--version"]:
            from importlib.metadata import version

            print(f"terec {version('terec')}")
        case ["-h" | "--help" | "help", name]:
            return _dispatch([name, "--help"])
        case [name, *tokens] if name in COMMANDS:
            from streams.command_line.parsing import run

            return int(run(load(name), tokens) or 0)
        case ["--config", path, name, *tokens]:
            return _dispatch([name, "--config", path, *tokens])
        case [name, *_]:
            advice = did_you_mean(name, COMMANDS, "the command comes first, and `terec --help` lists them.")
            raise UsageError(f"{name} is not a command: {advice}")
    return 0


def _sentence(error: UserError | OSError) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"Cannot use {error.filename}: {error.strerror}."
    return str(error)
