// What the page's own words mean.

import { data, noun, unit } from "data.js";
import { definitions } from "dom.js";
import { capital, scalesOf } from "format.js";

export function tolerance(/** @type {Row} */ metric) {
  const { show, unit: points } = scalesOf(metric).gap;
  return `The tolerance, ${show(metric.tolerance)}${points && " points"}, is the smallest difference that matters to you: `
    + "`tolerance` under `[analysis]`.";
}

export const THIN = `under ${data.summary.min_households} ${noun}s`;

export const terms = (/** @type {Choice} */ { metric }) => definitions([
  ["Group", `The ${unit}s that share a value of what is chosen under “Group by”. “The rest” is all the others, except those whose group is missing. `
    + "The warehouse calls a group a `level`, and a grouping a `dimension`."],
  [capital(data.label_noun), `What the dataset says that each ${unit} shows. The warehouse calls it a \`topic\`.`],
  ["95% interval", `The figures that the data leaves plausible for more ${noun}s like these. It stands in brackets, or as a bar.`],
  ["Possibly worse", "A gap that holds within its own grouping and metric, but could be chance given all that the audit compares."],
  ["Cannot tell", "The data fits both a difference and none. It is no proof of fairness: read the interval's ends."],
  ["Too few to judge", `A group with ${THIN}. Its figure gets no interval, and it is called worse only if an exact test shows that.`],
  ["Tolerance", tolerance(metric)],
]);
