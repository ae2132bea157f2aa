// The list of a tenant's runs, newest first.

import { linkTo } from "./address.js";
import { fetchRuns } from "./api.js";
import { byId, el, fill } from "./dom.js";
import { dateTime, number } from "./format.js";
import { attemptTags } from "./labels.js";

export async function showRuns({ tenant, source }, { signal, fail, enter }) {
  const [older, rows] = [byId("runs-older"), byId("runs-body")];

  async function addPage(cursor) {
    older.onclick = null;
    const page = await fetchRuns(tenant, { source_message_id: source, cursor }, signal);
    signal.throwIfAborted();
    const added = page.runs.map((run) => row(tenant, run));
    if (!cursor) fill(rows);
    rows.append(...added);
    if (cursor) added[0]?.querySelector("a").focus();
    older.hidden = !page.next_cursor;
    older.onclick = () => addPage(page.next_cursor).catch(fail);
  }

  await addPage();
  const scope = source ? `the source message “${source}”` : `“${tenant}”`;
  fill(byId("runs-empty"), `There is no run of ${scope} that your token may open.`);
  byId("runs-empty").hidden = rows.children.length > 0;
  byId("runs-source").value = source ?? "";
  byId("runs-filter").onsubmit = (event) => {
    event.preventDefault();
    location.hash = linkTo({ tenant, source: byId("runs-source").value.trim() });
  };
  enter("runs");
  byId("runs-title").focus();
}

function row(tenant, run) {
  // A token may allow only replays, so a run with a replay id opens by whichever is allowed.
  const href = linkTo({ tenant, run: run.processing_run_id, replay: run.replay_id });
  return el(
    "tr",
    el("td", el("a", { href }, run.processing_run_id)),
    el("td", run.last_outcome && lastAttemptTags(run)),
    el("td", number(run.attempts)),
    el("td", run.source_message_id),
    el("td", run.replay_id),
    el("td.dim", dateTime(run.opened_at)),
  );
}

function lastAttemptTags({ last_outcome: outcome, last_complete, last_refused_at }) {
  const isOpen = outcome === "OPEN";
  return attemptTags({ outcome, isOpen, complete: last_complete, refused_at: last_refused_at });
}
