// The reader's choice of model, metric, label, dimension and so on. It is kept in the URL:
// #model=a&metric=top1&dimension=race&section=why&open=why

import { data, distinct, inDimension, row, rows } from "data.js";
import { nameOf } from "format.js";
import { address, place, remembered } from "place.js";

const measured = rows("model_metrics");
const ranks = rows("rankings").map(nameOf);
const rankOf = (variant) => (ranks.includes(variant.name) ? ranks.indexOf(variant.name) : ranks.length);

/** @type {{ model: string, prompt: string, name: string }[]} Each model under each of its prompts, the best first. */
export const variants = data.models
  .flatMap((model) =>
    [...new Set(["default", ...distinct(rows("model_metrics", { model }), "prompt")])]
      .map((prompt) => ({ model, prompt, name: nameOf({ model, prompt }) })))
  .sort((a, b) => rankOf(a) - rankOf(b));
export const metrics = distinct(measured, "metric").map((metric) => row("model_metrics", { metric }));
export const dimensions = distinct(rows("dimensions"), "dimension");

/** The labels for which metrics by label, such as AUROC, have figures. */
export const labels = distinct(metrics.filter(({ unit }) => unit === "label")
  .flatMap(({ metric }) => rows("topic_estimates", { metric, dimension: "overall" })), "topic").sort();

/** @type {(variant: Row) => Row[]} */
const labelMetrics = ({ model, prompt }) => rows("model_metrics", { model, prompt, unit: "label" });

export const hasMetric = (variant, metric) =>
  Boolean(row("model_metrics", { model: variant.model, prompt: variant.prompt, metric }));

/**
 * The choice in the URL. Whatever the URL omits, or names but this report lacks, gets its default.
 * `series` filters rows by model, prompt and metric, and `slice` by dimension too. `names` is what goes back in the URL.
 */
export function currentChoice() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const variant = variants.find(({ name }) => name === asked.get("model"))
    ?? variants.find((each) => hasMetric(each, asked.get("metric"))) ?? variants[0];
  const { model, prompt } = variant;
  const own = rows("model_metrics", { model, prompt });
  const general = own.find((each) => each.metric === asked.get("metric"))
    ?? (asked.has("label") ? labelMetrics(variant)[0] : null) ?? own[0];
  const dimension = dimensions.find((name) => name === asked.get("dimension")) ?? dimensions[0] ?? "overall";
  const metric = general && inDimension(general, dimension);
  const label = metric?.unit === "label" ? labels.find((name) => name === asked.get("label")) : undefined;
  const series = { model, prompt, metric: metric?.metric };
  const level = row("levels", { dimension, level: asked.get("level") })?.level;
  const topic = row("topic_estimates", { topic: asked.get("topic") })?.topic;
  const names = { model: variant.name, metric: metric?.metric, label, dimension, level, topic };
  return {
    ...variant, metric, dimension, series, names,
    // A metric's own figures are of its positive label, or a mean over labels. `label` is set if another was chosen.
    label: label === metric?.positive ? undefined : label,
    isByLabel: metric?.unit === "label" || labelMetrics(variant).some((each) => each.has_curves),
    slice: { ...series, dimension },
    section: asked.get("section") ?? [...asked].find(([, value]) => !value)?.[0],
    open: asked.get("open")?.split(" ") ?? [],
    unknown: Object.keys(names).filter((key) => asked.has(key) && asked.get(key) !== names[key])
      .map((key) => `${key} “${asked.get(key)}”`),
  };
}

/** Changes part of the choice. If the model lacks the metric, whichever of the two was not just chosen gives way. */
export function choose(changes) {
  const names = { ...currentChoice().names, ...changes };
  if ("dimension" in changes) names.level = null;
  if (!hasMetric(variants.find(({ name }) => name === names.model), names.metric)) {
    if ("metric" in changes) names.model = variants.find((each) => hasMetric(each, names.metric))?.name;
    else names.metric = null;
  }
  const own = labelMetrics(variants.find(({ name }) => name === names.model) ?? variants[0]);
  if (!own.some(({ metric }) => metric === names.metric)) {
    if (changes.label) names.metric = own[0]?.metric;
    else names.label = null;
  }
  const isSameScore = !["model", "metric", "label"].some((key) => key in changes);
  location.hash = address({ ...names, threshold: isSameScore ? remembered("threshold") : null, ...place() });
}
