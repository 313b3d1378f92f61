"""`terec status`."""

from streams.web.settings import ClientSettings


def status(*, json: bool = False, worker: ClientSettings) -> None:
    """Show the workers, their shards, lag, the last checkpoint and refit, and live accuracy.

    Parameters
    ----------
    json
        Print the status as the HTTP API gives it.
    """
    from streams.web import client, terminal
    from streams.web.answers import ClusterStatus

    cluster = client.ask(worker, "/api/v1/status", ClusterStatus)
    (terminal.print_json if json else terminal.print_status)(cluster)
