"""TeRec's "15-10 limitation" (section 3.2.1): only active users and established items."""

import msgspec
import numpy as np

from models.numbering import number, number_names
from models.posts import Action, Posts, Ragged, starts_of


def well_used(posts: Posts, least_items: int, least_uses: int) -> Posts:
    """The largest part in which each user has so many distinct items, and each item so many uses."""
    row = posts.items.rows
    user, item = number_names(posts.user)[0][row], number_names(posts.items.values)[0]
    is_use = posts.action[row] == Action.USE
    events = np.flatnonzero(is_use)
    is_first = np.zeros(len(row), bool)
    is_first[events[number(user[events] << 32 | item[events])[1]]] = True
    # Dropping an item can leave a user with too few, and the other way round.
    while True:
        users, items = user[events], item[events]
        fits = (np.bincount(users, is_first[events])[users] >= least_items) & (
            np.bincount(items)[items] >= least_uses
        )
        if fits.all():
            break
        events = events[fits]
    kept = ~is_use
    kept[events] = True
    lengths = np.bincount(row[kept], minlength=len(posts))
    thinned = msgspec.structs.replace(
        posts,
        items=Ragged(starts_of(lengths), posts.items.values[kept]),
        labels=Ragged(starts_of(lengths), posts.labels.values[kept]),
    )
    return thinned.take((lengths > 0) | (posts.action != Action.USE))
