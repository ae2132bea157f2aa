"""The writer's entry point."""

import math
import os
import threading
import weakref
from typing import Self

from provider_journal.connectors.capture.attempt import Attempt
from provider_journal.connectors.kafka.address import KafkaAddress
from provider_journal.connectors.kafka.link import Link
from provider_journal.schemas.errors import JournalError
from provider_journal.schemas.identity import Identity, Run
from provider_journal.schemas.times import MICROSECOND

_MAX_TIMEOUT_S = 3600
_MAX_DEADLINE_S = 30 * 24 * 3600


class Journal:
    """Opens attempts. Make one for the process: threads, tasks and forked children can share it.

    `timeout` bounds each wait for the pipeline, in seconds; past it the attempt raises
    JournalError. Nothing is connected until the first attempt.
    """

    def __init__(self, url: str, *, timeout: float = 10.0) -> None:
        self._address = KafkaAddress.parse(url)
        self._timeout_s = _check_seconds("timeout", timeout, _MAX_TIMEOUT_S)
        self._link: Link | None = None
        self._finalizer: weakref.finalize[[], Journal] | None = None
        self._closed = False
        self._lock = threading.Lock()
        _JOURNALS.add(self)

    @classmethod
    def from_env(cls, *, timeout: float = 10.0) -> Self:
        """The journal at PROVIDER_JOURNAL_URL."""
        url = os.environ.get("PROVIDER_JOURNAL_URL")
        if not url:
            raise ValueError("set PROVIDER_JOURNAL_URL, for instance to kafka://localhost:9092")
        return cls(url, timeout=timeout)

    def attempt(
        self,
        run: Run,
        *,
        agent_stage: str,
        execution_id: str,
        invocation_id: str,
        attempt: int,
        deadline: float | None = None,
    ) -> Attempt:
        """One try at a provider, for `with` or `async with`.

        `attempt` counts from 1, and is used once for each tenant and execution. `deadline` is
        in seconds from entering; past it, requests and reads raise DeadlineExceeded.
        """
        if not isinstance(run, Run):
            raise TypeError(f"run must be a provider_journal.Run, not {type(run).__name__}")
        identity = Identity(
            tenant_id=run.tenant_id,
            source_message_id=run.source_message_id,
            processing_run_id=run.processing_run_id,
            replay_id=run.replay_id,
            agent_stage=agent_stage,
            execution_id=execution_id,
            invocation_id=invocation_id,
            attempt=attempt,
            opened_at=0,  # set on entering
            retention_us=run.retention // MICROSECOND,
        )
        identity.check()
        identity = identity.with_plain_types()
        if deadline is not None:
            deadline = _check_seconds("deadline", deadline, _MAX_DEADLINE_S)
        return Attempt(identity, self._connect, deadline)

    def close(self) -> None:
        """Release the connections. An attempt that is still open fails."""
        with self._lock:
            self._closed = True
            link, self._link = self._link, None
        if link:
            link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Journal at {self._address}>"

    def _connect(self) -> Link:
        with self._lock:
            if self._closed:
                raise JournalError("the journal is closed; make a new one")
            if self._link is None or self._link.failure:
                if self._finalizer:
                    self._finalizer.detach()
                self._link = Link(self._address, self._timeout_s)
                self._finalizer = weakref.finalize(self, self._link.close)  # also runs at exit
            return self._link

    def _forget_parent(self) -> None:
        self._lock, self._link = threading.Lock(), None


_JOURNALS: weakref.WeakSet[Journal] = weakref.WeakSet()


def _after_fork_in_child() -> None:
    for journal in _JOURNALS:
        journal._forget_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork_in_child)


def _check_seconds(name: str, value: object, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError(f"{name} must be a number of seconds, not {type(value).__name__}")
    if math.isnan(value) or not 0 < value <= most:
        raise ValueError(f"{name} must be above 0 and at most {most} seconds, not {value}")
    return float(value)
