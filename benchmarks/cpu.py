"""The CPU that journalling adds to a stream of the openai SDK, beside what tracers add."""

import contextlib
import itertools
import json
import statistics
import subprocess
import sys
from collections import defaultdict

import httpx

from benchmarks import events
from benchmarks.figures import Figure, ratios
from benchmarks.programs import CLEAN_ENVIRONMENT, PEERS, environment, profiled
from benchmarks.provider import simulated_provider
from benchmarks.rig import OURS, Pipeline, Rig, Unsound

ALONE, LANGFUSE, OPENINFERENCE = "The SDK alone", "Langfuse", "OpenInference"

_SETUPS = {ALONE: "alone", OURS: "journal", LANGFUSE: "langfuse", OPENINFERENCE: "openinference"}
_TRACERS = (LANGFUSE, OPENINFERENCE)
_seeds = itertools.count()


def bursts(rig: Rig) -> list[Figure]:
    costs = _race(rig, "cpu-bursts", rate=0, streams=rig.size(40, 10), repeats=21)
    whole = Figure(f"With {OURS} / alone", "x", ratios(costs[OURS], costs[ALONE]), at_most=1.35)
    return [*_figures(costs, times_langfuse=0.5), whole]


def paced(rig: Rig) -> list[Figure]:
    costs = _race(rig, "cpu-paced", rate=events.USUAL_RATE, streams=rig.size(40, 10), repeats=9)
    return _figures(costs, times_langfuse=1)


def _figures(costs: dict[str, list[float]], times_langfuse: float) -> list[Figure]:
    added = {
        who: [cost - alone for cost, alone in zip(costs[who], costs[ALONE], strict=True)]
        for who in _SETUPS
        if who in costs and who != ALONE
    }
    figures = [Figure(ALONE, "µs/event", costs[ALONE])]
    figures += [Figure(f"Added by {who}", "µs/event", added[who]) for who in added]
    if LANGFUSE in added:
        # Against the median: one repeat's difference can be near zero, from noise alone.
        theirs = max(statistics.median(added[LANGFUSE]), 0.1)
        share = [cost / theirs for cost in added[OURS]]
        figures.append(Figure(f"{OURS} / {LANGFUSE}", "x", share, at_most=times_langfuse))
    return figures


def _race(rig: Rig, name: str, *, rate: int, streams: int, repeats: int) -> dict[str, list[float]]:
    """Microseconds for each event, in each repeat."""
    costs = defaultdict(list)
    with contextlib.ExitStack() as running:
        provider_url = running.enter_context(simulated_provider(rig))
        pipeline = running.enter_context(rig.pipeline())
        running.enter_context(pipeline.worker())
        callers = {
            who: _Caller(who, provider_url, pipeline, running)
            for who in _SETUPS
            if rig.peers or who not in _TRACERS
        }
        for caller in callers.values():
            caller.cost_us(rate=0, streams=5)  # warms up
        with profiled(rig, name, callers[OURS].process.pid):
            for who in rig.in_turns(callers, repeats):
                costs[who].append(callers[who].cost_us(rate, streams))
        pipeline.verify()
    return costs


class _Caller:
    def __init__(
        self, who: str, provider_url: str, pipeline: Pipeline, running: contextlib.ExitStack
    ) -> None:
        self._who, self._provider_url, self._pipeline = who, provider_url, pipeline
        python = environment(_SETUPS[who]) / "python" if who in _TRACERS else sys.executable
        # -P: the script's folder stays off the path.
        command = [python, "-P", PEERS / "openai_caller.py", _SETUPS[who], provider_url]
        self.process = running.enter_context(
            subprocess.Popen(
                [*command, pipeline.url],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=CLEAN_ENVIRONMENT,
                text=True,
            )
        )
        running.callback(self.process.kill)

    def cost_us(self, rate: int, streams: int) -> float:
        seeds = list(itertools.islice(_seeds, streams))
        print(json.dumps([rate, events.USUAL_LENGTH, seeds]), file=self.process.stdin, flush=True)
        if not (reply := self.process.stdout.readline()):
            raise Unsound(f"the caller ({self._who}) failed")
        cpu_s, texts = json.loads(reply)
        self._verify([events.answer(seed) for seed in seeds], texts)
        return cpu_s / (streams * events.USUAL_LENGTH) * 1e6

    def _verify(self, answers: list[list[bytes]], texts: list[str]) -> None:
        if texts != ["".join(map(events.text_of, answer)) for answer in answers]:
            raise Unsound(f"the caller ({self._who}) did not get the provider's text")
        if self._who == OURS:
            self._pipeline.expected += map(events.fingerprint, answers)
        elif self._who in _TRACERS:
            exported = httpx.get(self._provider_url, trust_env=False).content
            if not all(text.encode() in exported for text in texts):
                raise Unsound(f"{self._who} did not export every answer")
