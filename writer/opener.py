"""Opens an attempt: under the number that its caller gave, or else under the next free one."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from provider_journal.schemas.errors import AttemptExists, JournalError
from provider_journal.schemas.identity import Identity
from provider_journal.writer.core.numbering import Counter
from provider_journal.writer.core.redaction import Redaction
from provider_journal.writer.deadline import Deadline
from provider_journal.writer.open_attempt import OpenAttempt
from provider_journal.writer.sender import Sender
from provider_journal.writer.waiting import Waiter


@dataclass(frozen=True, kw_only=True)
class Opener:
    find_sender: Callable[[], Sender]
    identity: Identity
    counter: Counter | None  # without one, the identity has the number
    deadline_s: float | None
    redaction: Redaction
    allow_no_exchange: bool

    async def open(self, waiter: Waiter) -> OpenAttempt:
        """Returns once Postgres has the opening, so a dead pipeline is found before any request."""
        sender = self.find_sender()
        deadline = None if self.deadline_s is None else Deadline(self.deadline_s)
        give_up_at = time.monotonic() + sender.writer.timeout_s
        while True:
            number = self.counter.take() if self.counter else self.identity.attempt
            identity = replace(self.identity, attempt=number)
            attempt = OpenAttempt(sender, identity, deadline, self.redaction)
            if self.allow_no_exchange:
                attempt.allow_no_exchange()
            try:
                await attempt.open(waiter)
            except AttemptExists:
                if not self.counter:
                    raise
                self.counter.skip_to(attempt.next_free_number)
                if time.monotonic() > give_up_at:
                    raise JournalError(
                        f"no free attempt number of execution {identity.execution_id!r} was found "
                        f"within {sender.writer.timeout_s:g} s. Give jobs that run at the same "
                        "time an execution_id each, and check that the workers are up to date."
                    ) from None
            else:
                return attempt
