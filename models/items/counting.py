"""What an event adds to the item side, whichever worker's user it came from."""

import numpy as np

from models.compiled import Record, inlined_kernel, integer, kernel
from models.durations import HOUR
from models.items.clock import trend_time
from models.items.intervals import ALL_ITEMS, count_interval
from models.items.records import LATEST_USES, LONG_TREND, TREND_USERS, Catalog, Withheld
from models.items.successors import link_use
from models.items.trends import board_score, count_trends, fade, promote
from models.tcam.context import observe
from models.tcam.serving import Serving
from models.terec.steps import start_factors
from models.words.learning import learn_words
from models.words.tables import Words
from models.words.tokens import Tokens, has_words

_CHANCES_TO_JUDGE, _USERS_TO_JUDGE = 200, 10
_RARE_REPEATS = 0.002


@inlined_kernel
def count_use(catalog: Catalog, serving: Serving, use: Record) -> None:
    slot, time = integer(use.slot), integer(use.time)
    if not slot:
        return
    item, public = catalog.items[slot], catalog.public
    moment = trend_time(public.clock, time)
    if not item.events:
        item.first_time = moment
        start_factors(item.factors, item.key)
        public.births += 1

    interval = integer(time / catalog.interval)
    count_interval(catalog.intervals, public, item.key, interval, use.new_in_interval)
    count_interval(catalog.intervals, public, ALL_ITEMS, interval, use.user_new_in_interval)
    item.events += 1
    item.users += use.new_to_user or not item.users
    public.users += use.user_is_new
    catalog.withheld[slot] = standing(item, catalog.min_users)
    if use.echo:
        return

    _note_use(public, item, use, moment)
    count_trends(public, item, use, moment)
    catalog.warmth[slot] = board_score(item, LONG_TREND)
    if catalog.withheld[slot] == Withheld.NO and item.users >= TREND_USERS:
        promote(catalog.items, public, slot)
    link_use(catalog.items, use)
    if interval + 2 > public.clock.now / catalog.interval:
        observe(serving, slot, min(time, public.clock.now), float(1.0 - fade(use.gap, 1 / HOUR)))


@inlined_kernel
def count_words(words: Words, tokens: Tokens, uses: np.ndarray, scratch: np.ndarray) -> None:
    """Learn that the text of a post goes with its items, given the uses of that one post."""
    count = 0
    for use in uses:
        if use.slot and not use.echo and count < len(scratch):
            scratch[count] = use.slot
            count += 1
    if count and has_words(tokens, integer(uses[0].row)):
        learn_words(words, tokens, integer(uses[0].row), scratch[:count])


@kernel
def standing(item: Record, min_users: int) -> int:
    if item.blocked or not item.events:
        return Withheld.FROM_ALL.value
    return Withheld.FROM_OTHERS.value if item.users < min_users else Withheld.NO.value


@kernel
def set_blocked(catalog: Catalog, slots: np.ndarray, blocked: bool) -> None:
    for slot in slots:
        catalog.items[slot].blocked = blocked and slot > 0
        catalog.withheld[slot] = standing(catalog.items[slot], catalog.min_users)


@kernel
def never_repeats(public: Record) -> bool:
    """Whether this is a stream like film ratings, in which nobody takes an item twice."""
    chances = public.chances_to_repeat
    can_judge = chances >= _CHANCES_TO_JUDGE and public.users >= _USERS_TO_JUDGE
    return bool(can_judge and public.repeats < _RARE_REPEATS * chances)


@kernel
def _note_use(public: Record, item: Record, use: Record, moment: int) -> None:
    item.uses += 1
    item.first_time = min(item.first_time, moment)
    public.latest[public.uses % LATEST_USES] = use.slot
    public.uses += 1
    public.chances_to_repeat += use.could_repeat and item.users > 1
    public.repeats += use.in_history
