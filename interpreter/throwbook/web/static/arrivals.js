// Takes packs and tables that are chosen or dropped on the page.

import { $, el, notice, showFault } from "./dom.js";
import { ask, refresh } from "./store.js";
import { findings } from "./verdicts.js";

/** @typedef {[path: string, file: File][]} Files */

const MOST_BYTES = 16_000_000;
const MOST_FILES = 20_000;
const MOST_TOLD = 30;
const OF_A_PACK = /(^|\/)pack\.ya?ml$|^[^/]*\.zip$|\.rules(\.json|\.txt)?$/i;
const CLUTTER = /(^|\/)(\.|~\$|__MACOSX\/)/;
const MEDIA = /\.(png|jpe?g|gif|webp|svg|pdf|mp[34]|ogg|webm|wav)$/i;

const input = (/** @type {string} */ id) => $(id, HTMLInputElement);
const [told, account] = [$("arrived"), $("import-account")];
const importing = $("importing", HTMLDetailsElement);
const importButton = $("import", HTMLButtonElement);
/** @type {Files} */
let tables = [];

/** @param {Blob} file @returns {Promise<string>} */
const inBase64 = (file) => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
  reader.onerror = () => reject(reader.error);
  reader.readAsDataURL(new Blob([file]));
});

/** @param {HTMLElement} box @param {unknown} error */
const showUnread = (box, error) => box.replaceChildren(notice(`That could not be read, and nothing was added. ${error}`));

/** @param {string} action @param {Files} files @param {object} request @param {HTMLElement} box */
async function send(action, files, request, box) {
  // Only the names of pictures and the like are needed, to say that they were left out.
  const contents = files.map(([path, file]) => (MEDIA.test(path) ? new Blob() : file));
  if (files.length > MOST_FILES || contents.reduce((sum, file) => sum + file.size, 0) > MOST_BYTES) {
    box.replaceChildren(notice(`That is more than the limit of ${MOST_FILES.toLocaleString("en")} files or ${MOST_BYTES.toLocaleString("en")} bytes.`));
    return false;
  }
  box.replaceChildren(el("p", { className: "faint" }, "Reading…"));
  const texts = await Promise.all(contents.map(inBase64));
  const answer = await ask(action, { ...request, files: Object.fromEntries(files.map(([path], index) => [path, texts[index]])) });
  if (showFault(box, answer)) return false;
  const lines = answer.told.map((/** @type {string} */ line) => el("p", {}, line));
  const rest = lines.splice(MOST_TOLD);
  box.append(el("div", {}, lines,
    rest.length > 0 && el("details", {}, el("summary", {}, `And ${rest.length} more`), rest),
    answer.problems_found?.length > 0 && findings(answer.problems_found)));
  await refresh();
  return answer.written;
}

/** @param {Files} files */
function holdTables(files) {
  tables = files;
  $("import-files").textContent = files.length > 1 ? `${files.length} files, from ${files[0][0]} on` : files[0]?.[0] ?? "";
  $("import-held").hidden = !files.length;
}

/** Packs are added at once. Anything else may be tables, which first need a name. @param {Files} all */
async function take(all) {
  const files = all.filter(([path]) => !CLUTTER.test(path));
  location.hash = "#variants";
  if (!files.length) {
    told.replaceChildren(notice("There are no files in that, or only hidden ones."));
  } else if (files.some(([path]) => OF_A_PACK.test(path))) {
    await send("add_packs", files, {}, told);
    told.scrollIntoView({ block: "nearest" });
  } else {
    holdTables(files);
    told.replaceChildren();
    account.replaceChildren();
    importing.open = true;
    input("import-name").value = files[0][0].split("/")[0].replace(/\.\w+$/, "");
    requestAnimationFrame(() => input("import-name").focus());
  }
}

/** @param {FileSystemEntry} entry @param {Files} files */
async function walk(entry, files) {
  const path = entry.fullPath.slice(1);
  if (CLUTTER.test(path) || files.length > MOST_FILES) return;
  if (entry.isFile) {
    files.push([path, await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject))]);
    return;
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @returns {Promise<FileSystemEntry[]>} */
  const batch = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let entries = await batch(); entries.length; entries = await batch()) {
    for (const each of entries) await walk(each, files);
  }
}

/** @param {DataTransfer} transfer */
async function dropped(transfer) {
  // The items are gone once the event is over.
  const items = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  /** @type {Files} */
  const files = [];
  for (const { entry, file } of items) {
    if (entry?.isDirectory) await walk(entry, files);
    else if (file) files.push([file.name, file]);
  }
  await take(files);
}

addEventListener("dragover", (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
});
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  dropped(event.dataTransfer).catch((error) => showUnread(told, error));
});

for (const sort of ["files", "folder"]) {
  const chooser = input(`chosen-${sort}`);
  $(`choose-${sort}`).onclick = () => chooser.click();
  chooser.onchange = async () => {
    await take([...chooser.files ?? []].map((file) => [file.webkitRelativePath || file.name, file])).catch((error) => showUnread(told, error));
    chooser.value = "";
  };
}

$("import-forget").onclick = () => holdTables([]);
$("import-form").onsubmit = async (event) => {
  event.preventDefault();
  const [name, pasted] = [input("import-name").value, $("import-pasted", HTMLTextAreaElement).value];
  /** @type {Files} */
  const files = pasted.trim() ? [...tables, [`${name}.txt`, new File([pasted], "")]] : tables;
  const encoding = $("import-encoding", HTMLSelectElement).value;
  if (!files.length || (encoding && pasted.trim())) {
    account.replaceChildren(notice(files.length ? 'For pasted text, leave Saved by at "Most programs".' : "Choose or drop files, or paste a table."));
    return;
  }
  importButton.disabled = true;
  const request = { name, encoding, formula: input("import-formula").value, each_column: input("import-columns").checked };
  if (await send("import_tables", files, request, account).catch((error) => showUnread(account, error))) {
    holdTables([]);
    $("import-form", HTMLFormElement).reset();
  }
  importButton.disabled = false;
};
