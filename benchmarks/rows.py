"""The rows of the table, in its order."""

from collections.abc import Callable

from benchmarks import clients, cpu, crowd, drain, finding, page, proxy, reading, scale, waits
from benchmarks.figures import Figure
from benchmarks.programs import ROOT
from benchmarks.rig import Rig

RESULTS = ROOT / "benchmarks" / "results"

ROWS: dict[str, tuple[str, Callable[[Rig], list[Figure]]]] = {
    "drain-paced": ("Drain rate of one worker, paced streams", drain.paced),
    "drain-bursts": ("Drain rate of one worker, bursts", drain.bursts),
    "cpu-paced": ("CPU added to an openai stream, paced", cpu.paced),
    "cpu-bursts": ("CPU added to an openai stream, bursts", cpu.bursts),
    "clients": ("CPU added to each HTTP library, bursts", clients.measure),
    "waits": ("Waits for a receipt", waits.measure),
    "crowd": ("1,000 streams in one process", crowd.measure),
    "proxy": ("The proxy, beside other proxies", proxy.measure),
    "storage": ("Bytes in Postgres, indexes included", drain.storage),
    "scale": ("Ten times the size", scale.measure),
    "reading": ("Serving a run", reading.measure),
    "finding": ("Finding runs among a million", finding.measure),
    "page": ("The page, in Chromium", page.measure),
}
