// The dialog that adds a thing to the scene, or edits one.

import { change } from "./changing.js";
import { choosable } from "./choosable.js";
import { controls } from "./controls.js";
import { $, button, el, fill, inWords } from "./dom.js";
import { store } from "./store.js";

/** @import { Control, Held, Kind, Values } from "./shapes.js" */
/** @typedef {[text: string, work: (faultBox: Element) => Promise<boolean> | boolean]} Deed */

const FEW_FIELDS = 15;

/** @param {string} title @param {Node[]} body @param {Deed} submit @param {Deed[]} others */
function dialog(title, body, submit, ...others) {
  const box = $("thing-dialog", HTMLDialogElement);
  const fault = el("div", { role: "alert" });
  const finish = (/** @type {Deed[1]} */ work) => async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (await work(fault)) box.close();
    else fault.scrollIntoView({ block: "nearest" });
  };
  const buttons = el("div", { className: "buttons" },
    el("button", { className: "primary" }, submit[0]), button("Cancel", () => box.close()), others.map(([text, work]) => button(text, finish(work))));
  box.replaceChildren(el("form", { onsubmit: finish(submit[1]) }, el("h2", { id: "thing-title" }, title), ...body, fault, buttons));
  box.showModal();
}

/** @param {string} stem */
function freeName(stem) {
  const taken = new Set(choosable().map((each) => each.name.toLowerCase()));
  let number = 1;
  const name = () => (number > 1 ? `${stem}${number}` : stem);
  while (taken.has(name().toLowerCase())) number += 1;
  return name();
}

/** @param {{kind?: Kind, given?: Values, onAdded?: (name: string) => void}} start */
export function addThing({ kind: first, given = {}, onAdded } = {}) {
  const kinds = Object.values(store.state.kinds);
  const name = el("input", { required: true, autocomplete: "off", value: first ? freeName(first.name.replace(/.*:/, "")) : "" });
  const count = el("input", { type: "number", min: "1", placeholder: "1" });
  const base = el("select", { required: true }, el("option", { value: "" }, "Choose…"), kinds.map((kind) =>
    el("optgroup", { label: kind.title }, [kind, ...kind.presets].map((each) => el("option", { value: each.name }, each.title)))));
  const details = el("div");
  /** @type {Values} */
  let values = {};
  const showFields = (/** @type {Values} */ start) => {
    const kind = kinds.find((each) => each.name === base.value || each.presets.some((preset) => preset.name === base.value));
    const fields = (kind?.fields ?? []).map((field) => (kind?.name === base.value ? field : { ...field, default: "", required: false }));
    const up = (/** @type {Control} */ field) => fields.length < FEW_FIELDS || field.required || field.kind;
    const rest = fields.filter((field) => !up(field));
    values = { ...start };
    fill(details, controls(fields.filter(up), "", values, () => {}),
      rest.length > 0 && el("details", {}, el("summary", {}, "Other fields"), controls(rest, "", values, () => {})));
  };
  base.value = first?.name ?? "";
  base.onchange = () => showFields({});
  showFields(given);
  const top = el("div", { className: "fields" }, el("label", {}, "Name", name), el("label", {}, "What it is", base), !first && el("label", {}, "How many", count));
  dialog(first ? `New ${first.title.toLowerCase()}` : "Add a thing", [top, details], ["Add", async (fault) => {
    const added = await change("add", { name: name.value, is: base.value, inputs: values, count: count.value === "1" ? "" : count.value }, fault);
    if (added) onAdded?.(name.value.trim());
    return added;
  }]);
}

/** Each member goes by its name or its path, so that it stays the same thing wherever it moves. @param {Control} field @param {Kind} kind @param {Values} values @param {() => void} changed */
function members(field, kind, values, changed) {
  const items = values[field.name] ? values[field.name].split(", ") : [];
  const label = inWords(field.name);
  const named = choosable().filter((each) => each.kind === field.kind && !each.name.includes("."));
  const fresh = [...(kind.fields.some((each) => each.required) ? [] : [kind]), ...kind.presets];
  const titleOf = (/** @type {string} */ item) =>
    choosable().find((each) => each.name === item)?.title ?? `New: ${fresh.find((each) => each.name === item)?.title ?? item}`;
  const list = el("ol");
  /** @param {string} text @param {string} item @param {() => unknown} work */
  const tool = (text, item, work) => Object.assign(button(text, () => edit(work), "quiet"), { ariaLabel: `${text}: ${titleOf(item)}` });
  const show = () => fill(list, items.map((item, place) => el("li", {}, el("span", {}, titleOf(item)),
    place > 0 && tool("Move up", item, () => items.splice(place - 1, 2, item, items[place - 1])),
    tool("Take out", item, () => items.splice(place, 1)))));
  const edit = (/** @type {() => unknown} */ work) => {
    work();
    values[field.name] = items.join(", ") || "0";
    changed();
    show();
  };
  /** @param {string} title @param {{name: string, title: string}[]} options */
  const group = (title, options) => options.length > 0 && el("optgroup", { label: title }, options.map((each) => el("option", { value: each.name }, each.title)));
  const adder = el("select", { ariaLabel: `Add to ${label}` }, el("option", { value: "" }, "Add…"), group("In the scene", named), group("New", fresh));
  adder.onchange = () => {
    const twice = items.includes(adder.value) && named.some((each) => each.name === adder.value);
    if (adder.value && !twice) edit(() => items.push(adder.value));
    adder.value = "";
  };
  show();
  return el("fieldset", { className: "members" }, el("legend", {}, label), list, adder);
}

/** Only what was touched is sent. @param {Held} thing A card, or a nameless thing that a card holds. */
export function editThing(thing) {
  const values = { ...thing.values };
  /** @type {Set<string>} */
  const touched = new Set();
  // A list of choices names the default in its first line. An emptied box means no value, which the server may refuse.
  const fields = store.state.kinds[thing.kind].fields.map((field) => (field.choices.length && !field.many ? field : { ...field, default: "" }));
  const plain = controls(fields.filter((field) => !(field.kind && field.many)), "", values, (/** @type {string} */ path) => touched.add(path), { asTick: true });
  const lists = fields.flatMap((field) => (field.kind && field.many ? [members(field, store.state.kinds[field.kind], values, () => touched.add(field.name))] : []));
  const cleared = (/** @type {string} */ path) => fields.find((field) => field.name === path)?.default ?? "";
  const inputs = () => Object.fromEntries([...touched].map((path) => [`${thing.name}.${path}`, values[path] ?? cleared(path)]));
  /** @type {Deed[]} */
  const removal = thing.name.includes(".") ? [] : [["Remove from the scene", (fault) => change("remove", { name: thing.name }, fault)]];
  const title = choosable().find((each) => each.name === thing.name)?.title;
  dialog(`Edit ${title}`, [el("div", { className: "lists" }, lists), plain], ["Save", (fault) => touched.size === 0 || change("set", { inputs: inputs() }, fault)], ...removal);
}
