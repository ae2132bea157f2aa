"""How a request ended. The writer reads an outcome from an exception, and keeps its name."""

from provider_journal.proxy.endings import Ending
from provider_journal.proxy.errors import UpstreamBroke
from provider_journal.proxy.gate import Gate


class Cancellation(BaseException):
    """Not an Exception, so that it counts as CANCELLED. It is never raised."""


class CallerHungUp(Cancellation):
    pass


class ProxyStopped(Cancellation):
    pass


class AttemptClosed(Cancellation):
    pass


class ErrorStatus(Exception):
    """The provider's status was not 2xx."""


class ErrorEvent(Exception):
    """The provider's stream ended with an error."""


def caller_has_the_answer(gate: Gate | None, cut_by: BaseException | None) -> bool:
    """SDKs hang up at the last event. A mere finish is the last only if the body ends there."""
    if not (gate and gate.has_passed_an_ending):
        return False
    is_harmless = isinstance(cut_by, Cancellation | UpstreamBroke)
    return cut_by is None or (is_harmless and gate.ending is not Ending.FINISH)


def error_to_record(
    status: int | None, gate: Gate | None, cut_by: BaseException | None, *, has_hung_up: bool
) -> BaseException | None:
    """None for a success. `cut_by` is what kept the body from being read to its end."""
    if not caller_has_the_answer(gate, cut_by):
        if has_hung_up:
            return CallerHungUp()
        if cut_by:
            return cut_by
    if gate and gate.ending is Ending.FAILURE:
        return ErrorEvent()
    return None if status and 200 <= status < 300 else ErrorStatus()
