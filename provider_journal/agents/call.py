"""One call to an agent, from its session to its journalled answer.

The request that starts the run is sent once, whatever happens. All that is repeated is a GET.
"""

import random
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from provider_journal.agents.clients import Client
from provider_journal.agents.errors import (
    BadResponse,
    ProviderError,
    RequestFailed,
    RunLost,
    RunTimedOut,
)
from provider_journal.agents.provider import Provider, RunSnapshot
from provider_journal.agents.requests import Requests
from provider_journal.agents.stream import RunStream
from provider_journal.connectors.dialects.base import Labels
from provider_journal.connectors.dialects.superagent import run_id_in
from provider_journal.schemas.errors import DeadlineExceeded
from provider_journal.schemas.identity import check_id
from provider_journal.writer.context import require_attempt
from provider_journal.writer.deadline import Deadline

_DEFAULT_DEADLINE_S = 3600.0
_LAST_SNAPSHOT_S = 2.0
_CATCH_UP_S = 10.0
_MAX_DOUBLINGS = 5
_MAX_RETRY_AFTER_S = 60.0
_SETBACKS = (RequestFailed, BadResponse)  # of one request: the run may be well


@dataclass(frozen=True)
class Answer:
    """`text` is in the journal as the attempt's final answer."""

    text: str
    session_id: str
    run_id: str | None


@dataclass(frozen=True)
class Patience:
    silence_s: float
    backoff_s: float
    reconnects: int

    def pause(self, idle_rounds: int, *setbacks: ProviderError | None) -> float:
        pause = self.backoff_s * 2.0 ** min(idle_rounds, _MAX_DOUBLINGS) * random.uniform(0.5, 1)
        asked_for = max((each.retry_after or 0.0 for each in setbacks if each), default=0.0)
        return max(pause, min(asked_for, _MAX_RETRY_AFTER_S))


