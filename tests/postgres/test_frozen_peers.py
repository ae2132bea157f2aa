import asyncio
from functools import partial

import pytest

from provider_journal.connectors.postgres.store import connect_writer
from provider_journal.streams.postgres import RetryingConnection


@pytest.mark.slow
def test_only_the_frozen_worker_that_blocks_is_ended(idle_pipeline):
    connect = partial(connect_writer, idle_pipeline.database_url)

    async def scenario():
        bystander, blocker, between = [await connect() for _ in range(3)]
        await bystander.execute("BEGIN; SELECT pg_advisory_xact_lock(1)")
        await blocker.execute("BEGIN; SELECT pg_advisory_xact_lock(2)")
        await between.execute("SET lock_timeout = 0; SET application_name = erase")
        waiting = asyncio.create_task(
            between.execute("SELECT pg_advisory_xact_lock(3), pg_advisory_xact_lock(2)")
        )
        await asyncio.sleep(0.2)
        worker = RetryingConnection(connect, lambda: None)
        await worker.run(lambda each: each.execute("SELECT pg_advisory_xact_lock(3)"))
        await waiting
        assert await bystander.fetchval("SELECT 42") == 42
        assert blocker.is_closed()

    asyncio.run(asyncio.wait_for(scenario(), 15))
