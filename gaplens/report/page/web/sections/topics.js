// On what: every topic, and one of them in every level.

import { dotChart } from "charts.js";
import { contrastFigures, fallingShort } from "contrasts.js";
import { isLeftOut, keyed, labelOf, rows, worstFirst } from "data.js";
import { el, note } from "dom.js";
import { figure, leftOut } from "figure.js";
import { capital, counted, percent, scalesOf, whole } from "format.js";
import { failures } from "photos.js";
import { inChartOrder } from "sections/levels.js";
import { chooser, number, ranged } from "table.js";

const allTopics = (/** @type {Choice} */ choice) =>
  worstFirst(rows("topic_estimates", { ...choice.series, dimension: "overall" }), choice.metric);

/** @type {(metric: Row) => Row} */
const ofOneTopic = (metric) => (metric.unit === "label" ? { ...metric, wording: metric.label_wording } : metric);

export function topics(/** @type {Choice} */ choice) {
  const [metric, { dimension }] = [ofOneTopic(choice.metric), choice];
  const found = allTopics(choice);
  if (!found.length) {
    return leftOut("topic_estimates", { ...choice.series, dimension: "overall" })
      || note(`No value of ${metric.wording} is one topic's own.`);
  }
  const scales = scalesOf(metric);
  const within = rows("gaps_within", { ...choice.slice, kind: "topic" });
  const [gaps, level] = [keyed(within, "level"), within[0]?.worst_level ?? fallingShort({ ...choice, label: undefined })?.level];
  const hasLevel = level != null && !isLeftOut("topic_estimates", choice.slice);
  const own = keyed(rows("topic_estimates", { ...choice.slice, level }), "topic");
  const name = labelOf(dimension, level);
  return figure({
    title: "Every topic", sources: ["topic_estimates", ...(gaps.size ? ["gaps_within"] : [])], rows: found, hasFilter: true,
    columns: [
      chooser("topic", "topic", "topic"), number("images", "observations"),
      ranged(metric.wording, "estimate", scales.value),
      metric.unit === "label" && number("prevalence", "prevalence", percent),
      hasLevel && ranged(`for ${name}`, "estimate", scales.value, (each) => own.get(each.topic)),
      gaps.size > 0 && number(`for ${labelOf(dimension, within[0].best_level)}`, (each) => gaps.get(each.topic)?.best,
        scales.value.show),
      gaps.size > 0 && ranged("gap", "gap", scales.change, (each) => gaps.get(each.topic)),
    ],
    notes: [
      "The worst come first, and thin evidence last. Choose a topic to see its failed photos.",
      gaps.size > 0 && `A gap is how far ${name} is behind. The gaps' intervals hold for all topics at once.`,
      metric.unit !== "label" && metric.images_by_topic < metric.images && `By topic, ${metric.wording} counts the `
        + `${whole(metric.images_by_topic)} of ${counted(metric.images, "image")} whose value is one topic's own.`,
    ],
  });
}

export function topic(/** @type {Choice} */ choice) {
  const [metric, { dimension }] = [ofOneTopic(choice.metric), choice];
  const shown = choice.names.topic ?? choice.names.label ?? allTopics(choice)[0]?.topic;
  if (shown == null) return null;
  const levels = keyed(rows("levels", { dimension }), "level");
  const found = inChartOrder(rows("topic_estimates", { ...choice.slice, topic: shown }), choice);
  return el("div", { "data-shows": "topic", "data-value": shown },
    leftOut("topic_estimates", choice.slice),
    found.length > 0 && figure({
      title: `${capital(metric.wording)} on “${shown}” by ${dimension}`, sources: ["topic_estimates"], rows: found,
      chart: dotChart(found, {
        name: (each) => levels.get(each.level).label, value: "estimate", scale: scalesOf(metric).value, title: metric.wording,
      }),
    }),
    leftOut("topic_contrasts", choice.slice, "contrasts")
      || contrastFigures(rows("topic_contrasts", { ...choice.slice, topic: shown }), { ...choice, metric }, `, on “${shown}”`, [
        "Exploratory: the intervals hold for all levels at once, but not for all topics. Thin levels are left out.",
      ]),
    failures(`Failed photos: ${shown}`, choice, { dimension: null, level: shown }, shown));
}
