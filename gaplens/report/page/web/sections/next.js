// What next: how much more data would settle the open questions, and what the remedies did.

import { dotChart } from "charts.js";
import { choose } from "choice.js";
import { WHOLE, data, distinct, example, isLeftOut, labelOf, noun, rows } from "data.js";
import { action, definitions, el, note } from "dom.js";
import { figure, leftOut } from "figure.js";
import { RATE, capital, listed, percent, variantName, whole } from "format.js";
import { exhibit } from "sections/exhibits.js";
import { number, ranged, text, verdict } from "table.js";
import { tolerance } from "terms.js";

const ORDER = ["disparity", "comparison", "thin level"];

function moreData(/** @type {Choice} */ choice) {
  const { metric, dimension } = choice;
  const found = rows("data_needed", choice.slice).sort((a, b) => ORDER.indexOf(a.question) - ORDER.indexOf(b.question));
  if (!found.length) return leftOut("data_needed", choice.slice);
  const question = (each) => ({
    disparity: `Does it differ by ${dimension}?`,
    comparison: `Does its ${dimension === WHOLE ? metric.wording : "worst group"} differ from ${
      variantName(each.baseline_model, each.baseline_prompt)}'s?`,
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
      `With so many more ${noun}s, a true difference in ${metric.wording} as large as the tolerance would get a verdict four times in five.`,
      tolerance(metric),
      metric.counted_clusters && `These are ${noun}s ${metric.counted_clusters}, so far more may have to be seen to find them.`,
    ],
  });
}

const remedyName = (each) => data.remedies[each.remedy].name;
const levelName = (/** @type {Row} */ { dimension, level, label }) =>
  (dimension === WHOLE ? labelOf(WHOLE) : level === "(worst)" ? "the worst group" : label);
// True if the figure rises significantly, but predicting the commoner labels more often could account for that.
const mayBeGuessing = (each) => each.ci_low > 0 && !each.has_real_gain;
const CHANGE = [
  verdict("verdict", (each) => (mayBeGuessing(each) ? "may be guessing" : each.verdict)),
  ranged("change", "difference", RATE.change), number("before", "before", percent), number("after", "after", percent),
];
const guessingNote = (found) => found.some(mayBeGuessing)
  && "“May be guessing”: the figure rises, but naming the commoner labels more often could do that, so the gain is not shown to be real.";

function remedies(/** @type {Choice} */ choice) {
  const { model, dimension } = choice;
  const tried = rows("remedies", { model, dimension: WHOLE, level: "all" });
  if (!tried.length) return null;
  if (choice.prompt !== "default") {
    return [el("h3", {}, "Remedies"), note(`Remedies start from the default prompt, so none was tried for ${choice.name}. `,
      action(`Show those for ${model}`, () => choose({ model })))];
  }
  const judged = distinct(tried, "metric");
  const metric = judged.includes(choice.metric.metric) ? choice.metric.metric : judged.at(-1);
  const wording = rows("model_metrics", { metric })[0]?.wording ?? metric.replaceAll("_", " ");
  if (isLeftOut("remedies", { metric, dimension })) return leftOut("remedies", { metric, dimension });
  const [own, overall] = [dimension === WHOLE ? [] : rows("remedies", { model, metric, dimension }), tried.filter((each) => each.metric === metric)];
  const worst = own.filter(({ level }) => level === "(worst)");
  const [first, every] = [worst.length ? worst : overall, [...worst, ...overall, ...own.filter((each) => !worst.includes(each))]];
  const files = distinct(tried, "file").filter(Boolean).map((file) => `\`${file}\``);
  return [
    figure({
      title: `Remedies: ${wording} ${worst.length ? `in the worst group by ${dimension}` : `over ${labelOf(WHOLE)}`}`,
      sources: ["remedies"], rows: first, columns: [text("remedy", remedyName), ...CHANGE],
      body: definitions(first.map((each) => [capital(remedyName(each)), `It ${data.remedies[each.remedy].explanation}.`])),
      notes: [
        metric !== choice.metric.metric && `Remedies change which label is picked, and are not judged in ${choice.metric.wording}.`,
        `Each leaves the encoder alone, and is fitted on some ${noun}s and judged on the others.`,
        worst.length > 0 && "The worst group after may be another than the worst before.", guessingNote(first),
        files.length > 0 && `The fitted remedies are ${listed(files)} in the audit's folder.`,
      ],
    }),
    own.length > 0 && figure({
      title: "Who gains, and who pays", sources: ["remedies"], rows: every,
      chart: dotChart(every, {
        name: levelName, series: remedyName, value: "difference", scale: RATE.change, title: `change in ${wording}`,
      }),
      columns: [text(dimension, levelName), text("remedy", remedyName), ...CHANGE],
      notes: [`After minus before, paired on the same ${example}s.`, guessingNote(every)],
    }),
  ];
}

export const next = (/** @type {Choice} */ choice) => [
  moreData(choice), remedies(choice), data.collecting.map(({ exhibits }) => exhibits.map(exhibit)),
];
