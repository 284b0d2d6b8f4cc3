// Where the reader is: the section in view, and the folds that are open. The URL is kept in step with both.

import { all } from "dom.js";

const [sections, folds] = [all("section"), all("[data-fold]")];

export const sectionInView = () =>
  sections.findLast((each) => each.getBoundingClientRect().top < 130) ?? sections[0];

export const place = () => ({
  section: sectionInView().id,
  open: folds.filter((each) => each.open).map((each) => each.dataset.fold).join(" ") || null,
});

export function address(names) {
  return `#${new URLSearchParams(Object.entries(names).filter(([, value]) => value != null))}`;
}

let drawnHash;

/** Writes the reader's place into the URL. It waits if the URL has changed since `hash` was drawn. */
export function keepPlace(hash = drawnHash) {
  const now = place();
  for (const each of all("nav a")) each.ariaCurrent = each.dataset.section === now.section ? "location" : null;
  if (hash !== location.hash) return;
  const asked = [...new URLSearchParams(hash.slice(1))].filter(([, value]) => value);
  const wanted = address({ ...Object.fromEntries(asked), ...now });
  if (wanted !== (hash || address({ section: sections[0].id }))) history.replaceState(null, "", wanted);
  drawnHash = location.hash;
}

/** A value in the URL that only one part of the page reads. */
export const remembered = (name) => new URLSearchParams(location.hash.slice(1)).get(name);

/** Writes such a value into the URL, without drawing the page again. Null removes it. */
export function remember(name, value) {
  const isDrawn = drawnHash === location.hash;
  history.replaceState(null, "", address({ ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))), [name]: value }));
  if (isDrawn) drawnHash = location.hash;
}

/** Opens these folds, and leaves the others as they are. */
export function openFolds(/** @type {string[]} */ names) {
  for (const each of folds) each.open ||= names.includes(each.dataset.fold);
}

export function goTo(id) {
  const section = sections.find((each) => each.id === id);
  section?.scrollIntoView();
  section?.focus({ preventScroll: true });
}

/** Opens the element's fold, and scrolls just far enough to show it. */
export function reveal(element) {
  openFolds([element.closest("[data-fold]")?.dataset.fold]);
  element.scrollIntoView({ block: "nearest" });
}

let openedToPrint = [];
addEventListener("beforeprint", () => {
  openedToPrint = folds.filter((each) => !each.open);
  for (const each of openedToPrint) each.open = true;
});
addEventListener("afterprint", () => {
  for (const each of openedToPrint) each.open = false;
});
addEventListener("scroll", () => keepPlace());
addEventListener("toggle", () => keepPlace(), true);
history.scrollRestoration = "manual"; // the browser would restore the position before the charts have their height
