// The scene's cards and log.

import { change } from "./changing.js";
import { groups } from "./choosable.js";
import { $, button, el, faint, fill, inWords, notice, showFault, styledLines, unstyled } from "./dom.js";
import { pickButton } from "./picking.js";
import { latest, onState } from "./store.js";
import { addThing, editThing } from "./thing-dialog.js";

/** @import { Card, Held, Log, Logged, Reply } from "./shapes.js" */

const MORE_ENTRIES = 200;

/** The folds that are open, which stay so when they are drawn again. @type {Set<string>} */
const unfolded = new Set();
let entriesWanted = 0;

/** @param {string} key @param {HTMLElement} summary @param {HTMLElement} body */
function fold(key, summary, body) {
  const box = el("details", { open: unfolded.has(key) }, summary, body);
  box.ontoggle = () => (box.open ? unfolded.add(key) : unfolded.delete(key));
  return box;
}

/** @param {string} name @param {string} label @param {Held} [editable] */
function tools(name, label, editable) {
  const edit = editable && Object.assign(button("Edit", () => editThing(editable), "quiet"), { ariaLabel: `Edit ${label}` });
  return el("span", { className: "card-tools" }, pickButton("actor", name, label), pickButton("target", name, label), edit);
}

/** @param {string} name @param {string} what @param {HTMLElement} buttons */
const top = (name, what, buttons) => el("div", { className: "top" }, el("span", {}, el("b", {}, name), " ", el("span", { className: "faint" }, what)), buttons);
/** @param {Held} thing */
const glance = (thing) => thing.glance.length > 0 && el("p", {}, thing.glance.join(", "));

/** @param {Card} thing */
function card(thing) {
  const rest = [thing.details.join(", "), ...thing.holds].filter(Boolean).join("; ");
  const inside = thing.inside.map((held) => el("li", {}, top(inWords(held.title), "", tools(held.name, `${thing.name}: ${held.title}`, held)), glance(held)));
  return el("li", {},
    top(thing.own_title || thing.name, thing.title, tools(thing.name, thing.name, thing)), glance(thing), rest && faint(rest),
    inside.length > 0 && fold(`in ${thing.name}`, el("summary", {}, `Inside ${thing.name}`), el("ul", {}, inside)));
}

/** A group's card comes before its first member's. @param {Card[]} cards */
function dealt(cards) {
  const leaders = groups().map((group) => ({ group, first: cards.find((each) => each.groups.includes(group.name)) }));
  return cards.flatMap((each) => [
    ...leaders.filter(({ first }) => first === each).map(({ group }) => el("li", {}, top(group.name, `Group of ${group.size}`, tools(group.name, group.name)))),
    card(each),
  ]);
}

/** @param {Logged} entry */
function logEntry({ number, account, lines, action, undone }) {
  const mark = undone && el("span", { className: "mark" }, "Undone");
  const className = undone ? "undone" : "";
  if (action !== "roll") return el("li", { className: "faint" }, mark, el("span", { className }, [account, ...lines].join(". ")));
  const summary = el("summary", {}, mark, el("span", { className }, `${account}: `, el("b", {}, lines[0])));
  return el("li", {}, fold(`entry ${number}`, summary, el("pre", {}, styledLines(unstyled(lines.slice(1))))));
}

/** @param {Reply<Log>} answer */
function showLog({ log, earlier }) {
  if (!log) return;
  fill($("log"), log.map(logEntry));
  $("earlier").hidden = !earlier;
}
const askLog = latest("log", 0, showLog);

onState(({ scene, examples }) => {
  $("no-scene").hidden = Boolean(scene);
  $("scene-body").hidden = $("history").hidden = !scene;
  fill($("examples"), examples.map((example) => button(inWords(example), () => change("start_scene", { example }))));
  if (!scene) return;
  showFault($("scene-fault"), scene);
  const notices = scene.notices.map((text) => notice(text));
  const summary = el("summary", {}, `${notices.length} notes about this scene`);
  $("scene-fault").append(...(notices.length > 2 ? [fold("notices", summary, el("div", {}, notices))] : notices));
  $("undo", HTMLButtonElement).disabled = !scene.undo;
  $("redo", HTMLButtonElement).disabled = !scene.redo;
  fill($("cards"), dealt(scene.cards));
  if (entriesWanted) askLog({ count: entriesWanted });
  else showLog(scene);
});

$("earlier").onclick = () => askLog({ count: (entriesWanted += MORE_ENTRIES) });
$("undo").onclick = () => change("undo");
$("redo").onclick = () => change("redo");
$("start-scene").onclick = () => change("start_scene");
$("add-thing").onclick = () => addThing();
