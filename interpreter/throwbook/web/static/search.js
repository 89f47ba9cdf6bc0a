// Finds a rule by its name, its title or a word of its text.

import { $, button, el, fill } from "./dom.js";
import { choose, chosenRule, focusForm, onForm, ruleCalled } from "./form.js";
import { store } from "./store.js";

/** @import { Rule } from "./shapes.js" */

const MOST_SHOWN = 200;
const search = $("search", HTMLInputElement);

/** So that "bombproof" finds bomb_proof. @param {string} text */
const squashed = (text) => text.toLowerCase().replace(/[\s_-]/g, "");

function matches() {
  const words = search.value.toLowerCase().split(/[\s_-]+/).filter(Boolean);
  const typed = words.join("");
  const named = (/** @type {Rule} */ rule) => words.every((word) => squashed(rule.name + rule.title).includes(word));
  const told = (/** @type {Rule} */ rule) => words.every((word) => `${squashed(rule.name + rule.title)} ${rule.pack} ${rule.words}`.includes(word));
  const rank = (/** @type {Rule} */ rule) =>
    [squashed(rule.name) === typed, !rule.helper, named(rule), squashed(rule.name).startsWith(typed)].reduce((sum, holds) => 2 * sum + Number(!holds), 0);
  const found = store.state.rules.filter((rule) => (typed ? told(rule) : !rule.helper));
  found.sort((a, b) => rank(a) - rank(b) || a.title.localeCompare(b.title));
  const dice = ruleCalled(search.value.trim());
  return dice?.plain ? [dice, ...found] : found;
}

/** @param {Rule} rule */
function open(rule) {
  search.value = "";
  choose(rule.name);
  focusForm();
}

function showMatches(shown = !chosenRule() || search.value !== "") {
  $("matches").hidden = !shown;
  if (!shown) return;
  const items = matches().slice(0, MOST_SHOWN).map((rule) => el("li", {}, button([rule.title, el("small", {}, rule.plain ? "plain dice" : rule.name)], () => open(rule))));
  fill($("matches"), items.length ? items : el("li", { className: "faint" }, "No rule matches."));
}

onForm(() => showMatches());
search.oninput = search.onclick = () => showMatches(true);
search.onkeydown = (event) => {
  if (event.key === "Enter" && matches().length) {
    event.preventDefault();
    open(matches()[0]);
  }
  if (event.key === "Escape") showMatches(!chosenRule());
  if (event.key === "ArrowDown") {
    event.preventDefault();
    showMatches(true);
    $("matches").querySelector("button")?.focus();
  }
};
$("matches").onkeydown = (event) => {
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  const item = document.activeElement?.closest("li");
  const next = event.key === "ArrowDown" ? item?.nextElementSibling : item?.previousElementSibling;
  (next?.querySelector("button") ?? search).focus();
};
