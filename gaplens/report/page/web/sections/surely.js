// How surely: each level against the others, the trend, and the widest gap in every dimension and metric.

import { dotChart } from "charts.js";
import { contrastFigures } from "contrasts.js";
import { WHOLE, by, inDimension, keyed, row, rows } from "data.js";
import { el } from "dom.js";
import { figure } from "figure.js";
import { endsOf, scalesOf } from "format.js";
import { contrastsLeftOut, contrastsOf, shownMetric } from "labels.js";
import { chooser, ranged, text, verdict } from "table.js";

const end = (side) => (each) => each[`${side}_label`] ?? (each.worst == null ? "too few to judge" : "all tie");
const ALL_PAIRS = "Its interval holds for all pairs of groups at once, since the two ends were picked after a look. So it is "
  + "wider than that of a pair fixed beforehand, and can say “cannot tell” where one group surely differs from the rest.";

const contrasts = (/** @type {Choice} */ choice) => contrastFigures(
  contrastsOf(choice), { ...choice, metric: shownMetric(choice) }, `,${by(choice.dimension)}`,
  choice.label ? ["The intervals hold for all groups at once, but not for all labels. Groups too small to judge are left out."]
    : ["The intervals hold for all groups at once."]);

/** The chart that the page shows outside the fold: each level against the reference, or else against the rest. */
export function differences(/** @type {Choice} */ choice) {
  const [metric, [first]] = [shownMetric(choice), contrasts(choice)];
  return choice.dimension !== WHOLE && [
    metric.moves_with_prevalence && el("p", { class: "caveat" }, metric.caveat),
    (choice.label || !metric.is_judged) && el("p", { class: "caveat" },
      `Gaps in ${metric.wording} are exploratory: the audit's verdict does not cover it, and many figures were looked at.`),
    contrastsLeftOut(choice) || (first?.chart && figure({ ...first, columns: undefined })),
  ];
}

/** The tables of contrasts for the fold. The first has no chart, because `differences` shows it. */
const contrastTables = (/** @type {Choice} */ choice) => contrasts(choice)
  .map((parts, at) => figure(at ? parts : { ...parts, title: `${parts.title}, in figures`, chart: null }));

function trend(/** @type {Choice} */ { metric, dimension, slice }) {
  const found = row("trends", slice);
  if (!(found?.levels > 2)) return null; // the trend of two levels only repeats their contrast
  const steps = rows("levels", { dimension }).filter(({ step }) => step != null).sort((a, b) => a.step - b.step);
  return figure({
    title: `The trend along ${dimension}`, sources: ["trends"], rows: [found],
    columns: [
      text("from", () => steps[0].label), text("towards", () => steps.at(-1)?.label), verdict(),
      ranged("change per group", "slope", scalesOf(metric).change),
    ],
    notes: [`The slope of a line through the groups' ${metric.wording}, each weighted by its size.`],
  });
}

function byDimension(/** @type {Choice} */ choice) {
  const [scale, { worst, best }] = [scalesOf(choice.metric).gap, endsOf(choice.metric)];
  const [found, { wording }] = [rows("disparities", choice.series), row("model_metrics", choice.series)];
  return found.length > 0 && figure({
    title: `The widest gap in ${wording}, in each grouping`, sources: ["disparities"], rows: found,
    chart: dotChart(found, { name: (each) => each.dimension, value: "gap", scale, title: `gap in ${wording}` }),
    columns: [
      chooser("grouping", "dimension", "dimension"), verdict(), ranged("gap", "gap", scale),
      text(worst, end("worst")), text(best, end("best")),
    ],
    notes: ["The highest group minus the lowest, of those large enough to judge.", ALL_PAIRS],
  });
}

function byMetric(/** @type {Choice} */ { model, prompt, dimension }) {
  const metrics = keyed(rows("model_metrics", { model, prompt }), "metric");
  const found = [...metrics.keys()].flatMap((metric) => rows("disparities", { model, prompt, metric, dimension }));
  const gap = {
    ...ranged("gap", "gap", scalesOf({}).gap),
    cell: (each) => ranged("gap", "gap", scalesOf(metrics.get(each.metric)).gap).cell(each),
  };
  const named = (side) => (each) => {
    const word = endsOf(metrics.get(each.metric))[side];
    return end(side)(each) + (word === side || !each[`${side}_label`] ? "" : ` (only the ${word})`);
  };
  return found.length > 1 && figure({
    title: `The widest gap by ${dimension}, in each metric`, sources: ["disparities"], rows: found,
    columns: [
      chooser("metric", "metric", "metric", (each) => inDimension(metrics.get(each.metric), dimension).wording),
      verdict(), gap, text("worst", named("worst")), text("best", named("best")),
    ],
    notes: ["Gaps in percentages are in points."],
  });
}

export const surely = (/** @type {Choice} */ choice) => choice.dimension !== WHOLE
  && [contrastTables(choice), !choice.label && trend(choice), byDimension(choice), byMetric(choice)];
