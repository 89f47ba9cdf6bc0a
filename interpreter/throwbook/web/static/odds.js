// Keeps the odds in step with the form.

import { oddsChart } from "./charts.js";
import { $, el, faint, fill, inWords } from "./dom.js";
import { chosenRule, onForm, pointAt, request } from "./form.js";
import { latest, store } from "./store.js";

/** @import { Chart, Faults } from "./shapes.js" */

const of = $("of", HTMLSelectElement);

const askOdds = latest("odds", 60, (/** @type {Faults & (Chart | {bars?: undefined})} */ answer) => {
  $("odds").ariaBusy = "false";
  const faults = answer.refused ? [answer.refused] : (answer.problems ?? []).map((each) => each.message);
  fill($("odds"), answer.bars ? oddsChart(answer) : faults.map(faint));
  pointAt(answer.needs ?? []);
});

let offered = "";
function offerQuestions() {
  const questions = (chosenRule()?.inputs ?? []).flatMap(({ name, kind, many }) => {
    const fields = kind && !many ? store.state.kinds[kind].fields.filter((field) => !field.kind && !field.keys && !field.many) : [];
    return fields.length ? [{ name, paths: fields.map((field) => `${name}.${field.name}`) }] : [];
  });
  if (offered === (offered = JSON.stringify(questions))) return;
  const asked = of.value;
  const groups = questions.map(({ name, paths }) => el("optgroup", { label: inWords(name) }, paths.map((value) => el("option", { value }, inWords(value)))));
  fill(of, el("option", { value: "" }, "The result"), groups);
  of.value = asked;
  if (of.selectedIndex < 0) of.value = "";
}

function update() {
  const asked = request();
  offerQuestions();
  $("odds").ariaBusy = String(Boolean(asked));
  askOdds(asked && { ...asked, of: of.value });
  if (!asked) fill($("odds"), faint("Choose a rule to see its odds."));
}

onForm(update);
of.onchange = update;
