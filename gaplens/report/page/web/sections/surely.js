// How surely: each level against the others, the trend, and the widest gap in every dimension and metric.

import { dotChart } from "charts.js";
import { contrastFigures } from "contrasts.js";
import { data, inDimension, keyed, noun, row, rows } from "data.js";
import { el, paragraph } from "dom.js";
import { figure } from "figure.js";
import { scalesOf } from "format.js";
import { contrastsLeftOut, contrastsOf, shownMetric } from "labels.js";
import { chooser, number, ranged, text, verdict } from "table.js";

const end = (side) => (each) => each[`${side}_label`] ?? (each.worst == null ? "too thin to say" : "all tie");

function contrasts(/** @type {Choice} */ choice) {
  const metric = shownMetric(choice);
  const { show, unit } = scalesOf(metric).gap;
  return [
    paragraph(
      "A level is “worse” or “better” where the interval of its difference leaves out zero, and else “alike” where "
      + `that lies within the tolerance of ${show(data.tolerance)}${unit && " points"}. “Cannot tell” is no proof of `
      + `fairness: read the interval's ends. A level with under ${data.summary.min_households} ${noun}s is thin evidence.`,
    ),
    metric.moves_with_prevalence && el("p", { class: "caveat" }, metric.caveat),
    (choice.label || !metric.is_lead) && el("p", { class: "caveat" },
      `Gaps in ${metric.wording} are exploratory: it is not ${choice.name}'s first metric, and many were looked at.`),
    contrastsLeftOut(choice) || contrastFigures(contrastsOf(choice), { ...choice, metric }, `, by ${choice.dimension}`,
      ["The intervals hold for all levels at once.", choice.label && "Thin levels are left out."]),
  ];
}

function trend(/** @type {Choice} */ { metric, dimension, slice }) {
  const found = row("trends", slice);
  if (!(found?.levels > 2)) return null; // a line through two levels is their contrast over again
  const steps = rows("levels", { dimension }).filter(({ step }) => step != null).sort((a, b) => a.step - b.step);
  return figure({
    title: `The trend along ${dimension}`, sources: ["trends"], rows: [found],
    columns: [
      text("from", () => steps[0].label), text("towards", () => steps.at(-1)?.label), verdict(),
      ranged("change per level", "slope", scalesOf(metric).change),
    ],
    notes: [`The slope of a line through the levels' ${metric.wording}, each weighted by its size.`],
  });
}

function byDimension(/** @type {Choice} */ choice) {
  const scale = scalesOf(choice.metric).gap;
  const found = rows("disparities", choice.series);
  return figure({
    title: `The widest gap in ${row("model_metrics", choice.series).wording}, in each dimension`, sources: ["disparities"], rows: found,
    chart: dotChart(found, { name: (each) => each.dimension, value: "gap", scale, title: "gap" }),
    columns: [
      chooser("dimension", "dimension", "dimension"), text("worst", end("worst")), text("best", end("best")),
      ranged("gap", "gap", scale), verdict(),
    ],
    notes: [
      `${choice.metric.direction === "zero" ? "Highest minus lowest" : "Best minus worst"}, without thin levels. Its interval holds for all pairs of levels at once, so it can say `
      + "“cannot tell” where one level is surely worse than the rest.",
    ],
  });
}

function byMetric(/** @type {Choice} */ { model, prompt, dimension }) {
  const metrics = keyed(rows("model_metrics", { model, prompt }), "metric");
  const found = [...metrics.keys()].flatMap((metric) => rows("disparities", { model, prompt, metric, dimension }));
  const gap = {
    ...number("gap (95%)", "gap"),
    cell: (each) => ranged("gap", "gap", scalesOf(metrics.get(each.metric)).gap).cell(each),
  };
  return found.length > 1 && figure({
    title: `The widest gap by ${dimension}, in each metric`, sources: ["disparities"], rows: found,
    columns: [
      chooser("metric", "metric", "metric", (each) => inDimension(metrics.get(each.metric), dimension).wording),
      text("worst", end("worst")), text("best", end("best")), gap, verdict(),
    ],
    notes: ["Gaps in percentages are in points."],
  });
}

export const surely = (/** @type {Choice} */ choice) =>
  [contrasts(choice), !choice.label && trend(choice), byDimension(choice), byMetric(choice)];
