// The scene's cards and log, and the dialog that adds or edits a thing.

import { controls } from "./controls.js";
import { $, button, el, faint, notice, showFault, styledLines } from "./dom.js";
import { ask, onState, refresh, store } from "./store.js";

async function act(action, request = {}, faultBox = $("scene-fault")) {
  const answer = await ask(action, request);
  const overEdit = ["undo", "redo"].includes(action) && answer.problems?.[0].code === "would-overwrite";
  const force = overEdit && button("Go ahead, and discard that edit", () => act(action, { force: true }));
  if (showFault(faultBox, answer, force)) return false;
  await refresh();
  return true;
}

function dialog(title, body, submit, ...otherButtons) {
  const fault = el("div", { role: "alert" });
  const close = () => $("thing-dialog").close();
  const finish = (work) => async (event) => {
    event.preventDefault();
    if (await work(fault)) close();
  };
  const others = otherButtons.map(([text, work]) => button(text, finish(work)));
  const buttons = el("div", { className: "buttons" }, el("button", { className: "primary" }, submit[0]), button("Cancel", close), others);
  $("thing-dialog").replaceChildren(el("form", { onsubmit: finish(submit[1]) }, el("h2", { id: "thing-title" }, title), ...body, fault, buttons));
  $("thing-dialog").showModal();
}

function addThing() {
  const kinds = Object.values(store.state.kinds);
  const name = el("input", { required: true, autocomplete: "off" });
  const base = el("select", { required: true }, el("option", { value: "" }, "Choose…"), kinds.map((kind) =>
    el("optgroup", { label: kind.title }, [kind, ...kind.presets].map((each) => el("option", { value: each.name }, each.title)))));
  const details = el("div");
  let values = {};
  base.onchange = () => {
    const kind = kinds.find((each) => each.name === base.value || each.presets.some((preset) => preset.name === base.value));
    const fields = (kind?.fields ?? []).map((field) => (kind.name === base.value ? field : { ...field, default: "", required: false }));
    const up = (field) => fields.length < 15 || field.required || field.kind;
    values = {};
    const rest = fields.filter((field) => !up(field));
    details.replaceChildren(controls(fields.filter(up), "", values, () => {}));
    if (rest.length) details.append(el("details", {}, el("summary", {}, "Other fields"), controls(rest, "", values, () => {})));
  };
  const top = el("div", { className: "fields" }, el("label", {}, "Name", name), el("label", {}, "What it is", base));
  dialog("Add a thing", [top, details], ["Add", (fault) => act("add", { name: name.value, is: base.value, inputs: values }, fault)]);
}

function editThing(card) {
  const values = { ...card.values };
  const touched = new Set();
  const kindFields = store.state.kinds[card.kind].fields;
  const fields = controls(kindFields, "", values, (path) => touched.add(path), { asTick: true });
  const save = (fault) => {
    const cleared = (path) => kindFields.find((field) => field.name === path)?.default ?? "";
    const inputs = Object.fromEntries([...touched].map((path) => [`${card.name}.${path}`, values[path] ?? cleared(path)]));
    return touched.size === 0 || act("set", { inputs }, fault);
  };
  dialog(`Edit ${card.name}`, [fields], ["Save", save], ["Remove from the scene", (fault) => act("remove", { name: card.name }, fault)]);
}

function card(thing) {
  const edit = Object.assign(button("Edit", () => editThing(thing), "quiet"), { ariaLabel: `Edit ${thing.name}` });
  const top = el("div", { className: "top" }, el("b", {}, thing.name), el("span", { className: "faint" }, thing.title), edit);
  const rest = [thing.details.join(", "), ...thing.holds].filter(Boolean).join("; ");
  return el("li", {}, top, thing.glance.length > 0 && el("p", {}, thing.glance.join(", ")), rest && faint(rest));
}

function logEntry({ summary, lines, action }) {
  if (action !== "roll") return el("li", { className: "faint" }, [summary, ...lines].join(" "));
  const trace = el("pre", {}, styledLines([summary, ...lines.slice(1)].map((line) => [[String(line), ""]])));
  return el("li", {}, el("details", {}, el("summary", {}, el("b", {}, summary.split(" ")[0].replace(/_/g, " ")), `: ${lines[0]}`), trace));
}

onState(({ scene }) => {
  $("no-scene").hidden = Boolean(scene);
  $("scene-body").hidden = $("history").hidden = !scene;
  if (!scene) return;
  showFault($("scene-fault"), scene);
  $("scene-fault").append(...scene.notices.map((text) => notice(text)));
  $("undo").disabled = !scene.undo;
  $("redo").disabled = !scene.redo;
  const focused = $("cards").contains(document.activeElement) && document.activeElement.ariaLabel;
  $("cards").replaceChildren(...scene.cards.map(card));
  [...$("cards").querySelectorAll("button")].find((each) => each.ariaLabel === focused)?.focus();
  $("log").replaceChildren(...scene.log.map(logEntry));
});

$("undo").onclick = () => act("undo");
$("redo").onclick = () => act("redo");
$("start-scene").onclick = () => act("start_scene");
$("add-thing").onclick = addThing;
