import re
import uuid

import httpx

from provider_journal import Journal, instrument
from tests.support.stack import ROOT


def journal_a_call(url, run, provider, timeout=10):
    """Return the receipt of one attempt."""
    ids = {"execution_id": uuid.uuid4().hex, "invocation_id": "i1", "attempt": 1}
    with (
        Journal(url, timeout=timeout) as journal,
        instrument(httpx.Client(trust_env=False)) as client,
        journal.attempt(run, agent_stage="PARSING", **ids) as attempt,
    ):
        client.get(provider.url)
    return attempt.receipt


def doc_section(page, heading):
    text = (ROOT / "docs" / page).read_text()
    return re.search(rf"^#+ {re.escape(heading)}\n(.*?)(?=^##+ |\Z)", text, re.S | re.M)[1]


def doc_example(page, heading):
    """The first code block under that heading."""
    return re.search(r"```\w*\n(.*?)```", doc_section(page, heading), re.S)[1]
