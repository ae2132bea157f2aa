"""Tokens for SASL OAUTHBEARER. All of a process's Kafka clients at one address share one.

No error here quotes a token, a secret, or the text of somebody else's exception.
"""

import logging
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from provider_journal.schemas.errors import JournalError

TokenCallback = Callable[[], tuple[str, float]]  # a token, and when it expires, as `time.time()`

TIMEOUT_S = 5.0
_RETRY_AFTER_S = 1.0
_LONGEST_LIFE_S = 10 * 365 * 24 * 3600
_BEARER = re.compile(r"[\w.~+/-]+=*", re.ASCII)  # RFC 6750, section 2.1
_TAKEN_FOR_A_PROVIDER = (
    "its request was taken for a provider's. Add its host to instrument_all(ignore=[...]), and "
    "fetch it with a client that is not instrumented."
)

_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())


class NoToken(JournalError):
    """Its text is safe to show."""


class Token(NamedTuple):
    value: str
    expires_at: float


class TokenSource:
    """It has no lock, which a forked child could find held. At worst two threads both fetch."""

    def __init__(self, callback: TokenCallback) -> None:
        self._callback = callback
        self._token = Token("", 0.0)
        self._renew_at = 0.0
        self._failure = ""

    def token(self) -> Token:
        """Renewed at half its life. If that fails, it serves until it expires."""
        if time.time() >= self._renew_at:
            self._renew()
        if (token := self._token).expires_at <= time.time():
            raise JournalError(f"no token for Kafka: {self._failure}")
        return token

    def _renew(self) -> None:
        try:
            self._token = _checked(_call_in_time(self._callback))
            self._renew_at = (time.time() + self._token.expires_at) / 2
        except NoToken as error:
            self._failure, self._renew_at = str(error), time.time() + _RETRY_AFTER_S
            _log.warning("no new token for Kafka: %s", self._failure)


def _call_in_time(callback: TokenCallback) -> object:
    outcome: Future[object] = Future()

    def call() -> None:
        try:
            outcome.set_result(callback())
        except NoToken as error:
            outcome.set_exception(error)
        except JournalError:  # this thread has no attempt
            outcome.set_exception(NoToken(_TAKEN_FOR_A_PROVIDER))
        except Exception as error:
            outcome.set_exception(NoToken(f"the token callback raised {type(error).__name__}"))

    threading.Thread(target=call, name="kafka-token", daemon=True).start()
    try:
        return outcome.result(TIMEOUT_S)
    except TimeoutError:
        raise NoToken(f"the token's endpoint or callback took over {TIMEOUT_S:g} s") from None


def _checked(result: object) -> Token:
    match result:
        case (str(value), int(expires_at) | float(expires_at)) if _BEARER.fullmatch(value):
            if 0 < expires_at - time.time() < _LONGEST_LIFE_S:
                return Token(value, float(expires_at))
            raise NoToken("its expiry must be in the future, in seconds (not ms) since 1970")
    raise NoToken("the token callback must return a bearer token and its expiry, as a pair")
