"""`make soak`: steady traffic and no faults, to show that memory stays flat."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.chaos.rig import Rig, Servers
from tests.chaos.run import totals_table

FIFTHS = 5  # the first one is warm-up
ALLOWED_GROWTH_MB = 10


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos.soak")
    parser.add_argument("--minutes", type=float, default=10)
    minutes = parser.parse_args().minutes

    with (
        tempfile.TemporaryDirectory(prefix="soak-") as directory,
        Servers(Path(directory), brokers=1) as servers,
        Rig(servers.start(), "soak", seed=1, attempts_per_s=10) as rig,
    ):
        rig.start(workers=1, writers=1)
        processes = {"writer": rig.writers[0], "worker": rig.workers[0]}
        periods = [_median_megabytes(processes, 60 * minutes / FIFTHS) for _ in range(FIFTHS)]
        records = rig.finish()
        print(totals_table(rig, [], records), end="\n\n")
        failures = [*map(": ".join, rig.violations)]
        failures += [entry.error for entry in rig.ledgers.read().values() if entry.error]

    ends = [f"to minute {minutes * (n + 1) / FIFTHS:g}" for n in range(FIFTHS)]
    print(f"| Resident memory, median | {' | '.join(ends)} |\n|---|{'--:|' * FIFTHS}")
    for name in processes:
        sizes = [period[name] for period in periods]
        print(f"| {name} | {' | '.join(f'{size:.0f} MB' for size in sizes)} |")
        if (growth := sizes[-1] - sizes[1]) > ALLOWED_GROWTH_MB:
            failures.append(f"the {name} grew by {growth:.0f} MB")
    if failures:
        sys.exit("\n".join(["FAILED", *failures[:50]]))


def _median_megabytes(processes, seconds):
    samples, deadline = {name: [] for name in processes}, time.monotonic() + seconds
    while time.monotonic() < deadline:
        for name, process in processes.items():
            assert process.running, process.failure("exited by itself")
            samples[name].append(psutil.Process(process.pid).memory_info().rss / 1e6)
        time.sleep(1)
    return {name: statistics.median(sizes) for name, sizes in samples.items()}


if __name__ == "__main__":
    main()
