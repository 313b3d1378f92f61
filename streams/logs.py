"""Logs: quiet, on stderr, and in our words rather than those of the libraries underneath."""

import json
import logging
import re
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_STANDARD_ATTRIBUTES = {*vars(logging.makeLogRecord({})), "message", "asctime"}
# What these log at DEBUG includes whole requests, and so SASL passwords and users' events.
_KAFKA_CLIENTS = ("kafka", "aiokafka", "faust", "mode")


@dataclass(frozen=True, kw_only=True)
class LogSettings:
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """The least important messages to show. With debug, Faust and the Kafka clients are heard too."""
    log_format: Literal["text", "json"] = "text"
    """With json, each message is one JSON object on a line."""


def configure(settings: LogSettings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter() if settings.log_format == "json" else _TextFormatter())
    logging.basicConfig(handlers=[handler], level=logging.ERROR, force=True)
    logging.captureWarnings(True)
    logging.getLogger("streams").setLevel(settings.log_level.upper())
    for library in _KAFKA_CLIENTS:
        # They log every retry as an error. What matters reaches us as an exception, and we say it once.
        level = logging.INFO if settings.log_level == "debug" else logging.CRITICAL + 1
        logging.getLogger(library).setLevel(level)


def report_failure(sentence: str) -> None:
    """A command's last line. Where logs are collected as JSON, it is the one that must not be dropped."""
    if any(isinstance(handler.formatter, _JsonFormatter) for handler in logging.getLogger().handlers):
        logging.getLogger(__name__).error("%s", sentence)
    else:
        print(f"terec: {printable(sentence)}", file=sys.stderr)


def printable(text: str) -> str:
    """`text` with whatever could steer a terminal or forge a line spelled out as an escape."""
    return _CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text)


class _TextFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        time = self.formatTime(record, "%Y-%m-%d %H:%M:%S")
        return f"{time} {record.levelname:<7} {printable(record.message)}"


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD_ATTRIBUTES},
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry, default=str)
