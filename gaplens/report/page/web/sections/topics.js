// On what: every topic, and one of them in every level.

import { dotChart } from "charts.js";
import { contrastFigures, fallingShort } from "contrasts.js";
import { WHOLE, example, isLeftOut, keyed, labelOf, row, rows, unit, worstFirst } from "data.js";
import { el } from "dom.js";
import { figure, leftOut } from "figure.js";
import { capital, counted, endsOf, percent, scalesOf, whole } from "format.js";
import { failures } from "photos.js";
import { inChartOrder } from "sections/levels.js";
import { chooser, number, ranged, verdict } from "table.js";

const allTopics = (/** @type {Choice} */ choice) =>
  worstFirst(rows("topic_estimates", { ...choice.series, dimension: WHOLE }), choice.metric);

/** @type {(metric: Row) => Row} */
const ofOneTopic = (metric) => (metric.unit === "label" ? { ...metric, wording: metric.label_wording } : metric);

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
    title: "Every label", sources: ["topic_estimates", ...(gaps.size ? ["gaps_within"] : [])], rows: found, hasFilter: true,
    columns: [
      chooser("label", "topic", "topic"),
      gaps.size > 0 && verdict("among all labels", (each) => gaps.get(each.topic)?.verdict),
      ranged(metric.wording, "estimate", scales.value), number(`${metric.counted_unit}s`, "observations"),
      metric.unit === "label" && found.some((each) => each.prevalence != null) && number("prevalence", "prevalence", percent),
      hasLevel && ranged(`for ${name}`, "estimate", scales.value, (each) => own.get(each.topic)),
      gaps.size > 0 && number(`for ${other}`, (each) => gaps.get(each.topic)?.best, scales.value.show),
      gaps.size > 0 && ranged("gap", "gap", scales.change, (each) => gaps.get(each.topic)),
    ],
    notes: [
      `The ${endsOf(metric).worst} come first, and those too rare to judge last. Choose a label to see its ${example}s.`,
      gaps.size > 0 && `A gap is how far ${name} is behind ${other}. Its interval is widened to hold for all labels at once, `
        + "since among many labels some look bad by chance.",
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
    row("gaps_within", { ...slice, kind: "topic" }) && "“Every label” allows for all the labels looked at, so there the "
      + "same gap has a wider interval, and may be “cannot tell”. If you picked this label from that table, go by that table.",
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
      rows("topic_contrasts", { ...slice, topic: shown }), { ...choice, metric }, `, on “${shown}” alone`, alone, "on this label alone",
    ).map(figure),
  ];
}

export function topic(/** @type {Choice} */ choice) {
  const shown = choice.names.topic ?? choice.names.label ?? allTopics(choice)[0]?.topic;
  return shown != null && el("div", { "data-shows": "topic", "data-value": shown },
    failures(shown, choice, { dimension: null, level: shown }, shown),
    choice.dimension !== WHOLE && byLevel(choice, shown));
}
