// Shows a definition as the book lays it out. Pointing at a figure or a line opens a form, which writes the amendment.

import { $, button, el, faint, showFault } from "./dom.js";
import { ask, latest } from "./store.js";
import { draft } from "./workbench-file.js";
import { offerRolls } from "./workbench-roll.js";
import { setText, source } from "./workbench-text.js";

/** @typedef {{ file: string, line: number, column: number, end_line: number, end_column: number }} Span */
/** @typedef {{ at: Span } | null} Written */
/** @typedef {{ text: string, figure: boolean, node: Written, link: string }} Piece */
/** @typedef {{ role: string, words: Piece[], node: Written, inside: Item[], changed_by: string }} Item */
/** @typedef {{ items?: Item[], header: string[], rows: { cells: Item[] }[] }} Block */
/** @typedef {{ label: string, value: string, choices: [string, string][], hint: string, at: Span | null }} Blank */
/** @typedef {{ title: string, within: string, blanks: Blank[], removable: boolean, at: Span | null }} Form */
/** @typedef {{ id: string, name: string, title: string, sort: string, helper: boolean }} Subject */

const MOST_MATCHES = 200;
const search = $("subject-search", HTMLInputElement);
const page = $("subject");
const popup = $("amend-form");

let subject = "";
/** @type {Subject[]} */
let subjects = [];
/** @type {Form[]} */
let forms = [];
/** The text and the reply that the page in view was made from. */
let shown = { text: "", reply: "" };
/** @type {HTMLElement | undefined} */
let opener;

/** @param {Span | null | undefined} a @param {Span | null | undefined} b */
const isSame = (a, b) => Boolean(a && b && a.file === b.file && a.line === b.line && a.column === b.column && a.end_column === b.end_column);

/** @param {string} wanted An id or a name. */
export function showSubject(wanted) {
  subject = wanted;
  search.value = "";
  showMatches();
  layOut();
}

function matches() {
  const words = search.value.toLowerCase().split(/[\s_]+/).filter(Boolean);
  const found = subjects.filter((each) => words.every((word) => `${each.name} ${each.title} ${each.sort}`.toLowerCase().includes(word)));
  const isExact = (/** @type {Subject} */ each) => Number(each.name.toLowerCase() === words.join("_"));
  return found.sort((a, b) => isExact(b) - isExact(a));
}

function showMatches(open = !subject || search.value !== "") {
  const items = matches().slice(0, MOST_MATCHES).map((each) => el("li", {}, button([each.title, el("small", {}, each.sort)], () => showSubject(each.id))));
  $("subjects").replaceChildren(...(items.length ? items : [el("li", { className: "faint" }, "Nothing matches.")]));
  $("subjects").hidden = !open;
}

/** @param {string} text @param {Form} form @param {string} className @param {number} blank The one to start in. */
function pointer(text, form, className, blank = 0) {
  /** @type {HTMLButtonElement} */
  const node = button(text, () => openForm(form, node, blank), className);
  return node;
}

/** @param {Piece} piece */
function pieceOf({ text, figure, node, link }) {
  const stands = (/** @type {Blank} */ blank) => isSame(blank.at, node?.at);
  const form = figure && forms.find((each) => each.blanks.some(stands) || isSame(each.at, node?.at));
  if (form) return pointer(text, form, "pointed", Math.max(form.blanks.findIndex(stands), 0));
  return link ? button(text, () => showSubject(link), "link") : text;
}

/** @param {Item} item @param {"div" | "td"} tag */
function wordsOf(item, tag) {
  const form = item.role === "removed" ? undefined : forms.find((each) => isSame(each.at, item.node?.at));
  const line = el(tag, { className: `${item.role} ${item.changed_by ? "amended" : ""}` }, item.words.map(pieceOf));
  if (item.changed_by && tag === "div") line.append(el("small", { className: "changed" }, ` ${item.role === "removed" ? "removed by " : ""}${item.changed_by}`));
  if (!form) return line;
  const pencil = pointer("✎", form, "pencil");
  pencil.ariaLabel = `Change ${form.title}`;
  if (item.words.length > 1 || !line.querySelector(".pointed")) line.append(pencil);
  line.classList.add("changeable");
  line.onclick = (/** @type {Event} */ event) => event.target instanceof HTMLButtonElement || openForm(form, line.lastElementChild instanceof HTMLButtonElement ? line.lastElementChild : line, 0);
  return line;
}

