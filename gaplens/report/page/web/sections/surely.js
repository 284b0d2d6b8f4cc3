// How surely: the widest gap in every dimension and metric.

import { dotChart } from "charts.js";
import { data, keyed, noun, rows } from "data.js";
import { paragraph } from "dom.js";
import { figure } from "figure.js";
import { scalesOf } from "format.js";
import { chooser, number, ranged, text, verdict } from "table.js";

const end = (side) => (each) => each[`${side}_label`] ?? (each.worst == null ? "too thin to say" : "all tie");

function byDimension(/** @type {Choice} */ choice) {
  const scale = scalesOf(choice.metric).gap;
  const found = rows("disparities", choice.series);
  return figure({
    title: `The widest gap in ${choice.metric.wording}, in each dimension`, sources: ["disparities"], rows: found,
    chart: dotChart(found, { name: (each) => each.dimension, value: "gap", scale, title: "gap" }),
    columns: [
      chooser("dimension", "dimension", "dimension"), text("worst", end("worst")), text("best", end("best")),
      ranged("gap", "gap", scale), verdict(),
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
      chooser("metric", "metric", "metric", (each) => metrics.get(each.metric).wording),
      text("worst", end("worst")), text("best", end("best")), gap, verdict(),
    ],
    notes: ["Gaps in rates are in percentage points."],
  });
}

export const surely = (/** @type {Choice} */ choice) => [
  paragraph(
    "The worst of many levels looks worse than it is, so a gap's interval holds for all pairs of levels at "
    + "once. A gap “differs” only when that interval is above zero. “Cannot tell” is no proof of fairness: "
    + `read the upper end. A level with under ${data.summary.min_households} ${noun}s is thin evidence, `
    + "and is never the worst or the best.",
  ),
  byDimension(choice),
  byMetric(choice),
];
