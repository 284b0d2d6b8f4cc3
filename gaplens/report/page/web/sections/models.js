// Which model: each one's worst level, and the chosen one against the others.

import { dotChart } from "charts.js";
import { variants } from "choice.js";
import { WHOLE, example, row, rows, unit } from "data.js";
import { figure } from "figure.js";
import { directionNote, endsOf, scalesOf, variantName } from "format.js";
import { chooser, number, ranged, text, verdict } from "table.js";

/** A table of all models, with each one's rank and worst level. */
function leaderboard(/** @type {Choice} */ { metric, dimension }) {
  const [scales, { worst, best }] = [scalesOf(metric), endsOf(metric)];
  const [[ranking], hasLevels] = [rows("rankings"), dimension !== WHOLE];
  const found = variants.map(({ model, prompt, name }) => {
    const series = { model, prompt, metric: metric.metric };
    const [gap, overall] = [row("disparities", { ...series, dimension }), row("estimates", { ...series, dimension: WHOLE })];
    return { ...series, dimension, name, rank: row("rankings", { model, prompt })?.rank, overall, ...gap };
  });
  const worstOf = (/** @type {Row} */ { model, prompt, worst_level: level }) =>
    row("estimates", { model, prompt, metric: metric.metric, dimension, level });
  const isTied = (each) => each.worst != null && each.worst_level == null;
  return figure({
    title: hasLevels ? `Each model's ${worst} group by ${dimension}` : `Each model's ${metric.wording}`,
    sources: ["rankings", "disparities"], rows: found,
    columns: [
      chooser("model", "model", "name"),
      ranking && number("rank"),
      hasLevels && text(`${worst} group`, (each) => each.worst_label
        ?? (each.overall == null ? "(lacks this metric)" : isTied(each) ? "all tie" : "too few to judge")),
      hasLevels && ranged(`its ${metric.wording}`, "estimate", scales.value, worstOf),
      ranged(`all ${metric.counted_unit}s`, "estimate", scales.value, (each) => each.overall),
      hasLevels && ranged(metric.direction === "zero" ? "highest minus lowest" : `gap to the ${best}`, "gap", scales.gap),
    ],
    notes: [
      directionNote(metric),
      ranking && `The rank is by ${row("model_metrics", { metric: ranking.metric }).wording} ${
        ranking.dimension === WHOLE ? `over all ${unit}s${hasLevels ? ", since no group is large enough to judge" : ""}`
          : `in the worst group by ${ranking.dimension}, since a model that fails everyone has no gap`}.`,
      !metric.is_comparable && metric.caveat,
    ],
  });
}

/** The chosen model's paired differences from each of the others. */
function pairedDifferences(/** @type {Choice} */ choice) {
  const scale = scalesOf(choice.metric).change;
  const rival = (each) => variantName(each.baseline_model, each.baseline_prompt);
  const place = (each) => variants.findIndex(({ name }) => name === rival(each));
  const where = (each) => (each.dimension === WHOLE ? `all ${choice.metric.counted_unit}s` : "the worst group");
  const found = [
    ...(choice.dimension === WHOLE ? [] : rows("comparisons", { ...choice.slice, level: "(worst)" })),
    ...rows("comparisons", { ...choice.series, dimension: WHOLE, level: "all" }),
  ].sort((a, b) => place(a) - place(b));
  return found.length > 0 && figure({
    title: `${choice.name} minus each other, on the same ${example}s`, sources: ["comparisons"], rows: found,
    chart: dotChart(found, {
      name: rival, series: where, value: "difference", scale, title: `difference in ${choice.metric.wording}`,
    }),
    columns: [text("against", rival), text("in", where), verdict(), ranged("difference", "difference", scale)],
    notes: [
      choice.dimension !== WHOLE && "Each model's worst group is set against the other's, which may be another group.",
      choice.metric.direction === "zero" && "The differences are in the distance from zero, so lower is better.",
    ],
  });
}

export const models = (/** @type {Choice} */ choice) => [leaderboard(choice), pairedDifferences(choice)];
