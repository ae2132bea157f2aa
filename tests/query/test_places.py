import asyncio
from contextlib import AsyncExitStack, suppress

import pytest

from provider_journal.query.places import Busy, Places


def granted(count, *groups):
    """How many of each group's (subject, tenant) readers get a place, if none ever finishes."""

    async def take():
        places, totals = Places(count), []
        async with AsyncExitStack() as held:
            for group in groups:
                totals.append(0)
                for reader in group:
                    with suppress(Busy):
                        await held.enter_async_context(places.hold(*reader, wait_s=0))
                        totals[-1] += 1
        return totals

    return asyncio.run(take())


def test_of_ten_a_subject_gets_five_and_a_tenant_eight():
    one_token, colleagues = [("a", "t")] * 10, [(f"s{n}", "t") for n in range(10)]
    assert granted(10, one_token, colleagues, [("b", "u")]) == [5, 3, 1]


@pytest.mark.parametrize("count", [2, 3, 4, 5, 10, 50])
def test_neither_a_subject_nor_a_tenant_takes_the_last_place(count):
    for greedy in ([("a", f"t{n}") for n in range(count)], [(f"s{n}", "t") for n in range(count)]):
        assert granted(count, greedy, [("b", "u")])[1] == 1


def test_readers_past_their_share_are_served_in_turn():
    async def read_all():
        places, order = Places(2), []

        async def read(number):
            async with places.hold("a", "t", wait_s=30):
                order.append(number)
                await asyncio.sleep(0)

        await asyncio.gather(*map(read, range(20)))
        return order

    assert asyncio.run(read_all()) == list(range(20))
