"""The engine's lists: a fresh one on request, and those that are due on the topic."""

from collections.abc import Callable

import numpy as np

from models.items.table import ItemTable
from models.lists import Lists, Query
from models.ranking.answering import list_users, named
from models.ranking.queries import request_for, with_best_items
from models.ranking.records import Answers, Request
from models.settings import EngineSettings
from models.state import State
from models.users.cache import UserCache
from models.users.publishing import Publishing
from models.words.tokens import Tokens, tokenise

NO_DRAFT = tokenise([""])


class Lister:
    def __init__(
        self,
        settings: EngineSettings,
        table: ItemTable,
        cache: UserCache,
        publishing: Publishing,
        state: Callable[[], State],
    ) -> None:
        self._settings, self._table, self._cache, self._state = settings, table, cache, state
        self._publishing = publishing
        self.served = self.request(Query())
        """What a published list answers."""

    def request(self, query: Query) -> Request:
        return request_for(query, self._settings, self._table)

    def fresh(self, user: str | None, query: Query) -> Lists:
        request = with_best_items(self.request(query), query, self._table)
        draft = tokenise([query.text]) if query.text else NO_DRAFT
        answers = self._answer(request, self._cache.find(user), draft, is_for_later=False)
        return named(answers, np.array([user or ""], object), self._table)

    def take_due(self, shard: int | None, most: int | None) -> Lists:
        parts = [self._publish(slots) for slots in self._publishing.take_due(shard, most)]
        return Lists.concatenate(parts) if parts else self.none(self._settings.k)

    def take_stale(self) -> Lists:
        stale = self._publishing.take_stale()
        return self._publish(stale, only_changed=True) if len(stale) else self.none(self._settings.k)

    def none(self, k: int) -> Lists:
        return named(Answers.empty(0, k), np.empty(0, object), self._table)

    def _publish(self, slots: np.ndarray, only_changed: bool = False) -> Lists:
        request = with_best_items(self.served, Query(), self._table)
        answers = self._answer(request, slots, NO_DRAFT, is_for_later=True)
        gone, differs = self._publishing.note_lists(slots, answers)
        names, kept = self._cache.names[slots], ~gone & differs if only_changed else ~gone
        lists = named(answers if kept.all() else answers.take(kept), names[kept], self._table)
        return lists._replace(gone=names[gone].tolist())

    def _answer(self, request: Request, slots: np.ndarray, draft: Tokens, is_for_later: bool) -> Answers:
        answers = Answers.empty(len(slots), request.k)
        list_users(self._state(), request, slots, draft, is_for_later, answers)
        return answers
