"""Inflicts faults one after another, and tabulates what they cost."""

import random
import statistics
import time
from collections import Counter
from typing import NamedTuple

from tests.chaos.checker import KINDS
from tests.chaos.faults import FAULTS


class Episode(NamedTuple):
    fault: str
    recovery_s: float
    entries: list  # the attempts that ended during it

    @property
    def refused(self):
        return [entry for entry in self.entries if entry.error]


def full_schedule(seed):
    names = [name for name, fault in FAULTS.items() for _ in range(fault.times)]
    random.Random(seed).shuffle(names)
    return names


def inflict(rig, names, seed):
    """Yields an episode for each fault, once attempts succeed again with everything back up."""
    rig.await_members()
    began = time.time()
    for number, name in enumerate(names):
        recovery_s = FAULTS[name].inflict(rig, random.Random(f"{seed}/{number}"))
        rig.await_members()
        rig.await_waits()
        ended = time.time()
        entries = [e for e in rig.ledgers.read().values() if e.ended and began < e.ended <= ended]
        began = ended
        yield Episode(name, recovery_s, entries)


def broken_claims(episodes):
    for episode in episodes:
        fault = FAULTS[episode.fault]
        if fault.refuses_nothing and episode.refused:
            yield f"{episode.fault}: {len(episode.refused)} refused: {episode.refused[0].error}"
        if fault.recovers_within_s and episode.recovery_s > fault.recovers_within_s:
            yield f"{episode.fault}: recovery took {episode.recovery_s:.1f} s"


def fault_table(episodes):
    lines = [
        "| Fault | Times | Attempts | Refused | Median recovery | Worst recovery | Longest wait |",
        "|---|--:|--:|--:|--:|--:|--:|",
    ]
    for name in FAULTS:
        if some := [episode for episode in episodes if episode.fault == name]:
            entries = [entry for episode in some for entry in episode.entries]
            refused = sum(len(episode.refused) for episode in some)
            share = f"{refused} ({refused / len(entries):.1%})" if refused else "0"
            recoveries = [episode.recovery_s for episode in some]
            lines.append(
                f"| {name} | {len(some)} | {len(entries):,} | {share} "
                f"| {statistics.median(recoveries):.1f} s | {max(recoveries):.1f} s "
                f"| {max(entry.longest_wait for entry in entries):.1f} s |"
            )
    return "\n".join(lines)


def totals_table(rig, episodes, records):
    entries = rig.ledgers.read().values()
    found = Counter(violation.kind for violation in rig.violations)
    rows = {
        "faults": len(episodes),
        "records stored": records,
        "attempts with a receipt": sum(bool(entry.outcome) for entry in entries),
        "answers seen to finish through the proxy": sum(bool(e.finished_reads) for e in entries),
        "attempts refused": sum(bool(entry.error) for entry in entries),
        "attempts whose writer was killed": sum(not entry.ended for entry in entries),
        **{kind: found[kind] for kind in KINDS},
    }
    lines = [f"| {name} | {count:,} |" for name, count in rows.items()]
    return "\n".join(["| Total | |", "|---|--:|", *lines])
