// A chart, a table or photos, with a heading, a note, and links to the figure, its rows and its SQL.

import { saveChart } from "charts.js";
import { data, isLeftOut, noun, unit } from "data.js";
import { action, download, el, link, note, prose } from "dom.js";
import { sqlLink } from "sql.js";
import { table } from "table.js";

const INTERVALS =
  `Bars are 95% intervals, which ${noun === unit ? `treat ${unit}s as independent` : `allow for ${noun}s`}.`;
const THIN = `A hollow dot is thin evidence: under ${data.summary.min_households} ${noun}s.`;

/** As warehouse/exports.py writes it: text that a spreadsheet would run gets an apostrophe. */
function csv(rows) {
  const marked = rows.map((row) => (data.data_note ? { ...row, note: data.data_note } : row));
  const keys = [...new Set(marked.flatMap(Object.keys))].filter((key) => key !== "paragraphs");
  const cell = (value) => (typeof value === "string"
    ? `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"` : value ?? "");
  const lines = [keys, ...marked.map((row) => keys.map((key) => row[key]))];
  return lines.map((line) => `${line.map(cell).join(",")}\n`).join("");
}

/** Links to the files that the report wrote under this stem. */
export function fileLinks(stem, words = "") {
  const has = (name) => data.files.includes(name) && link(encodeURI(name), "CSV");
  const formats = has(`figures/${stem}.svg`) ? ["svg", "png", "pdf"] : [];
  const figures = formats.map((suffix) => link(encodeURI(`figures/${stem}.${suffix}`), suffix.toUpperCase() + words));
  return { figures, data: has(`data/${stem}.csv`) };
}

/** Ends a sentence on a shortened table. */
export const wholeTable = (name) => [
  " The table ", el("code", {}, name), " of ", link("../warehouse.duckdb", "the warehouse"), " has all.",
];

/** A note, where the page had no room for the chosen rows of a table. */
export const leftOut = (name, where, source = name) => isLeftOut(name, where)
  && note(`To keep this page small, it leaves out these rows for ${where.dimension}.`, wholeTable(source));

/**
 * @param {{ title: string, sources: string[], rows?: Row[], chart?: HTMLElement | null, body?: Child,
 *   columns?: (Column | false | undefined)[], notes?: Child[], links?: Child, hasFilter?: boolean }} parts
 */
export function figure({ title, sources, rows = [], chart, columns, body, notes = [], links, hasFilter }) {
  const said = [...notes, chart?.dataset.hasBars && INTERVALS, chart?.dataset.hasThin && THIN].filter(Boolean);
  const words = said.filter((each) => typeof each === "string");
  return el("figure", {},
    el("h3", {}, title), chart, columns && table(title, columns.filter((each) => !!each), rows, hasFilter), body,
    el("figcaption", { class: "note" },
      said.map((each) => [typeof each === "string" ? prose(each) : each, " "]),
      el("p", { class: "links" },
        chart && action("SVG", () => saveChart(chart, sources[0], title, words)),
        rows.length > 0 && action("CSV", () => download(`${sources[0]}.csv`, "text/csv", csv(rows))),
        links, sources.map((name) => sqlLink(name)))));
}
