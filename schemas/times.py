"""Times are microseconds since 1970 inside, and RFC 3339 text in the lifecycle."""

from datetime import UTC, datetime, timedelta

MICROSECOND = timedelta(microseconds=1)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NAIVE_EPOCH = _EPOCH.replace(tzinfo=None)


def format_time(microseconds: int) -> str:
    return (_NAIVE_EPOCH + microseconds * MICROSECOND).isoformat(timespec="microseconds") + "Z"


def parse_time(text: str) -> int:
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None:
        raise ValueError("a time needs its offset, such as Z")
    return (moment - _EPOCH) // MICROSECOND
