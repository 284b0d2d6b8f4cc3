// Each level against the reference and against the rest: the rows in order, and their figures.

import { MOST_LINES, dotChart } from "charts.js";
import { REST, keyed, labelOf, row, rows } from "data.js";
import { figure } from "figure.js";
import { directionNote, scalesOf } from "format.js";
import { contrastsOf, prevalenceColumn } from "labels.js";
import { number, ranged, text, verdict } from "table.js";

const VERDICTS = ["cannot tell", "worse", "better", "alike"]; // in the order of the series' colours

/** How far a level is behind, whichever way the metric should go. */
export function behind(/** @type {Row} */ contrast, /** @type {Row} */ { direction }, key = "difference") {
  const shouldRise = direction === "zero" ? contrast.estimate + contrast.other < 0 : direction === "higher";
  return shouldRise ? -contrast[key] : contrast[key];
}

/** @type {(found: Row[]) => Row[][]} Those against the reference, if there is one, and those against the rest. */
export const sides = (found) => [false, true]
  .map((isRest) => found.filter(({ against }) => (against === REST) === isRest)).filter(({ length }) => length);

/** @type {(found: Row[], metric: Row) => Row[]} Those that are surely worse come first, and thin evidence last. */
const shortestFirst = (found, metric) => found.toSorted((a, b) =>
  Number(b.verdict === "worse") - Number(a.verdict === "worse") || a.is_thin_evidence - b.is_thin_evidence
  || behind(b, metric) - behind(a, metric));

/** The contrast that is surely worse, or else looks it, as examined_gaps picks it. */
export function fallingShort(/** @type {Choice} */ choice) {
  const { metric } = choice;
  const found = sides(contrastsOf(choice)).flatMap((side) => shortestFirst(side, metric))
    .filter((each) => !each.is_thin_evidence && behind(each, metric) > 1e-12);
  return found.find((each) => each.verdict === "worse") ?? found[0];
}

/**
 * A chart and a table for each side. `about` ends their titles.
 * @type {(found: Row[], choice: Choice, about: string, notes: Child[]) => Child}
 */
export const contrastFigures = (found, choice, about, notes) => sides(found).map((side) => {
  const { metric, dimension } = choice;
  const scales = scalesOf(metric);
  const [levels, other] = [keyed(rows("levels", { dimension }), "level"), labelOf(dimension, side[0].against)];
  const name = (each) => levels.get(each.level).label;
  const ordered = shortestFirst(side, metric);
  const isKept = side.length <= MOST_LINES || row("dimensions", { dimension }).is_binned;
  const hasRatio = metric.is_comparable && (metric.is_percent || metric.direction === "lower")
    && side.some(({ ratio }) => ratio != null);
  return figure({
    title: `Each level against ${other}${about}`, sources: ["contrasts"], rows: ordered,
    chart: dotChart(isKept ? side : ordered, {
      name, series: (each) => each.verdict, allSeries: VERDICTS, value: "difference", scale: scales.change,
      title: "difference",
    }),
    columns: [
      text(dimension, name), verdict(), ranged("difference", "difference", scales.change),
      number(metric.wording, "estimate", scales.value.show), number(`for ${other}`, "other", scales.value.show),
      hasRatio && number(metric.direction === "higher" ? "ratio of errors" : "ratio", "ratio", (ratio) => ratio.toFixed(1)),
      prevalenceColumn(choice),
    ],
    notes: [directionNote(metric), ...notes],
  });
});
