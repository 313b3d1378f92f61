"""The `terec` command."""

import sys

from cyclopts import App

from streams.errors import UserError

COMMANDS = (
    "demo", "kafka", "worker", "send", "watch", "recommend", "status",
    "events", "evaluate", "fit", "doctor", "backup", "restore", "reset",
)  # fmt: skip

app = App(name="terec", help="A real-time recommender for Kafka.")
for name in COMMANDS:
    app.command(f"streams.commands.{name}:{name}", name=name)


def main() -> None:
    try:
        app()
    except UserError as error:
        sys.exit(f"terec: {error}")
