// Charts and tables of contrasts. A contrast compares one level with the reference level or with all the rest.

import { MOST_LINES, dotChart } from "charts.js";
import { REST, data, keyed, labelOf, row, rows } from "data.js";
import { directionNote, endsOf, scalesOf } from "format.js";
import { contrastsOf, prevalenceColumn } from "labels.js";
import { number, ranged, text, verdict } from "table.js";
import { tolerance } from "terms.js";

const THIN_LEVELS = "(thin)"; // the level that pools all levels too small to judge
const VERDICTS = ["cannot tell", "worse", "better", "alike", "possibly worse"]; // in the order of the series' colours

/** A contrast's difference, or another of its columns, signed so that a positive value means worse. */
export function behind(/** @type {Row} */ contrast, /** @type {Row} */ { direction }, key = "difference") {
  const shouldRise = direction === "zero" ? contrast.estimate + contrast.other < 0 : direction === "higher";
  return shouldRise ? -contrast[key] : contrast[key];
}

/** @type {(found: Row[]) => Row[][]} Splits contrasts into those against the reference and those against the rest, omitting an empty list. */
export const sides = (found) => [false, true]
  .map((isRest) => found.filter(({ against }) => (against === REST) === isRest)).filter(({ length }) => length);

/** @type {(found: Row[], metric: Row) => Row[]} Sorts significant gaps first and thin evidence last, and otherwise by how far a level is behind. */
const worstContrastsFirst = (found, metric) => found.toSorted((a, b) =>
  b.is_sure - a.is_sure || Number(b.verdict === "worse") - Number(a.verdict === "worse") || a.is_thin_evidence - b.is_thin_evidence
  || behind(b, metric) - behind(a, metric));

/** The contrast of the level that is furthest behind, preferring significant ones. Undefined if none is behind. */
export function fallingShort(/** @type {Choice} */ choice) {
  const { metric } = choice;
  const found = sides(contrastsOf(choice)).flatMap((side) => worstContrastsFirst(side, metric))
    .filter((each) => each.level !== THIN_LEVELS && each.ci_low != null && behind(each, metric) > 1e-12);
  return found.find((each) => each.is_sure) ?? found.find((each) => each.verdict === "worse") ?? found[0];
}

/** The verdict, but "possibly worse" if the gap does not survive the correction for the whole audit. */
export const hedged = (/** @type {Row} */ { verdict: said, is_sure }) => (said === "worse" && !is_sure ? "possibly worse" : said);

/** @type {(metric: Row) => (contrast?: Row) => string} A contrast's verdict, in the words that suit this metric. */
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
 * The arguments of `figure` for the contrasts against the reference, and for those against the rest.
 * `about` is the end of each title, and `heading` replaces that of the column of verdicts.
 * @type {(found: Row[], choice: Choice, about: string, notes: Child[], heading?: string) => Parameters<typeof import("figure.js").figure>[0][]}
 */
export const contrastFigures = (found, choice, about, notes, heading) => sides(found).map((side) => {
  const { metric, dimension } = choice;
  const [scales, said] = [scalesOf(metric), verdictOf(metric)];
  const [levels, other] = [keyed(rows("levels", { dimension }), "level"), labelOf(dimension, side[0].against)];
  const name = (each) => each.label ?? levels.get(each.level).label;
  const ordered = worstContrastsFirst(side, metric);
  const keepsOrder = side.length <= MOST_LINES || row("dimensions", { dimension }).is_binned;
  const hasRatio = metric.is_comparable && (metric.is_percent || metric.direction === "lower")
    && side.some(({ ratio }) => ratio != null);
  return {
    title: `Each group against ${other}${about}`, sources: ["contrasts"], rows: ordered,
    chart: dotChart(keepsOrder ? side : ordered, {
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
