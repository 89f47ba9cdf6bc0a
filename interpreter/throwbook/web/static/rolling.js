// Rolls the form's rule, with the computer's dice or real ones, and asks for what the roll wants on the way.

import { $, el, fill, inWords, showFault, styledLines } from "./dom.js";
import { onForm, pointAt, request, restore, rolled, ruleCalled, setOwnDM } from "./form.js";
import { lastAsked, showOutcome } from "./outcome.js";
import { ask, onState, refresh, store } from "./store.js";

/** @import { AnswerWanted, DiceWanted, Faults, Rolled, RollRequest, Styled } from "./shapes.js" */
/** @typedef {{asked: string, faces?: string[], answer?: string}} Step A throw of real dice, or an answer. */
/** @typedef {{asked: RollRequest, real: boolean, seed?: number | null, steps: Step[], again?: Again}} Attempt */
/** @typedef {{notices: string[], boxless: string[]}} Again How a roll that is repeated differs from the last. */

const faces = $("faces", HTMLInputElement);

/** A roll that has stopped to ask. @type {(Attempt & {prompt: string, dice?: DiceWanted, setting: string}) | null} */
let waiting = null;
let busy = false;

/** What the throws so far were made for. */
const setting = () => JSON.stringify([request(), store.state.title, store.state.scene?.cards]);

/** @param {Attempt} attempt */
async function roll({ asked, real, seed, steps, again }) {
  if (busy) return;
  busy = true;
  const before = setting();
  const dice = real ? steps.flatMap((step) => step.faces ?? []) : undefined;
  /** @type {Faults & Rolled & {next?: DiceWanted, question?: AnswerWanted, seed?: number | null}} */
  const answer = await ask("roll", { ...asked, dice, seed, answers: steps.flatMap((step) => step.answer ?? []) });
  busy = false;
  if (showFault($("roll-fault"), answer, again && !steps.length && whyAgainFails(again, answer))) {
    const mistyped = waiting?.asked === asked && answer.problems?.[0].code === (waiting.dice ? "dice" : "bad-input");
    if (!mistyped) stopAsking();
    $("roll-fault").scrollIntoView({ block: "nearest" });
    pointAt(answer.needs ?? [], { focus: true });
  } else if (answer.next || answer.question) {
    const prompt = answer.next ? throwInWords(answer.next) : answer.question?.text ?? "";
    waiting = { asked, real, seed: answer.seed, steps, again, prompt, dice: answer.next, setting: before };
    showSteps(steps, Boolean(answer.next));
    if (answer.next) askForDice(answer.next);
    if (answer.question) askForAnswer(answer.question);
    dropIfStale();
  } else {
    stopAsking();
    /** @type {Styled} */
    const notices = (again?.notices ?? []).map((text) => [[text, "warn"]]);
    showOutcome({ ...answer, trace: [...answer.trace, ...notices], detail: [...answer.detail, ...notices], asked });
    rolled(answer.kept ?? []);
    await refresh();
  }
}

/** @param {Again} again @param {Faults} answer */
function whyAgainFails({ notices, boxless }, answer) {
  const way = boxless.length
    ? `The last roll was given ${boxless.join(" and ")}. Change or clear that under Other inputs, and press Roll.`
    : "The last roll's inputs are back in the form. Change what no longer fits, and press Roll.";
  return [...notices, ...(answer.problems?.[0].code === "bad-input" ? [way] : [])].map((text) => el("p", {}, text));
}

/** @param {DiceWanted} wanted */
const throwInWords = ({ purpose, whose }) => (whose.length ? `${purpose} (${whose.join(", ")})` : purpose);

/** @param {Step[]} steps @param {boolean} wantsDice */
function showSteps(steps, wantsDice) {
  $("asking").hidden = false;
  $("back", HTMLButtonElement).disabled = steps.length === 0;
  $("dice-form").hidden = !wantsDice;
  $("question-form").hidden = wantsDice;
  fill($("steps"), steps.map((step) => el("li", {}, `${step.asked} `, el("b", { className: "dice" }, step.faces?.join(" ") ?? step.answer))));
}

