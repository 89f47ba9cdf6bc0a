// Colours the text, marks its problems and offers their cures, and keeps the indent.

import { $, button, el, showFault, where } from "./dom.js";
import { ask, latest } from "./store.js";
import { draft, messages } from "./workbench-file.js";
import { applyEdit, goTo, onText, setText, source } from "./workbench-text.js";

/** @typedef {import("./workbench-text.js").Stretch} Stretch */
/** @import { Problem } from "./shapes.js" */
/** @typedef {{ problem: Problem, at: Stretch | null, edit: { at: Stretch, text: string } | null }} Finding */
/** @typedef {[column: number, end: number, className: string]} Mark */

const INDENT = "  ";
const OPENS_A_BLOCK = /^(amend|task|table|procedure|DMs|kind|preset|lookup)\s|^\s+((add|replace)\s+)?(add to|on|if|else|for each|repeat|step|when)\b/i;
const painted = $("painted");

/** By the line's text, so that the lines not being typed on keep their colours. @type {Map<string, Mark[]>} */
let hues = new Map();
/** @type {Finding[]} */
let findings = [];
let leaving = false;

/** @param {string} text @param {number} line @param {Finding[]} own */
function paintLine(text, line, own) {
  const characters = [...text];
  /** @type {Mark[]} */
  const faults = own.flatMap(({ at, problem }) => (at ? [[at[1], at[2] === line ? at[3] : characters.length + 1, `squiggle-${problem.severity}`]] : []));
  const marks = [...(hues.get(text) ?? []), ...faults];
  const cuts = [...new Set([1, ...marks.flatMap(([from, to]) => [from, to]), characters.length + 1])].sort((a, b) => a - b);
  return el("div", {}, cuts.slice(0, -1).map((column, index) => {
    const className = marks.filter(([from, to]) => from <= column && column < to).map((mark) => mark[2]).join(" ");
    const span = el("span", { className }, characters.slice(column - 1, cuts[index + 1] - 1).join(""));
    Object.assign(span.dataset, { line, column });
    return span;
  }));
}

function paint() {
  const lines = source.value.split("\n").map((text, index) => ({ text, number: index + 1, own: findings.filter(({ at }) => at?.[0] === index + 1) }));
  painted.replaceChildren(...lines.map(({ text, number, own }) => paintLine(text, number, own)));
  $("gutter").replaceChildren(...lines.map(({ number, own }) => el("div", { className: own.length ? "bad" : "" }, `${own.length ? "▶ " : ""}${number}`)));
  followScroll();
}

function followScroll() {
  $("gutter").scrollTop = source.scrollTop;
  painted.style.translate = `${-source.scrollLeft}px ${-source.scrollTop}px`;
}

/** @param {Finding} finding */
function problemItem({ problem, at, edit }) {
  const severity = el("span", { className: problem.severity === "warning" ? "warn" : "bad" }, `${problem.severity} `);
  const place = at ? button(`Line ${at[0]}`, () => goTo(at), "quiet") : where(problem);
  const cure = edit && button(edit.text.trim() ? `Fix: ${edit.text.trim()}` : "Fix it", () => applyEdit(edit), "cure");
  return el("li", {}, severity, place, ` ${problem.message} `, cure || el("span", { className: "faint" }, problem.fix ?? ""));
}

const askColours = latest("colours", 30, (answer) => {
  const lines = source.value.split("\n");
  /** @type {Mark[][]} */
  const marks = lines.map(() => []);
  for (const [line, column, end, hue] of answer.colours ?? []) marks[line - 1].push([column, end, `hue-${hue}`]);
  hues = new Map(lines.map((text, index) => [text, marks[index]]));
  paint();
});

const askReview = latest("review", 250, (answer) => {
  findings = answer.findings ?? answer.problems.map((/** @type {Problem} */ each) => ({ problem: { ...each, severity: "error" }, at: null, edit: null }));
  $("problems").replaceChildren(...(findings.length ? findings.map(problemItem) : [el("li", { className: "good" }, "No problems.")]));
  $("problems").inert = false;
  paint();
});

export function review() {
  askColours(draft());
  askReview(draft());
}

/** @param {boolean} outwards */
function indent(outwards) {
  const { value, selectionStart: from, selectionEnd: to } = source;
  const start = from ? value.lastIndexOf("\n", from - 1) + 1 : 0;
  const last = to > from && value[to - 1] === "\n" ? to - 1 : to;
  const end = `${value}\n`.indexOf("\n", last);
  const step = /^\t/m.test(value) ? "\t" : INDENT;
  const lines = value.slice(start, end).split("\n");
  const moved = lines.map((line) => (outwards ? line.replace(/^(\t| {1,2})/, "") : step + line));
  const text = value.slice(0, start) + moved.join("\n") + value.slice(end);
  setText(text, [Math.max(from + moved[0].length - lines[0].length, start), Math.max(to + text.length - value.length, start)]);
}

function breakLine() {
  const before = source.value.slice(0, source.selectionStart);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const step = /^\t/m.test(source.value) ? "\t" : INDENT;
  // A second Enter ends the block.
  const head = line.trim() ? `${before}\n${line.match(/^\s*/)}${OPENS_A_BLOCK.test(line) ? step : ""}` : `${before.slice(0, before.length - line.length)}\n`;
  setText(head + source.value.slice(source.selectionEnd), [head.length, head.length]);
}

source.addEventListener("keydown", (event) => {
  const wasLeaving = leaving;
  leaving = event.key === "Escape" || (leaving && event.key === "Shift");
  if (event.defaultPrevented || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Tab" && !wasLeaving) indent(event.shiftKey);
  else if (event.key === "Enter") breakLine();
  else return;
  event.preventDefault();
});
source.addEventListener("scroll", followScroll);

$("tidy").onclick = async () => {
  const sent = draft();
  const answer = await ask("tidy", sent);
  if (!showFault(messages, answer) && sent.text === source.value) setText(answer.text);
};

onText(() => {
  // Their places are those of the old text.
  findings = [];
  $("problems").inert = true;
  paint();
});
