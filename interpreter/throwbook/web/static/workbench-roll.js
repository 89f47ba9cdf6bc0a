// Sets up the roll whose odds are compared, tries it, keeps it as an example, and downloads the pack.

import { effectPanels } from "./charts.js";
import { control, controls, showFilled } from "./controls.js";
import { $, button, el, faint, fill, notice, showFault, styledLines } from "./dom.js";
import { asWords } from "./form.js";
import { ask } from "./store.js";
import { listExamples, showExamples } from "./workbench-examples.js";
import { draft, inTurn, messages, save } from "./workbench-file.js";

/** @import { Kind, RollRequest, Rule, Values } from "./shapes.js" */

const effect = effectPanels($("workbench-effect"), "try_draft", draft, takeFilled);
const chooser = $("bench-rule", HTMLSelectElement);
const [words, of, dm] = ["bench-words", "bench-of", "bench-dm"].map((id) => $(id, HTMLInputElement));
const tried = $("tried");

/** As they are with the house rule, which may add inputs and presets. @type {Rule[]} */
let rules = [];
/** @type {Record<string, Kind>} */
let kinds = {};
let name = "";
let lastSubject = "";
let triedWith = "";
/** @type {Values} */
let values = {};
/** @type {Values} */
let filled = {};

const rule = () => rules.find((each) => each.name === name);
/** What was chosen for another rule waits, in case that is chosen again. */
const inputs = () => Object.fromEntries(Object.entries(values).filter(([path]) => rule()?.inputs.some((input) => input.name === path.split(".")[0])));
const request = () => ({ ...draft(), rule: name, inputs: inputs(), words: words.value, dm: dm.value.trim() });

/** @param {Values} now */
function takeFilled(now) {
  showFilled($("bench-inputs"), rule()?.inputs ?? [], (filled = now));
}

export function compare() {
  if (JSON.stringify(request()) !== triedWith) tried.replaceChildren();
  $("try-roll").hidden = !rule();
  effect.follow({ words: rule() ? [name, ...asWords(inputs()), words.value].join(" ") : " ", of: of.value, dm: dm.value });
  effect.update();
}

function build() {
  const offered = rules.filter((each) => !each.helper || each.name === name).sort((a, b) => a.title.localeCompare(b.title));
  chooser.replaceChildren(el("option", { value: "" }, "Choose…"), ...offered.map((each) => el("option", { value: each.name }, each.title)));
  chooser.value = rule() ? name : "";
  fill($("bench-inputs"), (rule()?.inputs ?? []).map((input) => (input.keys
    ? controls([input], "", values, compare, { kinds })
    : control(input, input.name, values, compare, { kinds, asTick: !input.follows && !input.optional }))));
  takeFilled(filled);
  compare();
}

/** The roll follows the rule in view. @param {Rule[]} newRules @param {Record<string, Kind>} newKinds */
export function offerRolls(newRules, newKinds, subject = "") {
  [rules, kinds] = [newRules, newKinds];
  if (subject !== lastSubject && rules.some((each) => each.name === subject)) name = subject;
  lastSubject = subject;
  build();
}

/** @param {RollRequest} roll @param {string} question */
export function takeRoll(roll, question) {
  const entries = Object.entries(roll.inputs);
  const fields = Object.fromEntries(entries.filter(([path]) => path.includes(".")));
  values = Object.fromEntries(entries.filter(([path]) => !(path in fields)));
  [name, of.value, dm.value, words.value] = [roll.rule, question, roll.dm, [...asWords(fields), roll.words].join(" ").trim()];
  build();
}

/** An example belongs to a file, so the house rule is saved first. @param {object} roll @param {HTMLElement} box */
async function keep(roll, box) {
  if (!(await save())) return;
  const answer = await ask("keep_example", { ...roll, ...draft() });
  const told = faint(`Kept in ${answer.file}. Download checks it, and takes it along.`);
  if (!showFault(box, answer)) tried.replaceChildren(told);
  listExamples();
}

async function tryRoll() {
  const roll = request();
  triedWith = JSON.stringify(roll);
  const answer = await ask("try_roll", roll);
  if (JSON.stringify(request()) !== triedWith || showFault(tried, answer)) return;
  const box = el("div");
  tried.replaceChildren(
    el("p", { className: "strong" }, answer.headline), el("pre", { tabIndex: 0 }, styledLines(answer.trace)), box,
    button("Keep as an example", () => inTurn(() => keep({ ...roll, dice: answer.dice }, box))));
}

async function download() {
  const answer = await ask("download", { ...draft(), version: $("pack-version", HTMLInputElement).value });
  const failed = answer.problems?.[0].code === "failed-example";
  if (failed) showExamples();
  if (showFault(messages, answer, failed && el("p", {}, "Mend the rule, or record the example again or drop it under Examples."))) return;
  const href = URL.createObjectURL(new Blob([Uint8Array.from(atob(answer.base64), (byte) => byte.charCodeAt(0))], { type: "application/zip" }));
  el("a", { href, download: answer.file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  messages.replaceChildren(notice(answer.told.map((/** @type {string} */ text) => el("p", {}, text))));
}

chooser.onchange = () => {
  [name, words.value, of.value] = [chooser.value, "", ""];
  build();
};
words.oninput = of.oninput = dm.oninput = compare;
$("try-roll").onclick = tryRoll;
$("download").onclick = () => inTurn(download);
