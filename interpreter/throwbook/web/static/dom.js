// Text from packs and scenes only ever becomes text nodes: nothing on this page parses HTML.

/** @import { Faults, Problem, Styled } from "./shapes.js" */
/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {(Child | Child[])[]} Children */

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function $(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new TypeError(`The page lacks ${id}.`);
  return /** @type {T} */ (found);
}

/** @param {Children} children */
const present = (children) => children.flat().flatMap((child) => (child ? [child] : []));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Children} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...present(children));
  return node;
}

/** Replaces what a box holds. The focus stays with the control that has the same name or label. @param {Element} box @param {Children} children */
export function fill(box, ...children) {
  const key = (/** @type {Element} */ control) => control.getAttribute("name") ?? control.ariaLabel ?? control.textContent;
  const focused = box.contains(document.activeElement) && document.activeElement && key(document.activeElement);
  box.replaceChildren(...present(children));
  const twin = focused && [...box.querySelectorAll("button, input, select, summary")].find((each) => key(each) === focused);
  if (twin instanceof HTMLElement) twin.focus({ preventScroll: true });
}

/** @param {Child | Child[]} text @param {(event: MouseEvent) => unknown} onclick */
export const button = (text, onclick, className = "") => el("button", { type: "button", onclick, className }, text);
/** @param {string} text */
export const faint = (text) => el("p", { className: "faint" }, text);
/** @param {Children} children */
export const notice = (...children) => el("div", { className: "notice" }, ...children);

/** @param {string} name */
export function inWords(name) {
  const words = name.replace(/[_.]/g, " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** A line that wraps hangs from its own indentation. @param {Styled} lines */
export function styledLines(lines) {
  return lines.map((spans) => {
    const texts = spans.map(([text]) => text);
    const indent = Math.max(texts.join("").search(/\S/), 0);
    let skip = indent;
    const line = el("div", {}, spans.map(([text, className]) => {
      const shown = text.slice(skip);
      skip = Math.max(skip - text.length, 0);
      return el("span", { className }, shown);
    }));
    line.style.setProperty("--indent", String(indent));
    return line;
  });
}

/** @param {string[]} lines @returns {Styled} */
export const unstyled = (lines) => lines.map((line) => [[line, ""]]);

/** @param {Problem} problem */
export const where = (problem) => (problem.file ? `${problem.file}, line ${problem.line}: ` : "");

/**
 * Shows why an answer is not what was asked for, or clears the box. True if there was a fault.
 * @param {Element} box @param {Faults} answer @param {Children} extras
 */
export function showFault(box, answer, ...extras) {
  const texts = answer.refused ? [answer.refused] : (answer.problems ?? []).map((each) => where(each) + each.message);
  box.replaceChildren(...(texts.length ? [notice(texts.map((text) => el("p", {}, text)), ...extras)] : []));
  return texts.length > 0;
}
