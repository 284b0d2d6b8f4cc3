// The section on thresholds: one label's ROC and calibration curves in each level, and a slider along them.

import { setParameter } from "charts.js";
import { WHOLE, by, data, rows, unit } from "data.js";
import { action, el, fill } from "dom.js";
import { figure, leftOut } from "figure.js";
import { decimal, percent } from "format.js";
import { lineChart } from "lines.js";
import { remember, remembered } from "place.js";
import { number, table, text } from "table.js";

const MOST_LINES = 10;
const isDet = Boolean(data.det_axes); // such a curve shows both errors, so its `y` is one minus the true positive rate
const [X, Y] = data.det_axes ?? ["false positive rate", "true positive rate"];
const size = (each) => each.positives + each.negatives;

/** The curves to draw: the chosen level's and the largest levels', without thin evidence, in their given order. */
function drawable(found, /** @type {Choice} */ { names }) {
  const solid = found.filter((each) => !each.is_thin_evidence);
  const kept = solid.toSorted((a, b) => Number(b.level === names.level) - Number(a.level === names.level) || size(b) - size(a));
  return solid.filter((each) => kept.indexOf(each) < MOST_LINES);
}

/** A slider over the thresholds, and a table of the rates at the chosen one. `onmove` gets its index. */
function slider(/** @type {Row} */ whole, found, dimension, onmove) {
  const last = whole.thresholds.length - 1;
  const start = whole.chosen ?? Math.floor(last / 2);
  const linked = whole.thresholds.map(String).indexOf(remembered("threshold"));
  const input = el("input", {
    type: "range", min: 0, max: last, value: last - (linked < 0 ? start : linked), "aria-label": "Threshold", oninput: () => move(),
  });
  const [output, printed, body] = [el("output"), el("p", { class: "in-print" }), el("div")];
  const back = whole.chosen != null && action("Back to the model's own", () => { input.valueAsNumber = last - start; move(); });
  function move() {
    const at = last - input.valueAsNumber;
    remember("threshold", at === start ? null : whole.thresholds[at]);
    show();
  }
  function show() {
    const at = last - input.valueAsNumber; // thresholds are stored from the highest down
    input.ariaValueText = decimal(whole.thresholds[at]);
    fill(output, `Threshold: ${input.ariaValueText}`, at === whole.chosen && ", the model's own.");
    fill(printed, output.textContent);
    const rate = (heading, key) => number(heading, (each) => each[key][at], percent);
    fill(body, table("At this threshold", [
      text(dimension === WHOLE ? "among" : dimension, (each) => (each === whole ? `all ${unit}s` : each.label) + (each.is_thin_evidence ? " (too few to judge)" : "")),
      rate(Y, "y"), rate(X, "x"),
      ...(isDet ? [] : [rate("precision", "precision"), number("prevalence", (each) => each.positives / size(each), percent)]),
    ], [...new Set([whole, ...found])], false).nodes);
    onmove(at);
  }
  show();
  return [el("div", { class: "tools" }, input, output, back), printed, body];
}

/** A CSV row for each point of these curves. `columns` maps each heading to the list that it comes from. */
const points = (found, columns) => found.flatMap((line) => line[Object.values(columns)[0]].map((_, at) => ({
  model: line.model, prompt: line.prompt, topic: line.topic, dimension: line.dimension, level: line.level,
  ...Object.fromEntries(Object.entries(columns).map(([name, key]) => [name, line[key][at]])),
})));

/** The chosen label's curves: `whole` over all units, `found` for each level, and `lines` for those that are drawn. */
function curvesOf(/** @type {Choice} */ choice) {
  const { model, prompt, dimension } = choice;
  const read = (where) => rows("curves", where).map((each) => (isDet ? { ...each, y: each.y.map((rate) => 1 - rate) } : each));
  const wholes = read({ model, prompt, dimension: WHOLE }).sort((a, b) => b.positives - a.positives);
  const topic = choice.names.label ?? rows("model_metrics", { model, prompt }).find((each) => each.positive)?.positive ?? wholes[0]?.topic;
  const whole = wholes.find((each) => each.topic === topic);
  const found = read({ model, prompt, dimension, topic }).map((each) => (each.dimension === WHOLE ? whole : each));
  if (!choice.isByLabel || !whole || !found.length) return null;
  const [lines, all] = [drawable(found, choice), rows("levels", { dimension }).filter(({ images }) => images).length];
  const notes = [
    data.recipes.includes(model) && "Each point and each threshold is the mean of the runs' own.",
    lines.length < all && `Drawn are ${lines.length} of ${all} groups: none too small to judge, and at most the ${MOST_LINES} largest.`,
  ];
  return { whole, found, lines, notes, about: `${isDet ? "" : ` of "${topic}"`}${by(dimension)}: ${choice.name}` };
}

export function roc(/** @type {Choice} */ choice) {
  const curves = curvesOf(choice);
  if (!curves) return choice.isByLabel && leftOut("curves", choice.slice);
  const { whole, found, lines, notes, about } = curves;
  let step = 0;
  const chart = lineChart(lines, { x: X, y: Y, step: () => step, isLog: isDet });
  const says = whole.x[0] > whole.x.at(-1) ? "a distance at or below it" : "a score at or above it";
  return figure({
    title: `${isDet ? "DET" : "ROC"} curves${about}`, sources: ["curves"], chart,
    rows: points(found.map((each) => ({ ...each, thresholds: whole.thresholds })),
      { threshold: "thresholds", [X.replace(/\W/g, "_")]: "x", [Y.replace(/\W/g, "_")]: "y", precision: "precision" }),
    body: slider(whole, found, choice.dimension, (at) => { step = at; setParameter(chart, "step", at); }),
    state: () => `The slider is at ${decimal(whole.thresholds[step])}.`,
    notes: [
      `One threshold serves all groups, and ${says} says "${whole.topic}". A solid mark is at the slider's threshold`
      + (whole.chosen == null ? "; the model has none of its own." : ", and a hollow one at the model's own."),
      isDet && "A curve nearer the lower left has fewer errors. The axes are logarithmic, so a rate of zero is not drawn.",
      ...notes, "These figures have no intervals, and a threshold picked on this data may do less well on new data.",
      "The CSV has every threshold.",
    ],
  });
}

export function calibration(/** @type {Choice} */ choice) {
  const curves = curvesOf(choice);
  if (!curves?.whole.expected) return null;
  const binned = curves.lines.filter((each) => each.expected).map((each) => ({ ...each, x: each.expected, y: each.observed }));
  return figure({
    title: `Calibration${curves.about}`, sources: ["curves"],
    rows: points(binned, { mean_probability: "x", share_with_label: "y" }),
    chart: lineChart(binned, { x: "mean probability", y: "share with the label" }),
    notes: [`On the diagonal, probabilities come true. Bins of under ${data.fewest_in_bin} ${unit}s are left out.`, ...curves.notes],
  });
}