class Call:
    def __init__(
        self,
        client: Client,
        provider: Provider,
        patience: Patience,
        on_text: Callable[[str], object] | None,
    ) -> None:
        self._attempt = require_attempt()
        self._deadline = self._attempt.deadline or Deadline(_DEFAULT_DEADLINE_S)
        self._client = client
        self._provider = provider
        self._patience = patience
        self._on_text = on_text
        self._requests = Requests(client, provider, self._deadline, patience.silence_s)
        self._stream = RunStream(self._requests, provider, self._show)
        self._started = False
        self._rejoin_setback: ProviderError | None = None

    async def ask(self, prompt: Any, session_id: str | None) -> Answer:
        if session_id is not None:
            check_id("session_id", session_id)
        self._requests.session_id = session_id
        return await self._answer_after(self._start(prompt))

    async def follow(self, session_id: str, run_id: str) -> Answer:
        check_id("session_id", session_id)
        check_id("run_id", run_id)
        self._requests.session_id, self._requests.run_id = session_id, run_id
        self._started = True
        return await self._answer_after(self._find_run())

    async def _answer_after(self, beginning: Awaitable[str | None]) -> Answer:
        """`beginning` gets hold of the run, and returns its answer if that is known already."""
        requests = self._requests
        try:
            try:
                text = await beginning or await self._recover()
            except DeadlineExceeded as passed:
                raise await self._look_once_more(passed) from passed
        except ProviderError as error:
            error.session_id, error.run_id = requests.session_id, requests.run_id
            error.may_still_run &= self._started
            raise
        labels = Labels(session_id=requests.session_id, run_id=requests.run_id)
        self._attempt.add_final_answer(text.encode(errors="surrogatepass"), labels)
        await self._stream.show_the_rest(text)
        return Answer(text, requests.session_id or "", requests.run_id)

    async def _start(self, prompt: Any) -> None:
        self._requests.session_id = self._requests.session_id or await self._open_session()
        await self._start_run(prompt)

    async def _find_run(self) -> str | None:
        """A wrong id or key is told at once. Any other setback is left to the recovery."""
        try:
            snapshot, result = await self._read_snapshot()
        except _SETBACKS as setback:
            if setback.retryable:
                return None
            setback.may_still_run = setback.status != 404
            raise
        if not snapshot.is_running:
            return await self._conclude(snapshot, result)
        await self._rejoin()
        return None

    async def _open_session(self) -> str:
        body = await self._requests.fetch(
            self._provider.routes.session, "SESSION_RESPONSE", body={}
        )
        if session_id := self._provider.read_session_id(body):
            return session_id
        raise BadResponse("the response that should open a session has no session id")

    async def _start_run(self, prompt: Any) -> None:
        """Returns once the stream has ended, if there is a result or a run to look for."""
        requests, stream, routes = self._requests, self._stream, self._provider.routes
        self._started = True
        cause = None
        try:
            body = self._provider.start_body(prompt)
            async with await requests.open_stream(routes.start, body=body) as response:
                requests.run_id = run_id_in(routes.snapshot, response.headers)
                await stream.follow(response)
        except _SETBACKS as setback:
            only_broke = isinstance(setback, RequestFailed) and setback.status is None
            if not requests.run_id and not (only_broke and setback.may_still_run):
                raise
            cause = setback
        if not (requests.run_id or stream.answer or stream.failure):
            raise RunLost(
                "the stream ended before it named its run, so there is none to rejoin",
                may_still_run=True,
            ) from cause

    async def _recover(self) -> str:
        """Alternate between the snapshot and the stream, until one of them has the result."""
        stream = self._stream
        idle_rounds = failed_rounds = 0
        while True:
            if stream.failure:
                raise stream.failure
            if stream.answer:
                return stream.answer
            if stream.position.is_lost and await self._rejoin():  # any pause would lose more
                continue
            setback = None
            try:
                snapshot, result = await self._read_snapshot()
            except _SETBACKS as error:
                setback, failed_rounds = error, failed_rounds + 1
                if failed_rounds > self._patience.reconnects:
                    raise RunLost(
                        f"the run was not found again in {failed_rounds} tries: {error}",
                        retryable=error.retryable,
                        may_still_run=True,
                        status=error.status,
                    ) from error
            else:
                if not snapshot.is_running:
                    return await self._conclude(snapshot, result)
                failed_rounds = 0
            await self._sleep(self._patience.pause(idle_rounds, setback, self._rejoin_setback))
            idle_rounds += 1
            if await self._rejoin():
                idle_rounds = failed_rounds = 0

    async def _read_snapshot(self) -> tuple[RunSnapshot, Any]:
        """Also returns the body that has the answer, if the run has succeeded."""
        routes = self._provider.routes
        body = await self._requests.fetch(routes.snapshot, "RUN_SNAPSHOT")
        snapshot = self._provider.read_snapshot(body)
        if routes.result and not (snapshot.is_running or snapshot.failure):
            body = await self._requests.fetch(routes.result, "RUN_SNAPSHOT")
        return snapshot, body

    async def _conclude(self, snapshot: RunSnapshot, result: Any) -> str:
        """The run is over. Fetch the events that the journal lacks, then choose the answer."""
        stream, run_id = self._stream, self._requests.run_id or ""
        answer = None if snapshot.failure else self._provider.read_answer(result, run_id)
        while stream.broke or not (answer and answer == stream.draft):
            if not await self._rejoin(within_s=_CATCH_UP_S):
                break
        if failure := stream.failure or snapshot.failure:
            raise failure
        if answer := stream.answer or answer:
            return answer
        raise BadResponse("the run succeeded, but has no answer; check answer_path")

    async def _rejoin(self, within_s: float | None = None) -> bool:
        """Returns whether it brought anything new."""
        requests, stream, route = self._requests, self._stream, self._provider.routes.rejoin
        if stream.is_over:
            return False
        before, last_event_id = stream.position.progress, stream.position.resume()
        self._rejoin_setback = None
        try:
            response = await requests.open_stream(
                route, last_event_id=last_event_id, within_s=within_s
            )
            async with response:
                await stream.follow(response)
        except _SETBACKS as setback:  # the snapshot decides whether the run is lost
            self._rejoin_setback = setback
        return stream.position.progress > before

    async def _sleep(self, seconds: float) -> None:
        left = self._deadline.at - time.monotonic()
        await self._client.sleep(max(min(seconds, left), 0.0))
        if left <= seconds:
            raise self._deadline.expire()

    async def _look_once_more(self, passed: DeadlineExceeded) -> RunTimedOut:
        """So that the journal shows what the provider was doing when time ran out."""
        snapshot = None
        if self._requests.run_id:
            route = self._provider.routes.snapshot
            grace_s = time.monotonic() - self._deadline.at + _LAST_SNAPSHOT_S
            with suppress(*_SETBACKS, DeadlineExceeded):
                body = await self._requests.fetch(route, "RUN_SNAPSHOT", grace_s=grace_s)
                snapshot = self._provider.read_snapshot(body)
        return RunTimedOut(
            str(passed),
            may_still_run=snapshot is None or snapshot.is_running,
            detail=snapshot.status if snapshot else None,
        )

    async def _show(self, text: str) -> None:
        if self._on_text:
            await self._client.call(self._on_text, text)
