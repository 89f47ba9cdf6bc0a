// Talks to the server, and holds what it last said.

/** @import { Problem, State } from "./shapes.js" */

/** Nothing but `main.js` runs before there is a state. @type {{state: State, offline: Problem[] | false}} */
export const store = { state: /** @type {never} */ (null), offline: false };
/** @type {((state: State) => void)[]} */
const listeners = [];

/** The caller says what shape the answer has. @param {string} action @param {object} request @param {AbortSignal} [signal] @returns {Promise<any>} */
export async function ask(action, request = {}, signal = undefined) {
  try {
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request) };
    return await (await fetch(`api/${action}`, { ...options, signal })).json();
  } catch {
    return { problems: [{ message: "Throwbook does not answer. Is it still running in the terminal?" }], lost: true };
  }
}

/**
 * Asks after a short pause, and passes on only the answer to the latest question. A null one cancels.
 * @template Answer
 * @param {string} action @param {number} pause @param {(answer: Answer) => void} onAnswer
 * @returns {(request: object | null) => void}
 */
export function latest(action, pause, onAnswer) {
  let timer = 0;
  /** @type {AbortController | undefined} */
  let controller;
  return (request) => {
    clearTimeout(timer);
    controller?.abort();
    if (request === null) return;
    const { signal } = (controller = new AbortController());
    timer = setTimeout(async () => {
      const answer = await ask(action, request, signal);
      if (!signal.aborted) onAnswer(answer);
    }, pause);
  };
}

/** @param {(state: State) => void} listener */
export const onState = (listener) => listeners.push(listener);

let refreshes = 0;
let newest = Promise.resolve();

/** Ends once the page shows a state that is at least as new as the call. */
export const refresh = () => (newest = takeState());

/** @returns {Promise<void>} */
async function takeState() {
  const mine = ++refreshes;
  const answer = await ask("state");
  if (mine !== refreshes) return newest;
  store.offline = answer.problems ?? false;
  if (!store.offline) store.state = answer;
  if (store.state) listeners.forEach((listener) => listener(store.state));
}

export async function watch() {
  if (!document.hidden && (await ask("stamp")).stamp !== (store.offline ? undefined : store.state?.stamp)) await refresh();
  setTimeout(watch, 1000);
}

export const things = () => store.state.scene?.cards ?? [];
