// Chooses editions, ticks packs on and off, and shows what that changes.

import "./arrivals.js";
import { effectPanels } from "./charts.js";
import { $, el, faint, showFault } from "./dom.js";
import { ask, latest, onState, refresh } from "./store.js";
import { verdictOn } from "./verdicts.js";

/** @typedef {{label: string, title: string, description: string, in_force: boolean, needed_by: string[], version: string}} Offer */
/** @typedef {{editions: Offer[][], packs: Offer[]}} Offers */

const before = $("compare-before", HTMLSelectElement);
const after = $("compare-after", HTMLSelectElement);
const panels = effectPanels($("variants-effect"), "compare", () => ({ before: before.value, after: after.value }));
before.onchange = after.onchange = () => panels.update();

/** @type {Map<string, HTMLElement>} Each row by its pack's label. */
const rows = new Map();
const fault = el("div", { id: "tick-fault", role: "alert" });
let shown = "";

/** @param {string} action @param {{label: string, on?: boolean}} request */
async function act(action, request) {
  const refused = showFault(fault, await ask(action, request));
  rows.get(request.label)?.append(fault);
  if (refused) fault.scrollIntoView({ block: "nearest" });
  // The box has been clicked, whether or not anything came of it.
  shown = "";
  await refresh();
}

/** @param {Offer} offer @param {HTMLInputElement} input @param {string} note */
function row(offer, input, note = "") {
  input.value = offer.label;
  input.checked = offer.in_force;
  const words = el("span", {}, el("b", {}, offer.title), el("small", {}, offer.description), note && el("small", {}, note));
  const item = el("li", {}, el("label", { className: "tick" }, input, words));
  if (rows.get(offer.label)?.contains(fault)) item.append(fault);
  rows.set(offer.label, item);
  return item;
}

/** @param {Offer} offer */
function pack(offer) {
  const tick = el("input", { type: "checkbox", disabled: offer.needed_by.length > 0 });
  tick.onchange = () => act("tick", { label: offer.label, on: tick.checked });
  const item = row(offer, tick, tick.disabled ? `On, because it is needed by ${offer.needed_by.join(" and ")}.` : "");
  if (offer.version) item.append(verdictOn(offer.label, offer.version));
  return item;
}

/** @param {Offer[]} family @param {number} index */
function editions(family, index) {
  const choice = (/** @type {Offer} */ offer) =>
    row(offer, el("input", { type: "radio", name: `edition-${index}`, onchange: () => act("choose_edition", { label: offer.label }) }));
  return el("fieldset", {}, el("legend", {}, family[0].title), el("ul", { className: "pack-list" }, family.map(choice)));
}

/** @param {HTMLSelectElement} select @param {Offers} offers */
function fillSide(select, offers) {
  const chosen = select.value;
  select.querySelectorAll("optgroup").forEach((group) => group.remove());
  for (const [label, each] of Object.entries({ Editions: offers.editions.flat(), "The base with one pack": offers.packs })) {
    if (each.length) select.append(el("optgroup", { label }, each.map((offer) => el("option", { value: offer.label }, offer.title))));
  }
  if ([...select.options].some((option) => option.value === chosen)) select.value = chosen;
}

/** @param {Offers} offers */
function show(offers) {
  if (!offers.packs || shown === JSON.stringify(offers)) return;
  shown = JSON.stringify(offers);
  const focused = document.activeElement instanceof HTMLInputElement && document.activeElement.closest(".pack-list") && document.activeElement.value;
  const [own, bundled] = [true, false].map((isOwn) => offers.packs.filter((offer) => Boolean(offer.version) === isOwn).map(pack));
  $("own-packs").replaceChildren(...(own.length ? own : [el("li", {}, faint("None yet. Add one, or write one at the Workbench."))]));
  $("packs").replaceChildren(...bundled);
  $("editions").replaceChildren(...offers.editions.map(editions));
  $("packs-panel").hidden = !bundled.length;
  $("editions-panel").hidden = !offers.editions.length;
  if (focused) rows.get(focused)?.querySelector("input")?.focus({ preventScroll: true });
  fillSide(before, offers);
  fillSide(after, offers);
}

const askForOffers = latest("offers", 0, show);

export const effect = {
  ...panels,
  update() {
    askForOffers({});
    panels.update();
  },
};

onState(() => {
  if (!$("variants-view").hidden) effect.update();
});
