// Opens the view that the address names.

import { getToken, linkTo, readAddress, replaceAddress, setToken } from "./address.js";
import { fetchLifecycle } from "./api.js";
import { byId, el, fill } from "./dom.js";
import { size } from "./format.js";
import { listenForKeys } from "./keys.js";
import { showRun } from "./run.js";
import { showRuns } from "./runs.js";
import { showStart } from "./start.js";

const VIEWS = ["loading", "start", "runs", "run"];

let visit = new AbortController();

async function route() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const address = readAddress();
  const fail = (error) => {
    if (signal.aborted) return;
    visit.abort();
    enter("start");
    showStart(readAddress(), error, go);
  };
  drawTop(address);
  if (!address.tenant) {
    enter("start");
    showStart(address, null, go);
    return;
  }
  fill(enter("loading"), "Loading…");
  const context = { signal, fail, enter };
  try {
    if (address.run || address.replay || address.id) await openRun(address, context);
    else await showRuns(address, context);
  } catch (error) {
    fail(error);
  }
}

async function openRun(given, context) {
  const onProgress = (bytes) => fill(byId("loading"), `Loading… ${size(bytes)}`);
  const [address, download] = await find(given, { signal: context.signal, onProgress });
  context.signal.throwIfAborted();
  replaceAddress(address);
  await showRun(address, download, context);
}

/** `id` is a run's or a replay's: whoever was handed it should not need to know which. */
async function find({ id, run = id, replay = id, ...address }, options) {
  const candidates = [run && { run }, replay && { replay }].filter(Boolean);
  let failure;
  for (const candidate of candidates.map((named) => ({ ...address, ...named }))) {
    try {
      return [candidate, await fetchLifecycle(candidate, options)];
    } catch (error) {
      if (error.reason !== 403 && error.reason !== 404) throw error;
      if (failure?.reason !== 404) failure = error;
    }
  }
  throw failure;
}

function go(address) {
  if (linkTo(address) === location.hash) route();
  else location.hash = linkTo(address);
}

function enter(view) {
  for (const name of VIEWS) byId(name).hidden = name !== view;
  return byId(view);
}

function drawTop({ tenant, run, replay, id }) {
  document.title = [run || replay || id, tenant, "provider-journal"].filter(Boolean).join(" · ");
  fill(byId("crumbs"), tenant && el("a", { href: linkTo({ tenant }) }, `${tenant}: all runs`));
  byId("jump").hidden = !tenant;
  byId("forget-token").hidden = !getToken();
}

byId("jump").onsubmit = (event) => {
  event.preventDefault();
  go({ tenant: readAddress().tenant, id: byId("jump-id").value.trim() });
  event.target.reset();
};
byId("forget-token").onclick = () => {
  setToken("");
  location.reload(); // so that nothing that was read stays in the page
};
addEventListener("hashchange", route);
listenForKeys();
route();
