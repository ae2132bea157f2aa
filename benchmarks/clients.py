"""The CPU that journalling adds to each HTTP library, against the same library unjournalled."""

import contextlib
import json
import subprocess
import sys
from collections import defaultdict

from benchmarks import events
from benchmarks.figures import Figure
from benchmarks.programs import CLEAN_ENVIRONMENT, PEERS
from benchmarks.provider import simulated_provider
from benchmarks.rig import Pipeline, Rig, Unsound

_LIBRARIES = ("httpx", "requests", "aiohttp", "botocore")
_ALONE, _JOURNALLED = "alone", "journalled"


def measure(rig: Rig) -> list[Figure]:
    costs = defaultdict(list)
    with contextlib.ExitStack() as running:
        provider_url = running.enter_context(simulated_provider(rig))
        pipeline = running.enter_context(rig.pipeline())
        running.enter_context(pipeline.worker())
        callers = [
            _Caller(library, how, provider_url, pipeline, running)
            for library in _LIBRARIES
            for how in (_ALONE, _JOURNALLED)
        ]
        for caller in callers:
            caller.cost_us(streams=5)  # warms up
        for caller in rig.in_turns(callers, 9):
            costs[caller.library, caller.how].append(caller.cost_us(rig.size(20, 5)))
        pipeline.verify()
    figures = []
    for library in _LIBRARIES:
        alone, journalled = costs[library, _ALONE], costs[library, _JOURNALLED]
        added = [this - that for this, that in zip(journalled, alone, strict=True)]
        figures += [
            Figure(f"{library} alone", "µs/event", alone),
            Figure(f"Added to {library}", "µs/event", added),
        ]
    return figures


class _Caller:
    def __init__(
        self,
        library: str,
        how: str,
        provider_url: str,
        pipeline: Pipeline,
        running: contextlib.ExitStack,
    ) -> None:
        self.library, self.how, self._pipeline = library, how, pipeline
        self._next_seed = 0
        command = [sys.executable, "-P", PEERS / "library_caller.py", library]
        command += [f"{provider_url}/0/{events.USUAL_LENGTH}"]
        self._process = running.enter_context(
            subprocess.Popen(
                [*command, pipeline.url] if how == _JOURNALLED else command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=CLEAN_ENVIRONMENT,
                text=True,
            )
        )
        running.callback(self._process.kill)

    def cost_us(self, streams: int) -> float:
        seeds = range(self._next_seed, self._next_seed + streams)
        self._next_seed += streams
        print(json.dumps([*seeds]), file=self._process.stdin, flush=True)
        if not (reply := self._process.stdout.readline()):
            raise Unsound(f"the caller ({self.library}, {self.how}) failed")
        cpu_s, counts = json.loads(reply)
        if counts != [events.USUAL_LENGTH] * streams:
            raise Unsound(f"the caller ({self.library}, {self.how}) missed some events")
        if self.how == _JOURNALLED:
            answer = events.bedrock_answer if self.library == "botocore" else events.answer
            self._pipeline.expected += [events.fingerprint(answer(seed)) for seed in seeds]
        return cpu_s / sum(counts) * 1e6
