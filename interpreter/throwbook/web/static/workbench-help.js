// Completes the word being typed, explains the one pointed at, and goes to where it is defined.

import { $, button, el } from "./dom.js";
import { ask, latest } from "./store.js";
import { draft } from "./workbench-file.js";
import { showSubject } from "./workbench-rule.js";
import { applyEdit, caret, goTo, onText, source } from "./workbench-text.js";

/** @typedef {{ at: import("./workbench-text.js").Stretch, text: string, sort: string, detail: string }} Completion */
/** @typedef {{ line: string, column: string }} Place */

const list = $("completions");
/** @type {Completion[]} */
let offered = [];
/** Until an arrow key chooses one, Enter still starts a new line. */
let chosen = -1;
let pointedAt = caret();

function showOffers() {
  list.hidden = !offered.length;
  list.replaceChildren(...offered.map((each, index) => el("li", {
    id: `completion-${index}`, role: "option", ariaSelected: String(index === chosen),
    onmousedown: (/** @type {Event} */ event) => (event.preventDefault(), applyEdit(each)),
  }, el("b", {}, each.text), el("small", {}, each.detail || each.sort))));
  source.setAttribute("aria-activedescendant", offered[chosen] ? `completion-${chosen}` : "");
  list.children[chosen]?.scrollIntoView({ block: "nearest" });
}

const askCompletions = latest("completions", 80, (answer) => {
  offered = answer.completions ?? [];
  const typed = source.value.slice(0, source.selectionStart).match(/\w*$/)?.[0];
  if (offered.length === 1 && offered[0].text === typed) offered = [];
  const [line, column] = offered[0]?.at ?? [1, 1];
  list.style.setProperty("--line", String(line - source.scrollTop / parseFloat(getComputedStyle(source).lineHeight)));
  list.style.setProperty("--column", String(column - 1));
  showOffers();
});

function withdraw() {
  askCompletions(null);
  [offered, chosen] = [[], -1];
  showOffers();
}

/** @param {Place} place */
async function goToDefinition(place) {
  const { at, subject } = await ask("definition", { ...draft(), ...place });
  if (at) goTo(at);
  else if (subject) showSubject(subject);
}

const askHover = latest("hover", 300, ({ text }) => {
  const place = pointedAt;
  if (text) $("word-help").replaceChildren(el("pre", { tabIndex: 0 }, text), button("Go to definition", () => goToDefinition(place), "quiet"));
});

/** @param {Place} place */
function explain(place) {
  pointedAt = place;
  askHover({ ...draft(), ...place });
}

/** @param {KeyboardEvent} event @returns {boolean} Whether the key was for the help. */
function obey({ key, ctrlKey, shiftKey }) {
  if (key === " " && ctrlKey) askCompletions({ ...draft(), ...caret() });
  else if (key === "F12") goToDefinition(caret());
  else if (!offered.length) return false;
  else if (key === "ArrowDown" || key === "ArrowUp") {
    chosen = key === "ArrowDown" ? (chosen + 1) % offered.length : (chosen > 0 ? chosen : offered.length) - 1;
    showOffers();
  } else if ((key === "Tab" && !shiftKey) || (key === "Enter" && chosen >= 0)) applyEdit(offered[Math.max(chosen, 0)]);
  else return false;
  return true;
}

source.addEventListener("keydown", (event) => {
  if (obey(event)) event.preventDefault();
  else if (/^(Escape|Arrow|Home|End|Page)/.test(event.key)) withdraw();
}, { capture: true });
source.addEventListener("keyup", (event) => event.key.startsWith("Arrow") && !offered.length && explain(caret()));
source.addEventListener("input", (event) => {
  if (event instanceof InputEvent && /^[\p{L}_.]$/u.test(event.data ?? "")) askCompletions({ ...draft(), ...caret() });
});
source.addEventListener("blur", withdraw);
source.addEventListener("click", (event) => {
  withdraw();
  (event.ctrlKey || event.metaKey ? goToDefinition : explain)(caret());
});
source.addEventListener("mousemove", (event) => {
  const word = document.elementsFromPoint(event.clientX, event.clientY).find((each) => each.matches("#painted [class*=hue]"));
  if (word instanceof HTMLElement) explain({ line: word.dataset.line ?? "", column: word.dataset.column ?? "" });
  else askHover(null);
});

onText(() => {
  withdraw();
  askHover(null);
  $("word-help").replaceChildren();
});
