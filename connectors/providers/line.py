"""The requests of one call, with each way in which they fail turned into a ProviderError."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any, Self

import httpx
import httpx2

from provider_journal.connectors.capture.deadline import Deadline
from provider_journal.connectors.capture.exchange import HINTS, Hints
from provider_journal.connectors.dialects.base import BodyKind
from provider_journal.connectors.dialects.dotted import parse
from provider_journal.connectors.dialects.superagent import fill_route
from provider_journal.connectors.providers.errors import BadResponse, RequestFailed
from provider_journal.connectors.providers.provider import Provider
from provider_journal.connectors.providers.wire import Reader, Wire
from provider_journal.schemas.errors import DeadlineExceeded

EVENT_STREAM = "text/event-stream"

_BREAKS = (httpx.RequestError, httpx2.RequestError, OSError)
_NEVER_SENT = tuple(
    getattr(library, name)
    for library in (httpx, httpx2)
    for name in ("ConnectError", "ConnectTimeout", "PoolTimeout", "ProxyError")
)
_RETRYABLE_CLIENT_ERRORS = (408, 409, 425, 429)


class Reply:
    """A 2xx response. `async with` closes it."""

    def __init__(self, wire: Wire, response: Any, read: Reader, deadline: Deadline, grace_s: float):
        self.headers = response.headers
        self._wire = wire
        self._response = response
        self._read = read
        self._deadline = deadline
        self._ends_at = deadline.at + grace_s

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self._wire.close(self._response)

    @property
    def is_stream(self) -> bool:
        media_type: str = self.headers.get("content-type", "").partition(";")[0]
        return media_type.strip().lower() == EVENT_STREAM

    async def read(self) -> bytes | None:
        if time.monotonic() >= self._ends_at:
            raise self._deadline.strike()
        with _translating_breaks():
            return await self._read()

    async def read_all(self) -> bytes:
        body = bytearray()  # bounded by the capture's limit on a record
        while (chunk := await self.read()) is not None:
            body += chunk
        return bytes(body)

    def end_within(self, seconds: float) -> None:
        """Make reads fail after that long, and in any case before the deadline would."""
        seconds = _short_of(self._deadline, seconds)
        self._response.extensions[HINTS].timer.shorten(seconds, "the stream outlived its run")


class Line:
    """Fills the routes with the session and the run, once they are known."""

    def __init__(self, wire: Wire, provider: Provider, deadline: Deadline, silence_s: float):
        self.session_id: str | None = None
        self.run_id: str | None = None
        self._wire = wire
        self._provider = provider
        self._deadline = deadline
        self._silence_s = silence_s

    async def open_stream(
        self,
        route: str,
        *,
        body: Any = None,
        last_event_id: str | None = None,
        within_s: float | None = None,
    ) -> Reply:
        """`within_s` bounds a stream that the caller can do without."""
        headers = {"Accept": EVENT_STREAM.encode()}
        if last_event_id:
            headers["Last-Event-ID"] = last_event_id.encode()
        if within_s is None:
            return await self._send(route, body, headers, self._silence_s)
        reply = await self._send(route, body, headers, _short_of(self._deadline, within_s))
        reply.end_within(within_s)
        return reply

    async def fetch(
        self, route: str, kind: BodyKind, *, body: Any = None, grace_s: float = 0.0
    ) -> Any:
        """The JSON at `route`. With a body it is a POST."""
        headers = {"Accept": b"application/json"}
        async with await self._send(route, body, headers, self._silence_s, kind, grace_s) as reply:
            document = parse(await reply.read_all())
        if document is None:
            raise BadResponse("the provider's response is not JSON; a gateway may have sent it")
        return document

    async def _send(
        self,
        route: str,
        body: Any,
        headers: dict[str, bytes],
        silence_s: float,
        kind: BodyKind | None = None,
        grace_s: float = 0.0,
    ) -> Reply:
        provider, client = self._provider, self._wire.client
        path = fill_route(route, session_id=self.session_id, run_id=self.run_id)
        hints = Hints(
            body_kind=kind,
            session_id=self.session_id,
            run_id=self.run_id,
            dialects=provider.dialects,
            grace_s=grace_s,
        )
        # httpx's default read timeout, 5 s, is no longer than the usual gap between heartbeats.
        timeouts = {**client.timeout.as_dict(), "read": silence_s}
        request = client.build_request(
            "GET" if body is None else "POST",
            provider.url.rstrip("/") + path,
            json=body,
            headers={**provider.headers, **headers},
            extensions={HINTS: hints, "timeout": timeouts},
        )
        with _translating_breaks():
            response, read = await self._wire.send(request)
        if not response.is_success:
            await self._wire.close(response)  # the capture has read its body
            raise _refusal(response)
        return Reply(self._wire, response, read, self._deadline, grace_s)


def _short_of(deadline: Deadline, seconds: float) -> float:
    """Once the answer is known, no further wait may cost it the attempt."""
    return max(min(seconds, (deadline.at - time.monotonic()) / 2), 0.001)


@contextmanager
def _translating_breaks() -> Iterator[None]:
    try:
        yield
    except DeadlineExceeded:
        raise
    except _BREAKS as error:
        raise RequestFailed(
            f"the connection to the provider failed with {type(error).__name__}",
            may_still_run=not isinstance(error, _NEVER_SENT),
        ) from error


def _refusal(response: Any) -> RequestFailed:
    status = response.status_code
    return RequestFailed(
        f"the provider answered with status {status}",
        retryable=status >= 500 or status in _RETRYABLE_CLIENT_ERRORS,
        may_still_run=status >= 500,  # a gateway may have passed the request on
        status=status,
        retry_after=_seconds(response.headers.get("retry-after", "")),
    )


def _seconds(retry_after: str) -> float | None:
    with suppress(ValueError):
        seconds = float(retry_after)
        return max(seconds, 0.0) if math.isfinite(seconds) else None
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0.0)
    return None
