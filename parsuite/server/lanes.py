"""Queues of requests, each with a thread that parses together whatever is waiting."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from parsuite.errors import ParsuiteError
from parsuite.server.processing import can_share_a_batch
from parsuite.server.protocol import Task

_log = logging.getLogger(__name__)

Work = Callable[[tuple[Task, list[str]]], list[str]]


class Failure(Exception):
    """A fault of the server's own. It has no message, as that could hold the client's text."""


class _Waiting(NamedTuple):
    task: Task
    data: str
    answer: asyncio.Future[str]


class Lane:
    """It has `room` for so many requests, and gives the `work` a `batch` of them at a time."""

    def __init__(self, work: Work, *, room: int, batch: int) -> None:
        self._work = work
        self._room = room
        self._batch = batch
        self._waiting: list[_Waiting] = []
        self._thread = ThreadPoolExecutor(1)
        self._working: asyncio.Task[None] | None = None

    @property
    def is_full(self) -> bool:
        self._waiting = [request for request in self._waiting if not request.answer.cancelled()]
        return len(self._waiting) >= self._room

    def submit(self, task: Task, data: str) -> asyncio.Future[str]:
        """Cancelling the answer takes the request out of the queue."""
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(task, data, answer))
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._empty())
        return answer

    async def _empty(self) -> None:
        while self._waiting:
            taken = [request for request in self._waiting[: self._batch] if not request.answer.cancelled()]
            del self._waiting[: self._batch]
            outcomes = await asyncio.get_running_loop().run_in_executor(self._thread, self._outcomes, taken)
            for request, outcome in outcomes:
                if request.answer.cancelled():
                    continue
                if isinstance(outcome, str):
                    request.answer.set_result(outcome)
                else:
                    request.answer.set_exception(outcome)

    def _outcomes(self, requests: list[_Waiting]) -> list[tuple[_Waiting, str | Exception]]:
        groups: defaultdict[tuple[Task, int | None], list[_Waiting]] = defaultdict(list)
        for number, request in enumerate(requests):
            groups[request.task, None if can_share_a_batch(request.task, request.data) else number].append(request)
        return [pair for group in groups.values() for pair in zip(group, self._together(group), strict=True)]

    def _together(self, group: list[_Waiting]) -> list[str | Exception]:
        """If one request has a fault, each is done alone."""
        task = group[0].task
        try:
            return list(self._work((task, [request.data for request in group])))
        except Exception as error:
            if len(group) > 1:
                return [outcome for request in group for outcome in self._together([request])]
            if isinstance(error, ParsuiteError):
                return [error]
            _log.warning("A request failed with an unexpected %s. This is a bug.", type(error).__name__)
            return [Failure()]
