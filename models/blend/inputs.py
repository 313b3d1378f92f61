"""The network's inputs, by number. The draft's features come before these."""

from enum import IntEnum, auto

from models.words.matching import DRAFT_FEATURES


class Feature(IntEnum):
    # Of any candidate. First, its share of each trend.
    SHARE = DRAFT_FEATURES
    SHARE_HOURS = auto()
    SHARE_DAYS = auto()
    SHARE_MONTH = auto()
    TAKERS_HOURS = auto()
    """Takers are users to whom the item was new."""
    TAKERS_WEEK = auto()
    TAKERS_YEAR = auto()
    NEWCOMERS = auto()
    """Users for whom it was in their first post."""
    SINCE_USE = auto()
    SINCE_BIRTH = auto()
    USERS = auto()
    LOYALTY = auto()
    """Uses for each user."""
    FOLLOWS_LAST = auto()
    FOLLOWS_RECENT = auto()
    TEREC = auto()
    ANNIVERSARY = auto()
    PEERS = auto()
    """How like the user its latest users are."""
    USED = auto()
    PASSED = auto()
    # Of the user's own items only. First, their decayed counts.
    OWN = auto()
    OWN_DAY = auto()
    OWN_WEEKS = auto()
    OWN_YEAR = auto()
    OWN_AGE = auto()
    OWN_ORDER = auto()
    """How many items back in the history it is."""
    OWN_LAG = auto()
    """How long before the user's latest post they last used it."""
    OWN_COUNT = auto()
    OWN_REPEATER = auto()
    OWN_IDLE = auto()
    # Of the user, so the same for every candidate.
    BIAS = auto()
    IDLE = auto()
    EVENTS = auto()
    BUSY_HOUR = auto()
    BUSY_WEEKS = auto()
    REPEATER = auto()
    TRAFFIC = auto()
    HAS_DRAFT = auto()
    IS_NEW = auto()
    GAP = auto()
    """The usual time between the user's posts."""
    PER_POST = auto()


COMMON_FROM = int(Feature.SHARE)
OWN_FROM = int(Feature.OWN)
TRAITS_FROM = int(Feature.BIAS)
FEATURES = DRAFT_FEATURES + len(Feature)
