// Is the data to blame: suspect labels, near duplicates, and the gap without them.

import { MOST_LINES, dotChart } from "charts.js";
import { WHOLE, by, data, distinct, labelOf, noun, privateData, row, rows, unit } from "data.js";
import { el, note } from "dom.js";
import { figure, fileLinks, leftOut } from "figure.js";
import { RATE, endsOf, scalesOf } from "format.js";
import { fewOf, gallery, labelLine, leftOutOfCopy, levelLine, missingPhotos, photo } from "photos.js";
import { number, ranged, text, verdict } from "table.js";

const WARNING = `An unusual photo${data.summary.has_income ? " from a poor home" : ""} looks “suspect” to a biased model too. `
  + "Suspect labels are picked from the models' errors, so a gap that shrinks without them may still be the model's. Look at "
  + "the photos before you exclude any: nothing has been dropped.";

// If each image is its own cluster, the flag for duplicates across clusters only repeats that for all duplicates.
const isDistinct = (/** @type {Row} */ { flag }) => !(noun === unit && flag.endsWith("clusters"));

function rates(model, /** @type {Choice} */ { dimension, slice }, flags) {
  const found = rows("flag_rates", { model, dimension }).filter(({ flag }) => flags.includes(flag));
  if (distinct(found, "level").length > MOST_LINES) {
    found.sort((a, b) => a.is_thin_evidence - b.is_thin_evidence || b.rate - a.rate);
  }
  return leftOut("flag_rates", slice) || figure({
    title: `Photos that ${model} flags${by(dimension)}`, sources: ["flag_rates"], rows: found,
    chart: dotChart(found, {
      name: (each) => (dimension === WHOLE ? labelOf(WHOLE) : each.label), series: (each) => each.flag, value: "rate",
      scale: { ...RATE.value, zero: true }, title: `share of ${unit}s flagged`,
    }),
  });
}

/** The widest gap with all units, and again without each kind of flagged unit. */
function gapsWithoutFlagged(/** @type {Choice} */ { model, prompt, dimension }) {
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
    title: `The widest gap in ${metric.wording} by ${dimension}, without them`, sources: ["disparities_without_flagged"], rows: shown,
    columns: [
      text("without", "flag"), verdict(), ranged("gap", "gap", scalesOf(metric).gap),
      text(`${endsOf(metric).worst} group`, (each) => labelOf(dimension, each.worst_level)), number(`${unit}s left out`, "flagged"),
    ],
    notes: [`Every model loses the same ${unit}s, whichever model's vectors flagged them.`],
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
  const reviewers = distinct(rows("flag_rates", { dimension: WHOLE }), "model");
  const model = reviewers.includes(choice.model) ? choice.model : reviewers[0];
  if (!model) return null;
  const flags = rows("flag_rates", { model, dimension: WHOLE }).filter((each) => each.flagged && isDistinct(each));
  const [suspects, copies] = ["suspects", "copies"].map((table) => (privateData ? rows(table, { model }) : []));
  return [
    flags.some(({ flag }) => flag === "suspect label") && el("p", { class: "caveat" }, WARNING),
    flags.length > 0 && rates(model, choice, distinct(flags, "flag")),
    choice.dimension !== WHOLE && flags.length > 0 && gapsWithoutFlagged(choice),
    flags.length > 0 && leftOutOfCopy("The flagged photos"),
    examples("The most suspect labels", suspects, "suspect_labels",
      (each) => [`Suggested: ${each.suggested}`, levelLine(each.picture, choice.dimension)],
      `Shown: ${fewOf(suspects.length, suspects[0]?.total ?? 0)}. Their neighbours and most models agree against the label. `
      + "The CSV has all; `[dataset] exclude` acts on a review."),
    examples("The nearest duplicates", copies, "near_duplicates",
      (each, at) => [`Pair ${Math.floor(at / 2) + 1}: cosine ${each.similarity.toFixed(3)}`],
      `Shown: ${fewOf(copies.length / 2, copies[0]?.total ?? 0, "pair")}, the most alike first${
        noun === unit ? "" : `, and those across ${noun}s before the others`}. The CSV has all.`),
  ];
}
