// The text of the house rule, and every earlier state of it. All changes come through here, so all can be undone.

import { $ } from "./dom.js";

const MOST_STEPS = 100;
const TYPING_PAUSE = 700;

export const source = /** @type {HTMLTextAreaElement} */ ($("source"));
const undoButton = /** @type {HTMLButtonElement} */ ($("undo-text"));
const redoButton = /** @type {HTMLButtonElement} */ ($("redo-text"));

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
