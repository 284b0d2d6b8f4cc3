// Example photos, each with its label, its prediction and its file name.

import { data, row, rowAt, rows } from "data.js";
import { byId, el, note, showDialog } from "dom.js";
import { figure, wholeTable } from "figure.js";
import { decimal } from "format.js";

const jpegs = JSON.parse(byId("jpegs").textContent);

/** `lines` are the caption, which the file's name ends. */
export function photo(picture, lines) {
  const { file } = rowAt("pictures", picture);
  const caption = () =>
    el("div", { class: "caption" }, [...lines, file].map((line) => line && el("span", {}, line)));
  if (!jpegs[picture]) return el("li", {}, caption());
  const image = (alt) => el("img", { src: `data:image/jpeg;base64,${jpegs[picture]}`, alt });
  const onclick = () => showDialog(file, image(lines.filter(Boolean).join(". ")), caption());
  return el("li", {}, el("button", { type: "button", onclick }, image(`Enlarge ${file}`)), caption());
}

export const gallery = (photos) => el("ul", { class: "photos" }, photos);

export function labelLine(picture) {
  const { labels } = rowAt("pictures", picture);
  return labels && `Label: ${labels}`;
}

export function levelLine(picture, dimension) {
  const at = rows("dimensions").sort((a, b) => a.position - b.position)
    .findIndex((each) => each.dimension === dimension);
  const level = row("levels", { dimension, position: rowAt("pictures", picture).levels?.[at] });
  return level && `${dimension}: ${level.label}`;
}

export const predictionLine = (/** @type {Row} */ { predicted, answer }) =>
  predicted != null ? `Predicted: ${predicted}` : answer != null && `Answered: “${answer}”`;

/** Why some examples are only words. */
export function missingPhotos(examples) {
  if (examples.every(({ picture }) => jpegs[picture])) return "";
  if (!data.shows_photos) return "Photos are switched off in this report.";
  return Object.keys(jpegs).length
    ? "A name without its photo had no room in this page, or could not be read."
    : "The photos are not at hand.";
}

/** The failed photos of a level, or with `where.dimension` null of a topic. */
export function failures(title, /** @type {Choice} */ choice, where, label) {
  const { metric, dimension } = choice;
  if (!row("with_outcomes", { metric: metric.metric })) {
    return note(`No photos are shown: ${metric.label_wording} is a figure of many photos together, and no one of them fails it.`);
  }
  if (metric.unit === "label" && label != null && label !== metric.positive) {
    return note(`No photos are shown: they are kept for the ${metric.wording}, and not for each label.`);
  }
  const found = rows("failures", { ...choice.series, ...where });
  const photos = found.map((each) => photo(each.picture, [
    labelLine(each.picture),
    metric.unit === "pair" && `Missed for: ${each.topic}`,
    predictionLine(each),
    (!metric.is_rate || each.value % 1 > 0) && `${data.recipes.includes(choice.model) ? "Mean of the runs" : "Value"}: ${decimal(each.value)}`,
    !where.dimension && levelLine(each.picture, dimension),
  ]));
  const picked = metric.is_rate
    ? `An arbitrary few of those that count against its ${metric.wording}.`
    : `Those with the ${{ higher: "lowest values", lower: "highest values", zero: "values furthest from zero" }[metric.direction]}.`;
  return figure({
    title, sources: ["outcomes"], body: found.length > 0 && gallery(photos),
    notes: found.length
      ? [picked, !metric.is_comparable && metric.is_rate && metric.caveat, missingPhotos(found), wholeTable("outcomes")]
      : [`No photo here counts against its ${metric.wording}.`],
  });
}
