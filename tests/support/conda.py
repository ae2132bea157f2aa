"""Programs from conda-forge, installed into the cache once. It needs no conda and no root."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

from provider_journal.infra.local.cache import DOWNLOAD_TIMEOUT_S, cached, to_stderr


def installed(package, version):
    """The `bin` of a prefix with that package."""

    def install(prefix):
        to_stderr(f"Installing {package} {version} from conda-forge (once)")
        command = [sys.executable, "-P", __file__, prefix, f"{package} =={version}"]
        subprocess.run(command, check=True, timeout=DOWNLOAD_TIMEOUT_S)

    return cached(f"conda-{package}-{version}", install) / "bin"


async def _install(prefix, spec):
    import rattler

    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], [spec], virtual_packages=machine)
    await rattler.install(packages, prefix, cache_dir=prefix / ".packages", show_progress=False)


if __name__ == "__main__":
    asyncio.run(_install(Path(sys.argv[1]), sys.argv[2]))
    os._exit(0)  # rattler's threads sometimes crash an interpreter that is shutting down.
