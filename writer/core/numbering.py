"""The ids and the number that an attempt gets when its caller gives none."""

import hashlib
from functools import lru_cache

from provider_journal.schemas.limits import MAX_ATTEMPT_NUMBER, MAX_ID_CHARS

_REMEMBERED_EXECUTIONS = 4096


def default_execution_id(processing_run_id: str, agent_stage: str) -> str:
    """The same in every process, so that a job that is delivered again goes on counting."""
    return child_execution_id(_escaped(processing_run_id), agent_stage)


def child_execution_id(parent_execution_id: str, agent_stage: str) -> str:
    joined = f"{parent_execution_id}/{_escaped(agent_stage)}"
    return joined if len(joined) <= MAX_ID_CHARS else hashlib.sha256(joined.encode()).hexdigest()


def _escaped(name: str) -> str:
    return name.replace("%", "%25").replace("/", "%2F")


class Counter:
    """Guesses an execution's next number. Only the database decides, so a race costs one try."""

    def __init__(self) -> None:
        self._next = 1

    def take(self) -> int:
        number = min(self._next, MAX_ATTEMPT_NUMBER)
        self._next = number + 1
        return number

    def skip_to(self, number: int) -> None:
        self._next = max(self._next, number)


class Counters:
    def __init__(self) -> None:
        self.of = lru_cache(_REMEMBERED_EXECUTIONS)(lambda _tenant_id, _execution_id: Counter())
