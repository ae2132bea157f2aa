"""`python -m tests.formats.record v2` keeps what today's code stores, for later releases' tests."""

import base64
import re
import subprocess
import sys
import tempfile
from datetime import timedelta
from functools import partial
from pathlib import Path
from unittest import mock

import httpx

from provider_journal import Journal, Run, instrument
from provider_journal.infra import demo
from provider_journal.infra.local.postgres_programs import find_programs
from provider_journal.infra.local.stack import Stack
from provider_journal.schemas import limits
from tests.support.evidence import attempt_of
from tests.support.frames import read_topic
from tests.support.pipeline import Pipeline
from tests.support.scripted import ScriptedProvider
from tests.support.stack import RunningStack, fetch_lifecycle

ODD_STREAM = (
    b"\xef\xbb\xbfid: 1\r\nevent: odd\r\ndata: \0\xff\r\ndata:100%s\r\n\r\n",
    'data: {"room": "房间", "n": 9007199254740993}\n\n'.encode(),
    b"data: " + b"in parts " * 600 + b"\n\ndata: unfinished",
)


def journal_a_run(url):
    """The demo's incident, and one more stage, for every kind of record and a frame in parts."""
    with (
        mock.patch.object(demo, "Run", partial(Run, retention=timedelta(days=36_500))),
        mock.patch.object(limits, "PART_BYTES", 4096),
        Journal(url) as journal,
        ScriptedProvider() as provider,
        instrument(httpx.Client(trust_env=False)) as client,
    ):
        run = demo.play_incident(journal)
        with attempt_of(journal, run, agent_stage="ODD BYTES"):
            client.get(provider.serve(*ODD_STREAM, path="/odd"))
            client.get(provider.serve(b"<p>plain", content_type="text/html"))
    return run


def write_topic(pipeline, topic, path):
    values = [message.value() for message in read_topic(pipeline.address, topic)]
    path.write_bytes(b"".join(base64.b64encode(value) + b"\n" for value in values))


def main(name):
    folder = Path(__file__).with_name(name)
    folder.mkdir()
    with tempfile.TemporaryDirectory() as directory, Stack(Path(directory), real_kafka=True):
        stack = RunningStack.at(Path(directory))
        with Pipeline(stack, Path(directory), partitions=1) as pipeline:
            pipeline.add_worker()
            run = journal_a_run(pipeline.url)
            export = fetch_lifecycle(pipeline.api_url, stack.token, run).raise_for_status()
            (folder / "lifecycle.json").write_bytes(export.content)
            write_topic(pipeline, pipeline.address.topic, folder / "frames.base64")
            write_topic(pipeline, pipeline.address.receipts_topic, folder / "replies.base64")
            command = [find_programs(print) / "pg_dump", "--inserts", pipeline.database_url]
            dump = subprocess.run(command, check=True, capture_output=True).stdout
            # Without psql's own commands, any client can restore it.
            (folder / "database.sql").write_bytes(re.sub(rb"(?m)^\\(un)?restrict .*\n", b"", dump))


if __name__ == "__main__":
    main(*sys.argv[1:])
