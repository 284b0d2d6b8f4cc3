// Finds the estimates and contrasts to show. They are the chosen label's if there is one, or else the metric's own.

import { inDimension, keyed, labelOf, row, rows } from "data.js";
import { leftOut } from "figure.js";
import { percent } from "format.js";
import { number } from "table.js";

/** @type {(choice: Choice, dimension?: string) => Row} The metric, with the chosen label in its wording. */
export const shownMetric = ({ metric, label, dimension: chosen }, dimension = chosen) =>
  (label ? { ...metric, wording: `${metric.label_wording} of "${label}"` } : inDimension(metric, dimension));

export const estimatesTable = (/** @type {Choice} */ { label }) => (label ? "topic_estimates" : "estimates");

/** @type {(choice: Choice, where?: Row) => Row[]} */
export function estimatesOf({ label, slice }, where = slice) {
  if (!label) return rows("estimates", where);
  const levels = keyed(rows("levels", { dimension: where.dimension }), "level");
  return rows("topic_estimates", { ...where, topic: label }).map((each) => ({ ...each, label: levels.get(each.level).label }));
}

/** @type {(choice: Choice) => Row[]} */
export const contrastsOf = ({ label, slice, dimension }) => (label
  ? rows("topic_contrasts", { ...slice, topic: label }).map((each) => ({ ...each, against_label: labelOf(dimension, each.against) }))
  : rows("contrasts", slice));

export const contrastsLeftOut = (/** @type {Choice} */ { label, slice }) =>
  leftOut(label ? "topic_contrasts" : "contrasts", slice, "contrasts");

/** A column of prevalences if the metric depends on how common the label is, and otherwise false. */
export function prevalenceColumn(/** @type {Choice} */ { metric, dimension, slice }) {
  const prevalence = (/** @type {Row} */ { topic, level }) => (topic == null
    ? row("prevalences", { metric: metric.metric, dimension, level })
    : row("topic_estimates", { ...slice, topic, level }))?.prevalence;
  return metric.moves_with_prevalence && metric.unit === "label" && number("prevalence", prevalence, percent);
}
