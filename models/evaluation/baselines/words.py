"""The draft model alone, which knows nothing of users."""

import numpy as np

from models.compiled import kernel
from models.evaluation.baselines.fairness import Barred, barred_items, copy_allowed
from models.evaluation.baselines.rules import at_its_best
from models.evaluation.stream import SlicedLists, Task
from models.posts import Ragged
from models.words.learning import learn_words
from models.words.matching import match_draft
from models.words.tables import Words, name_items, new_words
from models.words.tokens import Tokens, span, tokenise


def words_alone(task: Task) -> SlicedLists:
    return at_its_best(task, [_matches(task)])


def _matches(task: Task) -> SlicedLists:
    stream, barred = task.stream, barred_items(task)
    words = new_words(len(stream.names))
    name_items(words, np.arange(len(stream.names)), stream.names)
    for posts in stream.slices:
        texts, lists = tokenise(stream.text[posts]), task.empty_lists(posts)
        drafts = tokenise(task.drafts(stream.text[posts])) if task.half_typed else texts
        _rank_then_learn(words, drafts, texts, stream.items, barred, posts.start, lists)
        yield lists


@kernel
def _rank_then_learn(
    words: Words,
    drafts: Tokens,
    texts: Tokens,
    items: Ragged,
    barred: Barred,
    first_post: int,
    lists: np.ndarray,
) -> None:
    for row in range(len(lists)):
        copy_allowed(
            words.draft.best[: match_draft(words, drafts, row)], barred, first_post + row, lists[row]
        )
        learn_words(words, texts, row, items.values[span(items, first_post + row)])
