// Opens, saves, renames and deletes house rules, and keeps in step with the file on disk.

import { $, button, el, notice, showFault } from "./dom.js";
import { ask, onState, refresh, store } from "./store.js";
import { draftOf, dropDraft, keepDraft, keepDraftsOf, lastOpen, noteOpen, unsavedNames } from "./workbench-drafts.js";
import { earlierTexts, onText, setText, source, startText } from "./workbench-text.js";

/** @typedef {import("./workbench-drafts.js").OnDisk} OnDisk */

const NO_FILE = { text: "", version: "", unreadable: "" };
const nameBox = $("file-name", HTMLInputElement);
const chooser = $("open-file", HTMLSelectElement);
export const messages = $("conflict");

let name = "";
/** @type {OnDisk} */
let seen = NO_FILE;
let isKept = true;
let queue = Promise.resolve();

/** What the server needs to know of the house rule in hand. */
export const draft = () => ({ name: name || "house.rules", text: source.value });
const typedName = () => (nameBox.value === name ? name : nameBox.value.trim().replace(/(\.rules)?$/i, (ending) => ending || ".rules"));
const isDirty = () => source.value !== seen.text;
const isInPlay = () => store.state.variants.some((each) => each.on && each.label.split(/[\\/]/).pop() === name);
const allNames = () => [...new Set([...store.state.files, ...unsavedNames(), ...(name ? [name] : [])])].sort();

/** File work goes one piece at a time, so that no answer is taken for another file's. @param {() => Promise<unknown>} work */
export const inTurn = (work) => void (queue = queue.then(work).then(showStatus, reportError));

function showStatus() {
  if (!name) return;
  isKept = keepDraft(name, { text: source.value, seen, earlier: earlierTexts() });
  noteOpen(name);
  const unsaved = unsavedNames();
  const labels = allNames().map((each) => (unsaved.includes(each) ? `${each} (not saved)` : each));
  if (labels.join() !== [...chooser.options].slice(0, -1).map((each) => each.label).join()) {
    const options = allNames().map((value, index) => el("option", { value, label: labels[index] }, labels[index]));
    chooser.replaceChildren(...options, el("option", { value: "" }, "A new house rule…"));
  }
  chooser.value = name;
  const saved = isInPlay() ? "Saved, and in play" : "Saved";
  $("save-state").textContent = isDirty() ? "Not saved" : seen.unreadable ? "Cannot be read" : seen.version ? saved : "";
  $("use-file").hidden = isInPlay() || !source.value.trim();
  $("rename-file").hidden = !seen.version || typedName() === name;
  $("save").textContent = seen.version && typedName() !== name ? "Save a copy" : "Save";
}

/** @param {string} newName @param {OnDisk} file */
function adopt(newName, file) {
  nameBox.value = name = newName;
  seen = file;
  messages.replaceChildren();
}

/** @param {string} wanted */
async function open(wanted) {
  if (!isKept && isDirty() && !confirm("This browser cannot keep what you have not saved. Discard it?")) return;
  const answer = await ask("open_file", { name: wanted });
  if (showFault(messages, answer)) return;
  const kept = draftOf(wanted);
  // Text that was saved and then deleted, like text that was never saved, is only here.
  const resumed = kept && (kept.text !== kept.seen.text || !answer.version) ? kept : { text: answer.text, seen: answer };
  adopt(wanted, resumed.seen);
  startText(resumed.text, kept?.earlier ?? []);
  follow(answer);
}

function freeName() {
  let number = 1;
  const candidate = () => `house${number > 1 ? `-${number}` : ""}.rules`;
  while (allNames().includes(candidate())) number++;
  return candidate();
}

/** @param {OnDisk} theirs */
function follow(theirs) {
  if (theirs.unreadable) return showUnreadable(name, theirs);
  if (theirs.version === seen.version) return;
  if (!theirs.version) {
    seen = NO_FILE;
    messages.replaceChildren(notice(el("p", {}, `${name} is no longer on disk. Its text is still here, and Save puts it back.`)));
  } else if (isDirty() && theirs.text !== source.value) {
    showConflict(name, theirs);
  } else {
    load(name, theirs);
  }
}

/** @param {string} which @param {OnDisk} theirs */
function load(which, theirs) {
  adopt(which, theirs);
  setText(theirs.text);
}

