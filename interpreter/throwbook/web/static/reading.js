// Shows the chosen rule as the book tells it, or on request as it is written.

import { $, fill, styledLines } from "./dom.js";
import { chosenRule, onForm } from "./form.js";
import { latest, onState } from "./store.js";

/** @import { Reply, Styled } from "./shapes.js" */

const fold = $("rule-text", HTMLDetailsElement);
const asWritten = $("as-written", HTMLInputElement);

const askText = latest("rule_text", 0, (/** @type {Reply<{lines: Styled}>} */ { lines = [] }) => {
  $("rule-lines").className = asWritten.checked ? "" : "prose";
  fill($("rule-lines"), styledLines(lines));
});
const read = () => askText(fold.open ? { rule: chosenRule()?.name, source: asWritten.checked } : null);

let shown = "";
onForm(() => {
  const rule = chosenRule();
  fold.hidden = !rule || Boolean(rule.plain);
  if (shown === (shown = rule?.name ?? "")) return;
  fold.open = false;
  fill($("rule-lines"));
});
onState(read);
fold.ontoggle = asWritten.onchange = read;
