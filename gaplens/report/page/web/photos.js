// Example photos, each with its label, its prediction and its file name.

import { WHOLE, data, example, exampleOf, keyed, privateData, row, rowAt, rows } from "data.js";
import { action, el, note, showDialog } from "dom.js";
import { figure, wholeTable } from "figure.js";
import { capital, counted, decimal, whole } from "format.js";
import { number, text } from "table.js";

const jpegs = window.gaplensPrivate?.jpegs ?? {};

/** A note to show in place of examples if the page has no private data, and otherwise false. */
export const leftOutOfCopy = (what) => !privateData && note(`${what} were left out of this copy of the report.`);

/** A photo that enlarges on a click. `picture` is its row in `pictures`. Its caption is `lines` and its file name. */
export function photo(picture, lines) {
  const { file } = rowAt("pictures", picture);
  const caption = () =>
    el("div", { class: "caption" }, [...lines, file].map((line) => line && el("span", {}, line)));
  if (!jpegs[picture]) return el("li", {}, caption());
  const image = (alt) => el("img", { src: `data:image/jpeg;base64,${jpegs[picture]}`, alt });
  const onclick = () => showDialog(file, image(lines.filter(Boolean).join(". ")), caption());
  return el("li", {}, el("button", { type: "button", onclick }, image(`Enlarge ${file}`)), caption());
}

export const gallery = (photos) => el("ul", { class: "photos" }, photos);

export function labelLine(picture) {
  const { labels } = rowAt("pictures", picture);
  return labels && `Label: ${labels}`;
}

/** @returns {(picture: number) => Row | undefined} A function that gives a picture's level in this dimension. */
function levelIn(dimension) {
  const at = rows("dimensions").sort((a, b) => a.position - b.position)
    .findIndex((each) => each.dimension === dimension);
  const levels = keyed(rows("levels", { dimension }), "position");
  return (picture) => levels.get(data.tables.pictures.columns.levels[picture]?.[at]);
}

export function levelLine(picture, dimension) {
  const level = levelIn(dimension)(picture);
  return level && `${dimension}: ${level.label}`;
}

export const predictionLine = (/** @type {Row} */ { predicted, answer }) =>
  predicted != null ? `Predicted: ${predicted}` : answer != null && `Answered: “${answer}”`;

/** A sentence on why some of these examples have no photo. Empty if all have one. */
export function missingPhotos(examples) {
  if (examples.every(({ picture }) => jpegs[picture])) return "";
  return Object.keys(jpegs).length
    ? "A name without its photo had no room in this page, or could not be read."
    : "The photos are not at hand.";
}

/** Such as "6 of 17 photos". */
export const fewOf = (shown, total, noun = example) =>
  (shown < total ? `${whole(shown)} of ${counted(total, noun)}` : total > 1 ? `all ${counted(total, noun)}` : `the only ${noun}`);

/**
 * A button that opens a table of all `total` examples. If `find` returns fewer, because the page had no room for
 * them, this is a link to the warehouse instead.
 * @type {(title: string, source: string, total: number, dimension: string, find: () => Row[]) => Child}
 */
export function listOfAll(title, source, total, dimension, find) {
  const found = find();
  if (found.length < total) return ["The page has no room to list them.", wholeTable(source)];
  const [own, level] = [(key) => (each) => rowAt("pictures", each.picture)[key], levelIn(dimension)];
  const ifAny = (/** @type {Column} */ column) => found.some((each) => column.sortBy(each) != null) && column;
  return action(`List all ${whole(total)}`, () => showDialog(title, figure({
    title: counted(total, example), sources: [source], rows: found,
    columns: [
      text("file", own("file")), ifAny(text("id", own("id"))), ifAny(text("label", own("labels"))),
      ifAny(text("missed for", "missed")), ifAny(text("predicted", (each) => each.predicted ?? each.answer)),
      ...[...new Set(found.flatMap((each) => each.captions ?? []).map(([name]) => name))]
        .map((name) => text(name.toLowerCase(), (each) => each.captions?.find(([other]) => other === name)?.[1])),
      ifAny(text(dimension, (each) => level(each.picture)?.label)),
      found.some((each) => each.value % 1 > 0) && number("value", "value", decimal),
    ],
  })), { class: "link on-screen" });
}

const EXTREMES = { higher: "lowest", lower: "highest", zero: "largest" };

/** The reason why this metric has no failed examples to show, or false if it may have some. */
function whyNone(/** @type {Row} */ metric, label) {
  if (!row("with_outcomes", { metric: metric.metric })) {
    return `${metric.label_wording} is a figure of many together, and no one of them fails it`;
  }
  if (metric.is_rate && !metric.is_comparable) return `${metric.label_wording} counts no errors, so none fails it`;
  return metric.unit === "label" && !metric.counts_each_topic && label != null && label !== metric.positive
    && `they are kept for the ${metric.wording}, and not for each label`;
}

/** The failed photos of the level or topic called `name`. For a topic, `where.dimension` is null. */
export function failures(name, /** @type {Choice} */ choice, where, label) {
  const { metric, dimension, series } = choice;
  const noun = exampleOf(metric);
  const reason = whyNone(metric, label);
  if (reason) return note(`No ${noun}s are shown: ${reason}.`);
  if (!privateData) return leftOutOfCopy(`The example ${noun}s of ${name}`);
  const found = rows("failures", { ...series, ...where });
  if (!found.length) return note(`No ${noun} of ${name} counts against the ${metric.wording}.`);
  const photos = found.map((each) => photo(each.picture, [
    each.scored_topic ? `${capital(data.label_noun)}: ${each.scored_topic}` : labelLine(each.picture),
    each.missed && `Missed for: ${each.missed}`,
    predictionLine(each),
    ...(each.captions ?? []).map(([name, words]) => `${name}: ${words}`),
    (!metric.is_rate || each.value % 1 > 0) && `${data.recipes.includes(choice.model) ? "Mean of the runs" : "Value"}: ${decimal(each.value)}`,
    !where.dimension && levelLine(each.picture, dimension),
  ]));
  const [{ total }] = found;
  const title = metric.is_rate ? `Failed ${noun}s: ${name}`
    : `${capital(noun)}s with the ${EXTREMES[metric.direction]} ${metric.label_wording}: ${name}`;
  const level = levelIn(dimension);
  const every = () => (where.dimension
    ? rows("every_failure", series).filter(({ picture }) => dimension === WHOLE || level(picture)?.level === where.level)
    : rows("every_failure", { ...series, topic: where.level }));
  const shown = fewOf(found.length, total, metric.unit === "pair" ? "failure" : metric.counts_each_topic ? "case" : noun);
  const legend = found.some(({ picture }) => jpegs[picture]) && rowAt("pictures", found[0].picture).legend;
  return figure({
    title, sources: ["outcomes"], body: gallery(photos),
    notes: [
      metric.is_rate
        ? `Shown: ${shown} that count${total > 1 ? "" : "s"} against the ${metric.wording}${total > found.length ? ", picked arbitrarily" : ""}.`
        : `Shown: ${shown}.`,
      total > found.length && (metric.is_rate ? listOfAll(title, "outcomes", total, dimension, every) : wholeTable("outcomes")),
      metric.unit === "pair" && metric.definition, legend, missingPhotos(found),
    ],
  });
}