/** @param {string} which @param {OnDisk} theirs */
function showUnreadable(which, theirs) {
  if (which === name) seen = theirs;
  messages.replaceChildren(notice(
    el("p", {}, `${which} cannot be read. ${theirs.unreadable} If you replace or delete it, it is kept beside the others as a .bak file.`),
    button("Replace it with the text here", () => inTurn(() => saveAs(which, theirs.version)))));
}

/** The other version is shown in full before it can be overwritten. @param {string} which @param {OnDisk} theirs */
function showConflict(which, theirs) {
  const overwrite = () => {
    const mine = source.value;
    // Theirs becomes a step that Undo can reach.
    setText(theirs.text);
    setText(mine);
    return saveAs(which, theirs.version);
  };
  messages.replaceChildren(notice(
    el("p", {}, `${which} on disk is not the version that you were editing. It now says:`),
    el("pre", { tabIndex: 0 }, theirs.text),
    button("Load that version", () => inTurn(async () => (which === name ? load(which, theirs) : open(which)))),
    button("Overwrite it with mine", () => inTurn(overwrite))));
}

/** @param {string} which @param {string} version @returns {Promise<boolean>} */
async function saveAs(which, version) {
  const answer = await ask("save_file", { name: which, text: source.value, version });
  if (answer.problems?.[0].code === "would-overwrite") {
    const theirs = await ask("open_file", { name: which });
    if (showFault(messages, theirs)) return false;
    if (!theirs.version) return saveAs(which, "");
    (theirs.unreadable ? showUnreadable : showConflict)(which, theirs);
    return false;
  }
  if (showFault(messages, answer)) return false;
  await moveTo(which, answer);
  return true;
}

/** The text in hand now belongs to another file. @param {string} which @param {OnDisk} file */
async function moveTo(which, file) {
  if (which !== name) {
    const displaced = draftOf(which);
    if (displaced && displaced.text !== displaced.seen.text) earlierTexts().push(displaced.text);
    dropDraft(name);
  }
  adopt(which, file);
  setText(source.value, [source.selectionStart, source.selectionEnd]);
  await refresh();
}

/** Whether the file on disk now says what the editor does. */
export const save = () => saveAs(typedName(), typedName() === name && !seen.unreadable ? seen.version : "");

async function use() {
  if ((await save()) && !showFault(messages, await ask("use_file", { name }))) await refresh();
}

async function rename() {
  const to = typedName();
  if (!showFault(messages, await ask("rename_file", { name, to }))) await moveTo(to, seen);
}

async function remove() {
  const [gone, text, wasReadable] = [name, source.value, !seen.unreadable];
  const answer = seen.version ? await ask("delete_file", { name, version: seen.version }) : {};
  if (showFault(messages, answer)) return;
  seen = NO_FILE;
  setText("");
  const bringBack = async () => {
    setText(text);
    nameBox.value = gone;
    if (!(await save()) || !answer.examples) return;
    if (!showFault(messages, await ask("restore_examples", { name: gone, from: answer.examples }))) await refresh();
  };
  const examples = answer.examples ? ` Its examples are kept in ${answer.examples}.` : "";
  const told = (wasReadable ? `${gone} is deleted.` : `${gone} is now a .bak file.`) + examples;
  messages.replaceChildren(notice(el("p", {}, told), wasReadable && button("Bring it back", () => inTurn(bringBack))));
  await refresh();
}

async function followDisk() {
  if (!name) {
    keepDraftsOf(store.state.folder);
    return open(allNames().includes(lastOpen()) || draftOf(lastOpen())?.text ? lastOpen() : freeName());
  }
  const theirs = seen.version && (await ask("open_file", { name }));
  if (theirs && !theirs.problems) follow(theirs);
}

onState(() => inTurn(followDisk));
onText(showStatus);
nameBox.oninput = showStatus;
chooser.onchange = () => {
  const wanted = chooser.value || freeName();
  inTurn(() => open(wanted));
};
$("save").onclick = () => inTurn(save);
$("use-file").onclick = () => inTurn(use);
$("rename-file").onclick = () => inTurn(rename);
$("delete-file").onclick = () => inTurn(remove);
addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || $("workbench-view").hidden) return;
  event.preventDefault();
  inTurn(save);
});
addEventListener("beforeunload", (event) => isDirty() && !isKept && event.preventDefault());
