// Why: what things are mistaken for, and the gap with other things held equal.

import { dotChart } from "charts.js";
import { behind, fallingShort } from "contrasts.js";
import { data, inDimension, isLeftOut, labelOf, noun, row, rows } from "data.js";
import { el, note, paragraph } from "dom.js";
import { figure, leftOut, wholeTable } from "figure.js";
import { RATE, counted, percent, scalesOf, whole } from "format.js";
import { gallery, labelLine, missingPhotos, photo, predictionLine } from "photos.js";
import { shownLevel } from "sections/levels.js";
import { number, ranged, text, verdict } from "table.js";

const NO_MEAN = "cannot be split into strata, as it is no plain mean over photos";
const takenFor = (each) => each.predicted ?? `(${each.kind})`;
const wordingOf = (/** @type {Row} */ { metric }) => row("model_metrics", { metric }).wording;

function confusedPhotos(/** @type {Row} */ { model, prompt, dimension, topic, predicted, kind, label }) {
  const found = rows("confused", { model, prompt, dimension, topic, predicted });
  return found.length > 0 && [
    el("h4", {}, `“${topic}” taken for “${takenFor({ predicted, kind })}”: ${label}`),
    gallery(found.map((each) => photo(each.picture, [labelLine(each.picture), predictionLine(each)]))),
  ];
}

function particular(/** @type {Choice} */ { model, prompt, dimension }) {
  const found = rows("particular_confusions", { model, prompt, dimension })
    .sort((a, b) => b.is_particular - a.is_particular);
  if (!found.length) return null;
  const [{ label, tested }] = found;
  const sure = found.filter((each) => each.is_particular);
  return figure({
    title: `Confusions particular to ${label}`, sources: ["particular_confusions"], rows: found,
    columns: [
      text("topic"), text("taken for", takenFor), number("images"), number("here", "share", percent),
      number("elsewhere", "other_share", percent), ranged("difference", "difference", RATE.change),
      verdict("verdict", (each) => (each.is_particular ? "differs" : "cannot tell")),
    ],
    body: sure.map(confusedPhotos),
    notes: [
      `The level that falls short in ${wordingOf(found[0])}, or looks it, is ${label}.`,
      `Of ${counted(tested, "confusion")} tested, the table has those that stand out most, and `
      + `${sure.length || "none"} ${sure.length > 1 ? "are" : "is"} shown to be commoner there.`,
      missingPhotos(rows("confused", { model, prompt, dimension })),
    ],
  });
}

const whyNone = (model) => (data.is_multi_label ? "says yes or no to each label alone, and takes none for another"
  : data.recipes.includes(model) ? "is a mean of runs, which predicts no one label" : "predicts no labels");

function commonest(/** @type {Choice} */ choice) {
  const { model, prompt, dimension } = choice;
  const level = shownLevel(choice);
  const found = rows("confusions", { model, prompt, dimension, level });
  if (!found.length) {
    return leftOut("confusions", choice.slice) || note(row("predictors", { model, prompt })
      ? `${choice.name} makes no mistaken prediction for ${labelOf(dimension, level)}.`
      : `${choice.name} ${whyNone(model)}, so it has no confusions.`);
  }
  const all = found[0].confusions;
  return figure({
    title: `The commonest confusions: ${labelOf(dimension, level)}`, sources: ["confusions"], rows: found,
    columns: [
      text("topic"), text("taken for", takenFor), number("images"), number("of", "topic_images"),
      number("share", "share", percent),
    ],
    notes: [all > found.length && [`These are ${found.length} of ${whole(all)}.`, wholeTable("confusions")]],
  });
}

export const confusions = (/** @type {Choice} */ choice) => [particular(choice), commonest(choice)];

/** The contrast that was examined, as a row of held_equal_gaps: how far the level is behind. */
function rawGap(/** @type {Row} */ { worst_level, best_level }, slice, metric) {
  return rows("contrasts", { ...slice, level: worst_level, against: best_level }).map((each) => {
    const [ci_low, ci_high] = ["ci_low", "ci_high"].map((end) => behind(each, metric, end)).sort((a, b) => a - b);
    return { held_equal: "nothing", held_gap: behind(each, metric), ci_low, ci_high };
  });
}

function heldEqual(found, raw, scale, between) {
  return figure({
    title: `${between}, with other things held equal`, sources: ["held_equal_gaps"], rows: found,
    chart: dotChart([...raw, ...found], { name: (each) => each.held_equal, value: "held_gap", scale, title: "gap" }),
    columns: [
      text("held equal", "held_equal"), ranged("gap that is left", "held_gap", scale),
      number("photos compared", "share_compared", percent), verdict(),
    ],
    notes: [
      "Only photos that have a like one on the other side are compared. “Explained” rules out half of "
      + "the gap or more. This is association, not cause.",
      "Of the levels that fall short, only the one that does so most is examined.",
    ],
  });
}

function within(found, scales, between) {
  const { dimension, worst_level, best_level } = found[0];
  const ordered = found.toSorted((a, b) => a.is_thin_evidence - b.is_thin_evidence);
  return figure({
    title: `${between}, within other groups`, sources: ["gaps_within"], rows: ordered,
    columns: [
      text("within", (each) => `${each.within}: ${each.label}`),
      number(labelOf(dimension, worst_level), "worst", scales.value.show),
      number(labelOf(dimension, best_level), "best", scales.value.show),
      ranged("gap", "gap", scales.change),
      text(`${noun}s`, (each) => `${whole(each.worst_clusters)} and ${whole(each.best_clusters)}`), verdict(),
    ],
    notes: ["The intervals hold for all of a dimension's levels at once. The topics' gaps are under “On what?”."],
  });
}

export function causes(/** @type {Choice} */ choice) {
  const { model, prompt, dimension } = choice;
  const held = rows("held_equal_gaps", { model, prompt, dimension });
  const examined = row("model_metrics", { model, prompt, is_mean_of_outcomes: true });
  if (!examined) return note(`No gap is examined: ${choice.metric.label_wording} ${NO_MEAN}, and ${choice.name} has no metric that is one.`);
  const [metric, [gap]] = [inDimension(examined, dimension), held];
  const slice = { model, prompt, dimension, metric: metric.metric };
  const other = (choice.label || metric.metric !== choice.metric.metric) && paragraph(
    `Gaps are examined in one metric, ${metric.wording}.`,
    !choice.metric.is_mean_of_outcomes && ` The ${choice.metric.wording} ${NO_MEAN}.`);
  if (!gap) {
    return [other, note(!fallingShort({ ...choice, metric, slice, label: undefined }) && !isLeftOut("contrasts", slice)
      ? `There is no gap to examine, since no level of ${dimension} with enough ${noun}s falls short.`
      : "There is no other grouping to hold equal.")];
  }
  const scales = scalesOf(metric);
  const between = `The gap between ${labelOf(dimension, gap.worst_level)} and ${labelOf(dimension, gap.best_level)}`;
  const inside = rows("gaps_within", { ...slice, kind: "dimension" });
  return [
    other,
    heldEqual(held, rawGap(gap, slice, metric), scales.change, between),
    inside.length ? within(inside, scales, between) : leftOut("gaps_within", slice),
  ];
}
