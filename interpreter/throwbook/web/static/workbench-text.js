// The text of the house rule, and every earlier state of it. All changes come through here, so all can be undone.

import { $ } from "./dom.js";

const MOST_STEPS = 100;
const TYPING_PAUSE = 700;

export const source = $("source", HTMLTextAreaElement);
const undoButton = $("undo-text", HTMLButtonElement);
const redoButton = $("redo-text", HTMLButtonElement);

/** @type {string[]} */
let past = [];
/** @type {string[]} */
let future = [];
/** @type {(() => void)[]} */
const listeners = [];
let present = "";
let lastTyped = 0;

/** @param {() => void} listener */
export const onText = (listener) => listeners.push(listener);
export const earlierTexts = () => past;

function changed() {
  present = source.value;
  undoButton.disabled = !past.length;
  redoButton.disabled = !future.length;
  listeners.forEach((listener) => listener());
}

function remember() {
  past = [...past, present].slice(-MOST_STEPS);
  future = [];
}

/** Puts the caret at the end of what differs. @param {string} text */
function put(text) {
  const old = source.value;
  let same = 0;
  while (same < Math.min(old.length, text.length) && old.at(-1 - same) === text.at(-1 - same)) same++;
  source.value = text;
  source.setSelectionRange(text.length - same, text.length - same);
  lastTyped = 0;
}

/** For another file. @param {string} text @param {string[]} earlier */
export function startText(text, earlier) {
  [past, future, source.value, lastTyped] = [earlier, [], text, 0];
  changed();
}

/** @param {string} text @param {[number, number]} [selection] */
export function setText(text, selection) {
  if (text !== source.value) remember();
  put(text);
  if (selection) source.setSelectionRange(...selection);
  showCaret();
  changed();
}

/** @param {string[]} from @param {string[]} to */
function step(from, to) {
  const text = from.pop();
  if (text === undefined) return;
  to.push(present);
  put(text);
  changed();
}

undoButton.onclick = () => step(past, future);
redoButton.onclick = () => step(future, past);
source.addEventListener("input", (event) => {
  const isTyping = event instanceof InputEvent && Math.abs(source.value.length - present.length) <= 1;
  if (!isTyping || Date.now() - lastTyped > TYPING_PAUSE) remember();
  lastTyped = isTyping ? Date.now() : 0;
  changed();
});
source.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(key)) return;
  event.preventDefault();
  (key === "y" || event.shiftKey ? redoButton : undoButton).click();
});

/** @typedef {[line: number, column: number, endLine: number, endColumn: number]} Stretch Columns count whole characters, from 1. */

/** @param {number} line @param {number} column */
function offsetOf(line, column) {
  const lines = source.value.split("\n");
  const above = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  return above + [...(lines[line - 1] ?? "")].slice(0, column - 1).join("").length;
}

export function caret() {
  const lines = source.value.slice(0, source.selectionStart).split("\n");
  return { line: String(lines.length), column: String([...lines[lines.length - 1]].length + 1) };
}

/** @param {Stretch} at */
export function goTo([line, column, endLine, endColumn]) {
  source.setSelectionRange(offsetOf(line, column), offsetOf(endLine, endColumn));
  source.focus();
  showCaret();
}

/** @param {{ at: Stretch, text: string }} edit */
export function applyEdit({ at: [line, column, endLine, endColumn], text }) {
  const head = source.value.slice(0, offsetOf(line, column)) + text;
  setText(head + source.value.slice(offsetOf(endLine, endColumn)), [head.length, head.length]);
  source.focus();
}

/** A browser does this by itself only for what is typed. */
function showCaret() {
  const height = parseFloat(getComputedStyle(source).lineHeight) || 0;
  const bottom = (Number(caret().line) + 1) * height;
  source.scrollTop = Math.min(Math.max(source.scrollTop, bottom - source.clientHeight), bottom - 2 * height);
}
