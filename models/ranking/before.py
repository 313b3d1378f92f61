"""What comes before a post is learned: the last lesson ends, and it is ranked for the next or a replay."""

from typing import NamedTuple

from models.blend import lessons
from models.compiled import Record, inlined_kernel
from models.items.clock import is_old_history, own_time
from models.items.counting import never_repeats
from models.ranking.choice import write_answer
from models.ranking.rank import rank
from models.ranking.records import Answers, Request, Scorer
from models.state import State
from models.words.tokens import Tokens, has_words


class Replay(NamedTuple):
    """Asks for the list before each post, in its first row, unless `answers` has no rows."""

    request: Request
    drafts: Tokens
    answers: Answers
    is_like_a_lesson: bool


@inlined_kernel
def rank_before(
    state: State,
    served: Request,
    replay: Replay,
    user: Record,
    time: int,
    texts: Tokens,
    row: int,
    is_post: bool,
) -> None:
    lesson, clock = state.lesson, state.catalog.public.clock
    begins_post = lesson.user != user.identity or lesson.time != time
    if begins_post:
        _begin_post(state, user, time, texts, row, is_post)

    moment, is_lesson = own_time(clock, time), begins_post and lesson.stride > 0
    shares_list = is_lesson and replay.is_like_a_lesson
    # A replay's own ranking comes first, because a lesson needs the draft's working space left as it was.
    if len(replay.answers.length) and (begins_post or not row) and not shares_list:
        rank(state, state.pool, replay.request, user, moment, replay.drafts, row)
        write_answer(replay.answers, row, state.pool, state, user)
    if is_lesson:
        _open_lesson(state, served, user, moment, texts, row)
        if shares_list:
            write_answer(replay.answers, row, lesson.pool, state, user)


@inlined_kernel
def _begin_post(state: State, user: Record, time: int, texts: Tokens, row: int, is_post: bool) -> None:
    """Close the last post's lesson, which trains the network, and decide whether this post is one."""
    lesson, clock = state.lesson, state.catalog.public.clock
    lessons.close(lesson, state.network, state.catalog.items)
    lesson.user, lesson.time = user.identity, time
    # Neither the rest of a post that is partly learned, nor a post from long ago, is a fair test.
    if is_post and (time != user.last_post or not user.events) and not is_old_history(clock, time):
        lesson.has_text = has_words(texts, row)
        lesson.stride = lessons.stride_of(state.network, user.identity, time, lesson.has_text > 0)


@inlined_kernel
def _open_lesson(state: State, served: Request, user: Record, time: int, texts: Tokens, row: int) -> None:
    """The blend learns whichever model serves."""
    lesson = state.lesson
    by_blend = Request(Scorer.BLEND.value, served.k, served.new, served.withheld, served.extras)
    rank(state, lesson.pool, by_blend, user, time, texts, row)
    if served.scorer != Scorer.BLEND:
        rank(state, state.pool, served, user, time, texts, row)
    listed = lesson.pool if served.scorer == Scorer.BLEND else state.pool
    lessons.note_list(lesson, listed, served.k, never_repeats(state.catalog.public))
