// Says of a pack whether it is sound, how its examples did, what it changes and what it clashes with.

import { el, faint } from "./dom.js";
import { ask } from "./store.js";

/** @typedef {{file: string | null, line: number | null, source: string | null}} Place */
/** @typedef {Place & {message: string, severity: string, also: Place[]}} Finding */
/** @typedef {{name: string, file: string, line: number, differences: {what: string, expected: string, actual: string}[]}} Failure */
/**
 * @typedef {object} Verdict
 * @property {boolean} usable
 * @property {Finding[]} errors
 * @property {Finding[]} warnings
 * @property {Finding[]} clashes
 * @property {number} passed
 * @property {Failure[]} failures
 * @property {Record<string, string[]>} changes
 */

const MOST_SHOWN = 20;
/** @type {Record<string, string>} */
const CHANGE_WORDS = { changed: "Changes", added: "New", removed: "Removes" };

/** @param {number} count @param {string} one */
const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

/** @param {Place} place */
const quoted = ({ file, line, source }) =>
  el("div", {}, file && el("small", { className: "faint" }, file + (source ? `, line ${line}` : "")), source && el("code", {}, source.trim()));

/** @param {HTMLElement[]} items */
const firstOf = (items) =>
  el("ul", { className: "findings" }, items.slice(0, MOST_SHOWN), items.length > MOST_SHOWN && el("li", {}, faint(`And ${items.length - MOST_SHOWN} more.`)));

/** @param {Finding[]} found */
export const findings = (found) => firstOf(found.map((each) => el("li", {}, each.message, [each, ...each.also].map(quoted))));

/** @param {Failure} failure */
const failed = ({ name, file, line, differences }) => el("li", {},
  el("b", {}, name),
  differences.map(({ what, expected, actual }) => el("p", {}, `${what}: expected ${expected}, got ${actual}`)),
  el("small", { className: "faint" }, `${file}, line ${line}`));

/** @param {string} title @param {string} tone @param {HTMLElement} body */
const part = (title, tone, body) => el("details", { open: tone === "bad" }, el("summary", { className: tone }, title), body);

/** @param {Verdict} verdict */
function parts({ usable, errors, warnings, clashes, passed, failures, changes }) {
  const changed = Object.entries(changes);
  const examples = passed ? `${counted(passed, "example passes", "examples pass")}.` : "It has no examples.";
  const isSound = !errors.length && !clashes.length && !failures.length;
  return [
    isSound && el("p", {}, el("span", { className: "good" }, "No problems. "), examples),
    errors.length > 0 && part(`${usable ? "In its examples" : "Cannot be used"}: ${counted(errors.length, "problem")}`, "bad", findings(errors)),
    clashes.length > 0 && part("Clashes with the packs in use", "bad", findings(clashes)),
    failures.length > 0 && part(`${counted(failures.length, "example fails", "examples fail")}, ${counted(passed, "passes", "pass")}`, "bad", firstOf(failures.map(failed))),
    warnings.length > 0 && part(counted(warnings.length, "warning"), "warn", findings(warnings)),
    changed.map(([how, names]) => {
      const more = names.length > MOST_SHOWN ? ` and ${names.length - MOST_SHOWN} more` : "";
      return faint(`${CHANGE_WORDS[how]}: ${names.slice(0, MOST_SHOWN).join(", ")}${more}`);
    }),
  ].flat();
}

/** @type {Map<string, {version: string, box: HTMLElement}>} */
const known = new Map();
// One at a time, so that a folder of packs leaves the browser a connection for play.
let turn = Promise.resolve();

/** A box that fills itself. @param {string} label @param {string} version */
export function verdictOn(label, version) {
  const earlier = known.get(label);
  if (earlier?.version === version) return earlier.box;
  const box = earlier?.box ?? el("div", { className: "verdict" }, faint("Checking…"));
  known.set(label, { version, box });
  box.ariaBusy = "true";
  turn = turn.then(async () => {
    if (known.get(label)?.version !== version) return;
    const answer = await ask("verdict", { label });
    box.replaceChildren(answer.problems ? faint(answer.problems[0].message) : el("div", {}, parts(answer)));
    box.ariaBusy = "false";
  });
  return box;
}
