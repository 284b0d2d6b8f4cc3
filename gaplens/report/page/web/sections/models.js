// Which model: each one's worst level, and the chosen one against the others.

import { dotChart } from "charts.js";
import { variants } from "choice.js";
import { row, rows } from "data.js";
import { figure } from "figure.js";
import { scalesOf, variantName } from "format.js";
import { chooser, number, ranged, text, verdict } from "table.js";

function board(/** @type {Choice} */ { metric, dimension }) {
  const scales = scalesOf(metric);
  const [ranking] = rows("rankings");
  const found = variants.map(({ model, prompt, name }) => {
    const series = { model, prompt, metric: metric.metric };
    const gap = row("disparities", { ...series, dimension });
    const overall = row("estimates", { ...series, dimension: "overall" })?.estimate;
    return { name, rank: row("rankings", { model, prompt })?.rank, overall, ...gap };
  });
  const worstOf = (/** @type {Row} */ { model, prompt, worst_level: level }) =>
    row("estimates", { model, prompt, metric: metric.metric, dimension, level });
  const isTied = (each) => each.worst != null && each.worst_level == null;
  return figure({
    title: `Each model's worst level of ${dimension}`, sources: ["rankings", "disparities"], rows: found,
    columns: [
      chooser("model", "model", "name"),
      ranking && number("rank"),
      text("worst level", (each) => each.worst_label
        ?? (each.overall == null ? "(lacks this metric)" : isTied(each) ? "all tie" : "too thin to say")),
      ranged(`its ${metric.wording}`, "estimate", scales.value, worstOf),
      number("all images", "overall", scales.value.show),
      ranged("gap", "gap", scales.gap),
    ],
    notes: [
      ranking && `The rank is by ${row("model_metrics", { metric: ranking.metric }).wording} ${
        ranking.dimension === "overall" ? "over all images, since no level has enough evidence"
          : `in the worst level of ${ranking.dimension}, since a model that fails everyone has no gap`}.`,
      !metric.is_comparable && metric.caveat,
    ],
  });
}

function duels(/** @type {Choice} */ choice) {
  const scale = scalesOf(choice.metric).change;
  const rival = (each) => variantName(each.baseline_model, each.baseline_prompt);
  const place = (each) => variants.findIndex(({ name }) => name === rival(each));
  const where = (each) => (each.dimension === "overall" ? "all images" : "the worst level");
  const found = [
    ...rows("comparisons", { ...choice.slice, level: "(worst)" }),
    ...rows("comparisons", { ...choice.series, dimension: "overall", level: "all" }),
  ].sort((a, b) => place(a) - place(b));
  return found.length > 0 && figure({
    title: `${choice.name} minus each other, on the same photos`, sources: ["comparisons"], rows: found,
    chart: dotChart(found, {
      name: rival, series: where, value: "difference", scale, title: `difference in ${choice.metric.wording}`,
    }),
    columns: [text("against", rival), text("in", where), ranged("difference", "difference", scale), verdict()],
    notes: [
      "Each model's worst level is set against the other's, which may be another level.",
      choice.metric.direction === "zero" && "The differences are in the distance from zero, so lower is better.",
    ],
  });
}

export const models = (/** @type {Choice} */ choice) => [board(choice), duels(choice)];
