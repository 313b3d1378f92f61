"""Calls to other workers. They go to /internal/, which never calls on, so no request can loop."""

import asyncio
import logging
from collections.abc import Callable
from typing import TypeVar

import aiohttp
import msgspec

from streams.web.settings import WebSettings

log = logging.getLogger(__name__)

Answer = TypeVar("Answer")

PROBE_EVERY = 0.1


class NoAnswerError(Exception):
    """The worker is dead, frozen or refusing, or does not own the shard."""


class Peers:
    def __init__(self, settings: WebSettings, current_urls: Callable[[], list[str]]) -> None:
        headers = {"Content-Type": "application/json"}
        if settings.admin_token:
            headers["Authorization"] = f"Bearer {settings.admin_token}"
        # With a limit, calls stuck at a frozen worker would queue those to the others.
        self._session = aiohttp.ClientSession(headers=headers, connector=aiohttp.TCPConnector(limit=0))
        self._current_urls = current_urls
        self._probes: dict[str, asyncio.Task[None]] = {}

    def responsive(self, url: str) -> bool:
        """False from a missed deadline until the worker answers again, so that few requests wait for it."""
        return url not in self._probes

    async def ask(
        self, url: str, name: str, question: object, answer: type[Answer], deadline: float
    ) -> Answer:
        address, body = f"{url}/internal/{name}", msgspec.json.encode(question)
        try:
            async with (
                asyncio.timeout(deadline),
                self._session.post(address, data=body, allow_redirects=False) as reply,
            ):
                content = await reply.read()
        except (TimeoutError, aiohttp.ClientError):
            if self.responsive(url):
                log.warning("The worker at %s does not answer.", url)
                self._probes[url] = asyncio.create_task(self._probe(url))
            raise NoAnswerError(f"The worker at {url} does not answer.") from None
        if reply.status in (401, 403):
            raise NoAnswerError(
                f"The worker at {url} refuses this one; give all workers the same admin token."
            )
        if reply.status != 200:
            raise NoAnswerError(f"The worker at {url} cannot answer yet (HTTP {reply.status}).")
        try:
            return msgspec.json.decode(content, type=answer)
        except msgspec.DecodeError:
            raise NoAnswerError(f"What answers at {url} is not a worker of this version.") from None

    async def close(self) -> None:
        for probe in self._probes.values():
            probe.cancel()
        await self._session.close()

    async def _probe(self, url: str) -> None:
        try:
            while url in self._current_urls():
                try:
                    async with asyncio.timeout(1), self._session.get(f"{url}/healthz", allow_redirects=False):
                        return
                except (TimeoutError, aiohttp.ClientError):
                    await asyncio.sleep(PROBE_EVERY)
        finally:
            del self._probes[url]
