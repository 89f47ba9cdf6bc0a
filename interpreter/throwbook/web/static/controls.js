// Builds a labelled control for any input or field. `values` maps each path to its text, as on the command line.

import { choosable } from "./choosable.js";
import { el, inWords } from "./dom.js";
import { store } from "./store.js";

/** @import { Control, Kind, Values } from "./shapes.js" */
/** @typedef {(path: string) => void} Changed */
/** @typedef {{label?: string, asTick?: boolean, kinds?: Record<string, Kind>}} Options */

/** @param {string} value */
const option = (value, text = inWords(value)) => el("option", { value }, text);
/** @param {string} label @param {HTMLOptionElement[]} options */
const group = (label, options) => options.length > 0 && el("optgroup", { label }, options);
/** @param {string} kind */
const namedThings = (kind) => choosable().filter((thing) => thing.kind === kind).map((thing) => option(thing.name, thing.title));

/** @param {Control} field @param {boolean} asTick @param {Record<string, Kind>} kinds */
function widget(field, asTick, kinds) {
  const unset = field.required ? "Choose…" : field.default ? inWords(field.default) : "–";
  if (field.many) {
    return el("input", { placeholder: field.kind ? "How many, or names with commas" : field.default || "With commas between" });
  }
  if (field.kind) {
    const kind = kinds[field.kind];
    const blank = field.required ? "Choose…" : field.optional ? "None" : `Any ${kind.title.toLowerCase()}`;
    const presets = kind.presets.map((preset) => option(preset.name, preset.title));
    return el("select", {}, option("", blank), group("In the scene", namedThings(field.kind)), group("Presets", presets));
  }
  if (field.sort === "flag" && asTick) return el("input", { type: "checkbox" });
  if (field.choices.length) return el("select", {}, option("", unset), field.choices.map((choice) => option(choice)));
  const bounds = field.sort === "number" ? { type: "number", min: String(field.low ?? ""), max: String(field.high ?? "") } : {};
  return el("input", { placeholder: field.default || (field.sort === "dice" ? "Such as 2d6+1" : ""), ...bounds });
}

/** @param {Control} field @param {string} path @param {Values} values @param {Changed} changed @param {Options} options */
export function control(field, path, values, changed, { label = inWords(field.name), asTick = false, kinds = store.state.kinds } = {}) {
  const input = widget(field, asTick, kinds);
  input.name = path;
  const tick = input instanceof HTMLInputElement && input.type === "checkbox" && input;
  if (tick) {
    tick.checked = (values[path] ?? field.default) === "yes";
  } else {
    input.value = values[path] ?? "";
    if (input.value === "" && input instanceof HTMLSelectElement) {
      input.selectedIndex = 0;
      delete values[path];
    }
  }
  input.oninput = () => {
    const text = tick ? (tick.checked ? "yes" : "no") : input.value;
    if (text === "") delete values[path];
    else values[path] = text;
    changed(path);
  };
  const hint = { title: field.title ?? "" };
  if (tick) return el("label", { className: "tick", ...hint }, input, label);
  const labelled = el("label", hint, label, input);
  return field.many && (field.kind || field.choices.length) ? el("div", { className: "wide group" }, labelled, adder(field, input, label)) : labelled;
}

/** @param {Control} field @param {HTMLInputElement | HTMLSelectElement} input @param {string} label */
function adder(field, input, label) {
  const options = field.kind ? namedThings(field.kind) : field.choices.map((choice) => option(choice));
  const select = el("select", { ariaLabel: `Add to ${label}` }, option("", field.kind ? "Add from the scene…" : "Add…"), options);
  select.onchange = () => {
    const names = input.value.split(",").map((name) => name.trim()).filter((name) => !/^\d*$/.test(name));
    // A thing can be in a list only once, and a member any number of times.
    input.value = [...(field.kind ? new Set([...names, select.value]) : [...names, select.value])].join(", ");
    select.value = "";
    input.dispatchEvent(new Event("input"));
  };
  return options.length > 0 && select;
}

/**
 * A keyed field shows the entries that it has, and a way to add one.
 * @param {Control} field @param {string} path @param {Values} values @param {Changed} changed
 */
function entries(field, path, values, changed) {
  const box = el("div", { className: "fields wide" });
  const keys = field.keys ?? [];
  const entry = (/** @type {string} */ key) => control({ ...field, default: "" }, `${path}.${key}`, values, changed, { label: inWords(key) });
  const select = el("select", {}, option("", "Add…"), keys.map((key) => option(key)));
  select.onchange = () => {
    const name = `${path}.${select.value}`;
    const find = () => [...box.querySelectorAll("input"), ...box.querySelectorAll("select")].find((input) => input.name === name);
    if (select.value && !find()) box.append(entry(select.value));
    find()?.focus();
    select.value = "";
  };
  box.append(el("label", {}, inWords(field.name), select), ...keys.filter((key) => values[`${path}.${key}`]).map(entry));
  return box;
}

/** @param {Control[]} fields @param {string} prefix @param {Values} values @param {Changed} changed @param {Options} options */
export function controls(fields, prefix, values, changed, options = {}) {
  const one = (/** @type {Control} */ field) => (field.keys ? entries : control)(field, prefix + field.name, values, changed, options);
  return el("div", { className: "fields" }, fields.map(one));
}

/** Says in each box that follows the others what it comes to if it is left alone. @param {Element} form @param {Control[]} inputs @param {Values} filled */
export function showFilled(form, inputs, filled) {
  for (const { name } of inputs.filter((each) => each.follows)) {
    const box = form.querySelector(`[name="${CSS.escape(name)}"]`);
    const text = name in filled ? `${inWords(filled[name])} (filled in)` : "–";
    if (box instanceof HTMLSelectElement) box.options[0].text = text;
    else if (box instanceof HTMLInputElement) box.placeholder = text;
  }
}
