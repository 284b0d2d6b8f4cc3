// The failing groups that no column names: slices of the image vectors, and intersections.

import { dimensions } from "choice.js";
import { row, rows } from "data.js";
import { el, note, paragraph, prose } from "dom.js";
import { figure, wholeTable } from "figure.js";
import { counted, percent, scalesOf, whole, withInterval } from "format.js";
import { gallery, labelLine, missingPhotos, photo, predictionLine } from "photos.js";
import { number, ranged, text, verdict } from "table.js";

const metricOf = (/** @type {Row} */ { model, prompt, metric }) => row("model_metrics", { model, prompt, metric });

function portrait(/** @type {Row} */ found) {
  const { model, prompt, slice } = found;
  const [examples, traits] = ["slice_examples", "slice_traits"].map((name) => rows(name, { model, prompt, slice }));
  const metric = metricOf(found);
  const { value, change } = scalesOf(metric);
  const side = (heading, is_inside) => [
    el("h4", {}, heading),
    gallery(examples.filter((each) => each.is_inside === is_inside)
      .map((each) => photo(each.picture, [labelLine(each.picture), predictionLine(each)]))),
  ];
  const rich = traits.map((each) =>
    `${each.factor}: ${each.level} (${percent(each.share)} against ${percent(each.other_share)})`);
  return examples.length > 0 && figure({
    title: `The slice ${slice}`, sources: ["slice_images", "slice_traits"],
    body: [
      paragraph(
        `On these ${counted(found.images, "image")}, ${metric.wording} is ${value.show(found.estimate)} against `
        + `${value.show(found.other)}: ${withInterval(found, "difference", change.show)}${metric.is_percent ? " points" : ""}. `
        + `A hint of what they share: ${found.description}.`,
        rich.length > 0 && ` It is rich in ${rich.join("; ")}.`,
      ),
      side("Its most typical photos", true), side("An arbitrary few of the rest", false),
    ],
    notes: [
      "The photos are picked without a look at errors. Trust them over the hint.",
      `To follow this slice as a group: \`gaplens save ${slice} NAME\`.`,
      missingPhotos(examples), wholeTable("slice_images"),
    ],
  });
}

export function slices(/** @type {Choice} */ { model, prompt }) {
  const found = rows("slices", { model, prompt });
  if (!found.length) {
    return note(prose("No slice was tried. That needs a model with image vectors, 80 images or more in enough "
      + "clusters, and `slices` not switched off."));
  }
  const [{ tests, vectors_of }] = found;
  const [metric, worse] = [metricOf(found[0]), found.filter((each) => each.verdict === "worse")];
  const { value, change } = scalesOf(metric);
  return [
    paragraph(
      `${counted(tests, "set")} of photos that look alike to ${vectors_of} were tried. With overlapping ones merged, `
      + `${metric.wording} is surely worse on ${worse.length ? whole(worse.length) : "none"}.`),
    figure({
      title: `Slices on which ${metric.wording} looks worse`, sources: ["slices"], rows: found,
      columns: [
        text("slice"), text("hint", "description"), number("images"), number("estimate", "estimate", value.show),
        number("the rest", "other", value.show), ranged("difference", "difference", change), verdict(),
      ],
      notes: [
        "The rest is weighted to each slice's mix of labels. Intervals hold for all that were tried at once, and "
        + "some slices look worse by chance: only the verdict worse is a finding.",
      ],
    }),
    worse.map(portrait),
  ];
}

export function intersections(/** @type {Choice} */ { model, prompt }) {
  const found = rows("intersections", { model, prompt });
  if (!found.length) {
    return dimensions.length > 1 && note("No cell of two dimensions was found to be surely worse than its parts explain.");
  }
  const metric = metricOf(found[0]);
  const { value, change } = scalesOf(metric);
  return figure({
    title: `Intersections with a worse ${metric.wording} than their parts explain`, sources: ["intersections"], rows: found,
    columns: [
      text("dimensions", (each) => `${each.dimension} / ${each.other_dimension}`), text("cell", "label"),
      number("observations"), number("estimate", "estimate", value.show), number("expected", "expected", value.show),
      ranged("difference", "difference", change),
    ],
    notes: [
      "Expected is the worst that the two levels explain, alone or together. Intervals hold for all "
      + `${counted(found[0].tests, "cell")} tried at once.`,
    ],
  });
}
