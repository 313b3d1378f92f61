"""`terec restore`."""

from datetime import UTC, datetime
from json import dumps
from pathlib import Path

from streams.cluster.settings import ClusterSettings
from streams.command_line.confirming import Yes, confirm
from streams.worker.settings import WorkerSettings


def restore(
    file: Path,
    /,
    *,
    forgotten_in: tuple[Path, ...] = (),
    yes: Yes = False,
    data_dir: Path = WorkerSettings.data_dir,
    json: bool = False,
    cluster: ClusterSettings,
) -> None:
    """Load a backup, on any cluster and under any app id. Its workers must be stopped.

    Users whom this app id has forgotten since the backup was made stay forgotten.

    Parameters
    ----------
    file
        A file made by `terec backup`.
    forgotten_in
        A later backup. Users forgotten in it are left out too.
    yes
        Replace existing state without asking.
    data_dir
        Where the markers of forgotten users are kept while the topics are made again.
    json
        Print the summary as JSON.
    """
    from rich.console import Console

    from streams.backup import archive, clearing, restoring
    from streams.backup.forgotten import Markers
    from streams.cluster.clients import explaining_errors
    from streams.cluster.finishing import finish

    header, markers = archive.verify(file), Markers()
    made = f"{datetime.fromtimestamp(header.made, UTC):%Y-%m-%d %H:%M} UTC"
    for later in forgotten_in:
        markers.add_from_backup(later)
    with explaining_errors(cluster):
        if not yes and clearing.topics_in_use(cluster):
            confirm(
                f"This replaces the state of {cluster.app_id} at {cluster.broker} with that of {made}",
                cluster.app_id,
            )
        clearing.require_no_workers(cluster)
        with Console(stderr=True).status("Restoring"):
            restored = finish(restoring.restore(cluster, file, header, markers, data_dir), cluster)
    flags = " ".join(f"--{name.replace('_', '-')} {value:.12g}" for name, value in header.shape.items())
    going_on = (
        f"go on in {', '.join(restored.continued)} where the backup stopped"
        if restored.continued
        else "start their input at --from"
    )
    summary = (
        f"Restored {cluster.app_id} as of {made}: {restored.lists:,} users' lists, leaving out "
        f"{restored.forgotten_since:,} forgotten since.\nWorkers need {flags}, and {going_on}."
    )
    print(dumps(restored._asdict() | {"shape": header.shape}) if json else summary)
