"""How the worker starts, and how it ends."""

import subprocess
import sys

from provider_journal.connectors.postgres.connection import SCHEMA_VERSION
from provider_journal.schemas.frames import encode_frame
from tests.support.frames import acknowledged, frames_of, identity, produce
from tests.support.stack import cli, environment, wait_until

# Its agent gets bundles and does nothing with them.
STUCK_WORKER = """
import sys
from provider_journal.streams import committer, worker
committer.Committer.add = lambda self, bundle: None
worker.run(sys.argv[1], sys.argv[2], stuck_after_s=6)
"""


def test_a_stuck_worker_notices_and_exits_without_acknowledging(idle_pipeline):
    produce(idle_pipeline.address, *map(encode_frame, frames_of(identity(), 2)))
    command = [sys.executable, "-c", STUCK_WORKER, idle_pipeline.url, idle_pipeline.database_url]
    worker = subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=60)
    assert worker.returncode == 1
    assert '"ready"' in worker.stderr
    assert "no progress" in worker.stderr
    assert acknowledged(idle_pipeline.address) == 0


def test_sigterm_in_a_backlog_acknowledges_what_is_stored_and_no_more(idle_pipeline):
    def stored():
        return idle_pipeline.sql("SELECT count(*) FROM journal.records")[0][0]

    produce(idle_pipeline.address, *map(encode_frame, frames_of(identity(), 40_000)))
    worker = idle_pipeline.add_worker()
    wait_until(stored)
    assert worker.stop() == 0
    assert '"stopped"' in worker.log()
    assert acknowledged(idle_pipeline.address) == stored()


def test_a_schema_of_a_later_release_is_refused(idle_pipeline):
    idle_pipeline.sql("INSERT INTO journal.migrations (version) VALUES ($1)", SCHEMA_VERSION + 1)
    worker = cli("worker", env=idle_pipeline.env)
    assert worker.returncode == 1
    assert "upgrade provider-journal" in worker.stderr
    assert "Traceback" not in worker.stderr


def test_a_missing_topic_is_named(stack):
    worker = cli("worker", "--url", f"{stack.url}?topic=absent", env=stack.env)
    assert worker.returncode == 1
    assert "has no topic absent: run `provider-journal migrate`" in worker.stderr
