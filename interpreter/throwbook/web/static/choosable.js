// What can be chosen from the scene: its cards, its groups, and the nameless things that cards hold.

import { things } from "./store.js";

/** @typedef {{name: string, title: string, kind: string, group?: boolean}} Choosable */

/** Those whose members are all of one kind. @returns {(Choosable & {size: number})[]} */
export function groups() {
  return [...new Set(things().flatMap((card) => card.groups))].flatMap((name) => {
    const members = things().filter((card) => card.groups.includes(name));
    const { kind } = members[0];
    const group = { name, title: `${name} (each of ${members.length})`, kind, group: true, size: members.length };
    return members.every((card) => card.kind === kind) ? [group] : [];
  });
}

/** @returns {Choosable[]} */
export function choosable() {
  const cards = things().map(({ name, own_title, kind }) => ({ name, title: own_title || name, kind }));
  const held = things().flatMap((card) => card.inside.map(({ name, title, kind }) => ({ name, title: `${card.name}: ${title}`, kind })));
  return [...cards, ...groups(), ...held];
}

/** The fields of what a name stands for: of one thing, or of each of a group. @param {string | undefined} name */
export function valuesOf(name = "") {
  const all = [...things().filter((card) => card.groups.includes(name)), ...things().flatMap((card) => [card, ...card.inside].filter((each) => each.name === name))];
  return all.map((each) => each.values);
}
