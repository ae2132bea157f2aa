"""Finds Postgres's server programs on this machine, or fetches conda-forge's build."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from provider_journal.infra.local.cache import Report, cached, download
from provider_journal.infra.local.errors import StackError

MIN_VERSION = 14
_DOWNLOADED_VERSION = 17
_USUAL_PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


def find_programs(report: Report, *, version: int | None = None, **user: Any) -> Path:
    """The directory of `initdb` and `postgres`: of `version`, if existing data demands one.

    `user` holds Popen's arguments for the account that has to be able to run them.
    """
    on_path = shutil.which("postgres")
    candidates = [Path(on_path).resolve().parent] if on_path else []
    for pattern in _USUAL_PLACES:
        candidates += sorted(Path("/").glob(pattern), reverse=True)
    for directory in candidates:
        found = _version(directory, user)
        if found == version or (version is None and found >= MIN_VERSION):
            return directory
    version = version or _DOWNLOADED_VERSION
    prefix = cached(f"postgres-{version}", lambda into: _fetch(into, version, report))
    if not _version(prefix / "bin", user):
        raise StackError(
            f"the Postgres in {prefix} cannot be run: set PROVIDER_JOURNAL_CACHE_DIR to a "
            "directory that every user may enter"
        )
    return prefix / "bin"


def _version(directory: Path, user: dict[str, Any]) -> int:
    try:
        command = [str(directory / "initdb"), "--version"]
        said = subprocess.run(command, capture_output=True, text=True, timeout=30, cwd="/", **user)
    except (OSError, subprocess.TimeoutExpired):
        return 0
    match = re.search(r"\(PostgreSQL\) (\d+)", said.stdout)
    return int(match[1]) if match else 0


def _fetch(prefix: Path, version: int, report: Report) -> None:
    def progress() -> str:
        return f"  {len(list(prefix.glob('conda-meta/*.json')))} packages installed"

    report(f"Downloading Postgres {version} from conda-forge (once)")
    command = [sys.executable, "-m", __name__, str(prefix), str(version)]
    last_words = download(command, progress, report)
    if not (prefix / ".installed").exists():
        raise StackError(
            f"Postgres could not be downloaded ({last_words}): install Postgres {MIN_VERSION} or "
            "newer with the system's package manager"
        )


async def _install(prefix: Path, version: str) -> None:
    import rattler

    packages = await rattler.solve(
        ["conda-forge"],
        [f"postgresql {version}.*"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, prefix, cache_dir=prefix / ".packages", show_progress=False)
    (prefix / ".installed").touch()


if __name__ == "__main__":
    asyncio.run(_install(Path(sys.argv[1]), sys.argv[2]))
    os._exit(0)  # rattler's threads sometimes crash an interpreter that is shutting down.
