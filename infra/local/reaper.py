"""Ends the launcher's children when the launcher dies without doing so itself.

`kill -9` runs no handler, but it does close pipes. So a small separate process reads the pids to
watch from a pipe, and kills those still alive when the pipe closes.
"""

import contextlib
import functools
import signal
import subprocess
import sys
import threading
from typing import IO

import psutil

_lock = threading.Lock()


def watch(pid: int) -> None:
    """Have `pid` and its descendants killed when this process ends."""
    with _lock:
        _pipe().write(b"%d\n" % pid)


def family(process: psutil.Process) -> list[psutil.Process]:
    """The process and its descendants. Postgres gives each child its own process group."""
    try:
        return [process, *process.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def send(processes: list[psutil.Process], signal_number: int) -> None:
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):  # Also raised if the pid was reused.
            process.send_signal(signal_number)


@functools.cache
def _pipe() -> IO[bytes]:
    reaper = subprocess.Popen(
        [sys.executable, "-P", __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    )
    reaper.returncode = 0  # It outlives us on purpose: nobody is to wait for it or warn of it.
    assert reaper.stdin is not None
    return reaper.stdin


def _reap() -> None:
    watched: list[psutil.Process] = []
    for line in sys.stdin:
        watched = [process for process in watched if process.is_running()]
        with contextlib.suppress(psutil.NoSuchProcess):
            watched.append(psutil.Process(int(line)))
    for process in watched:
        send(family(process), signal.SIGKILL)


if __name__ == "__main__":
    _reap()
