// One card is picked to act and one as the target, and the rules that fit them are offered.

import { choosable } from "./choosable.js";
import { $, button, el, faint, fill } from "./dom.js";
import { choose, chosenRule, onForm, request } from "./form.js";
import { lastAsked } from "./outcome.js";
import { onState, store } from "./store.js";
import { addThing } from "./thing-dialog.js";

/** @import { Control, Rule, Values } from "./shapes.js" */
/** @typedef {"actor" | "target"} Part */

const PLAIN_DICE = ["1D6", "2D6"];
/** An input of this name is where a target goes, if the rule has one. */
const TARGET = "target";

/** @type {Record<Part, string>} */
const picked = { actor: "", target: "" };

/** @param {string} name */
const found = (name) => choosable().find((each) => each.name === name);

/** Gives each picked thing an input, or is null if they do not all fit. @param {Control[]} inputs @returns {Values | null} */
function cast(inputs) {
  /** @type {Values} */
  const given = {};
  const free = (/** @type {string} */ name) => inputs.filter((input) => input.kind === found(name)?.kind && !(input.name in given));
  if (picked.actor) {
    const options = free(picked.actor);
    const input = options.find((each) => each.name !== TARGET);
    if (!input) return null;
    given[input.name] = picked.actor;
  }
  if (picked.target) {
    const options = free(picked.target);
    const input = options.find((each) => each.name === TARGET) ?? options.find((each) => !each.follows);
    if (!input) return null;
    given[input.name] = picked.target;
  }
  return given;
}

/** Best first: those that aim at the target, and leave the fewest things to be chosen. */
function fitting() {
  const offers = store.state.rules.flatMap((rule) => {
    const given = rule.helper ? null : cast(rule.inputs);
    if (!given) return [];
    const open = rule.inputs.filter((input) => input.kind && !input.many && !input.optional && !input.follows && !(input.name in given));
    return [{ rule, given, misfit: 2 * Number(Boolean(picked.target) && !(TARGET in given)) + open.length }];
  });
  return offers.toSorted((a, b) => a.misfit - b.misfit);
}

/** The kinds that are made of just the two picked things, as a chase is. */
function makeable() {
  return Object.values(store.state.kinds).flatMap((kind) => {
    const parts = kind.fields.filter((field) => field.kind && field.required && !field.many);
    const given = picked.actor && picked.target && parts.length === 2 && cast(parts);
    return given ? [{ kind, given }] : [];
  });
}

/** Those that need nothing, and are not about any one thing. @param {Rule} rule */
const isForTheScene = (rule) => !rule.helper && rule.inputs.every((input) => !input.required && (!input.kind || input.many)) && rule.inputs.some((input) => input.kind);

/** @param {string} name @param {string} title @param {Values} given */
function offer(name, title, given = {}) {
  const inForm = chosenRule()?.name === name && Object.entries(given).every(([path, text]) => request()?.inputs[path] === text);
  return Object.assign(button(title, () => open(name, given)), { ariaPressed: String(inForm) });
}

/** @param {string} name @param {Values} given */
function open(name, given) {
  choose(name, given);
  $("rule-title").scrollIntoView({ block: "nearest" });
}

function show() {
  const parts = [picked.actor && `${found(picked.actor)?.title} acts`, picked.target && `${found(picked.target)?.title} is the target`].filter(Boolean);
  const start = (/** @type {string} */ name) => {
    Object.assign(picked, { actor: "", target: "" });
    pick("actor", name);
  };
  const offers = parts.length === 0 ? [] : [
    ...makeable().map(({ kind, given }) => button(`New ${kind.title.toLowerCase()}…`, () => addThing({ kind, given, onAdded: start }))),
    ...fitting().map(({ rule, given }) => offer(rule.name, rule.title, given)),
  ];
  $("picks").hidden = parts.length === 0;
  $("picked").textContent = `${parts.join(", and ")}.`;
  fill($("offers"), offers.length ? offers : faint("No rule fits."));
  const general = store.state.scene ? store.state.rules.filter(isForTheScene) : [];
  fill($("at-hand"), PLAIN_DICE.map((dice) => offer(dice, dice)), general.map((rule) => offer(rule.name, rule.title)));
  for (const each of $("cards").querySelectorAll("button")) {
    const { part, thing } = each.dataset;
    if (part === "actor" || part === "target") each.ariaPressed = String(picked[part] === thing);
  }
}

/** The form follows at once: with the rule last rolled, if that fits as well as any. @param {Part} part @param {string} name */
function pick(part, name) {
  const other = part === "actor" ? "target" : "actor";
  picked[part] = picked[part] === name ? "" : name;
  if (picked[other] === name) picked[other] = "";
  const offers = picked.actor || picked.target ? fitting() : [];
  const last = lastAsked()?.rule;
  const best = offers.find(({ rule, misfit }) => rule.name === last && misfit === offers[0].misfit) ?? offers[0];
  if (best) (picked.actor && picked.target ? open : choose)(best.rule.name, best.given);
  show();
}

/** @param {Part} part @param {string} name @param {string} title */
export function pickButton(part, name, title) {
  const text = part === "actor" ? "Act" : "Target";
  const made = el("button", { type: "button", ariaLabel: `${text}: ${title}`, ariaPressed: String(picked[part] === name), onclick: () => pick(part, name) }, text);
  Object.assign(made.dataset, { part, thing: name });
  return made;
}

onState(() => {
  if (!found(picked.actor)) picked.actor = "";
  if (!found(picked.target)) picked.target = "";
  show();
});
onForm(show);
$("unpick").onclick = () => {
  Object.assign(picked, { actor: "", target: "" });
  show();
};
