"""`terec reset`."""

from pathlib import Path

from cyclopts.types import PositiveInt

from streams.cluster.settings import ClusterSettings
from streams.command_line.confirming import Yes, confirm
from streams.worker.settings import WorkerSettings


def reset(
    *,
    yes: Yes = False,
    shards: PositiveInt | None = None,
    data_dir: Path = WorkerSettings.data_dir,
    cluster: ClusterSettings,
) -> None:
    """Discard all that an app id has learned and published. Its workers must be stopped.

    The input is not touched, and the next worker learns it again. Forgotten users stay forgotten.

    Parameters
    ----------
    yes
        Do not ask.
    shards
        The number of shards to start afresh with, if it is to change.
    data_dir
        The workers' local copies in this folder are deleted too.
    """
    from streams.backup import clearing
    from streams.cluster.clients import explaining_errors
    from streams.cluster.finishing import finish
    from streams.state.data_dir import delete_idle_folders

    with explaining_errors(cluster):
        in_use = clearing.topics_in_use(cluster)
        if not yes:
            topics = f" ({', '.join(in_use)})" if in_use else ""
            confirm(
                f"This deletes the state and output of {cluster.app_id} at {cluster.broker}{topics}",
                cluster.app_id,
            )
        clearing.require_no_workers(cluster)
        forgotten = finish(clearing.reset(cluster, data_dir, shards), cluster)
    delete_idle_folders(data_dir, cluster.app_id)
    print(f"{cluster.app_id} starts afresh. Its input is untouched. Users who stay forgotten: {forgotten:,}.")
