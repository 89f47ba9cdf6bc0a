// Asks for a change to the scene, and shows why if it is not made.

import { $, button, showFault } from "./dom.js";
import { ask, refresh } from "./store.js";

/** @import { Faults } from "./shapes.js" */

let busy = false;

/** True if it was made. @param {string} action @param {object} request @param {Element} faultBox @returns {Promise<boolean>} */
export async function change(action, request = {}, faultBox = $("scene-fault")) {
  if (busy) return false;
  busy = true;
  /** @type {Faults} */
  const answer = await ask(action, request);
  busy = false;
  const overEdit = ["undo", "redo"].includes(action) && answer.problems?.[0].code === "would-overwrite";
  if (showFault(faultBox, answer, overEdit && button("Go ahead", () => change(action, { force: true })))) return false;
  await refresh();
  return true;
}
