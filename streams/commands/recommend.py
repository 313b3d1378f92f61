"""`terec recommend`."""

from typing import Annotated

from cyclopts import Parameter

from models.settings import Model
from streams.web.settings import ClientSettings

# The worker's own k and model are settings too. These are asked of it, so they must not be read from there.
_ONLY_A_FLAG = Parameter(allow_config=False)


def recommend(
    user: str,
    /,
    *,
    k: Annotated[int | None, _ONLY_A_FLAG] = None,
    model: Annotated[Model | None, _ONLY_A_FLAG] = None,
    text: str = "",
    prefix: str = "",
    exclude: tuple[str, ...] = (),
    new: bool = False,
    json: bool = False,
    worker: ClientSettings,
) -> None:
    """Ask a worker for a fresh list.

    Parameters
    ----------
    user
        Whose list. An unknown user gets what is trending.
    k
        How many items, if not as many as the worker publishes.
    model
        The model to ask, if not the one that serves.
    text
        A draft to suggest items for.
    prefix
        Only items that begin with this.
    exclude
        An item to leave out.
    new
        Only items that the user has not used.
    json
        Print the list as the HTTP API gives it.
    """
    from streams.web import client, terminal
    from streams.web.answers import FreshList

    request = {
        "user": user,
        "k": k,
        "model": model,
        "text": text,
        "prefix": prefix,
        "exclude": exclude,
        "new": new,
    }
    fresh = client.ask(worker, "/api/v1/recommendations", FreshList, request)
    (terminal.print_json if json else terminal.print_list)(fresh)
