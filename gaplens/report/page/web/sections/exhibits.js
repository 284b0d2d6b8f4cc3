// Shows the exhibits that Python made: the paper's figures and tables, and the tables of the audit's inputs.

import { data, privateData } from "data.js";
import { el, link, note, paragraph, prose } from "dom.js";
import { figure, fileLinks } from "figure.js";
import { whole } from "format.js";
import { gallery, photo } from "photos.js";
import { table } from "table.js";

const PIXELS_AN_INCH = 108;
const OTHER_GAPS = "Here a gap is rich minus poor: one pair of groups, fixed beforehand. The sections above set each group "
  + "against all the rest, or the best against the worst, and widen their intervals for the number of comparisons. So "
  + "one gap can have a narrower interval here, and a topic (the paper's word for a label) another verdict.";

/** An exported figure as an image. Its footer is cropped off, because the caption says the same. */
function picture(title, { svg, width, height, description }) {
  const image = el("img", {
    src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: description,
    width: Math.round(width * PIXELS_AN_INCH), style: `aspect-ratio: ${width} / ${height}`,
  });
  return [
    el("p", { class: "note on-phones" }, "Scroll sideways for the whole figure."),
    el("div", { class: "exported", tabindex: 0, role: "group", "aria-label": title }, image),
  ];
}

/** An exhibit's table. A cell is [text], [text, number], or [text, rank, "is a name"] for a name with a sort order. */
function grid({ title, headings, rows }) {
  const columns = headings.map((heading, at) => {
    const isNumber = rows.some((row) => row[at].length === 2);
    const cell = (row) => {
      const [value, ...rest] = row[at][0].split(" (");
      return isNumber ? [el("span", {}, value), rest.map((each) => [" ", el("small", {}, `(${each}`)])] : row[at][0];
    };
    const sortBy = (row) => row[at][1] ?? (isNumber ? null : row[at][0]);
    return { heading, isNumber, cell, sortBy, words: (row) => row[at][0] };
  });
  return table(title, columns, rows).nodes;
}

export function exhibit(listed) {
  const shown = listed.is_private ? privateData?.exhibits.find(({ stem }) => stem === listed.stem) : listed;
  if (!shown) return note(`Left out of this copy, because it has photos, file names or ids: ${listed.title}.`);
  const files = fileLinks(shown.stem);
  const isTable = shown.headings.length > 0;
  const strips = shown.gallery.map(([title, lines]) => [
    el("h4", {}, title),
    lines.map(([heading, photos]) => [note(heading), gallery(photos.map(([at, caption]) => photo(at, [caption])))]),
  ]);
  const isShortened = (isTable || !(shown.figure || strips.length)) && shown.rows.length < shown.all_rows;
  return figure({
    title: shown.title, sources: shown.sources, links: [files.figures, files.data],
    body: [shown.figure && picture(shown.title, shown.figure), isTable && grid(shown), strips],
    notes: [
      shown.note,
      isShortened && [
        isTable && `These are the first ${whole(shown.rows.length)} rows. `,
        link(files.data.getAttribute("href"), `The CSV has all ${whole(shown.all_rows)} rows`), ".",
      ],
    ],
  });
}

const reasons = ({ left_out }) => Object.entries(left_out)
  .map(([reason, titles]) => note(prose(`Left out, because ${reason}: ${titles.join("; ")}.`)));

const folded = (title, ...children) => el("details", {}, el("summary", {}, title), children);

export const paper = (/** @type {Choice} */ choice) => [
  paragraph(
    "Those of ", el("cite", {}, "Bridging the Digital Divide"), `, for ${choice.model} under the default prompt. ${data.legend} `,
    el("span", { class: "in-print" }, "Only the parts that are open are printed."),
  ),
  data.summary.has_income && note(OTHER_GAPS),
  data.paper.filter(({ model }) => [null, choice.model].includes(model)).map((section) => folded(
    section.title,
    section.exhibits.length > 0 && section.introduction && paragraph(section.introduction),
    section.exhibits.map(exhibit), reasons(section),
  )),
];

export function inputs() {
  const [{ exhibits }] = data.inputs;
  const open = exhibits.filter(({ stem }) => stem.startsWith("exclu") || stem === "models");
  const cards = data.models.map((model) => el("li", {},
    link(`cards/${encodeURIComponent(model)}.md`, `Model card of ${model}`), ", also as ",
    link(`cards/${encodeURIComponent(model)}.json`, "JSON")));
  return [
    el("ul", { class: "list on-screen" }, cards),
    open.map(exhibit),
    folded("Prompts, settings and more", exhibits.filter((each) => !open.includes(each)).map(exhibit), data.inputs.map(reasons)),
    folded("Every exported file", el("ul", { class: "list" }, Object.values(data.files).map((path) => el("li", {}, link(encodeURI(path), path))))),
  ];
}
