// Switches between the three views, and shows what concerns them all.

import { $, el, notice, where } from "./dom.js";
import { chosenRoll } from "./form.js";
import "./odds.js";
import "./reading.js";
import "./rolling.js";
import "./scene.js";
import "./search.js";
import { onState, refresh, store, watch } from "./store.js";
import { effect as variants } from "./variants.js";
import { effect as workbench } from "./workbench.js";

function showView() {
  const links = [...$("views").querySelectorAll("a")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    link.ariaCurrent = link === current ? "page" : null;
    $(`${link.hash.slice(1)}-view`).hidden = link !== current;
  }
  const effect = { "#variants": variants, "#workbench": workbench }[current.hash];
  if (effect && store.state) {
    effect.follow(chosenRoll());
    effect.update();
  }
}

onState((state) => {
  $("in-use").textContent = state.title;
  const broken = state.broken.slice(0, 3).map((problem) => el("p", {}, where(problem) + problem.message));
  const meanwhile = state.left_out.length ? `rolls go without ${state.left_out.join(" and ")} until it is mended` : "the last good rules are still in use";
  $("banners").replaceChildren(
    ...(store.offline ? [notice(store.offline[0].message)] : []),
    ...(broken.length ? [notice(el("b", {}, `A rules file is broken, so ${meanwhile}.`), broken)] : []),
    ...state.notices.map((text) => notice(text)));
});

addEventListener("hashchange", showView);
addEventListener("keydown", (event) => {
  if (event.key === "/" && !document.activeElement?.matches("input, textarea") && !$("play-view").hidden) {
    event.preventDefault();
    $("search").focus();
  }
});
// A double click, or a key that is held down, presses a button once.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target instanceof Element && event.target.closest(":is(#play-view, #thing-dialog) button, #use-file")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);
addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && !$("play-view").hidden) event.preventDefault();
});

await refresh();
showView();
watch();
