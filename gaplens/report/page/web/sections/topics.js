// On what: every topic, and one of them in every level.

import { dotChart } from "charts.js";
import { contrastFigures, fallingShort } from "contrasts.js";
import { WHOLE, by, data, distinct, example, isLeftOut, keyed, labelOf, row, rows, unit, worstFirst } from "data.js";
import { el } from "dom.js";
import { figure, leftOut } from "figure.js";
import { capital, counted, endsOf, percent, scalesOf, whole } from "format.js";
import { failures } from "photos.js";
import { inChartOrder, shownLevel } from "sections/levels.js";
import { chooser, number, ranged, verdict } from "table.js";

const allTopics = (/** @type {Choice} */ choice) =>
  worstFirst(rows("topic_estimates", { ...choice.series, dimension: WHOLE }), choice.metric);

/** @type {(metric: Row) => Row} */
const ofOneTopic = (metric) => (metric.unit === "label" ? { ...metric, wording: metric.label_wording } : metric);

const { label_noun: label, label_nouns: labels } = data;
const MOST_LINES = 8;

/** Where the labels are ranges of a number, draws the metric against that number, with a line for each level. */
export function profile(/** @type {Choice} */ choice) {
  const { dimension, slice } = choice;
  if (!data.has_ordered_labels) return null;
  // A metric that has no ranges, such as a rate at a cutoff, leaves the chart to the model's first one that has.
  const metric = [choice.metric, ...rows("model_metrics", { model: choice.model, prompt: choice.prompt })]
    .find((each) => each.unit !== "label" && each.images_by_topic > 0);
  if (!metric) return null;
  const shown = { ...slice, metric: metric.metric };
  const found = rows("topic_estimates", shown).toSorted((a, b) => Number.parseFloat(a.topic) - Number.parseFloat(b.topic));
  if (!found.length) return leftOut("topic_estimates", shown);
  const levels = rows("levels", { dimension }).filter(({ images }) => images > 0);
  const largest = distinct(levels.toSorted((a, b) => b.images - a.images), "level");
  const kept = [...new Set([shownLevel(choice), ...largest])].slice(0, MOST_LINES);
  return figure({
    title: `${capital(metric.wording)} against the ${label}${by(dimension)}`, sources: ["topic_estimates"], rows: found,
    chart: dotChart(found.filter(({ level }) => kept.includes(level)), {
      name: (each) => each.topic, series: (each) => labelOf(dimension, each.level), value: "estimate", isTrend: true,
      allSeries: distinct(levels.filter(({ level }) => kept.includes(level)), "label"),
      scale: scalesOf(metric).value, title: metric.wording,
    }),
    notes: [
      `The ranges of the ${label} run along the bottom, and each holds about a tenth of the ${unit}s. Where the lines lie `
      + `together, the model treats the groups alike, and a gap between them comes from their different ${labels}.`,
      largest.length > MOST_LINES && `Of the ${whole(largest.length)} groups, the chosen one and the largest are drawn; the CSV has all.`,
    ],
  });
}

export function topics(/** @type {Choice} */ choice) {
  const [metric, { dimension }] = [ofOneTopic(choice.metric), choice];
  const found = allTopics(choice);
  if (!found.length) return leftOut("topic_estimates", { ...choice.series, dimension: WHOLE });
  const scales = scalesOf(metric);
  const within = rows("gaps_within", { ...choice.slice, kind: "topic" });
  const [gaps, level] = [keyed(within, "level"), within[0]?.worst_level ?? fallingShort({ ...choice, label: undefined })?.level];
  const hasLevel = level != null && !isLeftOut("topic_estimates", choice.slice);
  const own = keyed(rows("topic_estimates", { ...choice.slice, level }), "topic");
  const [name, other] = [level, within[0]?.best_level].map((each) => labelOf(dimension, each));
  return figure({
    title: `Every ${label}`, sources: ["topic_estimates", ...(gaps.size ? ["gaps_within"] : [])], rows: found, hasFilter: true,
    columns: [
      chooser(label, "topic", "topic"),
      gaps.size > 0 && verdict(`among all ${labels}`, (each) => gaps.get(each.topic)?.verdict),
      ranged(metric.wording, "estimate", scales.value), number(`${metric.counted_unit}s`, "observations"),
      metric.unit === "label" && found.some((each) => each.prevalence != null) && number("prevalence", "prevalence", percent),
      hasLevel && ranged(`for ${name}`, "estimate", scales.value, (each) => own.get(each.topic)),
      gaps.size > 0 && number(`for ${other}`, (each) => gaps.get(each.topic)?.best, scales.value.show),
      gaps.size > 0 && ranged("gap", "gap", scales.change, (each) => gaps.get(each.topic)),
    ],
    notes: [
      `The ${endsOf(metric).worst} come first, and those too rare to judge last. Choose a ${label} to see its ${example}s.`,
      gaps.size > 0 && `A gap is how far ${name} is behind ${other}. Its interval is widened to hold for all ${labels} at once, `
        + "since among many some look bad by chance.",
      metric.unit !== "label" && metric.images_by_topic < metric.images && `By label, ${metric.wording} counts the `
        + `${whole(metric.images_by_topic)} of ${counted(metric.images, unit)} whose value is one label's own.`,
    ],
  });
}

function byLevel(/** @type {Choice} */ choice, shown) {
  const [metric, { dimension, slice }] = [ofOneTopic(choice.metric), choice];
  const levels = keyed(rows("levels", { dimension }), "level");
  const found = inChartOrder(rows("topic_estimates", { ...slice, topic: shown }), choice);
  const alone = [
    `These intervals are for “${shown}” alone, as if it had been picked beforehand. Groups too small to judge are left out.`,
    row("gaps_within", { ...slice, kind: "topic" }) && `“Every ${label}” allows for all the ${labels} looked at, so there the `
      + `same gap has a wider interval, and may be “cannot tell”. If you picked this ${label} from that table, go by that table.`,
  ];
  return [
    leftOut("topic_estimates", slice),
    found.length > 0 && figure({
      title: `${capital(metric.wording)} on “${shown}” by ${dimension}`, sources: ["topic_estimates"], rows: found,
      chart: dotChart(found, {
        name: (each) => levels.get(each.level).label, value: "estimate", scale: scalesOf(metric).value, title: metric.wording,
      }),
    }),
    leftOut("topic_contrasts", slice, "contrasts") || contrastFigures(
      rows("topic_contrasts", { ...slice, topic: shown }), { ...choice, metric }, `, on “${shown}” alone`, alone, `on this ${label} alone`,
    ).map(figure),
  ];
}

export function topic(/** @type {Choice} */ choice) {
  const shown = choice.names.topic ?? choice.names.label ?? allTopics(choice)[0]?.topic;
  return shown != null && el("div", { "data-shows": "topic", "data-value": shown },
    failures(shown, choice, { dimension: null, level: shown }, shown),
    choice.dimension !== WHOLE && byLevel(choice, shown));
}
