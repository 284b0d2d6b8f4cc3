// Unpacks the warehouse's rows that document.py put in the page, and looks rows up.

import { byId } from "dom.js";

async function unpack(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

export const data = await unpack(byId("rows").textContent);
/** The examples, file names and ids, from private/. Undefined in a copy of the report without that folder. */
export const privateData = window.gaplensPrivate && await unpack(window.gaplensPrivate.rows);
Object.assign(data.tables, privateData?.tables);
Object.assign(data.files, privateData?.files);
/** What a cluster is called, such as "household". */
export const noun = data.summary.cluster_noun;
/** What one row of the catalog is called. The task says. */
export const unit = data.summary.unit_noun;
/** What one example is called in the page. */
export const example = unit === "image" ? "photo" : unit;
/** The same for one metric, which may count whole photos where the units are only parts of them. */
export const exampleOf = (/** @type {Row} */ metric) => (metric.unit === "photo" ? "photo" : example);
/** The dimension whose single level holds all units. An audit without groups has no other. */
export const WHOLE = "overall";
/** The end of a title, such as " by race". */
export const by = (dimension) => (dimension === WHOLE ? "" : ` by ${dimension}`);

export const rowAt = (table, at) =>
  Object.fromEntries(Object.entries(data.tables[table].columns).map(([k, all]) => [k, all[at]]));

/** @returns {Row[]} The table's rows that have all the values in `where`. */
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

/** Whether these rows were left out to keep the page small. */
export const isLeftOut = (table, where) =>
  data.tables[table].left_out.some((slice) =>
    Object.entries(slice).every(([key, value]) => where[key] === value));

export const distinct = (found, key) => [...new Set(found.map((each) => each[key]))];
export const keyed = (found, key) => new Map(found.map((each) => [each[key], each]));
/** @type {(metric: Row, dimension: string) => Row} The metric with its wording for this dimension. A mean over labels may have fewer labels in some. */
export const inDimension = (metric, dimension) =>
  ({ ...metric, wording: new Map(Object.entries(metric.wordings)).get(dimension) ?? metric.wording });

export const REST = "(rest)";
/** A level's name as the reader sees it. */
export const labelOf = (dimension, level) => (dimension === WHOLE ? `all ${unit}s`
  : row("levels", { dimension, level })?.label ?? (level === REST ? "the rest" : level));

/** @type {(found: Row[], metric: Row) => Row[]} Sorts estimates from the worst to the best, with thin evidence last. */
export function worstFirst(found, metric) {
  const merit = (/** @type {Row} */ { estimate }) =>
    ({ higher: estimate, lower: -estimate, zero: -Math.abs(estimate) })[metric.direction];
  return found.toSorted((a, b) =>
    a.is_thin_evidence - b.is_thin_evidence || merit(a) - merit(b)
    || b.observations - a.observations);
}