/** @param {Item[]} items @returns {HTMLElement} */
const listOf = (items) => el("ul", {}, items.map((item) => el("li", {}, wordsOf(item, "div"), item.inside.length > 0 && listOf(item.inside))));

/** @param {Block} block */
function blockOf({ items, header, rows }) {
  if (items) return listOf(items);
  const head = el("tr", {}, header.map((text) => el("th", { scope: "col" }, text)));
  return el("div", { className: "sideways" }, el("table", {}, head, rows.map((row) => el("tr", {}, row.cells.map((cell) => wordsOf(cell, "td"))))));
}

function closeForm() {
  if (popup.contains(document.activeElement)) opener?.focus();
  popup.hidden = true;
}

/** @param {Blank} blank */
function boxFor({ value, choices, hint }) {
  const options = choices.map(([each, words]) => el("option", { value: each, selected: each === value }, words));
  return choices.length ? el("select", {}, options) : el("input", { value, placeholder: hint && `Such as ${hint}`, autocomplete: "off", spellcheck: false });
}

/** @param {Form} form @param {HTMLElement} beside @param {number} first */
function openForm(form, beside, first) {
  const [boxes, fault] = [form.blanks.map(boxFor), el("div", { role: "alert" })];
  const asked = { ...draft(), text: shown.text, subject, form: String(forms.indexOf(form)), title: form.title };
  const send = async (/** @type {boolean} */ remove) => {
    const answer = await ask("amend", { ...asked, remove, inputs: Object.fromEntries(boxes.map((box, index) => [index, box.value])) });
    if (showFault(fault, answer) || source.value !== asked.text) return;
    closeForm();
    subject = answer.made || subject;
    setText(answer.text);
  };
  popup.replaceChildren(
    el("b", {}, form.title),
    ...(form.within ? [faint(`This is part of “${form.within}”, so it changes wherever that is used.`)] : []),
    ...form.blanks.map((blank, index) => el("label", {}, blank.label, boxes[index])),
    fault,
    el("div", { className: "buttons" },
      boxes.length > 0 && el("button", { className: "primary" }, form.at ? "Change" : "Add"),
      form.removable && button("Remove", () => send(true)),
      button("Cancel", closeForm)));
  popup.onsubmit = (event) => (event.preventDefault(), send(false));
  opener = beside;
  popup.hidden = false;
  const [at, panel] = [beside.getBoundingClientRect(), $("rule-panel").getBoundingClientRect()];
  popup.style.top = `${at.bottom - panel.top + 4}px`;
  popup.style.left = `${Math.max(Math.min(at.left - panel.left, panel.width - popup.offsetWidth - 8), 0)}px`;
  const start = boxes[first] ?? popup.querySelector("button");
  start.focus();
  if (start instanceof HTMLInputElement) start.select();
  popup.scrollIntoView({ block: "nearest" });
}

const askLayout = latest("lay_out", 200, (answer) => {
  const isBroken = !answer.subjects;
  page.inert = isBroken;
  $("subject-fault").replaceChildren(...(isBroken ? [faint("Mend the problems in the house rule, or undo them, to go on pointing here.")] : []));
  const reply = JSON.stringify(answer);
  const isNew = reply !== shown.reply;
  shown = { text: source.value, reply };
  if (isBroken || !isNew) return;
  closeForm();
  [subjects, forms, subject] = [answer.subjects, answer.forms ?? [], answer.subject?.id ?? ""];
  showMatches(!subject || !$("subjects").hidden);
  offerRolls(answer.rules, answer.kinds, answer.subject?.name);
  if (!subject) return page.replaceChildren();
  const additions = forms.filter((form) => !form.at).map((form) => pointer(form.title, form, ""));
  const advice = forms.length ? "Click a number or a line to change it." : "This can be changed only in the text.";
  page.replaceChildren(
    el("div", { className: "heading" }, el("h2", {}, answer.layout.title), el("span", { className: "tools" }, additions)),
    faint(advice), ...answer.layout.blocks.map(blockOf));
});

export function layOut() {
  if (source.value !== shown.text) {
    closeForm();
    page.inert = true;
  }
  askLayout({ ...draft(), subject });
}

search.oninput = search.onclick = () => showMatches(true);
search.onkeydown = (event) => {
  if (event.key === "Enter" && matches().length) showSubject(matches()[0].id);
  if (event.key === "Escape") showMatches(!subject);
};
popup.onkeydown = (event) => void (event.key === "Escape" && closeForm());
