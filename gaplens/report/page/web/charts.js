// Estimates with their intervals, drawn by Vega-Lite. Users' names reach it only as data.

import { data } from "data.js";
import { all, download, el } from "dom.js";
import { interval, withInterval } from "format.js";

export const MOST_LINES = 24; // with more, the names go along the bottom
const MOST_SPOKEN = 40;
export const SHAPES = ["circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "triangle-right"];
const OPTIONS = { renderer: "svg", actions: false, ast: true }; // `ast`: the page forbids eval
const TYPE = { labelColor: "var(--ink)", labelFontSize: 12, titleColor: "var(--soft)", titleFontSize: 12 };
export const CONFIG = {
  aria: false, background: null, font: "system-ui, sans-serif", view: { stroke: null },
  axis: { ...TYPE, titleFontWeight: "normal", gridColor: "var(--line)", domain: false, ticks: false, labelPadding: 8 },
  legend: { ...TYPE, title: null, orient: "top", offset: 8, labelLimit: 260, symbolLimit: 0, symbolOpacity: 1 },
};
const drawn = new WeakMap(); // a chart's element, to { spec(width), width, view }

function wrapped(name, letters) {
  const lines = name.match(new RegExp(`\\S.{0,${letters - 1}}(?=\\s|$)|\\S{${letters}}`, "gu")) ?? [];
  return lines.length > 2 ? [lines[0], `${lines[1]}…`] : lines;
}

/**
 * A dot for each row, at its `value`, on the line of its `name`. `series` tells a line's dots
 * apart, and `allSeries` fixes their order and colours. With `isTrend`, names are steps in time.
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
  const legend = allSeries.flatMap((each, at) => (present.has(each) ? [{ name: each, at }] : []));
  const spoken = known.slice(0, MOST_SPOKEN).map((row) =>
    `${[name(row), series(row)].filter(Boolean).join(", ")}: ${withInterval(row, value, scale.show)}`);
  const rest = known.length > MOST_SPOKEN ? `; and ${known.length - MOST_SPOKEN} more, in the CSV` : "";
  const label = `Chart of ${title}${scale.unit}, with 95% intervals. ${spoken.join("; ")}${rest}.`;
  const hasThin = dots.some(({ low }) => low == null);
  const spec = (width) => specOf(dots, names, legend, { title, scale, isTrend }, width);
  return chartOf(label, spec, { "data-has-bars": true, "data-has-thin": hasThin });
}

/** The element in which `drawCharts` draws `spec(width)`. */
export function chartOf(label, spec, attributes = {}) {
  const element = el("div", { class: "chart", role: "img", "aria-label": label, ...attributes });
  drawn.set(element, { spec });
  return element;
}

/** Changes a parameter of a chart without drawing all of it again. */
export const setParameter = (element, name, value) => drawn.get(element)?.view?.signal(name, value).runAsync();

function specOf(dots, names, legend, { title, scale, isTrend }, width) {
  const isUpright = isTrend || names.length > MOST_LINES;
  const isCrowded = isUpright && dots.length > width / 8;
  const [along, across] = isUpright ? ["x", "y"] : ["y", "x"];
  const labels = names.map((name) => wrapped(name, isUpright ? 16 : Math.floor(width / 24) + 2));
  const lanes = dots.length > names.length ? legend.length : 1; // a lone dot sits on its line
  const pitch = Math.max(labels.some((lines) => lines.length > 1) ? 34 : 26, 9 * lanes + 12);
  const domain = legend.map(({ name }) => name);
  const measure = (field) => ({
    field, type: "quantitative", title: title + scale.unit,
    scale: { zero: Boolean(scale.zero), nice: true },
    axis: { tickCount: width < 500 ? 4 : 7, format: scale.isRate ? ".6~%" : undefined },
  });
  const longest = Math.min(260, 7 * Math.max(...domain.map((name) => name.length))) + 36;
  const key = legend.length > 1 || domain[0] ? { columns: Math.max(1, Math.floor((0.65 * width) / longest)) } : null;
  const color = {
    field: "series", legend: key, scale: { domain, range: legend.map(({ at }) => `var(--series-${at % 8})`) },
  };
  const shape = { ...color, scale: { domain, range: legend.map(({ at }) => SHAPES[at % SHAPES.length]) } };
  const apart = isTrend ? 0.7 : 0.3;
  const line = {
    [along]: {
      field: "place", type: "ordinal", title: null, scale: { type: "band", paddingInner: apart, paddingOuter: apart / 2 },
      axis: {
        labelExpr: isUpright ? "join(labels[datum.value], ' ')" : "labels[datum.value]",
        labelLimit: isUpright ? 110 : 0, labelAngle: isUpright && !isTrend ? -90 : 0,
        labelOverlap: isUpright && "greedy", labelSeparation: 2, grid: !isUpright && lanes === 1, gridDash: [1, 3],
        labelOffset: isUpright ? 0 : { expr: "-6 * (length(labels[datum.value]) - 1)" },
      },
    },
    ...(lanes > 1 && { [`${along}Offset`]: { field: "series", scale: { domain } } }),
    color, tooltip: { field: "tip" },
  };
  const layer = (filter, mark, encoding) => ({ transform: [{ filter }], mark, encoding: { ...line, ...encoding } });
  const size = isCrowded ? 14 : lanes > 3 ? 45 : 70;
  const dot = { [across]: measure("value"), shape };
  const [hasSolid, hasThin] = [false, true].map((isThin) => dots.some(({ low }) => (low == null) === isThin));
  const stripes = {
    data: { values: names.flatMap((_, place) => (place % 2 ? [] : [{ place }])) },
    mark: { type: "rule", color: "var(--line)", opacity: 0.3, strokeWidth: pitch }, encoding: { [along]: line[along] },
  };
  return {
    config: CONFIG, width, height: isUpright ? 260 : pitch * names.length,
    autosize: { type: "fit-x", contains: "padding" }, padding: { top: 4, right: 10, bottom: 4, left: 2 },
    params: [{ name: "labels", value: labels }], data: { values: dots },
    layer: [
      !isUpright && lanes > 1 && stripes,
      scale.zero && { data: { values: [{ at: 0 }] }, mark: { type: "rule", color: "var(--soft)" }, encoding: { [across]: measure("at") } },
      isTrend && layer("true", { type: "line", strokeWidth: 1 }, { [across]: measure("value") }),
      hasSolid && layer("isValid(datum.low)", { type: "rule", strokeWidth: isCrowded ? 1 : 2, opacity: isCrowded ? 0.35 : 0.8 },
        { [across]: measure("low"), [`${across}2`]: { field: "high" } }),
      hasSolid && layer("isValid(datum.low)", { type: "point", size, filled: true, opacity: 1 }, dot),
      hasThin && layer("!isValid(datum.low)", { type: "point", size, fill: "var(--paper)", strokeWidth: 1.5, opacity: 1 }, dot),
    ].filter(Boolean),
  };
}

let views = [];

/** Draws the charts that are new, or whose room has changed. Those in a closed fold too: printing cannot wait. */
export async function drawCharts() {
  for (const element of all(".chart")) {
    const [chart, width] = [drawn.get(element), element.closest("section")?.clientWidth];
    if (!chart || !width || width === chart.width) continue;
    chart.width = width;
    const target = el("div", { "aria-hidden": true }); // the chart's label says it all
    const { view } = await vegaEmbed(target, chart.spec(width), OPTIONS);
    element.replaceChildren(target);
    chart.view = view;
    views.push({ target, view });
  }
  for (const { target, view } of views) if (!target.isConnected) view.finalize();
  views = views.filter(({ target }) => target.isConnected);
}

/** In the light colours, and with all that a reader needs who has the figure alone. */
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
