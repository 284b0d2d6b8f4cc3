// Under changed photos: one photo under each condition, each group's figure against the strength, and the paired changes.

import { dotChart } from "charts.js";
import { WHOLE, by, distinct, labelOf, privateData, row, rows } from "data.js";
import { el, note } from "dom.js";
import { figure, leftOut } from "figure.js";
import { capital, scalesOf } from "format.js";
import { gallery, leftOutOfCopy } from "photos.js";
import { number, ranged, text, verdict } from "table.js";

const MOST_LEVELS = 8;
const CLEAN = "clean";
const conditions = rows("conditions");

export function changedPhoto(/** @type {Choice} */ { model }) {
  if (!privateData) return leftOutOfCopy("The examples of changed photos");
  const photos = rows("changed_photo").filter(({ condition }) => !condition || row("condition_effects", { model, condition })).map(({ condition, jpeg }) => {
    const about = row("conditions", { condition })?.description;
    return el("li", {}, el("img", { src: `data:image/jpeg;base64,${jpeg}`, alt: `A photo: ${about ?? CLEAN}` }),
      el("div", { class: "caption" }, el("span", {}, condition ?? CLEAN), about && el("span", {}, capital(about))));
  });
  return photos.length > 1 && figure({
    title: "One photo under each condition", sources: ["conditions"], body: gallery(photos),
    notes: ["A finding matters only if the model will meet photos like these. The photo is picked arbitrarily, and shown reduced."],
  });
}

/** The levels to draw: all of a few, or else the chosen one and those whose change differs most from the rest's. */
function drawnLevels(/** @type {Choice} */ { slice, names }, found) {
  const all = distinct(found, "level");
  if (all.length <= MOST_LEVELS) return all;
  const tested = rows("condition_effects", slice).filter((each) => each.verdict);
  const isUnequal = (each) => Number(["worse", "better"].includes(each.verdict));
  tested.sort((a, b) => isUnequal(b) - isUnequal(a) || Math.abs(b.difference) - Math.abs(a.difference));
  return [...new Set([names.level, ...distinct(tested, "level"), ...all].filter((each) => each != null))].slice(0, MOST_LEVELS);
}

export function sweeps(/** @type {Choice} */ choice) {
  const { metric, dimension, slice } = choice;
  const changed = rows("condition_estimates", slice);
  if (!changed.length) return leftOut("condition_estimates", slice);
  const levels = drawnLevels(choice, changed);
  const clean = rows("estimates", slice).map((each) => ({ ...each, condition: CLEAN }));
  const nameOfLevel = (each) => labelOf(dimension, each.level);
  return distinct(conditions, "sweep").map((sweep) => {
    const names = distinct(conditions.filter((each) => each.sweep === sweep), "condition");
    const own = changed.filter(({ condition }) => names.includes(condition));
    /** @type {Row[]} */
    const all = [...clean, ...own];
    const drawn = all.filter(({ level }) => levels.includes(level));
    return own.length > 0 && figure({
      title: `${capital(metric.wording)}${by(dimension)} under ${sweep}: ${choice.name}`,
      sources: ["condition_estimates", "estimates"], rows: all,
      chart: dotChart(drawn, {
        name: (each) => each.condition, series: nameOfLevel, allSeries: [...new Set(drawn.map(nameOfLevel))],
        value: "estimate", scale: scalesOf(metric).value, title: metric.wording, isTrend: true,
      }),
      notes: [drawn.length < all.length && `Of the many groups, ${MOST_LEVELS} whose change stands out are drawn; the CSV has all.`],
    });
  });
}

export function effects(/** @type {Choice} */ choice) {
  const { metric, dimension, series, slice } = choice;
  const whole = dimension === WHOLE ? [] : rows("condition_effects", { ...series, dimension: WHOLE });
  const order = distinct(conditions, "condition");
  const found = [...whole, ...rows("condition_effects", slice)].sort((a, b) => order.indexOf(a.condition) - order.indexOf(b.condition));
  if (!found.length) {
    return leftOut("condition_effects", slice) || (rows("condition_estimates", slice).length > 0
      && note(`Changes are tested only in the metrics that the audit judges, and ${metric.wording} is not among them.`));
  }
  const { value, change } = scalesOf(metric);
  const difference = (each) => ({ difference: each.difference, ci_low: each.difference_low, ci_high: each.difference_high });
  return figure({
    title: `The change in ${metric.wording}${by(dimension)}: ${choice.name}`, sources: ["condition_effects"], rows: found,
    columns: [
      text("condition"), text("group", (each) => labelOf(each.dimension, each.level)), verdict("against the rest"),
      number("clean", "clean", value.show), number("changed", "estimate", value.show), ranged("change", "change", change),
      ranged("change minus the rest's", "difference", change, difference),
    ],
    notes: [
      "Each photo is compared with itself. The intervals in the last column hold for all conditions and groups at once.",
      metric.direction === "zero" && "A change is that of the distance from zero.",
    ],
  });
}
