"""What the network knows of each candidate. Each feature is a row, so sixteen candidates take one step.

Raw values are gathered into the rows first, and then put on logarithmic scales of about unit size.
"""

import math

import numpy as np

from models.blend.inputs import COMMON_FROM, OWN_FROM, TRAITS_FROM, Feature
from models.blend.peers import direction_of
from models.compiled import Record, kernel
from models.durations import DAY
from models.items.index import find_slot
from models.items.records import SUCCESSORS, TRENDS
from models.items.successors import successor_mass
from models.items.trends import RATES, fade
from models.lanes import WIDTH, Lanes, exp2, floor, larger, load, log2, spread, store, total, where_positive
from models.prefetching import prefetch
from models.ranking.records import LEADS, MOST_CANDIDATES, Scorer
from models.terec.steps import rate
from models.users.earlier import used_earlier
from models.users.records import HOURS, OWN_RATES, OWN_TRENDS, WEEKS, Section

_TREND_WEIGHTS = np.array([0.15, 0.35, 0.3, 0.05, 0, 0.05, 0.1, 0], np.float32)
# Ages well below this look alike, or an item would stand out for having been made up a second ago.
_JUST_NOW = 300
_YEAR, _SEASON = 365.25 * DAY, 20 * DAY
_FEW_USERS = np.float32(3)
_LEAD_FADE = np.float32(0.87)
_UNSEEN_SUCCESSORS = np.float32(2)


@kernel
def list_inputs(pool: Record, user: Record) -> None:
    """A feature that is zero for every candidate is left out, which spares the network its work."""
    count = 0
    for feature in range(0 if pool.has_draft else COMMON_FROM, TRAITS_FROM):
        if feature == OWN_FROM:
            pool.common_inputs = count
        pool.inputs[count] = feature
        count += feature != Feature.PASSED or user.lengths[Section.PASSED] > 0
    pool.own_inputs = count


@kernel
def describe_items(pool: Record, items: np.ndarray, public: Record) -> None:
    """Also gives each candidate its `trending` score: a mix of its shares of the trends."""
    features, now = pool.features, public.clock.now + public.clock.setback
    for at in range(pool.count):
        item = items[pool.slots[at]]
        if pool.scorer == Scorer.BLEND:
            prefetch(item.factors)
            prefetch(item.audience)
            prefetch(item.leaning)
        for trend in range(TRENDS):
            features[COMMON_FROM + trend, at] = item.recent.counts[trend]
        features[Feature.SINCE_USE, at] = now - item.recent.time
        features[Feature.SINCE_BIRTH, at] = now - item.first_time
        features[Feature.USERS, at] = item.users
        features[Feature.LOYALTY, at] = item.uses
    for at in range(0, pool.count, WIDTH):
        store(pool.trending, at, 0)
    for trend in range(TRENDS):
        traffic = public.recent.counts[trend] * fade(np.float32(now - public.recent.time), RATES[trend])
        _describe_shares(pool, trend, np.float32(1) / (traffic + _FEW_USERS))


@kernel
def weigh_successors(pool: Record, places: np.ndarray, items: np.ndarray) -> None:
    """The chance that each candidate follows the user's last item, and their last few."""
    last, recent = pool.follows_last, pool.follows_recent
    for at in range(0, pool.count, WIDTH):
        store(last, at, 0)
        store(recent, at, 0)
    nearness = np.float32(1) - _LEAD_FADE
    for back in range(min(pool.liked_count, LEADS)):
        lead = items[pool.liked[back]]
        scale = np.float32(1) / (successor_mass(lead) + _UNSEEN_SUCCESSORS)
        for place in range(SUCCESSORS):
            found = places[np.uint32(lead.successors[place])]
            # Those that are no candidates go to spare places, to several so that no sum waits for the last.
            its = np.uint64(found - 1 if found > 0 else MOST_CANDIDATES + place % WIDTH)
            recent[its] += lead.successor_weights[place] * scale * nearness
            if not back:
                last[its] = lead.successor_weights[place] * scale
        nearness *= _LEAD_FADE


@kernel
def describe_pairs(
    pool: Record, places: np.ndarray, items: np.ndarray, index: np.ndarray, user: Record
) -> None:
    features, taste = pool.features, 2 * direction_of(user)
    for at in range(pool.count):
        item = items[pool.slots[at]]
        features[Feature.TEREC, at] = rate(user, item)
        features[Feature.PEERS, at] = total(taste * load(item.audience, 0))
        features[Feature.USED, at] = at < pool.own_count or used_earlier(user, item.key)
    for at in range(0, pool.count, WIDTH):
        store(features, (Feature.PASSED, at), 0)
    for place in range(user.lengths[Section.PASSED]):
        found = places[find_slot(items, index, user.passed[place].key)]
        if found > 0:
            features[Feature.PASSED, found - 1] = math.log2(1 + user.passed[place].weight)


