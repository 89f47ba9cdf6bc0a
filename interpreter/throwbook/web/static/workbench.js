// Edits one house rule, checks it as it is typed, and keeps in step with the file on disk.

import { effectPanels } from "./charts.js";
import { $, button, el, notice, showFault, where } from "./dom.js";
import { ask, onState, refresh, store } from "./store.js";

const source = $("source");
let saved = { name: "", text: "", version: "" };
let faultyLines = new Set();

const fileName = () => $("file-name").value.trim().replace(/(\.rules)?$/i, ".rules");
const isDirty = () => source.value !== saved.text;
const variant = () => store.state.variants.find((each) => each.label.split(/[\\/]/).pop() === saved.name);

export const effect = effectPanels($("workbench-effect"), "try_draft", () => ({ name: fileName(), text: source.value }), (answer) => {
  const found = answer.problems_found ?? answer.problems ?? [];
  faultyLines = new Set(found.filter((each) => each.own).map((each) => each.line));
  $("problems").replaceChildren(...(found.length ? found.map(problemItem) : [el("li", { className: "good" }, "No problems.")]));
  showGutter();
});

function problemItem(problem) {
  const severity = el("span", { className: problem.severity === "warning" ? "warn" : "bad" }, `${problem.severity ?? "error"} `);
  const place = problem.own ? button(`Line ${problem.line}`, () => goTo(problem), "quiet") : where(problem);
  return el("li", {}, severity, place, ` ${problem.message}`);
}

function goTo({ line, column }) {
  const offset = source.value.split("\n").slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, column - 1);
  source.focus();
  source.setSelectionRange(offset, offset);
}

function showGutter() {
  const numbers = source.value.split("\n").map((_, index) => index + 1);
  $("gutter").replaceChildren(...numbers.map((n) => el("div", faultyLines.has(n) ? { className: "bad" } : {}, `${faultyLines.has(n) ? "▶ " : ""}${n}`)));
  $("gutter").scrollTop = source.scrollTop;
}

function showStatus() {
  $("save-state").textContent = isDirty() ? "Not saved" : saved.version ? "Saved" : "";
  $("use-file").hidden = !saved.version || !variant() || variant().on;
  $("open-file").value = saved.version ? saved.name : "";
}

function edited() {
  showGutter();
  showStatus();
  if (!$("workbench-view").hidden) effect.update();
}

function show(name, { text, version }) {
  saved = { name, text, version };
  $("file-name").value = name;
  source.value = text;
  $("conflict").replaceChildren();
  edited();
}

function startNew() {
  const example = store.state.rules.find((rule) => !rule.helper)?.name ?? "some_rule";
  const names = Array.from({ length: 99 }, (_, index) => `house${index ? `-${index + 1}` : ""}.rules`);
  const text = `# Name a rule, then add, replace or remove its parts. For example:\n#\n# amend ${example}\n#   add DM luck: +1\n\n`;
  show(names.find((name) => !store.state.files.includes(name)), { text, version: "" });
}

/** The other version is shown in full before it can be overwritten. */
function showConflict(name, theirs) {
  const overwrite = () => save(theirs.version);
  $("conflict").replaceChildren(notice(
    el("p", {}, theirs.version ? `${name} on disk is not the version that you were editing. It now says:` : `${name} is no longer on disk.`),
    theirs.version && el("pre", { tabIndex: 0 }, theirs.text),
    theirs.version && button("Load that version", () => show(name, theirs)),
    button(theirs.version ? "Overwrite it with mine" : "Save mine again", overwrite)));
}

async function save(version = fileName() === saved.name ? saved.version : "") {
  const [name, text] = [fileName(), source.value];
  const answer = await ask("save_file", { name, text, version });
  if (answer.problems?.[0].code === "would-overwrite") return showConflict(name, await ask("open_file", { name }));
  if (showFault($("conflict"), answer)) return;
  saved = { name, text, version: answer.version };
  await refresh();
}

async function followDisk() {
  const before = saved;
  const theirs = await ask("open_file", { name: before.name });
  if (saved !== before || showFault($("conflict"), theirs) || theirs.version === saved.version) return;
  if (theirs.text === source.value && theirs.version) saved = { name: saved.name, ...theirs };
  else if (isDirty() || !theirs.version) showConflict(saved.name, theirs);
  else show(saved.name, theirs);
}

onState((state) => {
  $("open-file").replaceChildren(el("option", { value: "" }, "A new house rule"), ...state.files.map((value) => el("option", { value }, value)));
  if (!saved.name) startNew();
  else if (saved.version) followDisk();
  edited();
});

$("open-file").onchange = async () => {
  const name = $("open-file").value;
  if (isDirty() && !confirm("Discard what you have not saved?")) return showStatus();
  if (!name) return startNew();
  const answer = await ask("open_file", { name });
  if (!showFault($("conflict"), answer)) show(name, answer);
};
$("save").onclick = () => save();
$("use-file").onclick = async () => {
  if (!showFault($("conflict"), await ask("tick", { label: variant().label, on: true }))) await refresh();
};
$("file-name").oninput = source.oninput = edited;
source.onscroll = () => ($("gutter").scrollTop = source.scrollTop);
source.onkeydown = (event) => {
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    save();
  }
};
addEventListener("beforeunload", (event) => isDirty() && event.preventDefault());
