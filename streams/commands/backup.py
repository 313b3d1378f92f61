"""`terec backup`."""

from json import dumps
from pathlib import Path

from streams.cluster.settings import ClusterSettings
from streams.errors import UsageError


def backup(file: Path, /, *, json: bool = False, cluster: ClusterSettings) -> None:
    """Save all that an app id has learned, and its users' lists, to a file. Workers may keep running.

    Parameters
    ----------
    file
        The file to write. An earlier backup of that name is replaced once the new one is whole.
    json
        Print the summary as JSON.
    """
    from rich.console import Console

    from streams.backup.archive import is_backup
    from streams.backup.saving import save
    from streams.cluster.finishing import finish

    if not file.parent.is_dir():
        raise UsageError(f"There is no folder {file.parent}: make it, or choose another place.")
    if file.exists() and not is_backup(file):
        raise UsageError(f"{file} exists and is not a backup: choose another name.")
    with Console(stderr=True).status("Saving"):
        saved = finish(save(cluster, file), cluster)
    summary = (
        f"Saved {cluster.app_id} to {file}: {saved.lists:,} users' lists, {saved.bytes / 1e6:,.1f} MB. "
        f"Records of the input that workers had yet to read: {saved.unread:,}."
    )
    print(dumps(saved._asdict()) if json else summary)
