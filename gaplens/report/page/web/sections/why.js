// Why: what things are mistaken for, and the gap with other things held equal.

import { dotChart } from "charts.js";
import { behind } from "contrasts.js";
import { data, example, inDimension, labelOf, noun, privateData, row, rows, unit } from "data.js";
import { el, note } from "dom.js";
import { figure, leftOut, wholeTable } from "figure.js";
import { RATE, percent, scalesOf, whole } from "format.js";
import { fewOf, gallery, labelLine, leftOutOfCopy, listOfAll, missingPhotos, photo, predictionLine } from "photos.js";
import { shownLevel } from "sections/levels.js";
import { number, ranged, text, verdict } from "table.js";

const takenFor = (each) => each.predicted ?? `(${each.kind})`;
const heldName = (/** @type {Row} */ { held_equal: name, kind }) =>
  (kind === "topic" || kind === "pair" ? name.replace(/^topic\b/, data.label_noun) : name);
const wordingOf = (/** @type {Row} */ { metric }) => row("model_metrics", { metric }).wording;

function confusedPhotos(/** @type {Row} */ { model, prompt, dimension, topic, predicted, kind, label, images }) {
  const confusion = `“${topic}” taken for “${takenFor({ predicted, kind })}”`;
  if (!privateData) return leftOutOfCopy(`The examples of ${confusion}`);
  const found = rows("confused", { model, prompt, dimension, topic, predicted });
  const [shown, title] = [found.filter((each) => each.is_shown), `${confusion}: ${label}`];
  return found.length > 0 && [
    el("h4", {}, title),
    gallery(shown.map((each) => photo(each.picture, [labelLine(each.picture), predictionLine(each)]))),
    note(`Shown: ${fewOf(shown.length, images)}. `, missingPhotos(shown), " ",
      images > shown.length && listOfAll(title, "predictions", images, dimension, () => found)),
  ];
}

/** Hides an interval that is above zero but rests on so few cases that the warehouse gave no verdict. */
const trusted = (/** @type {Row} */ each) => (each.ci_low > 0 && !each.is_particular
  ? { ...each, ci_low: null, ci_high: null, no_interval: "too few cases" } : each);

/** Causes are shown only for a gap that is sure. */
const isSure = (/** @type {Row} */ { model, prompt, metric, dimension }, /** @type {string} */ level) =>
  rows("contrasts", { model, prompt, metric, dimension, level }).some((each) => each.is_sure);

function particular(/** @type {Choice} */ { model, prompt, dimension }) {
  const found = rows("particular_confusions", { model, prompt, dimension }).filter((each) => isSure(each, each.level))
    .sort((a, b) => b.is_particular - a.is_particular).map(trusted);
  if (!found.length) return null;
  const [{ label, tested }] = found;
  return figure({
    title: `Confusions particular to ${label}`, sources: ["particular_confusions"], rows: found,
    columns: [
      text("label", "topic"), text("taken for", takenFor), verdict("verdict", (each) => (each.is_particular ? "differs" : "cannot tell")),
      ranged("difference", "difference", RATE.change), number("here", "share", percent),
      number("elsewhere", "other_share", percent), number(`${unit}s`, "images"),
    ],
    body: found.filter((each) => each.is_particular).map(confusedPhotos),
    notes: [
      `The group examined is the one that is furthest behind in ${wordingOf(found[0])}.`,
      `The table has the confusions that stand out most, and its intervals hold for all ${whole(tested)} tested at once.`,
    ],
  });
}

function commonest(/** @type {Choice} */ choice) {
  const { model, prompt, dimension } = choice;
  const level = shownLevel(choice);
  const found = rows("confusions", { model, prompt, dimension, level });
  if (!found.length) return leftOut("confusions", choice.slice);
  const all = found[0].confusions;
  return figure({
    title: `The commonest confusions: ${labelOf(dimension, level)}`, sources: ["confusions"], rows: found,
    columns: [
      text("label", "topic"), text("taken for", takenFor), number(`${unit}s`, "images"), number("of", "topic_images"),
      number(data.summary.weight_column ? "weighted share" : "share", "share", percent),
    ],
    notes: [all > found.length && [`These are ${found.length} of ${whole(all)}.`, wholeTable("confusions")]],
  });
}

export const confusions = (/** @type {Choice} */ choice) => [particular(choice), commonest(choice)];

/** The gap with nothing held equal, taken from `contrasts` and shaped as a row of `held_equal_gaps`. */
function rawGap(/** @type {Row} */ { worst_level, best_level }, slice, metric) {
  return rows("contrasts", { ...slice, level: worst_level, against: best_level }).map((each) => {
    const [ci_low, ci_high] = ["ci_low", "ci_high"].map((end) => behind(each, metric, end)).sort((a, b) => a - b);
    return { held_equal: "nothing", held_gap: behind(each, metric), ci_low, ci_high };
  });
}

function heldEqual(found, raw, scale, between) {
  return figure({
    title: `${between}, with other things held equal`, sources: ["held_equal_gaps"], rows: found,
    chart: dotChart([...raw, ...found], { name: heldName, value: "held_gap", scale, title: "gap" }),
    columns: [
      text("held equal", heldName), verdict(), ranged("gap that is left", "held_gap", scale),
      number(`${example}s compared`, "share_compared", percent),
    ],
    notes: [
      `Only ${example}s that have a like one on the other side are compared. “Explained” rules out half of `
      + "the gap or more. This is association, not cause.",
      "Of the groups that fall short, only the one that does so most is examined. A gap is how far it is behind.",
    ],
  });
}

function within(found, scales, between) {
  const { dimension, worst_level, best_level } = found[0];
  const ordered = found.toSorted((a, b) => a.is_thin_evidence - b.is_thin_evidence);
  return figure({
    title: `${between}, within other groups`, sources: ["gaps_within"], rows: ordered,
    columns: [
      text("within", (each) => `${each.within}: ${each.label}`), verdict(), ranged("gap", "gap", scales.change),
      number(labelOf(dimension, worst_level), "worst", scales.value.show),
      number(labelOf(dimension, best_level), "best", scales.value.show),
      text(`${noun}s`, (each) => `${whole(each.worst_clusters)} and ${whole(each.best_clusters)}`),
    ],
    notes: [`The intervals hold for all of these rows at once. The gaps by ${data.label_noun} are under “On what?”.`],
  });
}

export function causes(/** @type {Choice} */ choice) {
  const { model, prompt, dimension } = choice;
  const held = rows("held_equal_gaps", { model, prompt, dimension });
  if (!held.some((each) => each.verdict === "appears" || isSure(each, each.worst_level))) return null;
  const [gap] = held;
  const metric = inDimension(row("model_metrics", { model, prompt, metric: gap.metric }), dimension);
  const [slice, scales] = [{ model, prompt, dimension, metric: metric.metric }, scalesOf(metric)];
  const [level, other] = [gap.worst_level, gap.best_level].map((each) => labelOf(dimension, each));
  const between = `The gap in ${metric.wording} between ${level} and ${other}`;
  const inside = rows("gaps_within", { ...slice, kind: "dimension" });
  return [
    (choice.label || metric.metric !== choice.metric.metric) && note(
      `Gaps are examined in one metric, ${metric.wording}.`,
      !choice.metric.is_mean_of_outcomes && ` The ${choice.metric.wording} cannot be split into strata, as it is no plain mean.`),
    heldEqual(held, rawGap(gap, slice, metric), scales.change, between),
    inside.length ? within(inside, scales, between) : leftOut("gaps_within", slice),
  ];
}
