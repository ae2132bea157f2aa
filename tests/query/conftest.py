from types import SimpleNamespace

import pytest

from provider_journal import Journal
from tests.query.helpers import client_of, new_run, path_of, write_two_stages
from tests.support.pipeline import Pipeline


@pytest.fixture(scope="session")
def api(stack):
    with client_of(stack.api_url, stack.token) as client:
        yield client


@pytest.fixture(scope="session")
def sample(journal, api):
    """A replay of two stages and three attempts, with content that breaks careless readers."""
    run = new_run(replay_id="replay-1")
    receipts = write_two_stages(journal, run)
    body = api.get(path_of(run)).raise_for_status().content
    return SimpleNamespace(run=run, receipts=receipts, body=body)


@pytest.fixture(scope="session")
def own(stack, tmp_path_factory):
    """A pipeline that these tests may tamper with and purge, and a journal that writes to it."""
    with Pipeline(stack, tmp_path_factory.mktemp("reading")) as pipeline:
        pipeline.add_worker()
        with Journal(pipeline.url, timeout=30) as pipeline.journal:
            yield pipeline
