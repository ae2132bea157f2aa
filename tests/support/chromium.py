"""The Chromium that the browser tests drive. Run as a module, it installs one if there is none."""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from provider_journal.infra.local.cache import cache_directory, cached

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_UNPACKED = "chromium"


def find_chromium():
    """The path for Playwright's `executable_path`, or None."""
    if chosen := os.environ.get("PROVIDER_JOURNAL_TEST_CHROMIUM"):
        return chosen
    candidates = [*_NAMES, cache_directory() / _UNPACKED / "chromium"]
    return next(filter(None, map(shutil.which, candidates)), None) or _playwrights_own()


def _playwrights_own():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = playwright.chromium.executable_path
    return path if Path(path).exists() else None


def _install():
    if shutil.which("apt-get"):
        with contextlib.suppress(subprocess.CalledProcessError, FileNotFoundError):
            _install_with_apt() if os.geteuid() == 0 else cached(_UNPACKED, _unpack_with_apt)
    if not find_chromium():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"])


def _install_with_apt(*options):
    apt = ["apt-get", "-qq", "-y", "--no-install-recommends", *options]
    unattended = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "chromium"], env=unattended, check=True)


def _unpack_with_apt(directory):
    """Without root: Debian's package, and the libraries that this machine lacks."""
    with tempfile.TemporaryDirectory() as downloads:
        Path(downloads, "partial").mkdir()
        places = [f"-oDir::{name}={downloads}" for name in ("State::Lists", "Cache::Archives")]
        _install_with_apt("--download-only", "-oDebug::NoLocking=1", "-oDir::Cache=", *places)
        for package in Path(downloads).glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", package, directory], check=True)
    browser = (directory / "usr/lib/chromium/chromium").resolve(strict=True)
    libraries = ":".join(sorted({str(each.parent) for each in directory.rglob("lib*.so*")}))
    command = shlex.join(["exec", "env", f"LD_LIBRARY_PATH={libraries}", str(browser)])
    launcher = directory / "chromium"
    launcher.write_text(f'#!/bin/sh\n{command} "$@"\n')
    launcher.chmod(0o755)


if __name__ == "__main__" and not find_chromium():
    print("Installing Chromium for the browser tests (once)", flush=True)
    _install()
    if not find_chromium():
        sys.exit("Install Chromium, or give its path in PROVIDER_JOURNAL_TEST_CHROMIUM.")
