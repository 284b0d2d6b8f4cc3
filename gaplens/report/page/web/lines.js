// ROC and calibration curves, with a line for each level.

import { chartOf, filled } from "charts.js";
import { percent } from "format.js";

const LOG = { scale: { type: "log" }, format: "~%", ticks: 3 };

/**
 * `x` and `y` are the axes' titles. Every point gets a marker, unless there is a `step`. Then each line gets a solid
 * marker at the index `step()`, which the slider moves, and a hollow one at `chosen`, the model's own threshold.
 * With `isLog` the axes are logarithmic, and points at zero are left out.
 * @param {{ label: string, x: number[], y: number[], chosen?: number }[]} lines
 * @param {{ x: string, y: string, step?: () => number, isLog?: boolean }} options
 */
export function lineChart(lines, { x, y, step, isLog }) {
  const series = lines.map(({ label }) => label);
  const values = lines.flatMap((line) => line.x.map((_, at) => ({
    series: line.label, at, x: line.x[at], y: line.y[at], isChosen: at === line.chosen,
    tip: { title: line.label, [x]: percent(line.x[at]), [y]: percent(line.y[at]) },
  }))).filter((point) => !isLog || point.x * point.y > 0);
  if (!values.length) return null;
  return chartOf(`Curves of ${y} against ${x}, for ${series.join("; ")}. The CSV has their points.`, (width) => {
    const side = Math.min(width - 90, 400);
    const legend = width < 620 ? { columns: 2, labelLimit: side / 2 - 20 } : { columns: 1, orient: "right", labelLimit: 150 };
    const spec = filled("curves", { diagonal: !isLog, lines: true, hollow: step, solid: true },
      { side, xTitle: x, yTitle: y, series, legend, isMarked: step ? "datum.at == step" : "true", ...(isLog && LOG) });
    return { ...spec, data: { values }, params: [{ name: "step", value: step?.() ?? 0 }] };
  });
}
