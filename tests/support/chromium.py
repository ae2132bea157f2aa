"""The Chromium that the browser tests drive. Run as a module, it installs one if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def find_chromium():
    """The path for Playwright's `executable_path`, or None."""
    if chosen := os.environ.get("PROVIDER_JOURNAL_TEST_CHROMIUM"):
        return chosen
    return next(filter(None, map(shutil.which, _NAMES)), None) or _playwrights_own()


def _playwrights_own():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = playwright.chromium.executable_path
    return path if Path(path).exists() else None


def _install():
    if os.geteuid() == 0 and shutil.which("apt-get"):
        subprocess.run(["apt-get", "update", "-qq"])
        unattended = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(
            ["apt-get", "install", "-qq", "-y", "--no-install-recommends", "chromium"],
            env=unattended,
        )
    if not find_chromium():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"])


if __name__ == "__main__" and not find_chromium():
    print("Installing Chromium for the browser tests (once)", flush=True)
    _install()
    if not find_chromium():
        sys.exit("Install Chromium, or give its path in PROVIDER_JOURNAL_TEST_CHROMIUM.")
