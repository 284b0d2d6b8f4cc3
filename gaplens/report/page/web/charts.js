// Draws the Vega-Lite charts that gaplens/report/charts defines. Users' names reach them only as data.

import { data } from "data.js";
import { all, download, el } from "dom.js";
import { interval, withInterval } from "format.js";

export const MOST_LINES = 24; // a chart with more names is drawn upright, with the names along the bottom
const MOST_SPOKEN = 40; // dots in the description for screen readers
const OPTIONS = { renderer: "svg", actions: false, ast: true }; // `ast` avoids eval, which the page forbids
const CONFIG = JSON.parse(data.charts.config);
const drawn = new WeakMap(); // from a chart's element to { spec(width), width, view }

/** A chart's definition, with its blanks filled in and with only the layers that are true in `layers`. */
export function filled(chart, layers, blanks) {
  const spec = JSON.parse(data.charts[chart], (_, node) => (node?.$ ? blanks[node.$] ?? node.default : node));
  return { ...spec, config: CONFIG, layer: spec.layer.filter(({ name }) => layers[name]) };
}

/** A name as at most two lines of so many letters. */
function wrapped(name, letters) {
  const lines = name.match(new RegExp(`\\S.{0,${letters - 1}}(?=\\s|$)|\\S{${letters}}`, "gu")) ?? [];
  return lines.length > 2 ? [lines[0], `${lines[1]}…`] : lines;
}

/**
 * A chart with a dot and an interval for each row. `value` is the column to draw, and `name` gives the row's line.
 * `series` tells apart the dots on one line, and `allSeries` fixes their order and colours. With `isTrend`, the names
 * are steps in time, and each series' dots are joined.
 * @param {Row[]} rows
 * @param {{ name(row: Row): string, value: string, scale: Scale, title: string,
 *   series?(row: Row): string, allSeries?: string[], isTrend?: boolean }} options
 */
export function dotChart(rows, options) {
  const { name, value, scale, title, series = () => "", isTrend } = options;
  const known = rows.filter((row) => row[value] != null);
  if (!known.length) return null;
  const scaled = (figure) => (figure == null ? null : figure * scale.factor);
  const names = [...new Set(known.map(name))];
  const places = new Map(names.map((each, at) => [each, at]));
  const present = new Set(known.map(series));
  const allSeries = options.allSeries ?? [...present];
  const dots = known.map((row) => ({
    place: places.get(name(row)), series: series(row),
    value: scaled(row[value]), low: scaled(row.ci_low), high: scaled(row.ci_high),
    tip: {
      title: name(row), ...(series(row) && { for: series(row) }),
      [title]: scale.show(row[value]), "95% interval": interval(row, scale.show),
    },
  }));
  const legend = allSeries.filter((each) => present.has(each));
  const spoken = known.slice(0, MOST_SPOKEN).map((row) =>
    `${[name(row), series(row)].filter(Boolean).join(", ")}: ${withInterval(row, value, scale.show)}`);
  const rest = known.length > MOST_SPOKEN ? `; and ${known.length - MOST_SPOKEN} more, in the CSV` : "";
  const label = `Chart of ${title}${scale.unit}, with 95% intervals. ${spoken.join("; ")}${rest}.`;
  const hasThin = dots.some(({ low }) => low == null);
  const spec = (width) => dotSpec(dots, names, legend, { title, scale, isTrend, allSeries }, width);
  return chartOf(label, spec, { "data-has-bars": true, "data-has-thin": hasThin });
}

/** An empty element, in which `drawCharts` will draw the Vega-Lite specification `spec(width)`. */
export function chartOf(label, spec, attributes = {}) {
  const element = el("div", { class: "chart", role: "img", "aria-label": label, ...attributes });
  drawn.set(element, { spec });
  return element;
}

/** Changes a parameter of a chart without drawing all of it again. */
export const setParameter = (element, name, value) => drawn.get(element)?.view?.signal(name, value).runAsync();

