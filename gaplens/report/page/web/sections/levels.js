// Who is failed: every level, for all models and then for the chosen one.

import { MOST_LINES, dotChart } from "charts.js";
import { variants } from "choice.js";
import { fallingShort, sides } from "contrasts.js";
import { keyed, labelOf, noun, row, rows, unit, worstFirst } from "data.js";
import { el, paragraph } from "dom.js";
import { figure, fileLinks, leftOut } from "figure.js";
import { capital, directionNote, listed, nameOf, scalesOf, withInterval } from "format.js";
import { contrastsOf, estimatesOf, estimatesTable, prevalenceColumn, shownMetric } from "labels.js";
import { failures } from "photos.js";
import { metricSql } from "sql.js";
import { chooser, number, ranged, verdict } from "table.js";

/** Levels keep their order, unless they are too many to read. */
export function inChartOrder(found, /** @type {Choice} */ { dimension, metric }) {
  const isKept = found.length <= MOST_LINES || row("dimensions", { dimension })?.is_binned;
  return isKept ? found : worstFirst(found, metric);
}

export function overview(/** @type {Choice} */ choice) {
  const [metric, { dimension }, source] = [shownMetric(choice), choice, estimatesTable(choice)];
  const own = estimatesOf(choice);
  if (!own.length) return leftOut(source, choice.slice);
  const places = new Map(inChartOrder(own, choice).map(({ level }, at) => [level, at]));
  const found = (metric.is_comparable ? estimatesOf(choice, { metric: metric.metric, dimension }) : own)
    .toSorted((a, b) => places.get(a.level) - places.get(b.level));
  const drawn = new Set(found.map(nameOf));
  const absent = variants.map(({ name }) => name).filter((name) => !drawn.has(name));
  const stem = `${choice.model}/dimension-${row("dimensions", { dimension })?.position}`;
  return figure({
    title: `${capital(metric.wording)} by ${dimension}${drawn.size > 1 ? "" : `: ${choice.name}`}`,
    sources: [source, ...metricSql(metric)], rows: found,
    chart: dotChart(found, {
      name: (each) => each.label, value: "estimate", scale: scalesOf(metric).value, title: metric.wording,
      ...(variants.length > 1 && { series: nameOf, allSeries: variants.map(({ name }) => name) }),
    }),
    notes: [
      directionNote(metric),
      own.length > MOST_LINES && `Point at a dot for its name. ${row("dimensions", { dimension }).is_binned
        ? "" : `The levels go from ${choice.name}'s worst to its best, and then its thin ones do.`}`,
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
  const scale = scalesOf(metric).value;
  const sizes = keyed(rows("levels", { dimension }), "level");
  const found = worstFirst(estimatesOf(choice), metric);
  const [overall] = estimatesOf(choice, { ...choice.series, dimension: "overall" });
  const counts = metric.unit === "pair" ? "image-topic pairs" : `${unit}s counted`;
  const isAllImages = found.every((each) => each.observations === sizes.get(each.level).images)
    || (metric.unit === "label" && !metric.positive && !choice.label); // a mean counts an image once for each label
  const [first, ...others] = (!choice.label && row("disparities", choice.slice)?.paragraphs) || [];
  const verdicts = sides(contrastsOf(choice)).map((side) => {
    const own = keyed(side, "level");
    return verdict(`against ${side[0].against_label}`, (each) => own.get(each.level)?.verdict);
  });
  return [
    paragraph(
      overall && `Over all ${unit}s, ${choice.name}'s ${shownMetric(choice, "overall").wording} is `
        + `${withInterval(overall, "estimate", scale.show)}. `,
      first,
    ),
    others.map((each) => paragraph(each)),
    leftOut(source, choice.slice) || figure({
      title: `Every level of ${dimension}`, sources: [source, "contrasts"], rows: found, hasFilter: true,
      columns: [
        chooser(dimension, "level", "level", "label"),
        ranged(metric.wording, "estimate", scale),
        ...verdicts, prevalenceColumn(choice),
        number(`${unit}s`, (each) => sizes.get(each.level).images),
        !isAllImages && number(counts, "observations"),
        (noun !== unit || metric.counted_clusters) && number(`${noun}s ${metric.counted_clusters ?? ""}`.trim(), "clusters"),
      ],
      notes: [
        "The worst come first, and thin evidence last. Choose a level to see its failed photos.",
        verdicts.length > 0 && "The verdicts' intervals are under “How surely?”.",
      ],
    }),
  ];
}

/** The chosen level, or else the one that falls short, or else the table's first. */
export const shownLevel = (/** @type {Choice} */ choice) => choice.names.level
  ?? fallingShort(choice)?.level
  ?? worstFirst(estimatesOf(choice), choice.metric)[0]?.level;

export function level(/** @type {Choice} */ choice) {
  const [{ dimension }, shown] = [choice, shownLevel(choice)];
  return shown != null && el("div", { "data-shows": "level", "data-value": shown },
    failures(`Failed photos: ${labelOf(dimension, shown)}`, choice, { dimension, level: shown }, choice.label));
}
