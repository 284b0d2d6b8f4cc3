// What next: how much more data would settle the open questions, and what the remedies did.

import { dotChart } from "charts.js";
import { data, distinct, isLeftOut, noun, rows } from "data.js";
import { el, note, prose } from "dom.js";
import { figure, leftOut } from "figure.js";
import { RATE, listed, percent, scalesOf, variantName, whole } from "format.js";
import { exhibit } from "sections/exhibits.js";
import { number, ranged, text, verdict } from "table.js";

const ORDER = ["disparity", "comparison", "thin level"];

function moreData(/** @type {Choice} */ choice) {
  const { metric, dimension } = choice;
  const found = rows("data_needed", choice.slice).sort((a, b) => ORDER.indexOf(a.question) - ORDER.indexOf(b.question));
  if (!found.length) {
    return leftOut("data_needed", choice.slice)
      || note(`No more data is needed for ${metric.wording} by ${dimension}: no verdict is open, and no level is thin.`);
  }
  const { show, unit } = scalesOf(metric).gap;
  const question = (each) => ({
    disparity: `Does it differ by ${dimension}?`,
    comparison: `Does its worst level differ from ${variantName(each.baseline_model, each.baseline_prompt)}'s?`,
    "thin level": `Does ${each.label} differ from the others?`,
  })[each.question];
  const toSettle = {
    ...number("more, to settle it", "more_clusters"),
    cell: (each) => (each.is_settled ? "none: it is within the tolerance"
      : each.more_clusters == null ? "cannot be estimated" : `about ${whole(Number(each.more_clusters.toPrecision(2)))}`),
  };
  return figure({
    title: "How much more data?", sources: ["data_needed"], rows: found,
    columns: [
      text("open question", question), number(`${noun}s now`, "clusters"),
      found.some((each) => each.more_for_interval) && number("more, for an interval", "more_for_interval"), toSettle,
    ],
    notes: [
      `With so many more ${noun}s, a true difference in ${metric.wording} of the gate's tolerance, `
      + `${show(found[0].tolerance)}${unit && " points"}, would get a verdict four times in five.`,
      metric.counted_clusters && `These are ${noun}s ${metric.counted_clusters}, so far more may have to be seen to find them.`,
    ],
  });
}

const remedyName = (each) => each.remedy.replaceAll("_", " ");
const levelName = (/** @type {Row} */ { dimension, level, label }) =>
  (dimension === "overall" ? "all images" : level === "(worst)" ? "the worst level" : label);
const CHANGE = [
  number("before", "before", percent), number("after", "after", percent),
  ranged("change", "difference", RATE.change), verdict(),
];

function remedies(/** @type {Choice} */ choice) {
  const { model, dimension } = choice;
  const tried = rows("remedies", { model, dimension: "overall", level: "all" });
  if (!tried.length) {
    return [el("h3", {}, "Remedies"), note(prose(
      data.is_multi_label ? "No remedy was tried: they change which one label a model picks, and here each label is judged alone."
        : `No remedy was tried for ${model}. They need a model with vectors, and \`remedies = true\` under \`[analysis]\`.`))];
  }
  const judged = distinct(tried, "metric");
  const metric = judged.includes(choice.metric.metric) ? choice.metric.metric : judged.at(-1);
  const wording = rows("model_metrics", { metric })[0]?.wording ?? metric.replaceAll("_", " ");
  if (isLeftOut("remedies", { metric, dimension })) return leftOut("remedies", { metric, dimension });
  const own = rows("remedies", { model, metric, dimension });
  const worst = own.filter(({ level }) => level === "(worst)");
  const every = [
    ...worst, ...tried.filter((each) => each.metric === metric), ...own.filter((each) => !worst.includes(each)),
  ];
  const files = distinct(tried, "file").filter(Boolean).map((file) => `\`${file}\``);
  return [
    figure({
      title: `Remedies: ${wording} in the worst level of ${dimension}`, sources: ["remedies"], rows: worst,
      columns: [text("remedy", remedyName), ...CHANGE],
      notes: [
        `Each leaves the encoder alone, and is fitted on some ${noun}s and judged on the others. The `
        + "worst level after may be another than the worst before.",
        worst.some((each) => each.ci_low > 0 && !each.has_real_gain)
          && "A gain is “cannot tell” where guessing the commoner labels could explain it.",
        files.length > 0 && `The fitted remedies are ${listed(files)} in the audit's folder.`,
      ],
    }),
    figure({
      title: "Who gains, and who pays", sources: ["remedies"], rows: every,
      chart: dotChart(every, {
        name: levelName, series: remedyName, value: "difference", scale: RATE.change, title: `change in ${wording}`,
      }),
      columns: [text(dimension, levelName), text("remedy", remedyName), ...CHANGE],
      notes: ["After minus before, paired on the same photos."],
    }),
  ];
}

export const next = (/** @type {Choice} */ choice) => [
  moreData(choice), data.collecting.map(({ exhibits }) => exhibits.map(exhibit)), remedies(choice),
];
