// Each group against the reference and against the rest: the rows in order, and their figures.

import { MOST_LINES, dotChart } from "charts.js";
import { REST, data, keyed, labelOf, row, rows } from "data.js";
import { directionNote, endsOf, scalesOf } from "format.js";
import { contrastsOf, prevalenceColumn } from "labels.js";
import { number, ranged, text, verdict } from "table.js";
import { tolerance } from "terms.js";

const THIN_LEVELS = "(thin)"; // a dimension's thin levels together
const VERDICTS = ["cannot tell", "worse", "better", "alike", "possibly worse"]; // in the order of the series' colours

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
  b.is_sure - a.is_sure || Number(b.verdict === "worse") - Number(a.verdict === "worse") || a.is_thin_evidence - b.is_thin_evidence
  || behind(b, metric) - behind(a, metric));

/** The level that is surely worse, or else looks worse. */
export function fallingShort(/** @type {Choice} */ choice) {
  const { metric } = choice;
  const found = sides(contrastsOf(choice)).flatMap((side) => shortestFirst(side, metric))
    .filter((each) => each.level !== THIN_LEVELS && each.ci_low != null && behind(each, metric) > 1e-12);
  return found.find((each) => each.is_sure) ?? found.find((each) => each.verdict === "worse") ?? found[0];
}

/** A gap is stated as fact only where it survives the correction for the whole audit. */
export const hedged = (/** @type {Row} */ { verdict: said, is_sure }) => (said === "worse" && !is_sure ? "possibly worse" : said);

/** @type {(metric: Row) => (contrast?: Row) => string} */
export const verdictOf = (metric) => (contrast) =>
  contrast && hedged(contrast).replace(/worse|better/, (word) => endsOf(metric)[word]);

function verdictsNote(/** @type {Row} */ metric) {
  const { worse, better } = endsOf(metric);
  const ratio = data.max_ratio && metric.is_rate ? `, and that of the ratio within a factor of ${data.max_ratio}` : "";
  return `A group is “${worse}” or “${better}” where its interval leaves out zero, and else “alike” where that lies `
    + `within the tolerance${ratio}. It is “possibly ${worse}” where that could be chance, given all that the audit `
    + `compares. ${tolerance(metric)}`;
}

/**
 * For each side, the parts of a figure with a chart and a table. `about` ends their titles.
 * @type {(found: Row[], choice: Choice, about: string, notes: Child[], heading?: string) => Parameters<typeof import("figure.js").figure>[0][]}
 */
export const contrastFigures = (found, choice, about, notes, heading) => sides(found).map((side) => {
  const { metric, dimension } = choice;
  const [scales, said] = [scalesOf(metric), verdictOf(metric)];
  const [levels, other] = [keyed(rows("levels", { dimension }), "level"), labelOf(dimension, side[0].against)];
  const name = (each) => each.label ?? levels.get(each.level).label;
  const ordered = shortestFirst(side, metric);
  const isKept = side.length <= MOST_LINES || row("dimensions", { dimension }).is_binned;
  const hasRatio = metric.is_comparable && (metric.is_percent || metric.direction === "lower")
    && side.some(({ ratio }) => ratio != null);
  return {
    title: `Each group against ${other}${about}`, sources: ["contrasts"], rows: ordered,
    chart: dotChart(isKept ? side : ordered, {
      name, series: said, allSeries: VERDICTS.map((each) => said({ verdict: each, is_sure: true })), value: "difference",
      scale: scales.change, title: `difference in ${metric.wording}`,
    }),
    columns: [
      text(dimension, name), verdict(heading, said), ranged("difference", "difference", scales.change),
      number(metric.wording, "estimate", scales.value.show), number(`for ${other}`, "other", scales.value.show),
      hasRatio && number(metric.direction === "higher" ? "ratio of errors" : "ratio", "ratio", (ratio) => ratio.toFixed(1)),
      prevalenceColumn(choice),
    ],
    notes: [directionNote(metric), verdictsNote(metric), ...notes],
  };
});
