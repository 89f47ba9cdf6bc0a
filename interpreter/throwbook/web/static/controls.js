// Builds a labelled control for any input or field. `values` maps each path to its text, as on the command line.

import { el, inWords } from "./dom.js";
import { store, things } from "./store.js";

const option = (value, text = inWords(value)) => el("option", { value }, text);
const group = (label, options) => options.length > 0 && el("optgroup", { label }, options);
const namedThings = (kind) => things().filter((thing) => thing.kind === kind).map((thing) => option(thing.name, thing.name));

function widget(field, asTick) {
  const unset = field.required ? "Choose…" : field.default ? inWords(field.default) : "–";
  if (field.many) {
    return el("input", { placeholder: field.kind ? "How many, or names with commas" : field.default || "With commas between" });
  }
  if (field.kind) {
    const kind = store.state.kinds[field.kind];
    const blank = field.required ? "Choose…" : field.optional ? "None" : `Any ${kind.title.toLowerCase()}`;
    const presets = kind.presets.map((preset) => option(preset.name, preset.title));
    return el("select", {}, option("", blank), group("In the scene", namedThings(field.kind)), group("Presets", presets));
  }
  if (field.sort === "flag" && asTick) return el("input", { type: "checkbox" });
  if (field.choices.length) return el("select", {}, option("", unset), field.choices.map((choice) => option(choice)));
  const bounds = field.sort === "number" ? { type: "number", min: field.low ?? "", max: field.high ?? "" } : {};
  return el("input", { placeholder: field.default || (field.sort === "dice" ? "Such as 2d6+1" : ""), ...bounds });
}

export function control(field, path, values, changed, { label = inWords(field.name), asTick = false } = {}) {
  const input = widget(field, asTick);
  input.name = path;
  if (input.type === "checkbox") {
    input.checked = (values[path] ?? field.default) === "yes";
  } else {
    input.value = values[path] ?? "";
    if (input.value === "" && input.tagName === "SELECT") {
      input.selectedIndex = 0;
      delete values[path];
    }
  }
  input.oninput = () => {
    const text = input.type === "checkbox" ? (input.checked ? "yes" : "no") : input.value;
    if (text === "") delete values[path];
    else values[path] = text;
    changed(path);
  };
  const hint = { title: field.title ?? "" };
  if (input.type === "checkbox") return el("label", { className: "tick", ...hint }, input, label);
  const labelled = el("label", hint, label, input);
  return field.many && (field.kind || field.choices.length) ? el("div", { className: "wide group" }, labelled, adder(field, input, label)) : labelled;
}

function adder(field, input, label) {
  const options = field.kind ? namedThings(field.kind) : field.choices.map((choice) => option(choice));
  const select = el("select", { ariaLabel: `Add to ${label}` }, option("", field.kind ? "Add from the scene…" : "Add…"), options);
  select.onchange = () => {
    const names = input.value.split(",").map((name) => name.trim()).filter((name) => !/^\d*$/.test(name));
    // A thing can be in a list only once, and a member any number of times.
    input.value = [...(field.kind ? new Set([...names, select.value]) : [...names, select.value])].join(", ");
    select.value = "";
    input.oninput();
  };
  return options.length > 0 && select;
}

/** A keyed field shows the entries that it has, and a way to add one. */
function entries(field, path, values, changed) {
  const box = el("div", { className: "fields wide" });
  const entry = (key) => control({ ...field, default: "" }, `${path}.${key}`, values, changed, { label: inWords(key) });
  const select = el("select", {}, option("", "Add…"), field.keys.map((key) => option(key)));
  select.onchange = () => {
    const name = `${path}.${select.value}`;
    const find = () => [...box.querySelectorAll("[name]")].find((input) => input.name === name);
    if (select.value && !find()) box.append(entry(select.value));
    find()?.focus();
    select.value = "";
  };
  box.append(el("label", {}, inWords(field.name), select), ...field.keys.filter((key) => values[`${path}.${key}`]).map(entry));
  return box;
}

export function controls(fields, prefix, values, changed, options = {}) {
  const one = (field) => (field.keys ? entries : control)(field, prefix + field.name, values, changed, options);
  return el("div", { className: "fields" }, fields.map(one));
}
