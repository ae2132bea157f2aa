// What the pane says of each type of item: a title, and its fields in groups.

import { el } from "./dom.js";
import { count, duration, exactTime, number, parseTime, words } from "./format.js";
import { attemptTags, exchangeTags, linkButton, recordName } from "./labels.js";
import { recordKey } from "./model.js";

const ENDINGS = {
  COMPLETED: "read to its end",
  CLOSED: "the caller stopped reading",
  BROKEN: "the connection broke",
  REFUSED: "the journal failed, and stopped the reader",
};

export const DETAILS = { stage, attempt, exchange, span, record };

function stage({ name, attempts, start, end }) {
  const rows = attempts.map((each) => [
    linkButton(each.key, `Attempt ${each.number}`),
    [attemptTags(each), ` ${duration(each.end - each.start)}`],
  ]);
  return { title: [name, note(duration(end - start))], body: fields(rows) };
}

function attempt(item) {
  const { timing, records, record_count: claimed } = item;
  const stored = number(records.length);
  return {
    title: item.name,
    body: [
      fields([
        ["Outcome", [attemptTags(item), " ", mono(item.error_type)]],
        [item.isOpen ? "So far" : "Duration", micros(timing.duration_us)],
        ["First byte", micros(timing.first_byte_us) ?? "none came"],
        ["First event", micros(timing.first_event_us)],
        ["Answer to close", micros(timing.answer_to_close_us)],
        ["Records", claimed > records.length ? `${stored} of ${number(claimed)}` : stored],
        ["Heartbeats", number(timing.heartbeats)],
        ["Reconnects", number(timing.reconnects)],
        ["Redelivered events", number(timing.redelivered_events)],
      ]),
      group(
        "Time in each step",
        timing.steps.map((each) => [micros(each.duration_us), each.step]),
      ),
      group("Longest silences", item.silences.map(silenceRow)),
      group("Identity", [
        ["Execution", mono(item.execution_id)],
        ["Invocation", mono(item.invocation_id)],
        ["Opened", exactTime(item.opened_at)],
        ["Closed", exactTime(item.closed_at)],
        ["Refused", exactTime(item.refused_at)],
        ["Digest", mono(item.digest)],
      ]),
    ],
  };
}

function silenceRow({ owner, duration_us, before, after, step }) {
  const link = (mark) => linkButton(recordKey(owner, mark.delivery_sequence), recordName(mark));
  const from = before ? link(before) : "the opening";
  const to = after ? link(after) : owner.isOpen ? "the last thing stored" : "the close";
  return [micros(duration_us), [from, " to ", to, step && `, in ${step}`]];
}

function exchange(item) {
  const { owner, ending, records } = item;
  const firstByte = parseTime(item.first_byte_at);
  return {
    title: [`Exchange ${item.exchange}`, note(owner.name)],
    body: [
      !owner.complete && el("p.warn", "The attempt is not complete, so this body may lack parts."),
      fields([
        ["Request", mono(item.method && `${item.method} ${item.path}`)],
        [
          "Status",
          item.status === null ? "no response came" : exchangeTags({ status: item.status }),
        ],
        ["Ending", ending ? (ENDINGS[ending] ?? words(ending)) : "none is stored"],
        ["Error", mono(item.error_type)],
        ["Resumed after", item.resumed_after === null ? null : `record #${item.resumed_after}`],
        ["Body", `rebuilt from ${count(records.length, "record")}`],
        ["Sent", exactTime(item.sent_at)],
        ["First byte", firstByte && duration(firstByte - item.start)],
        ["Duration", item.ended_at && duration(item.end - item.start)],
      ]),
      group(
        "Response headers that are kept",
        Object.entries(item.headers ?? {}).map(([name, value]) => [name, mono(value)]),
      ),
    ],
  };
}

function span({ owner, step, duration_us, started_at, first_sequence, last_sequence }) {
  const link = (sequence) => sequence && linkButton(recordKey(owner, sequence), `#${sequence}`);
  const total = owner.timing.steps.find((each) => each.step === step);
  return {
    title: [`Step ${step}`, note(owner.name)],
    body: fields([
      ["Duration", micros(duration_us)],
      ["In the whole attempt", micros(total?.duration_us ?? null)],
      ["Started", exactTime(started_at)],
      ["From", link(first_sequence) ?? "the opening"],
      ["To", link(last_sequence) ?? "no record ended it"],
    ]),
  };
}

function record(item) {
  const { repeats } = item;
  const isBase64 = item.raw_encoding === "base64";
  return {
    title: [recordName(item), note(item.owner.name)],
    body: fields([
      ["Kind", mono(item.record_kind)],
      ["Stored as", isBase64 ? "base64, as it holds NUL or is not UTF-8; shown decoded" : null],
      ["Received", mono(exactTime(item.received_at))],
      ["Provider time", mono(item.provider_time)],
      ["Step", mono(item.step)],
      ["Outer type", mono(item.outer_event_type)],
      ["Inner type", mono(item.inner_event_type)],
      ["Event id", mono(item.provider_event_id)],
      ["Same id and bytes as", repeats ? linkButton(repeats.key, recordName(repeats)) : null],
      ["Session", mono(item.session_id)],
      ["Provider's run", mono(item.run_id)],
      ["SHA-256", mono(item.raw_sha256)],
    ]),
  };
}

/** Rows of a name and a value. A row whose value is null is left out. */
function fields(rows) {
  const present = rows.filter(([, value]) => value !== null);
  return el(
    "dl.fields",
    present.map(([name, value]) => [el("dt", name), el("dd", value)]),
  );
}

const group = (title, rows) => rows.length > 0 && [el("h3", title), fields(rows)];
const mono = (value) => (value === null ? null : el("span.mono", value));
const micros = (us) => (us === null ? null : duration(us / 1000));
const note = (text) => el("span.dim", text);
