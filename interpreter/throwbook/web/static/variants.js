// Ticks packs on and off, and shows what that changes.

import { effectPanels } from "./charts.js";
import { $, el, faint, showFault } from "./dom.js";
import { ask, onState, refresh } from "./store.js";

export const effect = effectPanels($("variants-effect"), "compare", () => ({}));

async function act(action, request) {
  showFault($("tick-fault"), await ask(action, request));
  await refresh();
}

function pack({ label, name, title, description, on }) {
  const tick = el("input", { type: "checkbox", checked: on, name: label, onchange: () => act("tick", { label, on: tick.checked }) });
  return el("li", {}, el("label", { className: "tick" }, tick, el("span", {}, el("b", {}, title || name), el("small", {}, description || label))));
}

onState((state) => {
  const focused = $("packs").contains(document.activeElement) && document.activeElement.name;
  const none = el("li", {}, faint("No variants are at hand. Write one at the Workbench."));
  $("packs").replaceChildren(...(state.variants.length ? state.variants.map(pack) : [none]));
  [...$("packs").querySelectorAll("input")].find((input) => input.name === focused)?.focus();
  if (!$("variants-view").hidden) effect.update();
});
