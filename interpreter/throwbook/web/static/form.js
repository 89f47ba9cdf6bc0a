// Finds a rule, builds its form, and keeps the odds in step with it.

import { oddsChart } from "./charts.js";
import { control, controls } from "./controls.js";
import { $, button, el, faint, inWords, styledLines } from "./dom.js";
import { ask, latest, onState, store, things } from "./store.js";

const OWN_DM = { name: "dm", sort: "number", choices: [], default: "0" };
const OTHER_INPUTS = { name: "words", sort: "text", choices: [], default: "name=value" };

let rule = null;
let values = {};
let extras = {};
let builtFrom = "";
const remembered = new Map();

export const request = () => rule && { rule: rule.name, inputs: { ...values }, dm: extras.dm ?? "", words: extras.words ?? "" };

export function chosenRoll() {
  const inputs = Object.entries(values).map(([path, text]) => `${path}=${text.replace(/,\s+/g, ",").replace(/\s/g, "_")}`);
  return { words: rule ? [rule.name, ...inputs, extras.words ?? ""].join(" ").trim() : "", of: $("of").value };
}

/** The server says whether they can be read. */
function plainDice(text) {
  const looksLikeDice = /^[\s(\d+-]*d(f?$|[^a-z_])/i.test(text) || /^\(?\d+d/i.test(text);
  return looksLikeDice ? { name: text, title: text, inputs: [], plain: true } : null;
}

const ruleCalled = (name) => store.state.rules.find((each) => each.name === name) ?? plainDice(name);

function matches() {
  const words = $("search").value.toLowerCase().replace(/_/g, " ").split(/\s+/).filter(Boolean);
  const name = (each) => each.name.toLowerCase().replace(/_/g, " ");
  const rank = (each) => 4 * each.helper + 2 * (name(each) !== words.join(" ")) + !name(each).startsWith(words[0] ?? "");
  const fits = (each) => words.every((word) => `${name(each)} ${each.title} ${each.pack}`.toLowerCase().includes(word));
  const found = store.state.rules.filter((each) => (words.length ? fits(each) : !each.helper));
  found.sort((a, b) => rank(a) - rank(b) || a.title.localeCompare(b.title));
  const typed = ruleCalled($("search").value.trim());
  return typed?.plain ? [typed, ...found] : found;
}

function showMatches(open = !rule || $("search").value !== "") {
  $("matches").hidden = !open;
  const items = matches().slice(0, 200).map((each) => el("li", {}, button([each.title, el("small", {}, each.plain ? "plain dice" : each.name)], () => choose(each.name))));
  $("matches").replaceChildren(...(items.length ? items : [el("li", { className: "faint" }, "No rule matches.")]));
}

export function choose(name, inputs = null) {
  const previous = values;
  rule = ruleCalled(name);
  // The same person is usually still acting, on the same thing.
  const carried = Object.entries(previous).filter(([path]) => rule?.inputs.some((input) => input.name === path && input.kind && !input.optional));
  values = inputs ?? remembered.get(name) ?? Object.fromEntries(carried);
  remembered.set(name, values);
  extras = {};
  $("search").value = "";
  $("rule-text").open = false;
  showMatches();
  build();
  if (!inputs) ($("inputs").querySelector("select, input") ?? $("roll")).focus();
}

function changed(path) {
  if (rule.inputs.some((input) => input.name === path && input.kind)) {
    forgetFields(path);
  }
  for (const twin of $("inputs").querySelectorAll("[name]")) {
    if (twin === document.activeElement || twin.name in extras || !twin.name.includes(".")) continue;
    if (twin.type !== "checkbox") twin.value = values[twin.name] ?? "";
    else if (twin.name in values) twin.checked = values[twin.name] === "yes";
  }
  update();
}

function forgetFields(root) {
  Object.keys(values).filter((path) => path.startsWith(`${root}.`)).forEach((path) => delete values[path]);
  const box = [...$("inputs").querySelectorAll("[data-root]")].find((each) => each.dataset.root === root);
  if (box) box.dataset.paths = "";
}

/** After a roll, the scene holds what was set on its things, and the referee's own DM is spent. */
export function rolled() {
  for (const input of rule?.inputs ?? []) {
    if (things().some((thing) => thing.name === values[input.name])) forgetFields(input.name);
  }
  delete extras.dm;
  for (const input of $("inputs").querySelectorAll("[name=dm]")) input.value = "";
  if (rule) changed("");
}

function build() {
  $("roll-form").hidden = !rule;
  if (!rule) return $("odds").replaceChildren(faint("Choose a rule to see its odds."));
  $("rule-title").textContent = rule.title;
  $("rule-text").hidden = Boolean(rule.plain);
  const isRare = (input) => input.optional || input.keys;
  const common = rule.inputs.filter((input) => !isRare(input)).map((input) => {
    const telling = el("div", { className: "fields" });
    telling.dataset.root = input.name;
    return el("div", { className: "group" }, control(input, input.name, values, changed, { asTick: true }), telling);
  });
  const more = el("details", {}, el("summary", {}, "More inputs"), controls(rule.inputs.filter(isRare), "", values, changed));
  more.lastChild.append(
    control(OWN_DM, "dm", extras, update, { label: "Your own DM" }),
    control(OTHER_INPUTS, "words", extras, update, { label: "Anything else" }));
  const questions = [el("option", { value: "" }, "The result")];
  for (const input of rule.inputs.filter((each) => each.kind && !each.many)) {
    const fields = store.state.kinds[input.kind].fields;
    const blank = fields.map((field) => ({ ...field, default: "", required: false }));
    more.append(el("details", {}, el("summary", {}, `Every field of ${input.name}`), controls(blank, `${input.name}.`, values, changed)));
    const paths = fields.filter((field) => !field.kind && !field.keys && !field.many).map((field) => `${input.name}.${field.name}`);
    questions.push(el("optgroup", { label: inWords(input.name) }, paths.map((value) => el("option", { value }, inWords(value)))));
  }
  $("inputs").replaceChildren(...common, more);
  const asked = $("of").value;
  $("of").replaceChildren(...questions);
  $("of").value = asked;
  if ($("of").selectedIndex < 0) $("of").value = "";
  update();
}

const askFields = latest("fields", 30, ({ fields = [] }) => {
  for (const box of $("inputs").querySelectorAll("[data-root]")) {
    const own = fields.filter((field) => field.name.startsWith(`${box.dataset.root}.`));
    const paths = own.map((field) => field.name).join();
    const typing = box.contains(document.activeElement) && document.activeElement.type !== "checkbox";
    if ((paths === box.dataset.paths && paths) || typing) continue;
    const focused = box.contains(document.activeElement) && document.activeElement.name;
    box.dataset.paths = paths;
    box.replaceChildren(...own.map((field) => {
      const label = inWords(field.name.slice(box.dataset.root.length + 1));
      return control(field, field.name, values, changed, { label, asTick: true });
    }));
    [...box.querySelectorAll("[name]")].find((input) => input.name === focused)?.focus();
  }
});

const askOdds = latest("odds", 60, (answer) => {
  $("odds").ariaBusy = "false";
  $("odds").replaceChildren(...(answer.bars ? oddsChart(answer) : [faint(answer.refused ?? answer.problems[0].message)]));
});

function update() {
  const lacking = rule.inputs.filter((input) => input.required && !Object.keys(values).some((path) => path.split(".")[0] === input.name));
  askFields(request());
  $("odds").ariaBusy = String(lacking.length === 0);
  if (lacking.length && !extras.words) {
    askOdds(null);
    $("odds").replaceChildren(faint(`Choose ${lacking.map((input) => input.name).join(", ")} to see the odds.`));
  } else {
    askOdds({ ...request(), of: $("of").value });
  }
}

onState((state) => {
  const source = JSON.stringify([state.rules, state.kinds, things().map((thing) => [thing.name, thing.kind])]);
  const first = builtFrom === "";
  if (source === builtFrom) return rule && update();
  builtFrom = source;
  if (first && state.scene?.last) return choose(state.scene.last.rule, { ...state.scene.last.inputs });
  rule = rule && ruleCalled(rule.name);
  for (const path of Object.keys(values)) {
    const [root, field] = path.split(".");
    const input = rule?.inputs.find((each) => each.name === root);
    const known = !field || !input?.kind || input.many || state.kinds[input.kind].fields.some((each) => each.name === field);
    if (!input || !known) delete values[path];
  }
  showMatches();
  build();
});

$("of").onchange = update;
$("search").oninput = $("search").onclick = () => showMatches(true);
$("search").onkeydown = (event) => {
  if (event.key === "Enter" && matches().length) {
    event.preventDefault();
    choose(matches()[0].name);
  }
  if (event.key === "Escape") showMatches(!rule);
  if (event.key === "ArrowDown") {
    event.preventDefault();
    showMatches(true);
    $("matches").querySelector("button")?.focus();
  }
};
$("matches").onkeydown = (event) => {
  const next = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (!next) return;
  event.preventDefault();
  (event.target.closest("li")[next]?.firstChild ?? $("search")).focus();
};
$("rule-text").ontoggle = async () => {
  if (!$("rule-text").open) return;
  const { lines = [] } = await ask("rule_text", { rule: rule.name });
  $("rule-text").lastChild.replaceChildren(...styledLines(lines));
};
