// At what threshold: one label's ROC and calibration curves in each level, and a slider along them.

import { setParameter } from "charts.js";
import { data, row, rows } from "data.js";
import { action, el, fill, note } from "dom.js";
import { figure, leftOut } from "figure.js";
import { decimal, percent } from "format.js";
import { lineChart } from "lines.js";
import { number, table, text } from "table.js";

const MOST_LINES = 10;
const size = (each) => each.positives + each.negatives;

/** The chosen level and the largest, in their order. */
function drawable(found, /** @type {Choice} */ { names }) {
  const solid = found.filter((each) => !each.is_thin_evidence);
  const kept = solid.toSorted((a, b) => Number(b.level === names.level) - Number(a.level === names.level) || size(b) - size(a));
  return solid.filter((each) => kept.indexOf(each) < MOST_LINES);
}

/** The table of what a threshold does, under a slider that also moves the chart's marks. */
function slider(/** @type {Row} */ whole, found, dimension, onmove) {
  const last = whole.thresholds.length - 1;
  const start = whole.chosen ?? Math.floor(last / 2);
  const input = el("input", { type: "range", min: 0, max: last, value: last - start, "aria-label": "Threshold", oninput: () => show() });
  const [output, body] = [el("output"), el("div")];
  const back = whole.chosen != null && action("Back to the model's own", () => { input.valueAsNumber = last - start; show(); });
  function show() {
    const at = last - input.valueAsNumber; // thresholds are stored from the highest down
    input.ariaValueText = decimal(whole.thresholds[at]);
    fill(output, `Threshold: ${input.ariaValueText}`, at === whole.chosen && ", the model's own.");
    const rate = (heading, key) => number(heading, (each) => each[key][at], percent);
    fill(body, table("At this threshold", [
      text(dimension, (each) => (each === whole ? "all images" : each.label) + (each.is_thin_evidence ? " (thin evidence)" : "")),
      rate("true positive rate", "y"), rate("false positive rate", "x"), rate("precision", "precision"),
      number("prevalence", (each) => each.positives / size(each), percent),
    ], [...new Set([whole, ...found])], false));
    onmove(at);
  }
  show();
  return [el("div", { class: "tools" }, input, output, back), body];
}

const points = (found, columns) => found.flatMap((line) => line[Object.values(columns)[0]].map((_, at) => ({
  model: line.model, prompt: line.prompt, topic: line.topic, dimension: line.dimension, level: line.level,
  ...Object.fromEntries(Object.entries(columns).map(([name, key]) => [name, line[key][at]])),
})));

export function curves(/** @type {Choice} */ choice) {
  const { model, prompt, dimension } = choice;
  if (!choice.isByLabel) {
    return row("model_metrics", { unit: "label", is_aside: false }) && note(`${choice.name} gives no probabilities, and has no threshold.`);
  }
  const wholes = rows("curves", { model, prompt, dimension: "overall" }).sort((a, b) => b.positives - a.positives);
  const topic = choice.names.label ?? rows("model_metrics", { model, prompt }).find((each) => each.positive)?.positive ?? wholes[0]?.topic;
  const whole = wholes.find((each) => each.topic === topic);
  const found = rows("curves", { model, prompt, dimension, topic }).map((each) => (each.dimension === "overall" ? whole : each));
  if (!whole || !found.length) {
    return leftOut("curves", choice.slice) || note("There is no curve: it takes scores for photos with the label, and without it.");
  }
  const [lines, all] = [drawable(found, choice), rows("levels", { dimension }).filter(({ images }) => images).length];
  const cut = lines.length < all
    && `Drawn are ${lines.length} of ${all} levels: none with thin evidence, and at most the ${MOST_LINES} largest.`;
  const about = `of "${topic}" by ${dimension}: ${choice.name}`;
  const ofRuns = data.recipes.includes(model) && "Each point and each threshold is the mean of the runs' own.";
  let step = 0;
  const roc = lineChart(lines, { x: "false positive rate", y: "true positive rate", step: () => step });
  const binned = lines.filter((each) => each.expected).map((each) => ({ ...each, x: each.expected, y: each.observed }));
  return [
    figure({
      title: `ROC curves ${about}`, sources: ["curves"], chart: roc,
      rows: points(found.map((each) => ({ ...each, thresholds: whole.thresholds })),
        { threshold: "thresholds", false_positive_rate: "x", true_positive_rate: "y", precision: "precision" }),
      body: slider(whole, found, dimension, (at) => { step = at; setParameter(roc, "step", at); }),
      notes: [
        `One threshold serves all levels, and a score at or above it says "${topic}". A solid mark is at the slider's threshold`
        + (whole.chosen == null ? "; the model has none of its own." : ", and a hollow one at the model's own."),
        ofRuns, cut, "These figures have no intervals, and a threshold picked on this data may do less well on new data.",
      ],
    }),
    whole.expected && figure({
      title: `Calibration ${about}`, sources: ["curves"],
      rows: points(binned, { mean_probability: "x", share_with_label: "y" }),
      chart: lineChart(binned, { x: "mean probability", y: "share with the label" }),
      notes: [`On the diagonal, probabilities come true. Bins of under ${data.fewest_in_bin} images are left out.`, ofRuns, cut],
    }),
  ];
}
