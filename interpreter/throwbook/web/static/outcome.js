// Shows the last roll's outcome, also after a reload, and whether it has been undone.

import { $, fill, styledLines, unstyled } from "./dom.js";
import { onState, store } from "./store.js";

/** @import { Rolled, RollRequest, Styled } from "./shapes.js" */
/** @typedef {Rolled & {asked: RollRequest}} Outcome */

const detail = $("detail", HTMLInputElement);
const storageKey = () => `outcome in ${store.state.folder}`;

/** @type {Outcome | null} */
let outcome = null;

export const lastAsked = () => outcome?.asked ?? null;

/** Padding that lines up columns in a terminal only leaves holes in a proportional font. @param {Styled} lines @returns {Styled} */
const unpadded = (lines) => lines.map((spans) => spans.map(([text, style]) => [style === "strong" ? text.trimEnd() : text, style]));

function show() {
  const undone = Boolean(outcome?.entry?.undone);
  $("headline").className = outcome ? (undone ? "undone" : "") : "faint";
  const headline = outcome?.headline ?? "Nothing has been rolled yet.";
  if ($("headline").textContent !== headline) $("headline").textContent = headline;
  $("undone").hidden = !undone;
  $("account").textContent = outcome?.entry?.account ?? "";
  $("trace").hidden = !outcome?.trace.length;
  $("detail-label").hidden = !outcome?.detail.length;
  const lines = detail.checked && outcome?.detail.length ? outcome.detail : outcome?.trace;
  fill($("trace"), styledLines(unpadded(lines ?? [])));
}

/** @param {Outcome} next */
export function showOutcome(next) {
  outcome = next;
  show();
  $("headline").scrollIntoView({ block: "nearest" });
  try {
    sessionStorage.setItem(storageKey(), JSON.stringify(outcome));
  } catch {
    // It is too long to keep. A scene's log still has it.
  }
}

/** The log has the last word, since a command may have rolled, or undone. */
onState(({ scene, kinds, rules }) => {
  outcome ??= JSON.parse(sessionStorage.getItem(storageKey()) ?? "null");
  if (scene?.last) {
    const { entry, rule, dm, presets } = scene.last;
    const inputs = { ...scene.last.inputs };
    for (const { name, kind } of rules.find((each) => each.name === rule)?.inputs ?? []) {
      const preset = kind && presets.includes(name) && kinds[kind].presets.find((each) => each.bare === inputs[name]);
      if (preset) inputs[name] = preset.name;
    }
    const [headline = "", ...lines] = entry.lines;
    const own = outcome?.entry?.number === entry.number && outcome.entry.lines.join() === entry.lines.join() && outcome;
    const told = own || { headline, trace: unstyled(lines), detail: [] };
    outcome = { ...told, entry, asked: { rule, inputs, dm: dm ? String(dm) : "", words: "" } };
  } else if (outcome?.entry && !scene?.problems.length) {
    outcome = null;
  }
  show();
});

detail.onchange = show;
