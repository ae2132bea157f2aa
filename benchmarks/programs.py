"""The other processes of a benchmark: peers in their own environments, and the profiler."""

import contextlib
import hashlib
import os
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.rig import Rig, Unsound
from provider_journal.infra.local.cache import cached, to_stderr
from provider_journal.infra.local.ports import is_listening
from provider_journal.infra.local.process import Process

ROOT = Path(__file__).parents[1]
PEERS = ROOT / "benchmarks" / "peers"
# No key, proxy or exporter setting of the caller's reaches a peer.
CLEAN_ENVIRONMENT = {"PATH": os.defpath, "PYTHONPATH": str(ROOT), "NO_PROXY": "*"}


def environment(name: str) -> Path:
    """The `bin` of an environment with exactly the packages of peers/NAME.txt, made once."""
    pins = PEERS / f"{name}.txt"

    def fill(directory: Path) -> None:
        to_stderr(f"Setting up {name} in {directory} (once)")
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--python", sys.executable, directory], check=True)
        install = ["pip", "sync", "--compile-bytecode", "--python", directory / "bin/python", pins]
        subprocess.run([*uv, *install], check=True)

    version = hashlib.sha256(pins.read_bytes() + sys.version.encode()).hexdigest()[:12]
    return cached(f"bench-{name}-{version}", fill) / "bin"


class Program(Process):
    """Ready once it listens on `port`, or at once if it has none."""

    stop_signal = signal.SIGKILL

    def __init__(
        self, name: str, log_path: Path, command: Sequence[str | Path], port: int = 0, **env: str
    ) -> None:
        super().__init__(name, log_path)
        self._command, self._port, self._env = command, port, {**CLEAN_ENVIRONMENT, **env}

    def launch(self) -> None:
        self._spawn(self._command, env=self._env, cwd=self.log_path.parent)

    def is_ready(self) -> bool:
        return not self._port or is_listening(self._port)


@contextlib.contextmanager
def profiled(rig: Rig, name: str, pid: int) -> Iterator[None]:
    """With --profile, samples the threads that hold the GIL, and prints where they were."""
    if not rig.profile:
        yield
        return
    path = rig.logs / f"{name}.stacks"
    path.unlink(missing_ok=True)
    options = ["--gil", "--nonblocking", "--rate=400", "--format=raw", f"--output={path}"]
    command = [environment("py-spy") / "py-spy", "record", f"--pid={pid}", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as spy:
        spy.stdout.readline()  # it has attached
        try:
            yield
        finally:
            spy.send_signal(signal.SIGINT)
            spy.communicate()
    if not path.exists():
        raise Unsound("py-spy could not attach; it needs root, or ptrace_scope 0")
    _print_profile(path)


def _print_profile(path: Path) -> None:
    lines: Counter[str] = Counter()
    functions: Counter[str] = Counter()
    for entry in path.read_text().splitlines():
        stack, _, count = entry.rpartition(" ")
        frames = stack.split(";")
        lines[frames[-1]] += int(count)
        for function in {frame.rpartition(":")[0] + ")" for frame in frames}:
            functions[function] += int(count)
    for title, counts in (("Lines, own time", lines), ("Functions, with callees", functions)):
        print(f"{title} ({lines.total()} samples in {path})")
        for place, count in counts.most_common(30):
            print(f"  {count / lines.total():6.1%}  {place}")
