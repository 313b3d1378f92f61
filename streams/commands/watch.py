"""`terec watch`."""

from contextlib import suppress
from itertools import islice
from typing import Annotated

from cyclopts import Parameter
from cyclopts.types import PositiveInt

from streams.cluster.settings import ClusterSettings


def watch(
    *,
    user: str | None = None,
    from_start: bool = False,
    count: PositiveInt | None = None,
    json: bool = False,
    cluster: Annotated[ClusterSettings, Parameter(name="*")],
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
    from streams.cluster.watching import as_json, as_text, published_lists

    with suppress(KeyboardInterrupt):
        for key, value in islice(published_lists(cluster, user, from_start), count):
            print((as_json if json else as_text)(key, value), flush=True)
