// Switches between the three views, and shows what concerns them all.

import { $, el, notice, where } from "./dom.js";
import { chosenRoll } from "./form.js";
import "./rolling.js";
import "./scene.js";
import { onState, refresh, store, watch } from "./store.js";
import { effect as variants } from "./variants.js";
import { effect as workbench } from "./workbench.js";

function showView() {
  const links = [...document.querySelectorAll("nav a")];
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
  $("banners").replaceChildren(
    ...(store.offline ? [notice(store.offline[0].message)] : []),
    ...(broken.length ? [notice(el("b", {}, "A rules file is broken, so the last good rules are still in use."), broken)] : []),
    ...state.notices.map((text) => notice(text)));
});

addEventListener("hashchange", showView);
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, textarea") && !$("play-view").hidden) {
    event.preventDefault();
    $("search").focus();
  }
});

await refresh();
showView();
watch();
