// Text from packs and scenes only ever becomes text nodes: nothing on this page parses HTML.

export const $ = (id) => document.getElementById(id);

export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child !== null && child !== undefined && child !== false && child !== ""));
  return node;
}

export const button = (text, onclick, className = "") => el("button", { type: "button", onclick, className }, text);
export const faint = (text) => el("p", { className: "faint" }, text);
export const notice = (...children) => el("div", { className: "notice" }, ...children);

export function inWords(name) {
  const words = name.replace(/[_.]/g, " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Lines of [text, style] spans. A line that wraps hangs from its own indentation. */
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
    line.style.setProperty("--indent", indent);
    return line;
  });
}

export const where = (problem) => (problem.file ? `${problem.file}, line ${problem.line}: ` : "");

/** Shows why an answer is not what was asked for, or clears the box. True if there was a fault. */
export function showFault(box, answer, ...extras) {
  const texts = answer.refused ? [answer.refused] : (answer.problems ?? []).map((each) => where(each) + each.message);
  box.replaceChildren(...(texts.length ? [notice(texts.map((text) => el("p", {}, text)), ...extras)] : []));
  return texts.length > 0;
}
