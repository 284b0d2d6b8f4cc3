// Curves on a square from 0% to 100%, a line for each level.

import { CONFIG, SHAPES, chartOf } from "charts.js";
import { percent } from "format.js";

/**
 * With `step`, a line has a hollow mark at `chosen` and a solid one at the parameter `step`.
 * @param {{ label: string, x: number[], y: number[], chosen?: number }[]} lines
 * @param {{ x: string, y: string, step?: () => number }} options The axes' titles.
 */
export function lineChart(lines, { x, y, step }) {
  if (!lines.length) return null;
  const domain = lines.map(({ label }) => label);
  const values = lines.flatMap((line) => line.x.map((_, at) => ({
    series: line.label, at, x: line.x[at], y: line.y[at], isChosen: at === line.chosen,
    tip: { title: line.label, [x]: percent(line.x[at]), [y]: percent(line.y[at]) },
  })));
  const axis = (field, title) =>
    ({ field, title, type: "quantitative", scale: { domain: [0, 1] }, axis: { format: "%", tickCount: 5 } });
  const place = { x: axis("x", x), y: axis("y", y) };
  return chartOf(`Curves of ${y} against ${x}, for ${domain.join("; ")}. The CSV has their points.`, (room) => {
    const side = Math.min(room - 90, 400);
    const legend = { columns: room < 620 ? 2 : 1, orient: room < 620 ? "top" : "right", labelLimit: room < 620 ? side / 2 - 20 : 150 };
    const color = { field: "series", legend, scale: { domain, range: domain.map((_, at) => `var(--series-${at % 8})`) } };
    const shape = { ...color, scale: { domain, range: domain.map((_, at) => SHAPES[at % SHAPES.length]) } };
    const marks = (filter, style) => ({
      transform: [{ filter }], mark: { type: "point", opacity: 1, ...style },
      encoding: { ...place, color, shape, tooltip: { field: "tip" } },
    });
    return {
      config: CONFIG, width: side, height: side, data: { values }, params: [{ name: "step", value: step?.() ?? 0 }],
      layer: [
        { data: { values: [{ x: 0, y: 0 }, { x: 1, y: 1 }] }, mark: { type: "line", color: "var(--soft)", strokeDash: [2, 4], strokeWidth: 1 }, encoding: place },
        { mark: { type: "line", strokeWidth: 1.5 }, encoding: { ...place, color, order: { field: "at" } } },
        step && marks("datum.isChosen", { size: 170, fill: "transparent", strokeWidth: 1.5 }),
        marks(step ? "datum.at == step" : "true", { size: 60, filled: true }),
      ].filter(Boolean),
    };
  });
}
