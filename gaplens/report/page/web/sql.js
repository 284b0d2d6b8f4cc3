// The SQL behind a table, with links to all that it reads.

import { data, privateData } from "data.js";
import { action, el, note, paragraph, prose, showDialog } from "dom.js";

const files = new Map(Object.entries(data.sql));

function others(words, names) {
  return names.length > 0 && el("p", { class: "links" }, words, names.map((name) => sqlLink(name, name)));
}

function showSql(name) {
  const { path, about, uses } = files.get(name);
  const text = files.get(name).text ?? privateData?.sql[name] ?? "-- The auditor's own SQL was left out of this copy.";
  const metrics = [...files.keys()].filter((each) => files.get(each).may_be_metric && each !== name);
  showDialog(
    name,
    about && paragraph(prose(about)),
    about && note("Its rows: ", el("code", {}, `gaplens sql "from ${name}"`)),
    others("It uses:", uses),
    el("pre", { tabindex: 0, role: "group", "aria-label": path }, `-- ${path}\n\n${text}`),
    others("Metrics, and your own models:", metrics),
  );
}

/** The name of the dbt model that computes a metric, in a list that is empty if none is named after it. */
export const metricSql = (/** @type {Row} */ { metric }) =>
  [metric, `metric_${metric}`].filter((name) => files.get(name)?.may_be_metric);

export const sqlLink = (name, text = `SQL: ${name}`) => files.has(name) && action(text, () => showSql(name));
