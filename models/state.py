"""Everything that the kernels read and write, gathered for one call."""

from typing import NamedTuple

import numpy as np

from models.compiled import Record
from models.items.records import Catalog
from models.tcam.serving import Serving
from models.terec.update import Terec
from models.words.tables import Words


class State(NamedTuple):
    catalog: Catalog
    serving: Serving
    words: Words
    network: Record
    users: np.ndarray
    shelves: np.ndarray
    terec: Terec
    pool: Record
    lesson: Record
    places: np.ndarray
    """While a pool is gathered: for each slot, one more than its index there, or `BARRED`. Otherwise zero."""