@kernel
def rescale(pool: Record) -> None:
    features = pool.features
    for at in range(0, pool.count, WIDTH):
        users = log2(load(features, (Feature.USERS, at)) + 1)
        store(features, (Feature.USERS, at), 0.25 * users - 1)
        store(
            features, (Feature.LOYALTY, at), 0.5 * (log2(load(features, (Feature.LOYALTY, at)) + 1) - users)
        )
        store(features, (Feature.ANNIVERSARY, at), _anniversary(load(features, (Feature.SINCE_BIRTH, at))))
        for feature in (Feature.SINCE_USE.value, Feature.SINCE_BIRTH.value):
            store(features, (feature, at), _duration(load(features, (feature, at)) + _JUST_NOW))
        store(features, (Feature.FOLLOWS_LAST, at), 0.4 * log2(1 + 500 * load(pool.follows_last, at)))
        store(features, (Feature.FOLLOWS_RECENT, at), 0.4 * log2(1 + 500 * load(pool.follows_recent, at)))


@kernel
def describe_own(pool: Record, user: Record, time: int) -> None:
    features, filled = pool.features, -(-pool.own_count // WIDTH) * WIDTH
    for at in range(pool.own_count):
        habit = user.history[pool.entries[at]].habit
        for trend in range(OWN_TRENDS):
            features[OWN_FROM + trend, at] = habit.counts[trend]
        features[Feature.OWN_AGE, at] = max(time - habit.time, 0)
        features[Feature.OWN_LAG, at] = user.habit.time - habit.time
        features[Feature.OWN_ORDER, at] = user.lengths[Section.HISTORY] - pool.entries[at]
        features[Feature.OWN_COUNT, at] = user.history[pool.entries[at]].count
    for at in range(0, filled, WIDTH):
        _rescale_own(pool, at)
    for feature in range(OWN_FROM, TRAITS_FROM):
        store(features, (feature, pool.own_count), 0)


@kernel
def describe_user(pool: Record, public: Record, user: Record, time: int) -> None:
    traits, idle = pool.traits, np.float32(max(time - user.habit.time, 0) if user.events else 2**25)
    traits[Feature.BIAS] = 1
    traits[Feature.IDLE] = 0.2 * math.log2(idle + 10) - 3
    traits[Feature.EVENTS] = 0.25 * math.log2(np.float32(1 + user.events)) - 1
    traits[Feature.BUSY_HOUR] = 0.5 * math.log2(1 + user.habit.counts[HOURS] * fade(idle, OWN_RATES[HOURS]))
    traits[Feature.BUSY_WEEKS] = (
        0.25 * math.log2(1 + user.habit.counts[WEEKS] * fade(idle, OWN_RATES[WEEKS])) - 1
    )
    traits[Feature.REPEATER] = 3 * user.repeat_rate - 1
    traits[Feature.TRAFFIC] = 0.25 * math.log2(1 + public.recent.counts[1]) - 1
    traits[Feature.IS_NEW] = 2 * (user.events == 0)
    traits[Feature.GAP] = 0.2 * user.usual_gap - 3
    traits[Feature.PER_POST] = math.log2((user.events + 1.5) / (user.posts + 1)) - 0.5
    traits[Feature.HAS_DRAFT] = pool.has_draft


@kernel
def _describe_shares(pool: Record, trend: int, per_user: np.float32) -> None:
    features = pool.features
    for at in range(0, pool.count, WIDTH):
        kept = exp2(load(features, (Feature.SINCE_USE, at)) * -RATES[trend])
        count = load(features, (COMMON_FROM + trend, at)) * kept
        # The first user says little about a trend.
        telling = larger(count - 1, 0.1 * count)
        store(pool.trending, at, load(pool.trending, at) + telling * (per_user * _TREND_WEIGHTS[trend]))
        store(features, (COMMON_FROM + trend, at), 0.3 * log2((count + 0.05) * per_user) + 2.5)


@kernel
def _rescale_own(pool: Record, at: int) -> None:
    features = pool.features
    age = load(features, (Feature.OWN_AGE, at))
    for trend in range(OWN_TRENDS):
        count = load(features, (OWN_FROM + trend, at)) * exp2(age * -OWN_RATES[trend])
        store(features, (OWN_FROM + trend, at), 0.3 * log2(1 + 10 * count))
    store(features, (Feature.OWN_AGE, at), _duration(age))
    store(features, (Feature.OWN_LAG, at), _duration(load(features, (Feature.OWN_LAG, at))))
    store(features, (Feature.OWN_ORDER, at), 1.5 - 0.4 * log2(load(features, (Feature.OWN_ORDER, at))))
    store(features, (Feature.OWN_COUNT, at), 0.4 * log2(load(features, (Feature.OWN_COUNT, at))))
    store(features, (Feature.OWN_REPEATER, at), spread(pool.traits[Feature.REPEATER]))
    store(features, (Feature.OWN_IDLE, at), spread(pool.traits[Feature.IDLE]))


@kernel
def _anniversary(age: Lanes) -> Lanes:
    """One on the day, for the tags of holidays and yearly causes, and zero from `_SEASON` away."""
    years = floor(age * (1 / _YEAR) + 0.5)
    off = (age - years * _YEAR) * (1 / _SEASON)
    return where_positive(years, larger(1 - larger(off, 0 - off), 0))


@kernel
def _duration(seconds: Lanes) -> Lanes:
    return 0.2 * log2(seconds + 10) - 3
