"""What any model learns from a file's posts, as tables with names in them."""

import numpy as np

from models.blend.inputs import COMMON_FROM, Feature
from models.blend.network import layers_of
from models.columns import Columns, by_column, numbered_names
from models.engine import Engine
from models.lanes import WIDTH
from models.lists import Query
from models.posts import Posts
from models.settings import LONGEST_LIST, EngineSettings
from models.tcam.fitting import fit_posts
from models.tcam.parameters import tcam_tables
from models.tcam.settings import Variant

_POSTS_BETWEEN_REFITS = 512


def fitted_parameters(posts: Posts, settings: EngineSettings) -> dict[str, Columns]:
    """TCAM is fitted to all posts at once; the other models learn them in order, as a worker would.

    Raises ValueError if there is nothing to fit.
    """
    if settings.model in list(Variant):
        return tcam_tables(
            fit_posts(posts, settings, Variant(settings.model), settings.seed), settings.interval
        )
    engine = Engine(settings)
    for first in range(0, len(posts), _POSTS_BETWEEN_REFITS):
        engine.learn(posts.take(slice(first, first + _POSTS_BETWEEN_REFITS)))
        if settings.model == "blend":
            engine.refit_if_due()
    if settings.model == "terec":
        return _terec_tables(engine, np.unique(posts.user))
    return _blend_tables(engine) if settings.model == "blend" else _trending_tables(engine)


def _terec_tables(engine: Engine, users: np.ndarray) -> dict[str, Columns]:
    table, factors = engine.side.table, numbered_names("factor", WIDTH)
    slots = np.flatnonzero((table.items["events"] > 0) & (table.items["blocked"] == 0))
    known, user_factors = engine.user_factors(users.tolist())
    item_factors = table.items["factors"][slots]
    return {
        "item_factors": by_column(
            item_factors, "factor", factors, item=table.names[slots], label=table.labels[slots]
        ),
        "user_factors": by_column(user_factors[known], "factor", factors, user=users[known]),
    }


def _blend_tables(engine: Engine) -> dict[str, Columns]:
    hidden, output, linear = layers_of(engine.side.network)
    features = np.array([*numbered_names("draft", COMMON_FROM), *map(str.lower, Feature.__members__)], object)
    units = numbered_names("unit", len(output))
    return {
        "linear": {"feature": features[: len(linear)], "value": linear},
        "hidden": by_column(hidden, "unit", units, feature=features),
        "output": {"unit": units, "value": output},
    }


def _trending_tables(engine: Engine) -> dict[str, Columns]:
    top = engine.recommend(None, Query(LONGEST_LIST, "trending"))
    items, labels = np.array(top.items_of(0), object), np.array(top.labels_of(0), object)
    return {"score": {"item": items, "label": labels, "value": top.score[0, : top.length[0]]}}
