// The sentences that answer each section's question. They are written in Python, and only picked here.

import { rows } from "data.js";
import { el, note, paragraph, prose } from "dom.js";

/** The values that a finding must match. A model has an opening answer only for its default prompt. */
const scopeOf = (/** @type {Choice} */ { slice }, section) => (section === "answer" ? { ...slice, prompt: "default" } : slice);

const applying = (/** @type {Choice} */ choice, section, is_detail) => rows("findings", { section, is_detail })
  .filter((each) => Object.entries(scopeOf(choice, section)).every(([key, value]) => each[key] == null || each[key] === value));

export function findings(/** @type {Choice} */ choice, /** @type {string} */ section) {
  const found = applying(choice, section, false);
  const isOf = (key) => found.some((each) => each[key] != null);
  return [
    found.map(({ sentence }, at) => el("p", { class: at ? "finding" : "finding first" }, prose(sentence))),
    section === "answer" && choice.prompt !== "default" && isOf("model")
      && note(`That is ${choice.model} under its default prompt. The sections below are about ${choice.name}.`),
    choice.label && section !== "what" && (isOf("metric") || isOf("dimension"))
      && note(`These findings are not about "${choice.label}" alone.`),
  ];
}

export const findingDetails = (/** @type {Choice} */ choice, /** @type {string} */ section) =>
  applying(choice, section, true).map(({ sentence }) => paragraph(prose(sentence)));
