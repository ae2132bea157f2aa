"""What a release stored must open, whole, in every later one.

Each folder here was written by one release, with `record.py`. Never change one; add another.
"""

import asyncio
import base64
import json
from pathlib import Path

import asyncpg
import httpx
import pytest

from provider_journal import Run
from provider_journal.schemas.replies import decode_reply
from provider_journal.testing import Replay
from tests.support.evidence import attempts_of, body_of, records_of
from tests.support.frames import acknowledged, produce
from tests.support.stack import cli, sql, wait_until

FORMATS = sorted(Path(__file__).parent.glob("v*/"))


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture
def exported(folder):
    return json.loads((folder / "lifecycle.json").read_bytes())


def messages(path):
    return [base64.b64decode(line) for line in path.read_text().splitlines()]


def assert_holds(now, then):
    """A later release may add fields, and may work out `timing` better."""
    if isinstance(then, dict):
        for name in then.keys() - {"timing"}:
            assert_holds(now[name], then[name])
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == then


def assert_serves(pipeline, exported):
    ids = ("tenant_id", "source_message_id", "processing_run_id")
    assert_holds(pipeline.lifecycle(Run(**{name: exported[name] for name in ids})), exported)


def test_the_first_format_is_here():
    assert FORMATS[0].name == "v1"


def test_its_frames_are_stored_as_they_were_then(folder, exported, pipeline):
    frames = messages(folder / "frames.base64")
    produce(pipeline.address, *frames)
    wait_until(lambda: acknowledged(pipeline.address) == len(frames))
    assert_serves(pipeline, exported)
    assert not pipeline.sql("TABLE journal.quarantine")


def test_its_receipts_are_understood(folder):
    verdicts = {decode_reply(reply).verdict for reply in messages(folder / "replies.base64")}
    assert verdicts == {"COMMITTED"}


def test_its_database_is_migrated_and_served(folder, exported, idle_pipeline):
    async def restore():
        database = await asyncpg.connect(idle_pipeline.database_url)
        await database.execute((folder / "database.sql").read_bytes().decode())
        await database.close()

    sql(idle_pipeline.database_url, "DROP SCHEMA journal CASCADE")
    asyncio.run(restore())
    assert cli("migrate", env=idle_pipeline.env).returncode == 0
    assert_serves(idle_pipeline, exported)
    with pytest.raises(asyncpg.InsufficientPrivilegeError, match="append-only"):
        idle_pipeline.sql("DELETE FROM journal.records")


def test_its_export_is_verified_shown_and_replayed(folder, exported):
    path = folder / "lifecycle.json"
    assert cli("verify", path, "--digest", attempts_of(exported)[-1]["digest"]).returncode == 0
    assert "lookup_guest_profile" in cli("show", path).stdout

    with httpx.Client(transport=Replay(path, agent_stage="ODD BYTES")) as client:
        body = client.get("http://simulated.test/odd").content
    odd = [r for r in records_of(exported) if (r["agent_stage"], r["exchange"]) == ("ODD BYTES", 1)]
    assert body == body_of(odd)
    assert b"\0\xff" in body
