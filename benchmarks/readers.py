"""The measurements of reading.py and page.py, as rows with their targets."""

import secrets

from benchmarks import page, reading
from benchmarks.figures import Figure
from benchmarks.rig import Rig
from provider_journal.infra.local.services import Service
from provider_journal.query.access import PERMISSIONS, issue_token


def serving(rig: Rig) -> list[Figure]:
    found = reading.measure(rig.database_url, rig.size(reading.LONG_RUN_RECORDS, 50_000))
    long = found["long_run"]
    records = f"{long['records']:,} records"
    return [
        Figure("10,000 records", "s", _range(found["serve_10k_records_s"]), at_most=0.5),
        Figure("In a 10x journal / usual", "x", _range(found["ratio_10x_journal"]), at_most=1.2),
        Figure(records, "s", [long["seconds"]]),
        Figure(f"Service's peak memory, {records}", "MB", [long["service_peak_mb"]], at_most=200),
    ]


def drawing(rig: Rig) -> list[Figure]:
    secret = secrets.token_hex(32)
    token = issue_token(
        secret, subject="bench", tenants=["*"], permissions=PERMISSIONS, lifetime_s=3600
    )
    with (
        rig.pipeline() as pipeline,
        pipeline.worker(),
        Service(pipeline.log_path, pipeline.database_url, secret) as service,
    ):
        found = page.measure(pipeline.url, service.url, token)
    return [
        Figure("Drawing 10,000 records", "ms", _range(found["draw_10_000_ms"]), at_most=2000),
        Figure("Drawing 100,000 records", "ms", [found["draw_100_000_ms"]]),
        Figure("A frame while scrolling them, p95", "ms", [found["wheel_frame_100_000_ms"]["p95"]]),
        Figure("Showing a record of 20 MB", "ms", [found["select_20_mb_record_ms"]]),
    ]


def _range(summary: dict[str, float]) -> list[float]:
    """Three values with the median and the range of the repeats."""
    return [summary["min"], summary["median"], summary["max"]]
