// The form of the chosen rule. Every value that counts in a roll has a box in sight.

import { choosable, valuesOf } from "./choosable.js";
import { control, controls, showFilled } from "./controls.js";
import { $, button, el, fill, inWords } from "./dom.js";
import { latest, onState, store } from "./store.js";
import { addThing } from "./thing-dialog.js";

/** @import { Control, Reply, RollRequest, Rule, Values } from "./shapes.js" */

const ownDM = $("dm", HTMLInputElement);
const otherInputs = $("words", HTMLInputElement);
const more = $("more", HTMLDetailsElement);

/** @type {Rule | null} */
let rule = null;
/** @type {Values} */
let values = {};
/** The fields that the rule turned out to need. @type {Set<string>} */
let needed = new Set();
/** Under each input, the box for its fields. @type {Map<string, HTMLElement>} */
let fieldBoxes = new Map();
/** @type {(() => void)[]} */
const listeners = [];

export const chosenRule = () => rule;
/** @param {() => void} listener */
export const onForm = (listener) => listeners.push(listener);
/** @returns {RollRequest | null} */
export const request = () => rule && { rule: rule.name, inputs: { ...values }, dm: ownDM.value.trim(), words: otherInputs.value };

/** @param {Values} inputs */
export const asWords = (inputs) => Object.entries(inputs).map(([path, text]) => `${path}=${text.replace(/,\s+/g, ",").replace(/\s/g, "_")}`);

export function chosenRoll() {
  const words = rule ? [rule.name, ...asWords(values), otherInputs.value].join(" ").trim() : "";
  return { words, of: $("of", HTMLSelectElement).value, dm: ownDM.value.trim() };
}

