// Is the data to blame: suspect labels, near duplicates, and the gap without them.

import { MOST_LINES, dotChart } from "charts.js";
import { data, distinct, labelOf, noun, row, rows } from "data.js";
import { el, note, paragraph } from "dom.js";
import { figure, fileLinks, leftOut } from "figure.js";
import { RATE, counted, scalesOf, whole } from "format.js";
import { gallery, labelLine, levelLine, missingPhotos, photo } from "photos.js";
import { number, ranged, text, verdict } from "table.js";

const WARNING = "An unusual photo from a poor home looks “suspect” to a biased model too. Suspect labels are "
  + "picked from the models' errors, so a gap that shrinks without them may still be the model's. Look at "
  + "the photos before you exclude any: nothing has been dropped.";

// Where each image is its own cluster, every duplicate is across clusters.
const isDistinct = (/** @type {Row} */ { flag }) => !(noun === "image" && flag.endsWith("clusters"));

function rates(model, /** @type {Choice} */ { dimension, slice }, flags) {
  const found = rows("flag_rates", { model, dimension }).filter(({ flag }) => flags.includes(flag));
  if (distinct(found, "level").length > MOST_LINES) {
    found.sort((a, b) => a.is_thin_evidence - b.is_thin_evidence || b.rate - a.rate);
  }
  return leftOut("flag_rates", slice) || figure({
    title: `Flagged photos by ${dimension}`, sources: ["flag_rates"], rows: found,
    chart: dotChart(found, {
      name: (each) => each.label, series: (each) => each.flag, value: "rate",
      scale: { ...RATE.value, zero: true }, title: "share of images flagged",
    }),
  });
}

function without(/** @type {Choice} */ { model, prompt, dimension }) {
  const found = rows("disparities_without_flagged", { model, prompt, dimension }).filter(isDistinct);
  if (!found.length) {
    const lead = row("model_metrics", { model, prompt, is_lead: true });
    return (lead?.unit === "label" || data.recipes.includes(model))
      && note("The gap is not worked out again without flagged photos for a metric by label, or for a mean of runs.");
  }
  const metric = row("model_metrics", { metric: found[0].metric });
  const all = { ...row("disparities", { model, prompt, dimension, metric: metric.metric }), flag: "nothing", flagged: 0 };
  const shown = [Object.fromEntries(Object.keys(found[0]).map((key) => [key, all[key]])), ...found];
  return figure({
    title: `The gap in ${metric.wording} by ${dimension}, without them`, sources: ["disparities_without_flagged"], rows: shown,
    columns: [
      text("without", "flag"), number("images", "flagged"),
      text("worst level", (each) => labelOf(dimension, each.worst_level)),
      ranged("gap", "gap", scalesOf(metric).gap), verdict(),
    ],
    notes: ["Every model loses the same images, whichever model's vectors flagged them."],
  });
}

function examples(title, found, source, caption, words) {
  return found.length > 0 && figure({
    title, sources: [source], links: fileLinks(source.replace("_", "-")).data,
    body: gallery(found.map((each, at) => photo(each.picture, [labelLine(each.picture), ...caption(each, at)]))),
    notes: [words, missingPhotos(found)],
  });
}

export function review(/** @type {Choice} */ choice) {
  const reviewers = distinct(rows("flag_rates", { dimension: "overall" }), "model");
  const model = reviewers.includes(choice.model) ? choice.model : reviewers[0];
  if (!model) return note("Suspect labels and near duplicates are found in a model's vectors, and no model here has any.");
  const totals = rows("flag_rates", { model, dimension: "overall" });
  const count = (flag) => row("flag_rates", { model, dimension: "overall", flag }).flagged;
  const [suspects, copies, across] = ["suspect label", "near duplicate", "near duplicate across clusters"].map(count);
  const flags = totals.filter((each) => each.flagged && isDistinct(each));
  return [
    paragraph(
      `Of ${counted(totals[0].images, "image")}, ${model}'s vectors find ${whole(suspects)} with a suspect label and `
      + `${whole(copies)} with a near duplicate.`,
      across > 0 && (noun === "image" ? " Duplicates count as independent, which makes intervals too narrow."
        : ` For ${whole(across)} the duplicate is in another ${noun}, which makes intervals too narrow.`),
    ),
    suspects > 0 && el("p", { class: "caveat" }, WARNING),
    flags.length > 0 && rates(model, choice, distinct(flags, "flag")),
    without(choice),
    examples("The most suspect labels", rows("suspects", { model }), "suspect_labels",
      (each) => [`Suggested: ${each.suggested}`, levelLine(each.picture, choice.dimension)],
      "Their neighbours and most models agree against the label. The CSV has all; `[dataset] exclude` acts on a review."),
    examples("The nearest duplicates", rows("copies", { model }), "near_duplicates",
      (each, at) => [`Pair ${Math.floor(at / 2) + 1}: cosine ${each.similarity.toFixed(3)}`],
      `Pairs ${noun === "image" ? "" : `across ${noun}s come first, and pairs `}go by similarity. The CSV has all.`),
  ];
}
