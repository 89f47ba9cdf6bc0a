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
  const canForce = ["undo", "redo", "remove"].includes(action) && answer.problems?.[0].code === "would-overwrite";
  const goAhead = async () => (await change(action, { ...request, force: true }, faultBox)) && faultBox.closest("dialog")?.close();
  if (showFault(faultBox, answer, canForce && button("Go ahead", goAhead))) return false;
  await refresh();
  return true;
}
