"""A server process that can be stopped, killed, frozen, and started again where it left off."""

import abc
import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import psutil

from provider_journal.infra.local import reaper
from provider_journal.infra.local.errors import StackError

START_TIMEOUT_S = 120.0
STOP_TIMEOUT_S = 30.0
_POLL_S = 0.05
_LOG_TAIL_BYTES = 4000


class Process(abc.ABC):
    """Subclasses say what to run and when it is ready. Output is appended to `log_path`."""

    stop_signal = signal.SIGTERM

    def __init__(self, name: str, log_path: Path) -> None:
        self.name = name
        self.log_path = log_path
        self._child: subprocess.Popen[bytes] | None = None

    @abc.abstractmethod
    def launch(self) -> None:
        """Start the process with `_spawn`, without waiting for it to be ready."""

    @abc.abstractmethod
    def is_ready(self) -> bool: ...

    @property
    def pid(self) -> int | None:
        return self._child.pid if self._child and self.running else None

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    @property
    def exit_code(self) -> int | None:
        return self._child.poll() if self._child else None

    def start(self, *, wait: bool = True) -> Self:
        """Start, unless running already. A start that fails leaves nothing behind."""
        try:
            if not self.running:
                self.launch()
            if wait:
                self.wait_ready()
        except BaseException:
            self.kill()
            raise
        return self

    def wait_ready(self, timeout: float = START_TIMEOUT_S) -> None:
        deadline = time.monotonic() + timeout
        while not (self.running and self.is_ready()):
            if not self.running:
                raise self.failure(f"exited with status {self.exit_code}")
            if time.monotonic() > deadline:
                raise self.failure(f"was not ready within {timeout:g} s")
            time.sleep(_POLL_S)

    def stop(self, timeout: float = STOP_TIMEOUT_S) -> int | None:
        """Ask it to end, kill it after `timeout` seconds, and return its exit code."""
        if self._child and self.running:
            self.thaw()
            self._child.send_signal(self.stop_signal)
            try:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._child.wait(timeout)
            finally:
                self.kill()
        return self.exit_code

    def kill(self) -> None:
        """SIGKILL the process and its descendants."""
        self.freeze()  # So that it cannot fork between the listing and the kill.
        family = self._family()
        reaper.send(family, signal.SIGKILL)
        if self._child:
            self._child.wait()
        deadline = time.monotonic() + STOP_TIMEOUT_S
        while any(map(_is_alive, family)) and time.monotonic() < deadline:
            time.sleep(_POLL_S)

    def freeze(self) -> None:
        reaper.send(self._family()[:1], signal.SIGSTOP)
        reaper.send(self._family()[1:], signal.SIGSTOP)

    def thaw(self) -> None:
        reaper.send(self._family(), signal.SIGCONT)

    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def failure(self, what: str) -> StackError:
        """An error that says what happened, the process's last words, and where its log is."""
        with self.log_path.open("rb") as log:
            log.seek(max(0, self.log_path.stat().st_size - _LOG_TAIL_BYTES))
            lines = log.read().decode(errors="replace").splitlines()
        said = [line for line in lines if line[:1].strip()]  # Stack frames are indented.
        last = f": {said[-1][:300]}" if said else ""
        return StackError(f"{self.name} {what}{last} (see {self.log_path})")

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _spawn(self, command: Sequence[str | Path], **options: Any) -> None:
        self.log_path.parent.mkdir(parents=True, exist_ok=True)
        with self.log_path.open("ab") as log:
            # Its own session keeps a terminal's Ctrl-C away, so that the stack stops in order.
            self._child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )
        reaper.watch(self._child.pid)

    def _prepare(self, command: Sequence[str | Path], **options: Any) -> None:
        """Run a set-up command to its end, as this process."""
        self._spawn(command, **options)
        self._await_preparation()

    def _await_preparation(self) -> None:
        assert self._child is not None
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(START_TIMEOUT_S)
        if self.exit_code != 0:
            raise self.failure("could not prepare its data directory")

    def _family(self) -> list[psutil.Process]:
        pid = self.pid
        return reaper.family(psutil.Process(pid)) if pid else []


def environment_without(*prefixes: str) -> dict[str, str]:
    """This process's environment, less the settings that are meant for some other stack."""
    return {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
