// The warehouse's rows, as document.py packed them.

import { byId } from "dom.js";

async function unpack(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

export const data = await unpack(byId("rows").textContent);
/** All that shows or names an image or a cluster. It is undefined in a copy of the report. */
export const privateData = window.gaplensPrivate && await unpack(window.gaplensPrivate.rows);
Object.assign(data.tables, privateData?.tables);
Object.assign(data.files, privateData?.files);
export const noun = data.summary.cluster_noun;
export const unit = data.summary.unit_noun;
/** What one example is called. */
export const example = unit === "image" ? "photo" : unit;
/** The dimension of one level that holds everything. It is the only one of an audit with no group. */
export const WHOLE = "overall";
/** Ends a title. */
export const by = (dimension) => (dimension === WHOLE ? "" : ` by ${dimension}`);

export const rowAt = (table, at) =>
  Object.fromEntries(Object.entries(data.tables[table].columns).map(([k, all]) => [k, all[at]]));

/** @returns {Row[]} The rows that have the given values. */
export function rows(table, where = {}) {
  const { columns } = data.tables[table];
  const [first] = Object.values(columns);
  const tests = Object.entries(where).map(([key, value]) => [columns[key], value]);
  const found = [];
  for (let at = 0; at < (first?.length ?? 0); at++) {
    if (tests.every(([column, value]) => column[at] === value)) found.push(rowAt(table, at));
  }
  return found;
}

export const row = (table, where) => rows(table, where)[0];

/** Whether the page had no room for these rows. */
export const isLeftOut = (table, where) =>
  data.tables[table].left_out.some((slice) =>
    Object.entries(slice).every(([key, value]) => where[key] === value));

export const distinct = (found, key) => [...new Set(found.map((each) => each[key]))];
export const keyed = (found, key) => new Map(found.map((each) => [each[key], each]));
/** @type {(metric: Row, dimension: string) => Row} Its name may differ by dimension, as the labels in a mean do. */
export const inDimension = (metric, dimension) =>
  ({ ...metric, wording: new Map(Object.entries(metric.wordings)).get(dimension) ?? metric.wording });

export const REST = "(rest)";
export const labelOf = (dimension, level) => (dimension === WHOLE ? `all ${unit}s`
  : row("levels", { dimension, level })?.label ?? (level === REST ? "the rest" : level));

/** @type {(found: Row[], metric: Row) => Row[]} Worst first, and thin evidence last. */
export function worstFirst(found, metric) {
  const merit = (/** @type {Row} */ { estimate }) =>
    ({ higher: estimate, lower: -estimate, zero: -Math.abs(estimate) })[metric.direction];
  return found.toSorted((a, b) =>
    a.is_thin_evidence - b.is_thin_evidence || merit(a) - merit(b)
    || b.observations - a.observations);
}
