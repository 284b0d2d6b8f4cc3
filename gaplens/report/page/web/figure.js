// A chart, a table or photos, with a heading, a note, and links to the figure, its rows and its SQL.

import { saveChart } from "charts.js";
import { by, data, distinct, isLeftOut, noun, unit } from "data.js";
import { action, download, el, link, note, prose } from "dom.js";
import { listed, nameOf } from "format.js";
import { sqlLink } from "sql.js";
import { table } from "table.js";
import { THIN } from "terms.js";

const INTERVALS =
  `Bars are 95% intervals, which ${noun === unit ? `treat ${unit}s as independent` : `allow for ${noun}s`}.`;
const HOLLOW = `A hollow dot has too few to judge: ${THIN}.`;

/** CSV text, with columns added for `subject` and the audit's caveats. As in warehouse/exports.py,
 * text that a spreadsheet would run as a formula gets an apostrophe in front. */
function csv(/** @type {any[][]} */ [headings, ...lines], /** @type {Row} */ subject) {
  const added = Object.entries({ ...subject, note: data.data_note }).filter(([key, value]) => value && !headings.includes(key));
  const cell = (value) => (typeof value === "string"
    ? `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"` : value ?? "");
  return [[...headings, ...added.map(([key]) => key)], ...lines.map((line) => [...line, ...added.map(([, value]) => value)])]
    .map((line) => `${line.map(cell).join(",")}\n`).join("");
}

function linesOf(/** @type {Row[]} */ rows) {
  const keys = [...new Set(rows.flatMap(Object.keys))];
  return [keys, ...rows.map((row) => keys.map((key) => row[key]))];
}

/** The model, metric and so on that all the rows share. The table on screen has no columns for those. */
function subjectOf(/** @type {Row[]} */ rows) {
  const shared = ["model", "prompt", "metric", "topic", "dimension"].filter((key) => distinct(rows, key).length === 1);
  return Object.fromEntries(shared.map((key) => [key, rows[0][key]]));
}

/** Links to the files that the report wrote under this stem. */
export function fileLinks(stem, words = "") {
  const [svg, rows] = [data.files[`figures/${stem}.svg`], data.files[`data/${stem}.csv`]];
  const formats = svg ? ["svg", "png", "pdf"] : [];
  const figures = formats.map((suffix) => link(encodeURI(svg.replace(/svg$/, suffix)), suffix.toUpperCase() + words));
  return { figures, data: rows && link(encodeURI(rows), "CSV") };
}

/** A sentence that points from a shortened table to the whole one in the warehouse. */
export const wholeTable = (name) => [
  " The table ", el("code", {}, name), " of ", link("../warehouse.duckdb", "the warehouse"), " has all.",
];

/** A note if the page leaves out these rows of a table, and otherwise false. */
export const leftOut = (name, where, source = name) => isLeftOut(name, where)
  && note(`To keep this page small, it leaves out these rows${by(where.dimension)}.`, wholeTable(source));

/**
 * A figure element. `sources` are the warehouse tables whose SQL it links to. Its CSV is the table as sorted and
 * filtered, or `rows` if it has no table. `state` describes what the reader has set, for a saved chart.
 * @param {{ title: string, lead?: string, sources: string[], rows?: Row[], chart?: HTMLElement | null, body?: Child,
 *   columns?: (Column | false | undefined)[], notes?: Child[], links?: Child, hasFilter?: boolean, state?(): string }} parts
 */
export function figure({ title, lead, sources, rows = [], chart, columns, body, notes = [], links, hasFilter, state }) {
  const caption = [...notes, chart?.dataset.hasBars && INTERVALS, chart?.dataset.hasThin && HOLLOW].filter(Boolean);
  const grid = columns && table(title, columns.filter((each) => !!each), rows, hasFilter);
  function saveSvg() {
    const models = [...new Set(rows.map(nameOf))];
    const words = [lead, state?.(), ...caption].filter((each) => typeof each === "string");
    saveChart(chart, sources[0], title, [`${models.length > 1 ? "Models" : "Model"}: ${listed(models)}.`, ...words]);
  }
  const saveCsv = () => download(`${sources[0]}.csv`, "text/csv", csv(grid?.lines() ?? linesOf(rows), subjectOf(rows)));
  return el("figure", {},
    el("h3", {}, title), lead && el("p", { class: "lead note" }, lead), chart, grid?.nodes, body,
    el("figcaption", { class: "note" },
      caption.map((each) => [typeof each === "string" ? prose(each) : each, " "]),
      el("p", { class: "links" },
        chart && action("SVG", saveSvg), rows.length > 0 && action("CSV", saveCsv),
        links, sources.map((name) => sqlLink(name)))));
}