/** The server says whether plain dice can be read. @param {string} name @returns {Rule | null} */
export function ruleCalled(name) {
  const looksLikeDice = /^[\s(\d+-]*d(f?$|[^a-z_])/i.test(name) || /^\(?\d+d/i.test(name);
  const dice = { name, title: name, pack: "", helper: false, words: "", inputs: [], plain: true };
  return store.state.rules.find((each) => each.name === name) ?? (looksLikeDice ? dice : null);
}

/** @param {string} path */
const rootOf = (path) => path.split(".")[0];
/** @param {string} path */
const inputOf = (path) => rule?.inputs.find((input) => input.name === rootOf(path));

/** @param {ParentNode} box */
const boxesIn = (box) => [...box.querySelectorAll("[name]")].filter((each) => each instanceof HTMLInputElement || each instanceof HTMLSelectElement);
/** @param {string} path */
const boxFor = (path) => boxesIn($("inputs")).find((box) => box.name === path);

/** The same things are usually still taking part, and the scene may have only one that fits. @param {Rule} next @param {Values} given */
function likelyThings(next, given) {
  const found = { ...given };
  for (const input of next.inputs.filter((each) => each.kind && !each.many && !each.optional && !each.follows)) {
    const free = choosable().filter((each) => each.kind === input.kind && !Object.values(found).includes(each.name));
    const before = inputOf(input.name)?.kind === input.kind && !Object.values(found).includes(values[input.name]) && values[input.name];
    const likely = found[input.name] || before || (free.length === 1 && free[0].name);
    if (likely) found[input.name] = likely;
  }
  return found;
}

/** Starts a clean form. @param {string} name @param {Values} given */
export function choose(name, given = {}) {
  const next = ruleCalled(name);
  start(next, next ? likelyThings(next, given) : {}, "");
  ownDM.value = "";
  update();
}

/**
 * Sets the form up as it was for an earlier roll. What has no box any more goes under Other inputs, or else is left out.
 * @param {RollRequest} earlier @param {{whole: boolean}} options @returns {string[]} What has no box.
 */
export function restore(earlier, { whole }) {
  start(ruleCalled(earlier.rule), { ...earlier.inputs }, earlier.words);
  const boxless = Object.fromEntries(Object.entries(earlier.inputs).filter(([path]) => !(path in values)));
  if (whole) otherInputs.value = [earlier.words, ...asWords(boxless)].join(" ").trim();
  more.open = otherInputs.value !== "";
  update();
  return asWords(boxless);
}

/** @param {Rule | null} next @param {Values} inputs @param {string} words */
function start(next, inputs, words) {
  [rule, values, needed, otherInputs.value, more.open] = [next, inputs, new Set(), words, false];
  build();
}

/** @param {string} dm */
export const setOwnDM = (dm) => (ownDM.value = dm);
export const focusForm = () => (boxesIn($("inputs"))[0] ?? $("roll")).focus();

/** @param {string} root */
function forgetFields(root) {
  for (const path of [...Object.keys(values), ...needed].filter((each) => each.startsWith(`${root}.`))) {
    delete values[path];
    needed.delete(path);
  }
  fieldBoxes.get(root)?.replaceChildren();
}

/** @param {string} path */
function changed(path) {
  const isThing = path === rootOf(path) && inputOf(path)?.kind;
  if (isThing) forgetFields(path);
  // Fields were typed for the thing that the scene filled in, which may now be another.
  for (const input of isThing ? rule?.inputs ?? [] : []) if (input.follows && !(input.name in values)) forgetFields(input.name);
  update();
}

/** After a roll, the scene holds what was set on its things. @param {string[]} kept */
export function rolled(kept) {
  kept.map(rootOf).forEach(forgetFields);
  otherInputs.value = otherInputs.value.replace(/([^\s=]+)\s*=\s*\S*\s*/g, (word, path) => (kept.includes(path) ? "" : word)).trim();
  for (const input of rule?.inputs ?? []) if (valuesOf(values[input.name]).length) forgetFields(input.name);
  update();
}

/** Marks the boxes that must be filled, and makes those that are not there yet. @param {string[]} paths */
export function pointAt(paths, { focus = false } = {}) {
  const fresh = paths.filter((path) => path.includes(".") && !needed.has(path));
  fresh.forEach((path) => needed.add(path));
  if (fresh.length) askForFields();
  for (const box of boxesIn($("inputs"))) box.ariaInvalid = paths.includes(box.name) ? "true" : null;
  if (focus && paths.length) boxFor(paths[0])?.focus();
}

/** A thing of a kind that has no presets, and cannot be left blank, has to be made first. @param {Control} input */
function maker(input) {
  const kind = input.kind && !input.many && input.required && store.state.kinds[input.kind];
  if (!input.kind || !kind || kind.presets.length || !store.state.scene) return null;
  const use = (/** @type {string} */ name) => {
    values[input.name] = name;
    build();
    changed(input.name);
  };
  return button(`New ${kind.title.toLowerCase()}…`, () => addThing({ kind, onAdded: use }), "quiet");
}

/** @param {Control} input */
function inputGroup(input) {
  if (input.keys) return el("div", { className: "wide" }, controls([input], "", values, changed));
  const own = control(input, input.name, values, changed, { asTick: !input.follows && !input.optional });
  if (!input.kind && !input.many) return own;
  const fields = el("div", { className: "fields" });
  fieldBoxes.set(input.name, fields);
  return el("div", { className: "group wide" }, own, maker(input), fields);
}

/** Offers each field of the things, which gets a box once it is picked. @param {Control[]} inputs */
function fieldOptions(inputs) {
  return inputs.flatMap(({ name, kind, many }) => {
    const paths = kind && !many ? store.state.kinds[kind].fields.flatMap((field) => field.keys?.map((key) => `${field.name}.${key}`) ?? field.name) : [];
    return paths.length ? [el("optgroup", { label: inWords(name) }, paths.map((path) => el("option", { value: `${name}.${path}` }, inWords(path))))] : [];
  });
}

function build() {
  $("roll-form").hidden = !rule;
  fieldBoxes = new Map();
  for (const path of Object.keys(values)) if (!inputOf(path)) delete values[path];
  if (!rule) return;
  $("rule-title").textContent = rule.title;
  const chosen = Object.keys(values).filter((path) => !path.includes("."));
  fill($("inputs"), rule.inputs.map(inputGroup));
  chosen.filter((root) => !(root in values)).forEach(forgetFields);
  fill($("another-field"), el("option", { value: "" }, "Choose…"), fieldOptions(rule.inputs));
  $("field-picker").hidden = $("another-field").childElementCount === 1;
  more.hidden = Boolean(rule.plain);
}

/** Boxes are changed in place, so that none moves under the hand that is typing. @param {HTMLElement} holder @param {Control[]} fields */
function showFields(holder, fields) {
  const had = new Map([...holder.children].map((child) => [boxesIn(child)[0].name, child]));
  for (const [path, child] of had) {
    if (!fields.some((field) => field.name === path) && !child.contains(document.activeElement)) child.remove();
  }
  for (const field of fields) {
    const old = had.get(field.name);
    if (old?.contains(document.activeElement)) continue;
    const label = inWords(field.name.slice(rootOf(field.name).length + 1));
    const box = control(field, field.name, values, changed, { label, asTick: true });
    if (old instanceof HTMLElement && old.dataset.usual === field.default) continue;
    box.dataset.usual = field.default;
    if (old) old.replaceWith(box);
    else holder.append(box);
  }
}

let focusWanted = "";
const askFields = latest("fields", 30, (/** @type {Reply<{fields: Control[], filled: Values}>} */ { fields, filled = {} }) => {
  if (!fields) return;
  const given = Object.keys(values);
  for (const path of given) if (path.includes(".") && !fields.some((field) => field.name === path)) delete values[path];
  for (const [root, holder] of fieldBoxes) showFields(holder, fields.filter((field) => rootOf(field.name) === root));
  showFilled($("inputs"), rule?.inputs ?? [], filled);
  boxFor(focusWanted)?.focus();
  focusWanted = "";
  if (given.some((path) => !(path in values))) update();
});

const askForFields = () => askFields(rule && { ...request(), words: "", also: [...needed] });

function update() {
  askForFields();
  listeners.forEach((listener) => listener());
}

let builtFrom = "";
/** What each chosen thing's card said when last seen. @type {Record<string, Values[]>} */
let seen = {};
onForm(() => (seen = Object.fromEntries(Object.keys(values).map((path) => [path, valuesOf(values[path])]))));

/** An edit to a card wins over what was typed here before it. */
function yieldToCards() {
  for (const path of Object.keys(values).filter((each) => each.includes("."))) {
    const root = rootOf(path);
    const field = path.slice(root.length + 1);
    if (valuesOf(values[root]).some((now, place) => seen[root]?.[place]?.[field] !== now[field])) {
      delete values[path];
      boxFor(path)?.closest("label")?.remove();
    }
  }
}

/** A preset stays the preset when a card takes its name. */
function keepPresets() {
  for (const { name, kind } of rule?.inputs ?? []) {
    const preset = kind && !seen[name]?.length && store.state.kinds[kind].presets.find((each) => each.bare === values[name]);
    if (preset) values[name] = preset.name;
  }
}

onState((state) => {
  const source = JSON.stringify([state.rules, state.kinds, choosable(), Boolean(state.scene)]);
  rule &&= ruleCalled(rule.name);
  keepPresets();
  yieldToCards();
  if (source !== builtFrom) build();
  builtFrom = source;
  update();
});

ownDM.oninput = otherInputs.oninput = update;
more.ontoggle = () => (more.open ||= otherInputs.value.trim() !== "");
$("another-field").onchange = () => {
  const select = $("another-field", HTMLSelectElement);
  needed.add((focusWanted = select.value));
  select.value = "";
  askForFields();
};
