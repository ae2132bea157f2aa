"""`python -m benchmarks [ROW...]`: measures, prints each figure with its target, and saves it."""

import argparse
import contextlib
import gc
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec
import psutil

from benchmarks.figures import Result
from benchmarks.programs import ROOT
from benchmarks.rig import Rig, Unsound, sql
from benchmarks.rows import RESULTS, ROWS
from provider_journal import JournalError
from provider_journal.infra.local.errors import StackError
from provider_journal.infra.local.stack import Stack, until_interrupted

_TRIALS = ROOT / "build" / "bench"


def main() -> int:
    options = _read_options()
    peers = not (options.no_peers or options.profile)
    saved_in = RESULTS if peers and not options.quick else _TRIALS
    for directory in (saved_in, _TRIALS / "logs"):
        directory.mkdir(parents=True, exist_ok=True)
    gc.set_threshold(100_000)  # a search through millions of ready events would stall a probe
    failed = False
    with _stack() as (url, database_url):
        rig = Rig(url, database_url, _TRIALS / "logs", options.quick, peers, options.profile)
        setting = _describe_setting(database_url)
        for name in options.rows or ROWS:
            title, measure = ROWS[name]
            print(f"\n{name}: {title}", flush=True)
            began, path = time.monotonic(), saved_in / f"{name}.json"
            path.unlink(missing_ok=True)  # or a row that fails would leave its old figures
            try:
                figures = measure(rig)
            except (Unsound, StackError, JournalError, OSError) as error:
                print(f"error: {error}", file=sys.stderr)
                failed = True
                continue
            for each in figures:
                print(
                    f"  {each.name:<50}{each.value:>20}  {each.spread:<20}{each.verdict}".rstrip()
                )
            result = msgspec.json.encode(Result(title, setting, figures))
            path.write_bytes(msgspec.json.format(result) + b"\n")
            print(f"  ({time.monotonic() - began:.0f} s; {path.relative_to(ROOT)})", flush=True)
    return int(failed)


def _read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)}")
    parser.add_argument("--quick", action="store_true", help="small sizes, once: only a try")
    parser.add_argument("--no-peers", action="store_true", help="measure the journal only")
    parser.add_argument(
        "--profile", action="store_true", help="py-spy on the draining worker, or on the writer"
    )
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no row {', '.join(sorted(unknown))}; there are {', '.join(ROWS)}")
    return options


@contextlib.contextmanager
def _stack() -> Iterator[tuple[str, str]]:
    if running := os.environ.get("PROVIDER_JOURNAL_TEST_STACK"):
        env = dict(line.split("=", 1) for line in Path(running, "env").read_text().splitlines())
        yield env["PROVIDER_JOURNAL_URL"], env["PROVIDER_JOURNAL_DATABASE_URL"]
        return
    directory = Path(tempfile.mkdtemp(prefix="provider-journal-bench-"))
    try:
        with Stack(directory, real_kafka=True) as stack:
            stack.worker.stop()  # each row starts its own
            stack.service.stop()
            yield stack.url, stack.database_url
    finally:
        shutil.rmtree(directory, ignore_errors=True)


def _describe_setting(database_url: str) -> str:
    [(postgres, fsync)] = sql(
        database_url, "SELECT current_setting('server_version'), current_setting('fsync')"
    )
    processor = platform.machine()
    with contextlib.suppress(OSError, IndexError):
        processor = Path("/proc/cpuinfo").read_text().split("model name\t: ")[1].splitlines()[0]
    commit = subprocess.getoutput("git rev-parse --short HEAD 2>/dev/null") or "unknown"
    return (
        f"{time.strftime('%Y-%m-%d')}, commit {commit}: {os.cpu_count()} cores ({processor}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}, Postgres {postgres.split()[0]} with fsync {fsync}"
    )


if __name__ == "__main__":
    with until_interrupted():  # so that topics and databases are dropped
        sys.exit(main())
    sys.exit("interrupted")
