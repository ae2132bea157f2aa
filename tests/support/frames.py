"""Frames made by hand, and a direct line to a pipeline's topics."""

import os
import time

from confluent_kafka import Consumer, Producer, TopicPartition

from provider_journal.schemas.frames import Frame
from provider_journal.schemas.identity import Identity
from provider_journal.schemas.records import Record

DAY_US = 86_400_000_000


def identity(**changes):
    fields = {
        "tenant_id": "hotel-7",
        "source_message_id": "mail-1",
        "processing_run_id": "run-1",
        "replay_id": None,
        "agent_stage": "PARSING",
        "execution_id": "e1",
        "invocation_id": "i1",
        "attempt": 1,
        "opened_at": time.time_ns() // 1000,
        "retention_us": DAY_US,
    }
    return Identity(**{**fields, **changes})


def event(raw, **changes):
    labels = dict.fromkeys(Record._fields)
    known = {
        "record_kind": "PUBLIC_EVENT",
        "exchange": 1,
        "received_at": 1,
        "framing": "data: %s\n\n",
    }
    return Record(**{**labels, **known, "raw": raw, **changes})


def frames_of(who, count):
    """One writer's frames, each of one event whose text is the frame's number."""
    writer_id = os.urandom(16)
    return [Frame(writer_id, n, n, None, who, [event(b"%d" % n)]) for n in range(count)]


def produce(address, *values, partition=0):
    producer, errors = Producer(address.client_config()), []
    for value in values:
        producer.produce(
            address.topic, value, partition=partition, on_delivery=lambda e, _: errors.append(e)
        )
    producer.flush(30)
    assert errors == [None] * len(values)


def read_topic(address, topic):
    """Every message that is in the topic now."""
    consumer = Consumer({**address.client_config(), "group.id": "test-reader"})
    try:
        numbers = consumer.list_topics(topic, timeout=30).topics[topic].partitions
        starts = [TopicPartition(topic, number, 0) for number in numbers]
        count = sum(consumer.get_watermark_offsets(start, timeout=30)[1] for start in starts)
        consumer.assign(starts)
        messages = consumer.consume(count, timeout=30) if count else []
        assert len(messages) == count
        return messages
    finally:
        consumer.close()


def acknowledged(address):
    """How many messages the workers' group has acknowledged."""
    consumer = Consumer({**address.client_config(), "group.id": address.group})
    try:
        numbers = consumer.list_topics(address.topic, timeout=30).topics[address.topic].partitions
        partitions = [TopicPartition(address.topic, number) for number in numbers]
        return sum(max(each.offset, 0) for each in consumer.committed(partitions, timeout=30))
    finally:
        consumer.close()
