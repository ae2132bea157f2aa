from contextlib import ExitStack

import pytest

from tests.proxy.rig import Rig
from tests.proxy.upstream import Upstream


@pytest.fixture
def upstream():
    with Upstream() as upstream:
        yield upstream


@pytest.fixture
def start(upstream):
    """Starts a proxy with the given settings."""
    with ExitStack() as running:
        yield lambda url=upstream.url, **settings: running.enter_context(Rig(url, **settings))


@pytest.fixture
def rig(start):
    return start()
