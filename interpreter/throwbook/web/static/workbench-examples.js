// Lists the house rule's examples while they are in view, and records one anew or drops it.

import { $, button, el, faint, fill, notice, showFault } from "./dom.js";
import { ask, latest } from "./store.js";
import { draft, inTurn, messages, save } from "./workbench-file.js";

/** @import { Reply } from "./shapes.js" */
/** @typedef {{name: string, roll: string, fault: string, recordable: boolean}} Example */

const details = $("bench-examples", HTMLDetailsElement);
const list = $("example-list");

/** @param {string} action @param {{place: string, version: string}} which */
async function change(action, which) {
  showFault(messages, await ask(action, { ...draft(), ...which }));
  listExamples();
}

/** @param {Example} example @param {{place: string, version: string}} which */
function row({ name, roll, fault, recordable }, which) {
  // What is recorded has to hold for the file, so that is saved first.
  const record = () => inTurn(async () => (await save()) && change("record_example", which));
  const drop = () => confirm(`Drop the example "${name}" for good?`) && inTurn(() => change("drop_example", which));
  return el("li", {},
    el("p", { className: "strong" }, name), faint(roll),
    fault ? notice(el("p", {}, `Fails: ${fault}`)) : el("p", {}, "Passes."),
    el("div", { className: "tools" }, recordable && button("Record again", record), button("Drop", drop)));
}

const askExamples = latest("examples", 200, (/** @type {Reply<{examples: Example[], version: string}>} */ answer) => {
  if (showFault(list, answer)) return;
  const rows = (answer.examples ?? []).map((each, place) => row(each, { place: String(place), version: answer.version ?? "" }));
  fill(list, rows.length ? el("ul", {}, rows) : faint("None yet. Try a roll, and keep it as an example."));
});

export const listExamples = () => askExamples(details.open ? draft() : null);

export function showExamples() {
  details.open = true;
  listExamples();
}

details.ontoggle = listExamples;
