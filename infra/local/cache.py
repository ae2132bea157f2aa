"""Where downloads are kept, and how they get there whole or not at all."""

import contextlib
import fcntl
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import psutil

from provider_journal.infra.local import reaper

Report = Callable[[str], None]
"""Takes one line of progress."""

DOWNLOAD_TIMEOUT_S = 900


def to_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def cache_directory() -> Path:
    if chosen := os.environ.get("PROVIDER_JOURNAL_CACHE_DIR"):
        return Path(chosen).absolute()
    if os.geteuid() == 0:  # Postgres will not run as root, and cannot see into root's home.
        return Path("/var/cache/provider-journal")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "provider-journal")


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """Return the cache's directory `name`, calling `fill` on it first if it is not complete."""
    directory = cache_directory() / name
    marker = directory / ".complete"
    if marker.exists():
        return directory
    with _locked(directory.with_name(f"{name}.lock")):
        if not marker.exists():
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
            directory.chmod(0o755)
            fill(directory)
            marker.touch()
    return directory


def download(command: Sequence[str | Path], progress: Callable[[], str], report: Report) -> str:
    """Run a downloader, reporting `progress()` whenever it changes. Return its last words."""
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, umask=0o022
        )
        reaper.watch(child.pid)
        shown = progress()
        try:
            for _ in range(DOWNLOAD_TIMEOUT_S // 2):
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.wait(2)
                    break
                if (line := progress()) != shown:
                    report(shown := line)
            else:
                return f"no result within {DOWNLOAD_TIMEOUT_S} s"
        finally:
            if child.poll() is None:
                reaper.send(reaper.family(psutil.Process(child.pid)), signal.SIGKILL)
                child.wait()
        output.seek(0)
        lines = output.read().decode(errors="replace").strip().splitlines()
    # Maven names the cause first, and then gives advice.
    errors = [line.partition("[ERROR] ")[2] for line in lines if "[ERROR] " in line]
    return (errors or lines[-1:] or ["no output"])[0][:300]


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    if not path.parent.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.parent.chmod(0o755)
    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
