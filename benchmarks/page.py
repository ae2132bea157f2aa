"""How fast the page is, in Chromium: `python -m benchmarks.page`, with `up`'s variables set."""

import json
import os
import statistics
import uuid
from contextlib import contextmanager
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from provider_journal import Journal, Run
from tests.support.chromium import find_chromium

REPEATS = 5
LARGE_RECORD_BYTES = 20_000_000

# From the start of navigation to the frame after the first rows.
_DRAWN = """async () => {
    while (!document.querySelector("#records .record")) {
        if (!document.getElementById("start").hidden) throw new Error(document.body.innerText);
        await new Promise((later) => setTimeout(later, 5));
    }
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    const [read] = performance.getEntriesByType("resource").filter((e) => e.name.includes("/v2/"));
    return { drawn: performance.now(), read: read.duration };
}"""
_SCROLL = """async (pixelsPerFrame) => {
    const list = document.getElementById("records");
    const frames = [];
    list.scrollTop = 0;
    for (let last = await new Promise(requestAnimationFrame); frames.length < 300; ) {
        list.scrollTop += pixelsPerFrame || list.scrollHeight / 300;
        const now = await new Promise(requestAnimationFrame);
        frames.push(now - last);
        last = now;
    }
    return frames;
}"""
_SELECT_LAST = """async () => {
    const start = performance.now();
    document.getElementById("records").dispatchEvent(new KeyboardEvent("keydown", { key: "End" }));
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    if (document.getElementById("parts").hidden) throw new Error("the large record is not shown");
    return performance.now() - start;
}"""


def measure(url: str, api_url: str, token: str, quick: bool = False) -> dict[str, object]:
    """Writes runs through the stack, and opens them. Call it outside an event loop."""
    executable = find_chromium()
    with Journal(url, timeout=60) as journal, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)

        @contextmanager
        def opened(run, records):
            with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
                address = {"tenant": run.tenant_id, "run": run.processing_run_id, "token": token}
                address |= {"execution": run.processing_run_id, "attempt": 1, "record": 1}
                page.goto(f"{api_url}/#{urlencode(address)}")
                times = page.evaluate(_DRAWN)
                assert page.text_content("#record-count") == f"{records:,}"
                yield page, times

        run, draws = _write(journal, 10_000), []
        for _ in range(1 if quick else REPEATS):
            with opened(run, 10_000) as (_, times):
                draws.append(times)
        figures = {
            "chromium": browser.version,
            "draw_10_000_ms": _spread([times["drawn"] for times in draws]),
            "download_10_000_ms": _spread([times["read"] for times in draws]),
        }
        if quick:
            return figures
        with opened(_write(journal, 100_000), 100_000) as (page, times):
            figures["draw_100_000_ms"] = round(times["drawn"])
            figures["wheel_frame_100_000_ms"] = _frames(page.evaluate(_SCROLL, 120))
            figures["drag_frame_100_000_ms"] = _frames(page.evaluate(_SCROLL, 0))
        with opened(_write(journal, 1, answer="x" * LARGE_RECORD_BYTES), 2) as (page, _):
            figures["select_20_mb_record_ms"] = round(page.evaluate(_SELECT_LAST))
        return figures


def _write(journal: Journal, events: int, answer: str | None = None) -> Run:
    name = uuid.uuid4().hex
    run = Run(tenant_id="benchmark", source_message_id=name, processing_run_id=name)
    ids = {"agent_stage": "PARSING", "execution_id": name, "invocation_id": name, "attempt": 1}
    with journal.attempt(run, **ids) as attempt:
        with attempt.exchange("POST", "http://simulated.invalid/stream") as exchange:
            exchange.respond(200, {"content-type": "text/event-stream"})
            for number in range(events):
                data = {"type": "message.delta", "run_id": name, "text": f"word {number} " * 20}
                exchange.feed(f"id: {number}\ndata: {json.dumps(data)}\n\n".encode())
        if answer:
            attempt.final_answer(answer)
    return run


def _spread(times: list[float]) -> dict[str, int]:
    figures = {"median": statistics.median(times), "min": min(times), "max": max(times)}
    return {name: round(figure) for name, figure in figures.items()}


def _frames(times: list[float]) -> dict[str, int]:
    return {**_spread(times), "p95": round(statistics.quantiles(times, n=20)[-1])}


if __name__ == "__main__":
    settings = (os.environ[f"PROVIDER_JOURNAL_{name}"] for name in ("URL", "API_URL", "TOKEN"))
    print(json.dumps(measure(*settings), indent=2))
