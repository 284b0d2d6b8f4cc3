// Over time: each run that changed a result.

import { dotChart } from "charts.js";
import { variants } from "choice.js";
import { WHOLE, by, distinct, row, rows, unit } from "data.js";
import { figure, leftOut } from "figure.js";
import { capital, endsOf, listed, nameOf, scalesOf } from "format.js";
import { shownLevel } from "sections/levels.js";
import { number, text } from "table.js";

const MOST_LEVELS = 8;
const runName = (each) => `run ${each.run}`;
const runs = rows("runs").map((run, at, all) => ({
  ...run,
  is_new_data: at > 0 && ["data_fingerprint", "photos_fingerprint"].some((key) => run[key] !== all[at - 1][key]),
}));
const changed = runs.filter((run) => run.is_new_data).map(runName);
const warning = changed.length > 0
  && `The data changed in ${listed(changed)}, so a step there may be the data's and not the model's.`;

export function levelTrend(/** @type {Choice} */ choice) {
  const { metric, dimension } = choice;
  const all = rows("estimate_history", choice.slice);
  if (!all.length) return leftOut("estimate_history", choice.slice);
  const isCut = distinct(all, "level").length > MOST_LEVELS;
  const kept = [shownLevel({ ...choice, label: undefined }), row("disparities", choice.slice)?.best_level];
  const found = all.filter(({ level }) => !isCut || kept.includes(level));
  const labels = [...rows("levels", { dimension }).filter(({ level }) => !isCut || kept.includes(level)), ...found];
  return figure({
    title: `${capital(metric.wording)}${by(dimension)} in each run: ${choice.name}`, sources: ["estimate_history"], rows: all,
    chart: dotChart(found, {
      name: runName, series: (each) => each.label, value: "estimate", scale: scalesOf(metric).value,
      allSeries: distinct(labels, "label"), title: metric.wording, isTrend: true,
    }),
    notes: [isCut && `Of the many groups, the chosen one and today's ${endsOf(metric).best} are drawn; the CSV has all.`, warning],
  });
}

function ofGaps(/** @type {Choice} */ { metric, dimension, slice }) {
  const found = rows("disparity_history", metric.is_comparable ? { metric: metric.metric, dimension } : slice);
  const allSeries = [...new Set([...variants.map(({ name }) => name), ...found.map(nameOf)])];
  return leftOut("disparity_history", slice) || figure({
    title: `The widest gap by ${dimension} in each run`, sources: ["disparity_history"], rows: found,
    chart: dotChart(found, {
      name: runName, series: nameOf, allSeries, value: "gap", scale: scalesOf(metric).gap,
      title: `gap in ${metric.wording}`, isTrend: true,
    }),
    notes: ["To judge a change, pair the runs' results with `gaplens compare`: overlapping intervals are no test.", warning],
  });
}

const ofRuns = () => figure({
  title: "The runs", sources: ["runs"], rows: runs.toReversed(),
  columns: [
    number("run"), text("at (UTC)", "run_at"), number(`${unit}s`, "images"),
    text("data", (run) => (run === runs[0] ? "" : run.is_new_data ? "changed" : "the same")),
    text("models", "model_revisions"), text("gaplens", "gaplens_version"),
  ],
});

export const trend = (/** @type {Choice} */ choice) => [choice.dimension !== WHOLE && ofGaps(choice), ofRuns()];
