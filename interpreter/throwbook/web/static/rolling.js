// Rolls the form's rule, with the computer's dice or real ones, and shows the outcome.

import { $, showFault, styledLines } from "./dom.js";
import { request, rolled } from "./form.js";
import { ask, onState, refresh } from "./store.js";

let last = null;
let outcome = null;
let waiting = null;
let busy = false;

function showTrace() {
  // Padding that lines up columns in a terminal only leaves holes in a proportional font.
  const unpadded = (spans) => spans.map(([text, style]) => [style === "strong" ? text.trimEnd() : text, style]);
  $("trace").replaceChildren(...styledLines(($("detail").checked ? outcome.detail : outcome.trace).map(unpadded)));
}

function offerAgain(asked) {
  last = asked;
  $("again").hidden = !asked;
  if (asked) $("again").textContent = `Roll ${asked.rule.replace(/_/g, " ")} again`;
}

async function roll(asked, dice = undefined) {
  if (busy) return;
  busy = true;
  const answer = await ask("roll", { ...asked, dice });
  busy = false;
  if (showFault($("roll-fault"), answer)) {
    if (answer.problems?.[0].code !== "dice") stopAsking();
    $("roll-fault").scrollIntoView({ block: "nearest" });
  } else if (answer.next) {
    askForDice(asked, dice, answer.next);
  } else {
    stopAsking();
    outcome = answer;
    $("headline").className = "";
    $("headline").textContent = answer.headline;
    $("trace").hidden = $("detail-label").hidden = false;
    showTrace();
    $("headline").scrollIntoView({ block: "nearest" });
    offerAgain({ ...asked, dm: "" });
    rolled();
    await refresh();
  }
}

function askForDice(asked, dice, next) {
  waiting = { asked, dice, ...next };
  $("dice-form").hidden = false;
  $("dice-prompt").textContent = `Throw ${next.purpose}, and type ${next.count === 1 ? "the face" : `the ${next.count} faces`}`;
  $("faces").value = "";
  $("faces").focus();
}

function stopAsking() {
  if ($("dice-form").contains(document.activeElement)) $("real-dice").focus({ preventScroll: true });
  $("dice-form").hidden = true;
}

$("roll-form").onsubmit = (event) => {
  event.preventDefault();
  roll(request());
};
$("real-dice").onclick = () => roll(request(), []);
$("again").onclick = () => roll(last);
$("cancel-dice").onclick = stopAsking;
$("detail").onchange = showTrace;
$("dice-form").onsubmit = (event) => {
  event.preventDefault();
  const faces = $("faces").value.match(waiting.sides < 10 ? /[^\s,;+]/g : /[^\s,;+]+/g) ?? [];
  if (faces.length === waiting.count) roll(waiting.asked, [...waiting.dice, ...faces]);
  else showFault($("roll-fault"), { refused: `That takes ${waiting.count}, each from 1 to ${waiting.sides}.` });
};

onState((state) => state.scene?.last && offerAgain(state.scene.last));
