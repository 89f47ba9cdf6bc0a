// Rolls the form's rule, with the computer's dice or real ones, and shows the outcome.

import { $, el, inWords, showFault, styledLines } from "./dom.js";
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

/** `given` has the real dice or the seed, and the answers, of a roll that stopped to ask for more. */
async function roll(asked, given = {}) {
  if (busy) return;
  busy = true;
  const answer = await ask("roll", { ...asked, ...given });
  busy = false;
  if (showFault($("roll-fault"), answer)) {
    const mistyped = waiting?.asked === asked && answer.problems?.[0].code === (waiting.count ? "dice" : "bad-input");
    if (!mistyped) stopAsking();
    $("roll-fault").scrollIntoView({ block: "nearest" });
  } else if (answer.next) {
    askForDice(asked, given, answer.next);
  } else if (answer.question) {
    askForAnswer(asked, { ...given, seed: answer.seed }, answer.question);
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

function askForDice(asked, given, next) {
  waiting = { asked, given, ...next };
  $("question-form").hidden = true;
  $("faces").inputMode = next.digits ? "numeric" : "text";
  $("dice-form").hidden = false;
  $("dice-prompt").textContent = `Throw ${next.purpose}, and type ${next.count === 1 ? "the face" : `the ${next.count} faces`}`;
  $("faces").value = "";
  $("faces").focus();
}

function askForAnswer(asked, given, { text, choices, so_far, default: usual }) {
  waiting = { asked, given };
  $("dice-form").hidden = true;
  $("question-form").hidden = false;
  $("so-far").hidden = so_far.length === 0;
  $("so-far").replaceChildren(...styledLines(so_far));
  $("question").textContent = text;
  const options = choices.map((value) => el("option", { value }, inWords(value)));
  const input = options.length ? el("select", {}, options) : el("input", { autocomplete: "off" });
  $("answer-box").replaceChildren(Object.assign(input, { id: "answer", value: usual }));
  input.focus();
}

function stopAsking() {
  if ($("dice-form").contains(document.activeElement)) $("real-dice").focus({ preventScroll: true });
  if ($("question-form").contains(document.activeElement)) $("roll").focus({ preventScroll: true });
  $("dice-form").hidden = $("question-form").hidden = true;
  waiting = null;
}

$("roll-form").onsubmit = (event) => {
  event.preventDefault();
  roll(request());
};
$("real-dice").onclick = () => roll(request(), { dice: [] });
$("again").onclick = () => roll(last);
$("cancel-dice").onclick = $("cancel-question").onclick = stopAsking;
$("detail").onchange = showTrace;
$("dice-form").onsubmit = (event) => {
  event.preventDefault();
  const faces = $("faces").value.match(waiting.digits ? /[^\s,;+]/g : /[^\s,;+]+/g) ?? [];
  if (faces.length === waiting.count) roll(waiting.asked, { ...waiting.given, dice: [...waiting.given.dice, ...faces] });
  else showFault($("roll-fault"), { refused: `That takes ${waiting.count}, each ${waiting.allowed}.` });
};
$("question-form").onsubmit = (event) => {
  event.preventDefault();
  roll(waiting.asked, { ...waiting.given, answers: [...(waiting.given.answers ?? []), $("answer").value] });
};

onState((state) => state.scene?.last && offerAgain(state.scene.last));
