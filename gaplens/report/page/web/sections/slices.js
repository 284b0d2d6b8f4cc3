// The failing groups that no column names: slices of the image vectors, and intersections.

import { hedged } from "contrasts.js";
import { privateData, row, rows, unit } from "data.js";
import { el } from "dom.js";
import { figure, wholeTable } from "figure.js";
import { counted, percent, scalesOf } from "format.js";
import { fewOf, gallery, labelLine, leftOutOfCopy, missingPhotos, photo, predictionLine } from "photos.js";
import { number, ranged, text, verdict } from "table.js";

const metricOf = (/** @type {Row} */ { model, prompt, metric }) => row("model_metrics", { model, prompt, metric });
const worse = (/** @type {Choice} */ { model, prompt }) => rows("slices", { model, prompt, verdict: "worse" });

/** A slice's most typical photos, beside a few from outside it. */
function slicePhotos(/** @type {Row} */ { model, prompt, slice, images }) {
  if (!privateData) return leftOutOfCopy(`The photos of the slice ${slice}`);
  const examples = rows("slice_examples", { model, prompt, slice });
  const [inside, outside] = [true, false].map((is_inside) => examples.filter((each) => each.is_inside === is_inside));
  const side = (heading, found) =>
    [el("h4", {}, heading), gallery(found.map((each) => photo(each.picture, [labelLine(each.picture), predictionLine(each)])))];
  return examples.length > 0 && figure({
    title: `The slice ${slice}`, sources: ["slice_images"],
    body: [side(`The most typical: ${fewOf(inside.length, images)}`, inside), side("An arbitrary few of the rest", outside)],
    notes: [
      "A slice is a set of photos that look alike. These are picked without a look at errors, so some are predicted "
      + "rightly. Trust them over the hint.",
      `To follow this slice as a group: \`gaplens save ${slice} NAME\`.`,
      missingPhotos(examples), wholeTable("slice_images"),
    ],
  });
}

function traits(/** @type {Choice} */ choice) {
  const found = worse(choice).flatMap(({ model, prompt, slice }) => rows("slice_traits", { model, prompt, slice }));
  return found.length > 0 && figure({
    title: "What the slices are rich in", sources: ["slice_traits"], rows: found,
    columns: [
      text("slice"), text("trait", (each) => `${each.factor}: ${each.level}`),
      number("in the slice", "share", percent), number("in the rest", "other_share", percent),
    ],
  });
}

/** The photos of the first failing slice, which the page shows outside the fold. */
export const worstSlice = (/** @type {Choice} */ choice) => worse(choice).slice(0, 1).map(slicePhotos);

export function slices(/** @type {Choice} */ choice) {
  const found = rows("slices", { model: choice.model, prompt: choice.prompt });
  if (!found.length) return null;
  const metric = metricOf(found[0]);
  const { value, change } = scalesOf(metric);
  return [
    figure({
      title: `Slices on which ${metric.wording} looks worse`, sources: ["slices"], rows: found,
      columns: [
        text("slice"), verdict("verdict", hedged), ranged("difference", "difference", change), number("estimate", "estimate", value.show),
        number("the rest", "other", value.show), number(`${unit}s`, "images"), text("hint", "description"),
      ],
      notes: [
        `A slice is a set of photos that look alike to ${found[0].vectors_of}, and overlapping ones are merged.`,
        "The rest is weighted to each slice's mix of labels. Intervals hold for all that were tried at once, and "
        + "some slices look worse by chance: only the verdict worse is a finding, and possibly worse is one to check.",
      ],
    }),
    traits(choice), worse(choice).slice(1).map(slicePhotos),
  ];
}

export function intersections(/** @type {Choice} */ { model, prompt }) {
  const found = rows("intersections", { model, prompt });
  if (!found.length) return null;
  const metric = metricOf(found[0]);
  const { value, change } = scalesOf(metric);
  return figure({
    title: `Intersections with a worse ${metric.wording} than their parts explain`, sources: ["intersections"], rows: found,
    columns: [
      text("cell", "label"), verdict("verdict", (each) => hedged({ ...each, verdict: "worse" })),
      ranged("difference", "difference", change),
      number("estimate", "estimate", value.show), number("expected", "expected", value.show),
      number("observations"), text("groupings", (each) => `${each.dimension} / ${each.other_dimension}`),
    ],
    notes: [
      "Expected is the worst that the two groups explain, alone or together. Intervals hold for all "
      + `${counted(found[0].tests, "cell")} tried at once.`,
    ],
  });
}
