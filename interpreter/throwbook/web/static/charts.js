// Charts are tables with bars beside the figures, so that nothing depends on colour or on sight.

import { el, faint, inWords, styledLines } from "./dom.js";
import { latest } from "./store.js";

/** @import { Chart, Comparison, Reply, Shift, Values } from "./shapes.js" */

/** @param {number} share */
function bar(share, className = "") {
  const node = el("div", { className: `bar ${className} ${share ? "" : "none"}` });
  node.style.width = `${share * 100}%`;
  return node;
}

/** @param {string} text */
const figure = (text, className = "") => el("td", { className: `figure ${className}` }, text);
/** @param {string} label */
const rowHeading = (label) => el("th", { scope: "row" }, label.includes(" ") ? label : inWords(label));

/** @param {Chart} chart */
export function oddsChart({ bars, more, mean, notices }) {
  const largest = Math.max(...bars.map((each) => each.share));
  const rows = bars.map((each) => el("tr", {},
    rowHeading(each.label), figure(each.percent), el("td", {}, bar(each.share / largest)),
    figure(each.exact.length <= 15 ? each.exact : "", "faint exact")));
  return [
    el("table", { className: "chart", ariaLabel: "Odds" }, el("tbody", {}, rows)),
    ...(more ? [faint(`And ${more} more.`)] : []),
    ...(mean ? [el("p", {}, `Mean ${mean}`)] : []),
    ...notices.map((text) => faint(text)),
  ];
}

/** @param {Shift[]} shifts */
function shiftChart(shifts) {
  const largest = Math.max(...shifts.flatMap((each) => [each.before[0], each.after[0]]));
  const title = (/** @type {string} */ text, key = "") => el("th", { scope: "col", className: "figure" }, key && el("span", { className: `bar key ${key}` }), text);
  const head = el("tr", {}, el("th", { scope: "col" }, "Outcome"), title("Before", "before"), title("After", "after"), title("Change"), el("td", { className: "pair" }));
  const rows = shifts.map((each) => el("tr", {},
    rowHeading(each.label), figure(each.before[1]), figure(each.after[1]), figure(each.change, each.change === "same" ? "faint" : "strong"),
    el("td", { className: "pair" }, bar(each.before[0] / largest, "before"), bar(each.after[0] / largest))));
  return el("table", { className: "chart", ariaLabel: "Odds before and after" }, el("thead", {}, head), el("tbody", {}, rows));
}

/**
 * The two panels that show what some rules change. `describe` gives the rest of each request.
 * @param {HTMLElement} box @param {string} action @param {() => object} describe @param {(filled: Values) => void} onFilled
 */
export function effectPanels(box, action, describe, onFilled = () => {}) {
  const roll = el("input", { placeholder: "A rule and its inputs, or set one up under Play", spellcheck: false });
  const of = el("input", { placeholder: "result", spellcheck: false });
  const dm = el("input", { placeholder: "0" });
  const chart = el("div");
  const changes = el("pre", { tabIndex: 0 });
  /** @param {string} title @param {Node[]} children */
  const panel = (title, ...children) => el("section", { className: "panel", ariaLabel: title }, el("h2", { className: "eyebrow" }, title), ...children);
  const question = el("div", { className: "question" }, el("label", {}, "Roll to compare", roll), el("label", {}, "Odds of", of), el("label", {}, "Your own DM", dm));
  box.append(panel("Odds before and after", question, chart), panel("What changes", changes));

  const send = latest(action, 250, (/** @type {Reply<Comparison>} */ answer) => {
    box.ariaBusy = "false";
    if (answer.filled) onFilled(answer.filled);
    if (!answer.changes) {
      chart.replaceChildren(faint(answer.problems?.[0].message ?? "Mend the problems to see the effect."));
      changes.replaceChildren();
      return;
    }
    chart.replaceChildren(answer.shifts?.length ? shiftChart(answer.shifts) : faint(answer.why_not || "Name a roll to see its odds."));
    chart.append(...(answer.notices ?? []).map((text) => faint(text)));
    changes.replaceChildren(...(answer.changes.length ? styledLines(answer.changes) : ["No rule changes."]));
  });
  const update = () => {
    box.ariaBusy = "true";
    send({ ...describe(), roll: roll.value, of: of.value, dm: dm.value.trim() });
  };
  roll.oninput = of.oninput = dm.oninput = update;

  let followed = "";
  const follow = (/** @type {{words: string, of: string, dm: string}} */ chosen) => {
    if (chosen.words && JSON.stringify(chosen) !== followed) [roll.value, of.value, dm.value, followed] = [chosen.words, chosen.of, chosen.dm, JSON.stringify(chosen)];
  };
  return { update, follow };
}