/** Lays out the chart `dots` for this width. `legend` has the series that occur. */
function dotSpec(dots, names, legend, { title, scale, isTrend, allSeries }, width) {
  const isUpright = isTrend || names.length > MOST_LINES;
  const isCrowded = isUpright && dots.length > width / 8;
  const hasLanes = dots.length > names.length && legend.length > 1; // each series then gets its own lane in a line
  const labels = names.map((name) => wrapped(name, isUpright ? 16 : Math.floor(width / 24) + 2));
  const pitch = Math.max(labels.some((lines) => lines.length > 1) ? 34 : 26, hasLanes ? 9 * legend.length + 12 : 0);
  const keyWidth = Math.min(260, 7 * Math.max(...legend.map((name) => name.length))) + 36;
  const hasSolid = dots.some(({ low }) => low != null);
  const layers = {
    stripes: hasLanes && !isUpright, zero: scale.zero, trend: isTrend,
    intervals: hasSolid, solid: hasSolid, thin: dots.some(({ low }) => low == null),
  };
  const spec = filled("dots", layers, {
    title: title + scale.unit, scale: { zero: Boolean(scale.zero), nice: true }, format: scale.isRate ? ".6~%" : undefined,
    ticks: width < 500 ? 4 : null, pitch, hasGrid: !hasLanes, series: allSeries,
    lanes: hasLanes ? { field: "series", scale: { domain: legend } } : null,
    stripes: names.flatMap((_, place) => (place % 2 ? [] : [{ place }])),
    legend: legend.some(Boolean) ? { values: legend, columns: Math.max(1, Math.floor((0.65 * width) / keyWidth)) } : null,
    size: hasLanes && legend.length > 3 ? 45 : null,
    ...(isCrowded && { size: 14, barWidth: 1, barOpacity: 0.35 }),
  });
  return {
    ...(isUpright ? upright(spec, isTrend) : spec), width, height: isUpright ? 260 : pitch * names.length,
    autosize: { type: "fit-x", contains: "padding" }, padding: { top: 4, right: 10, bottom: 4, left: 2 },
    params: [{ name: "labels", value: labels }], data: { values: dots },
  };
}

const SWAPPED = { x: "y", y: "x", x2: "y2", yOffset: "xOffset" };
const swapAxes = (encoding) =>
  Object.fromEntries(Object.entries(encoding).map(([channel, value]) => [SWAPPED[channel] ?? channel, value]));

/** The same chart with its axes swapped, so that the names go along the bottom. */
function upright(spec, isTrend) {
  const encoding = swapAxes(spec.encoding);
  encoding.x.axis = {
    labelExpr: "join(labels[datum.value], ' ')", labelLimit: 110, labelAngle: isTrend ? 0 : -90,
    labelOverlap: "greedy", labelSeparation: 2,
  };
  if (isTrend) encoding.x.scale = { type: "band", paddingInner: 0.7, paddingOuter: 0.35 };
  return { ...spec, encoding, layer: spec.layer.map((layer) => ({ ...layer, encoding: swapAxes(layer.encoding) })) };
}

let views = [];

/** Draws each chart that is new or whose width has changed. That includes those in closed folds, to be ready for printing. */
export async function drawCharts() {
  for (const element of all(".chart")) {
    const [chart, width] = [drawn.get(element), element.closest("section")?.clientWidth];
    if (!chart || !width || width === chart.width) continue;
    chart.width = width;
    const target = el("div", { "aria-hidden": true }); // screen readers get the element's label instead
    const { view } = await vegaEmbed(target, chart.spec(width), OPTIONS);
    element.replaceChildren(target);
    chart.view = view;
    views.push({ target, view });
  }
  for (const { target, view } of views) if (!target.isConnected) view.finalize();
  views = views.filter(({ target }) => target.isConnected);
}

/** Downloads a chart as SVG, in the light theme. It gets its heading, notes and caveats, so that it can stand alone. */
export async function saveChart(element, name, heading, notes) {
  const subtitle = [...notes, ...data.caveats].join(" ").match(/\S.{0,115}(?=\s|$)|\S+/g);
  const title = { text: heading, subtitle, anchor: "start", frame: "bounds", offset: 12 };
  const spec = { ...drawn.get(element).spec(800), title, background: "white" };
  const { view } = await vegaEmbed(el("div"), spec, OPTIONS);
  const style = getComputedStyle(document.documentElement);
  const light = (_, variable) => style.getPropertyValue(variable).match(/#\w+/)?.[0] ?? "";
  download(`${name}.svg`, "image/svg+xml", (await view.toSVG()).replace(/(?<==")var\((--[\w-]+)\)/g, light));
  view.finalize();
}
