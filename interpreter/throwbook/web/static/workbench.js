// Checks the house rule as it is typed, and shows what it does.

import { effectPanels } from "./charts.js";
import { $, button, el, where } from "./dom.js";
import { onState } from "./store.js";
import { draft } from "./workbench-file.js";
import { onText, source } from "./workbench-text.js";

let faultyLines = new Set();

export const effect = effectPanels($("workbench-effect"), "try_draft", draft, (answer) => {
  const found = answer.problems_found ?? answer.problems ?? [];
  faultyLines = new Set(found.filter((each) => each.own).map((each) => each.line));
  $("problems").replaceChildren(...(found.length ? found.map(problemItem) : [el("li", { className: "good" }, "No problems.")]));
  showGutter();
});

function problemItem(problem) {
  const severity = el("span", { className: problem.severity === "warning" ? "warn" : "bad" }, `${problem.severity ?? "error"} `);
  const place = problem.own ? button(`Line ${problem.line}`, () => goTo(problem), "quiet") : where(problem);
  return el("li", {}, severity, place, ` ${problem.message}`);
}

function goTo({ line, column }) {
  const offset = source.value.split("\n").slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, column - 1);
  source.focus();
  source.setSelectionRange(offset, offset);
}

function showGutter() {
  const numbers = source.value.split("\n").map((_, index) => index + 1);
  $("gutter").replaceChildren(...numbers.map((n) => el("div", faultyLines.has(n) ? { className: "bad" } : {}, `${faultyLines.has(n) ? "▶ " : ""}${n}`)));
  $("gutter").scrollTop = source.scrollTop;
}

function edited() {
  showGutter();
  if (!$("workbench-view").hidden) effect.update();
}

onText(edited);
onState(edited);
source.onscroll = () => ($("gutter").scrollTop = source.scrollTop);
