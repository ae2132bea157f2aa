"""Every adapter asks here before it sends. A request is then journalled, refused or let through.

One HTTP library often sits on another. The outer one begins the exchange and offers it, and the
innermost that we can see takes it. So a response is recorded once, and so is each retry that
happens between the two.
"""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass, replace
from typing import NoReturn, TypeVar
from urllib.parse import unquote, urlsplit

from provider_journal.schemas.errors import JournalError
from provider_journal.writer import telemetry
from provider_journal.writer.context import NO_ATTEMPT, current_attempt
from provider_journal.writer.core.hosts import Address, Hosts, Role
from provider_journal.writer.exchange import RequestInfo
from provider_journal.writer.open_attempt import OpenAttempt

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Policy:
    hosts: Hosts
    info: RequestInfo


POLICIES: list[Policy] = []  # one for each `instrument_all` in force; the last decides

# Set while an instrumented client sends, if it leaves the recording to the library below it.
INSTRUMENTED: ContextVar[RequestInfo | None] = ContextVar("provider_journal.client", default=None)
_OFFER: ContextVar["Offer | None"] = ContextVar("provider_journal.offer", default=None)


class Offer:
    """An exchange that has begun, and that a library further in may record instead."""

    def __init__(self, attempt: OpenAttempt, method: str, url: str, info: RequestInfo) -> None:
        self.exchange = attempt.begin_exchange(method, url, info)  # later, that of the last retry
        self.is_taken = False
        self._attempt, self._method, self._url, self._info = attempt, method, url, info
        self._is_kept = self._is_over = False

    @contextmanager
    def while_sending(self) -> Iterator[None]:
        try:
            with setting(_OFFER, self):
                yield
        finally:
            self._is_over = True

    def keep(self) -> None:
        """Its caller feeds this exchange, so until it has a response, the request is let through."""
        self._is_kept = True
        _OFFER.set(self)

    def covers(self, method: str, url: str) -> bool:
        """The host is not compared, as a transport may send the request to a mirror."""
        if self._is_over or (self._is_kept and not self.exchange.is_pending):
            return False
        return (method.upper(), _path(url)) == (self._method.upper(), _path(self._url))

    def take(self) -> "Offer | None":
        if self._is_kept:
            return None
        if self.is_taken:  # a retry
            inner = Offer(self._attempt, self._method, self._url, self._info)
        else:
            inner = copy(self)
        self.exchange, self.is_taken = inner.exchange, True
        return inner


def admit(
    method: str, url: str, headers: Container[str], info: RequestInfo | None = None
) -> Offer | None:
    """Returns None to let the request through unrecorded, and raises to refuse it.

    An instrumented client gives `info`, and is journalled whatever the host. `headers` are only
    asked whether they hold a name, in lower case.
    """
    if (outer := _OFFER.get()) and outer.covers(method, url):
        return outer.take()
    attempt = current_attempt()
    info = info or INSTRUMENTED.get() or _ask_the_policy(attempt, url, headers)
    if info is None:
        return None
    if attempt is None:
        _refuse(None, "no_attempt", NO_ATTEMPT)
    if "last-event-id" in headers:
        info = replace(info, is_resuming=True)
    return Offer(attempt, method, url, info)


@contextmanager
def setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    except GeneratorExit:  # the collector closes an abandoned coroutine in any context
        raise
    except BaseException:
        variable.reset(token)
        raise
    variable.reset(token)


def _ask_the_policy(
    attempt: OpenAttempt | None, url: str, headers: Container[str]
) -> RequestInfo | None:
    if not (policies := POLICIES[-1:]):
        return None
    address = Address.of(url)
    role = policies[0].hosts.role_of(address)
    is_inside, is_websocket = attempt and attempt.is_open, "sec-websocket-key" in headers
    if role is Role.PROVIDER and not is_websocket:
        return policies[0].info
    if role is Role.IGNORED or not is_inside:
        return None
    if is_websocket:
        _refuse(
            attempt,
            "websocket",
            f"the WebSocket to {address} was not opened, as the journal cannot record one. "
            f'Open it outside the attempt, or add "{address}" to instrument_all(ignore=[...]).',
        )
    _refuse(
        attempt,
        "unlisted_host",
        f"the request to {address} was not sent, as the attempt would not "
        f'have its response. Add it to instrument_all: providers=["{address}"] to journal it, or '
        f'ignore=["{address}"] if it is not a provider.',
    )


def _refuse(attempt: OpenAttempt | None, reason: str, message: str) -> NoReturn:
    """The attempt may still succeed, as nothing that it lacks was received."""
    telemetry.count_refused_request(reason)
    if attempt:
        attempt.last_refusal = message
    raise JournalError(message)


def _path(url: str) -> str:
    try:
        return unquote(urlsplit(url).path) or "/"
    except ValueError:
        return url
