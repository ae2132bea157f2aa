"""What the proxy tells Prometheus. No label holds a tenant, an id or content."""

from collections.abc import Iterator, Mapping
from typing import get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Metric,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.registry import Collector

from provider_journal.proxy.capacity import Capacity
from provider_journal.proxy.errors import ProxyError
from provider_journal.schemas.records import Outcome

_PREFIX = "provider_journal_proxy"


class Metrics:
    def __init__(self, capacity: Capacity) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            f"{_PREFIX}_requests",
            "Requests relayed, by how they ended.",
            ["upstream", "outcome"],
            registry=registry,
        )
        self.errors = Counter(
            f"{_PREFIX}_errors", "The proxy's own errors.", ["error"], registry=registry
        )
        self.receipt_seconds = Histogram(
            f"{_PREFIX}_receipt_seconds", "Waits for a receipt.", ["at"], registry=registry
        )
        attempts = Gauge(f"{_PREFIX}_open_attempts", "Attempts open now.", registry=registry)
        attempts.set_function(lambda: capacity.attempts)
        held = Gauge(f"{_PREFIX}_held_bytes", "Bytes of bodies held now.", registry=registry)
        held.set_function(lambda: capacity.held_bytes)

        # A series must exist at zero for its first rise to be seen.
        for error in ProxyError.__subclasses__():
            self.errors.labels(error.code())
        for upstream in capacity.settings.upstreams:
            for outcome in get_args(Outcome):
                self.requests.labels(upstream, outcome)

    def text(self) -> bytes:
        return generate_latest(self._registry)


def joined(texts: Mapping[int, bytes]) -> bytes:
    """The metrics of several processes as one page, told apart by the label `process`."""
    return generate_latest(_Processes(texts))


class _Processes(Collector):
    def __init__(self, texts: Mapping[int, bytes]) -> None:
        self._texts = texts

    def collect(self) -> Iterator[Metric]:
        families: dict[str, Metric] = {}
        for process, text in sorted(self._texts.items()):
            for read in text_string_to_metric_families(text.decode()):
                family = families.setdefault(
                    read.name, Metric(read.name, read.documentation, read.type)
                )
                for sample in read.samples:
                    labels = {**sample.labels, "process": str(process)}
                    family.add_sample(sample.name, labels, sample.value)
        yield from families.values()
