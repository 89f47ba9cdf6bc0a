// Keeps each file's unsaved text in the browser: for this tab, and for the next one if this is closed.

/** @typedef {{ text: string, version: string, unreadable: string }} OnDisk */
/** @typedef {{ text: string, seen: OnDisk, earlier: string[] }} Draft `seen` is the file that the text started from. */

const STEPS_KEPT = 10;
let prefix = "";

/** Another folder may be served at this address tomorrow. @param {string} folder */
export const keepDraftsOf = (folder) => (prefix = `throwbook ${folder}/`);

/** @template Result @param {() => Result} work @returns {Result | undefined} Nothing, if storage is full or forbidden. */
function withStorage(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** @param {string} key */
const stored = (key) => withStorage(() => JSON.parse(sessionStorage.getItem(prefix + key) ?? localStorage.getItem(prefix + key) ?? "null"));

/** @param {string} key @param {unknown} value */
const keep = (key, value) => withStorage(() => [sessionStorage, localStorage].forEach((each) => each.setItem(prefix + key, JSON.stringify(value))) ?? true) ?? false;

/** @param {string} name @returns {Draft | undefined} */
export const draftOf = (name) => stored(name) ?? undefined;

/** @param {string} name @param {Draft} draft @returns {boolean} Whether it could be kept. */
export const keepDraft = (name, draft) => keep(name, { ...draft, earlier: draft.earlier.slice(-STEPS_KEPT) });

/** @param {string} name */
export const dropDraft = (name) => withStorage(() => [sessionStorage, localStorage].forEach((each) => each.removeItem(prefix + name)));

/** @returns {string} */
export const lastOpen = () => stored("") ?? "";

/** @param {string} name */
export const noteOpen = (name) => keep("", name);

export function unsavedNames() {
  const names = withStorage(() => Object.keys({ ...localStorage, ...sessionStorage })) ?? [];
  return names.filter((key) => key.startsWith(prefix) && key !== prefix).map((key) => key.slice(prefix.length)).filter((name) => {
    const draft = draftOf(name);
    return draft && draft.text !== draft.seen.text;
  });
}
