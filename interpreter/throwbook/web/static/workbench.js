// Keeps the parts of the Workbench in step with the house rule, while they are in view.

import { $ } from "./dom.js";
import { request } from "./form.js";
import { onState } from "./store.js";
import { review } from "./workbench-editor.js";
import { listExamples } from "./workbench-examples.js";
import "./workbench-help.js";
import { compare, takeRoll } from "./workbench-roll.js";
import { layOut, showSubject } from "./workbench-rule.js";
import { onText } from "./workbench-text.js";

let followed = "";

function update() {
  if ($("workbench-view").hidden) return;
  review();
  layOut();
  compare();
  listExamples();
}

/** Starts from the rule that is set up under Play. @param {{ of: string }} chosen */
function follow({ of }) {
  const roll = request();
  if (!roll || JSON.stringify([roll, of]) === followed) return;
  followed = JSON.stringify([roll, of]);
  takeRoll(roll, of);
  showSubject(roll.rule);
}

export const effect = { follow, update };

onText(update);
onState(update);
