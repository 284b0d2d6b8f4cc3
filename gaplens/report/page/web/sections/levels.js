// Who is failed: every level, for all models and then for the chosen one.

import { MOST_LINES, dotChart } from "charts.js";
import { variants } from "choice.js";
import { fallingShort, sides, verdictOf } from "contrasts.js";
import { WHOLE, by, data, exampleOf, keyed, labelOf, noun, row, rows, unit, worstFirst } from "data.js";
import { el, note } from "dom.js";
import { figure, fileLinks, leftOut } from "figure.js";
import { capital, directionNote, endsOf, listed, nameOf, scalesOf } from "format.js";
import { contrastsOf, estimatesOf, estimatesTable, prevalenceColumn, shownMetric } from "labels.js";
import { failures } from "photos.js";
import { metricSql } from "sql.js";
import { chooser, number, ranged, verdict } from "table.js";

/** Levels in their own order. If they are many and are not bins, they are sorted from the worst instead. */
export function inChartOrder(found, /** @type {Choice} */ { dimension, metric }) {
  const keepsOrder = found.length <= MOST_LINES || row("dimensions", { dimension })?.is_binned;
  return keepsOrder ? found : worstFirst(found, metric);
}

export function overview(/** @type {Choice} */ choice) {
  const [metric, { dimension }, source] = [shownMetric(choice), choice, estimatesTable(choice)];
  const own = estimatesOf(choice);
  if (!own.length) return leftOut(source, choice.slice) || note(`There is no ${metric.wording}${by(dimension)}. `, metric.caveat);
  const places = new Map(inChartOrder(own, choice).map(({ level }, at) => [level, at]));
  const found = (metric.is_comparable ? estimatesOf(choice, { metric: metric.metric, dimension }) : own)
    .toSorted((a, b) => places.get(a.level) - places.get(b.level));
  const drawn = new Set(found.map(nameOf));
  const absent = variants.map(({ name }) => name).filter((name) => !drawn.has(name));
  const stem = `${choice.model}/dimension-${row("dimensions", { dimension })?.position}`;
  return figure({
    title: `${capital(metric.wording)}${by(dimension)}${drawn.size > 1 ? "" : `: ${choice.name}`}`,
    sources: [source, ...metricSql(metric)], rows: found, lead: metric.definition,
    chart: dotChart(found, {
      name: (each) => (dimension === WHOLE ? labelOf(WHOLE) : each.label), value: "estimate", scale: scalesOf(metric).value, title: metric.wording,
      ...(variants.length > 1 && { series: nameOf, allSeries: variants.map(({ name }) => name) }),
    }),
    notes: [
      directionNote(metric),
      own.length > MOST_LINES && `Point at a dot for its name. ${row("dimensions", { dimension }).is_binned
        ? "" : `The groups go from ${choice.name}'s ${endsOf(metric).worst} to its ${endsOf(metric).best}, and those too small to judge come last.`}`,
      metric.caveat,
      absent.length > 0 && (metric.is_comparable
        ? `Without this metric: ${listed(absent)}.`
        : "This metric ranks no models, so only the chosen one is drawn."),
    ],
    links: metric.is_lead && !choice.label && choice.prompt === "default" && fileLinks(stem, ` of ${choice.model}`).figures.slice(1),
  });
}

export function levels(/** @type {Choice} */ choice) {
  const [metric, { dimension }, source] = [shownMetric(choice), choice, estimatesTable(choice)];
  if (dimension === WHOLE) return null;
  const sizes = keyed(rows("levels", { dimension }), "level");
  const found = worstFirst(estimatesOf(choice), metric);
  const isOverLabels = metric.unit === "label" && !metric.positive && !choice.label; // such a mean counts an image once for each label
  const isAllImages = isOverLabels || found.every((each) => each.observations === sizes.get(each.level).images);
  // A metric of the user's SQL can have weights where the catalog has none.
  const isWeighted = Boolean(data.summary.weight_column) || found.some((each) => each.effective_size < each.observations);
  const verdicts = sides(contrastsOf(choice)).map((side) => {
    const own = keyed(side, "level");
    return verdict(`against ${side[0].against_label}`, (each) => verdictOf(metric)(own.get(each.level)));
  });
  return leftOut(source, choice.slice) || found.length > 0 && figure({
    title: `Every group by ${dimension}`, sources: [source, "contrasts"], rows: found, hasFilter: true,
    columns: [
      chooser(dimension, "level", "level", "label"), ...verdicts,
      ranged(metric.wording, "estimate", scalesOf(metric).value), prevalenceColumn(choice),
      number(`${unit}s`, (each) => sizes.get(each.level).images),
      !isAllImages && number(metric.unit === "pair" ? `${unit}-label pairs` : `${metric.counted_unit}s counted`, "observations"),
      isWeighted && number("effective size", (each) => Math.round((isOverLabels ? sizes.get(each.level) : each).effective_size)),
      (noun !== unit || metric.counted_clusters) && number(`${noun}s ${metric.counted_clusters ?? ""}`.trim(), "clusters"),
    ],
    notes: [
      `The ${endsOf(metric).worst} come first, and those too small to judge last. Choose a group to see its ${exampleOf(metric)}s.`,
      isWeighted && "The figures are weighted. The effective size is how large a sample with equal weights would be as precise.",
      verdicts.length > 0 && "The verdicts' intervals are under “How surely?”.",
    ],
  });
}

/** The level whose photos are shown: the chosen one, or else the one furthest behind, or else the worst estimate. */
export const shownLevel = (/** @type {Choice} */ choice) => choice.names.level
  ?? fallingShort(choice)?.level
  ?? worstFirst(estimatesOf(choice), choice.metric)[0]?.level;

export function level(/** @type {Choice} */ choice) {
  const [{ dimension }, shown] = [choice, shownLevel(choice)];
  return shown != null && el("div", { "data-shows": "level", "data-value": shown },
    failures(labelOf(dimension, shown), choice, { dimension, level: shown }, choice.label));
}
