// Bytes as nodes for the viewer: marked text, indented JSON or a hex dump.

import { hex, textOf } from "./bytes.js";
import { el } from "./dom.js";
import { INVISIBLE, nameOf } from "./invisible.js";

const REPEATED_INVISIBLE = new RegExp(`(${INVISIBLE.source})\\1*`, "gu");
const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/gs;
const MAX_INDENT = 40;

/** Valid UTF-8 as text, and each other byte as a mark. */
export function asText(bytes) {
  const whole = textOf(bytes);
  if (whole !== null) return marked(whole);
  const nodes = [];
  let [text, invalid] = ["", []];
  const flush = () => {
    nodes.push(marked(text), invalid.length > 0 && invalidMark(invalid));
    [text, invalid] = ["", []];
  };
  for (let at = 0; at < bytes.length;) {
    const length = characterLength(bytes, at);
    const character = length ? textOf(bytes.subarray(at, at + length)) : null;
    if (character === null) {
      invalid.push(bytes[at++]);
      continue;
    }
    if (invalid.length) flush();
    text += character;
    at += length;
  }
  flush();
  return nodes;
}

export const isContinuation = (byte) => (byte & 0xc0) === 0x80;

/** How long a UTF-8 character that starts here would be, or 0 if none can. */
function characterLength(bytes, at) {
  const lead = bytes[at];
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || !isContinuation(bytes[at + 1])) return 0;
  return lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
}

function invalidMark(bytes) {
  const name = bytes.map((byte) => `\\x${hex(byte)}`).join("");
  return el("span.mark.invalid", { "data-name": name, title: "Not valid UTF-8" });
}

/** The very characters, each invisible one inside a mark that names it and confines its effect. */
function marked(text) {
  const nodes = [];
  let from = 0;
  for (const { 0: run, 1: character, index } of text.matchAll(REPEATED_INVISIBLE)) {
    nodes.push(new Text(text.slice(from, index)), mark(character, run));
    from = index + run.length;
  }
  return [...nodes, new Text(text.slice(from))];
}

function mark(character, run) {
  const times = run.length / character.length;
  if (character === "\n" && times < 3) {
    return Array.from(run, () => [el("span.newline"), new Text("\n")]);
  }
  const name = nameOf(character) + (times > 1 ? `×${times}` : "");
  const badge = el("span.mark", { "data-name": name }, el("span", new Text(run)));
  return [badge, character === "\n" && el("br")];
}

export function isJson(text) {
  try {
    return JSON.parse(text) instanceof Object;
  } catch {
    return false;
  }
}

/** Moves only white space. Tokens stay as they were sent, so no digit or escape changes. */
export function asIndentedJson(text) {
  const tokens = text.match(JSON_TOKEN);
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(depth, MAX_INDENT))}`;
  return tokens.map((token, index) => {
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    if ("{[,".includes(token) && token.length === 1) return new Text(token + newLine());
    if (token === "}" || token === "]") return new Text(newLine() + token);
    if (token === ":") return new Text(": ");
    const kind = tokens[index + 1] === ":" ? "key" : token[0] === '"' ? "string" : "literal";
    return el(`span.json-${kind}`, marked(token));
  });
}

export function asHex(bytes, offset) {
  const lines = [];
  for (let at = 0; at < bytes.length; at += 16) {
    const line = [...bytes.subarray(at, at + 16)];
    const ascii = String.fromCharCode(...line).replace(/[^ -~]/g, "·");
    const place = (offset + at).toString(16).padStart(8, "0");
    lines.push(`${place}  ${line.map(hex).join(" ").padEnd(47)}  ${ascii}`);
  }
  return new Text(lines.join("\n"));
}
