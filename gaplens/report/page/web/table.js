// A table that sorts and filters.

import { choose } from "choice.js";
import { action, el, fill } from "dom.js";
import { counted, interval, whole } from "format.js";

const FILTER_FROM = 12; // a table with so many rows gets a filter
const PRINTED = 20; // rows on paper
const DRAWN = 600; // rows on screen, until the reader asks for all
const TONES = { differs: "bad", worse: "bad", remains: "bad", appears: "bad", better: "good", explained: "good" };
const getter = (/** @type {Key} */ key) => (typeof key === "function" ? key : (row) => row[key]);

/** @type {(heading: string, key?: Key) => Column} */
export const text = (heading, key = heading) => ({ heading, cell: getter(key), sortBy: getter(key) });

/** @type {(heading: string, key?: Key, show?: Scale["show"]) => Column} */
export function number(heading, key = heading, show = whole) {
  const sortBy = getter(key);
  const cell = (row) => sortBy(row) != null && el("span", {}, show(sortBy(row)));
  return { heading, sortBy, cell, isNumber: true };
}

/**
 * A column of estimates with their intervals. `from` is for taking them from a related row.
 * @type {(heading: string, key: string, scale: Scale, from?: (row: Row) => Row) => Column}
 */
export function ranged(heading, key, { show, unit }, from = (row) => row) {
  const sortBy = (row) => from(row)?.[key];
  const cell = (row) => sortBy(row) != null
    && [el("span", {}, show(sortBy(row))), " ", el("small", {}, `(${interval(from(row), show)})`)];
  const end = (side) => /** @type {[string, (row: Row) => any]} */ ([`${heading}, 95% ${side}`, (row) => from(row)?.[`ci_${side}`]]);
  return { heading: `${heading}${unit} (95%)`, sortBy, cell, isNumber: true, fields: [[heading, sortBy], end("low"), end("high")] };
}

/**
 * A column of verdicts. Put it before the figures, so that it is in view on a phone.
 * @type {(heading?: string, key?: Key) => Column}
 */
export const verdict = (heading = "verdict", key = "verdict") => ({
  ...text(heading, key),
  cell: (row) => el("span", { class: `verdict ${TONES[getter(key)(row)] ?? ""}` }, getter(key)(row)),
});

/** A column of buttons. Each sets the choice `name` to its row's `value`, and shows the row's `label`. */
export const chooser = (heading, name, value, label = value) => ({
  ...text(heading, label),
  cell: (row) => action(getter(label)(row), () => choose({ [name]: getter(value)(row) }), {
    "data-choice": name, "data-value": getter(value)(row),
  }),
});

function compare(a, b, sign) {
  if (a == null || b == null) return Number(a == null) - Number(b == null); // blanks go last either way
  return sign * (typeof a === "number" ? a - b : String(a).localeCompare(b, "en", { numeric: true }));
}

/** Returns the table's `nodes`, and a function `lines` that gives its unrounded rows as now sorted and filtered. */
export function table(name, /** @type {Column[]} */ columns, rows, hasFilter = rows.length >= FILTER_FROM) {
  const [body, count] = [el("tbody"), el("span", { class: "note", role: "status" })];
  const printed = el("p", { class: "note in-print" });
  const filter = el("input", {
    type: "search", placeholder: "Filter", "aria-label": `Filter: ${name}`, oninput: () => show(),
  });
  let [ordered, found, limit] = [rows, rows, DRAWN];

  function line(row, at) {
    const cells = columns.map((column) => {
      const cell = el("td", {}, column.cell(row));
      const { length } = cell.textContent;
      cell.className = column.isNumber ? "number" : length > 28 ? "long" : length < 9 ? "short" : "";
      return cell;
    });
    return el("tr", { class: at >= PRINTED && "beyond-print" }, cells);
  }

  function show() {
    const wanted = filter.value.trim().toLowerCase();
    const matches = (row) => columns.some(({ isNumber, sortBy, words = sortBy }) =>
      !isNumber && String(words(row) ?? "").toLowerCase().includes(wanted));
    found = wanted ? ordered.filter(matches) : ordered;
    const drawn = Math.min(limit, found.length);
    fill(body, found.slice(0, limit).map(line));
    fill(count, `${drawn < rows.length ? `${whole(drawn)} of ` : ""}${counted(rows.length, "row")} `,
      drawn < found.length && action("Show all", () => { limit = Infinity; show(); }));
    const onPaper = Math.min(PRINTED, found.length);
    fill(printed, onPaper < rows.length
      && `Printed: ${onPaper} of ${whole(rows.length)} rows. The page on a screen has them all.`);
    body.dispatchEvent(new Event("rowsdrawn", { bubbles: true }));
  }

  const headings = columns.map((column) => {
    const heading = el("th", { scope: "col", class: column.isNumber && "number" });
    function onclick() {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      ordered = rows.toSorted((a, b) => compare(column.sortBy(a), column.sortBy(b), sign));
      show();
    }
    return fill(heading, el("button", { type: "button", onclick }, column.heading));
  });
  show();
  const grid = el("table", { "aria-label": name }, el("thead", {}, el("tr", {}, headings)), body);
  /** @type {NonNullable<Column["fields"]>} */
  const fields = columns.flatMap((column) => column.fields ?? [[column.heading, column.sortBy]]);
  return {
    nodes: [hasFilter && el("div", { class: "tools" }, filter, count), el("div", { class: "scroll", tabindex: 0 }, grid), printed],
    lines: () => [fields.map(([heading]) => heading), ...found.map((row) => fields.map(([, value]) => value(row)))],
  };
}
