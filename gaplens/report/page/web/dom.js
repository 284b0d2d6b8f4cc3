// Builds elements. Nothing is ever parsed from markup, so users' text stays text.

/** @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes?: object, ...children: Child[]) => HTMLElementTagNameMap[Tag]} */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  return fill(node, children);
}

/** Replaces a node's children. Nested lists are flattened, and falsy items are skipped. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

/** @returns {any} An element that page.html always has. */
export const byId = (id) => document.getElementById(id);

/** @returns {any[]} */
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** Text in which the parts between backticks become code elements. */
export const prose = (text) =>
  text.split("`").map((part, at) => (at % 2 ? el("code", {}, part) : part));

export const paragraph = (/** @type {Child[]} */ ...children) => el("p", {}, children);
export const note = (/** @type {Child[]} */ ...children) => el("p", { class: "note" }, children);
export const definitions = (/** @type {string[][]} */ pairs) =>
  el("dl", {}, pairs.map(([term, meaning]) => [el("dt", {}, term), el("dd", {}, prose(meaning))]));
export const link = (href, text) => el("a", { href }, text);
export const action = (text, onclick, attributes) =>
  el("button", { type: "button", class: "link", onclick, ...attributes }, text);

export function showDialog(title, ...children) {
  const [dialog] = document.getElementsByTagName("dialog");
  const close = el("button", { class: "link" }, "Close");
  const heading = el("h2", { id: "dialog-title" }, title);
  fill(dialog, el("form", { method: "dialog" }, close), heading, children);
  if (!dialog.open) dialog.showModal();
  close.focus();
}

export function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  el("a", { href, download: name }).click();
}