/** @param {DiceWanted} wanted */
function askForDice(wanted) {
  $("dice-prompt").textContent = `Throw ${throwInWords(wanted)}, and type ${wanted.count === 1 ? "the face" : `the ${wanted.count} faces`}`;
  Object.assign(faces, { inputMode: wanted.digits ? "numeric" : "text", value: "" }).focus();
}

/** @param {AnswerWanted} wanted */
function askForAnswer({ text, choices, so_far, default: usual }) {
  $("so-far").hidden = so_far.length === 0;
  fill($("so-far"), styledLines(so_far));
  $("question").textContent = text;
  const options = choices.map((value) => el("option", { value }, inWords(value)));
  const input = options.length ? el("select", {}, options) : el("input", { autocomplete: "off" });
  fill($("answer-box"), Object.assign(input, { id: "answer", value: usual }));
  input.focus();
}

function stopAsking() {
  if ($("asking").contains(document.activeElement)) $(waiting?.real ? "real-dice" : "roll").focus({ preventScroll: true });
  $("asking").hidden = true;
  waiting = null;
}

function dropIfStale() {
  if (!waiting || waiting.setting === setting()) return;
  const thrown = waiting.steps.flatMap((step) => step.faces?.join(" ") ?? []).join(", ");
  stopAsking();
  showFault($("roll-fault"), { refused: `The form or the scene changed, so that roll was dropped.${thrown && ` You had thrown ${thrown}.`}` });
}

/** @param {boolean} real @param {Again} [again] */
function begin(real, again) {
  const asked = request();
  // A number box gives no text at all for what it cannot read.
  const unreadable = [...$("inputs").querySelectorAll("input")].find((box) => box.validity.badInput);
  if (unreadable) unreadable.reportValidity();
  else if (asked) roll({ asked, real, steps: [], again });
}

/** @param {Omit<Step, "asked">} step */
const goOn = (step) => waiting && roll({ ...waiting, steps: [...waiting.steps, { asked: waiting.prompt, ...step }] });

function offerAgain() {
  const last = lastAsked();
  const rule = last && ruleCalled(last.rule);
  const dm = request()?.dm;
  $("again").hidden = !rule;
  if (!last || !rule) return;
  const things = rule.inputs.filter(({ name, kind }) => kind && last.inputs[name]).map(({ name }) => name);
  // Once the form or the cards name others, the button has to say whom it means.
  const moved = things.some((name) => request()?.inputs[name] !== last.inputs[name]);
  const whom = moved ? ` (${things.map((name) => `${name}: ${last.inputs[name]}`).join(", ")})` : "";
  $("again").textContent = `Roll ${rule.name.replace(/_/g, " ")} again${dm ? `, DM ${dm.replace(/^(?=\d)/, "+")}` : ""}${whom}`;
}

/** @param {string} id @param {() => unknown} work */
function onSubmit(id, work) {
  $(id).onsubmit = (event) => {
    event.preventDefault();
    work();
  };
}

onSubmit("roll-form", () => begin(false));
onSubmit("question-form", () => goOn({ answer: /** @type {HTMLInputElement | HTMLSelectElement} */ ($("answer")).value }));
onSubmit("dice-form", () => {
  if (!waiting?.dice) return;
  const { digits, count, allowed } = waiting.dice;
  const typed = faces.value.match(digits ? /[^\s,;+]/g : /[^\s,;+]+/g) ?? [];
  if (typed.length === count) goOn({ faces: typed });
  else showFault($("roll-fault"), { refused: `That takes ${count}, each ${allowed}.` });
});
$("real-dice").onclick = () => begin(true);
$("back").onclick = () => waiting && roll({ ...waiting, steps: waiting.steps.slice(0, -1) });
$("cancel-roll").onclick = stopAsking;
$("again").onclick = () => {
  const last = lastAsked();
  if (!last || busy) return;
  const boxless = restore(last, { whole: true });
  begin(false, { notices: store.state.scene?.last?.notices ?? [], boxless });
};

onForm(dropIfStale);
onForm(offerAgain);

let opened = false;
onState(() => {
  const last = lastAsked();
  if (!opened && last) {
    setOwnDM(last.dm);
    restore(last, { whole: false });
  }
  opened = true;
  offerAgain();
});
