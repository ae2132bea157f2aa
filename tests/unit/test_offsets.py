import time
from types import SimpleNamespace

import pytest

from provider_journal.streams.bundles import Bundle, Offsets


@pytest.fixture
def a_second_passes(monkeypatch):
    now = [0]
    monkeypatch.setattr(time, "monotonic", lambda: now[-1])
    return lambda: now.append(now[-1] + 1)


def fetched(offsets, first, last, partition="p"):
    messages = [SimpleNamespace(offset=n, serialized_value_size=1) for n in range(first, last + 1)]
    bundle = Bundle(partition, messages)
    offsets.note_fetched(bundle)
    return bundle


def store(offsets, *bundles):
    for bundle in bundles:
        assert offsets.take(bundle)
        offsets.note_stored(bundle)


def test_only_what_is_stored_is_acknowledged():
    offsets = Offsets()
    first, _, other = fetched(offsets, 0, 4), fetched(offsets, 5, 9), fetched(offsets, 0, 1, "q")
    assert offsets.stored == {}
    store(offsets, first, other)
    assert offsets.stored == {"p": 5, "q": 2}


def test_a_dropped_bundle_is_never_passed_and_is_offered_again(a_second_passes):
    offsets = Offsets()
    dropped, later = fetched(offsets, 0, 4), fetched(offsets, 5, 9)
    store(offsets, later)
    assert (offsets.stored, offsets.dropped({"p"})) == ({}, [])
    a_second_passes()
    assert offsets.dropped({"p"}) == [dropped]
    store(offsets, dropped)
    assert not offsets.take(dropped)
    assert (offsets.stored, offsets.unstored_bytes) == ({"p": 10}, 0)


def test_a_partition_that_moved_with_a_dropped_bundle_is_not_acknowledged(a_second_passes):
    offsets = Offsets()
    _dropped, committing = fetched(offsets, 0, 4), fetched(offsets, 5, 9)
    offsets.take(committing)
    a_second_passes()
    assert offsets.dropped(set()) == []
    offsets.note_stored(committing)
    assert (offsets.stored, offsets.unstored_bytes) == ({}, 0)


def test_an_offset_is_due_until_kafka_has_it():
    offsets = Offsets()
    store(offsets, fetched(offsets, 0, 4), fetched(offsets, 0, 1, "q"))
    sent = dict(offsets.stored)
    store(offsets, fetched(offsets, 5, 9))
    offsets.note_acknowledged(sent)
    assert offsets.stored == {"p": 10}
