"""`terec watch`."""

from contextlib import aclosing, suppress

from cyclopts.types import PositiveInt

from streams.cluster.settings import ClusterSettings


def watch(
    *,
    user: str | None = None,
    from_start: bool = False,
    count: PositiveInt | None = None,
    json: bool = False,
    cluster: ClusterSettings,
) -> None:
    """Follow the recommendations topic, until Ctrl-C.

    Parameters
    ----------
    user
        Only this user: their current list, and then each new one.
    from_start
        Begin with the lists that are already on the topic.
    count
        Stop after this many lists.
    json
        Print each list as it is on the topic. A removed user is shown with "items": null.
    """
    from streams.cluster.finishing import finish
    from streams.watching import as_json, as_text, published_lists

    async def show() -> None:
        shown = 0
        async with aclosing(published_lists(cluster, user, from_start)) as records:
            async for record in records:
                print((as_json if json else as_text)(record), flush=True)
                if (shown := shown + 1) == count:
                    return

    with suppress(KeyboardInterrupt):
        finish(show(), cluster)
