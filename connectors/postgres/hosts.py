"""Finds, among a URL's hosts, one that answers and is wanted. A silent host holds up no other."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol, TypeVar

_ASK_AGAIN_AFTER_S = 0.25


class _Terminable(Protocol):
    def terminate(self) -> None: ...


T = TypeVar("T", bound=_Terminable)


async def first_to_answer(
    urls: Sequence[str],
    open_one: Callable[[str], Awaitable[T]],
    *,
    head_start_s: float,
    passing: tuple[type[Exception], ...],
) -> T:
    """Each host is asked when the one before it has failed, or has had its head start.

    It fails once every host has, with a lasting fault if there was one. Until then, a host whose
    fault is `passing` is asked again: a standby may be promoted while the old primary is still
    being waited for.
    """
    if len(urls) == 1:
        return await open_one(urls[0])
    found: asyncio.Future[T] = asyncio.get_running_loop().create_future()
    faults: dict[int, Exception] = {}

    async def ask(place: int, has_failed: asyncio.Event) -> None:
        while not found.done():
            try:
                connection = await open_one(urls[place])
            except Exception as fault:
                faults[place] = fault
                has_failed.set()
                if len(faults) == len(urls) and not found.done():
                    in_order = [faults[each] for each in sorted(faults)]
                    found.set_exception(min(in_order, key=lambda each: isinstance(each, passing)))
                if not isinstance(fault, passing):
                    return
                await asyncio.sleep(_ASK_AGAIN_AFTER_S)
            else:
                if found.done():
                    connection.terminate()
                else:
                    found.set_result(connection)

    async def ask_in_turn() -> None:
        async with asyncio.TaskGroup() as group:
            for place in range(len(urls)):
                group.create_task(ask(place, has_failed := asyncio.Event()))
                timer = asyncio.get_running_loop().call_later(head_start_s, has_failed.set)
                await has_failed.wait()
                timer.cancel()

    asking = asyncio.create_task(ask_in_turn())
    try:
        return await found
    except asyncio.CancelledError:
        if not found.cancelled() and not found.exception():
            found.result().terminate()
        raise
    finally:
        asking.cancel()
