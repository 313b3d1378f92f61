"""`terec doctor`."""

from json import dumps

from cyclopts.types import PositiveInt

from streams.cluster.settings import ClusterSettings
from streams.errors import UserError
from streams.logs import printable

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


def doctor(
    *,
    source: tuple[str, ...] = (),
    shards: PositiveInt | None = None,
    setup: bool = False,
    json: bool = False,
    cluster: ClusterSettings,
) -> None:
    """Check the connection, the rights and the topics that a worker needs, and say what to change.

    Parameters
    ----------
    source
        A topic that workers are to read beside the events topic.
    shards
        The workers' number of shards. Without it, the number that the topics have.
    setup
        Check nothing, and print the commands with which an administrator makes the topics and ACLs.
    json
        Print each finding as a line of JSON.
    """
    from rich.console import Console
    from rich.text import Text

    from models.settings import EngineSettings
    from streams.doctor.checks import examine
    from streams.doctor.setup import setup_script

    if setup:
        print(*setup_script(cluster, shards or EngineSettings.shards, source), sep="\n")
        return
    console, errors = Console(soft_wrap=True), []
    for finding in examine(cluster, shards, source):
        errors += [finding] * (finding.level == "error")
        if json:
            print(dumps(finding._asdict()), flush=True)
            continue
        level = (f"{finding.level:<8}", _COLOURS[finding.level])
        console.print(Text.assemble(level, printable(f"{finding.subject}: {finding.message}")))
        if finding.acl:
            console.print(Text(printable(f"{'':8}kafka-acls.sh {finding.acl}"), "dim"))
    if errors:
        raise UserError(
            f"A worker cannot run until the errors are put right, of which the first is: {errors[0].message}"
        )
