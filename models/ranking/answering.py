"""Lists for users in the cache: on request, and to be published."""

import numpy as np

from models.compiled import Record, integer, kernel
from models.items.table import ItemTable
from models.lists import Lists
from models.numbering import number
from models.ranking.choice import write_answer
from models.ranking.rank import rank
from models.ranking.records import Answers, Request
from models.state import State
from models.words.tokens import Tokens


@kernel
def list_users(
    state: State, request: Request, slots: np.ndarray, draft: Tokens, is_for_later: bool, answers: Answers
) -> None:
    for row in range(len(slots)):
        user = state.users[slots[row]]
        time = max(state.catalog.public.clock.now, integer(user.habit.time))
        rank(state, state.pool, request, user, time + is_for_later * _likely_wait(user, time), draft, 0)
        write_answer(answers, row, state.pool, state, user)


def named(answers: Answers, users: np.ndarray, table: ItemTable) -> Lists:
    entries, firsts = number(answers.slot.ravel())
    slots, entries = answers.slot.take(firsts), entries.reshape(answers.slot.shape)
    names, labels = table.names[slots].tolist(), table.labels[slots].tolist()
    return Lists(users, *answers._replace(slot=entries), names, labels)


@kernel
def _likely_wait(user: Record, time: int) -> int:
    """A published list is read when its user next posts, and should suit that moment, not this one."""
    return max(0, int(2.0**user.usual_gap) - (time - integer(user.habit.time)))
