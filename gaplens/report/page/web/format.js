// Formats numbers. They round as in gaplens/base/formatting.py, so that a table agrees with a finding.

const formats = Array.from({ length: 9 }, (_, digits) => new Intl.NumberFormat("en", {
  minimumFractionDigits: digits, maximumFractionDigits: digits,
  roundingMode: "halfEven", signDisplay: "negative",
}));
// Rounds as Python does: from the exact binary value, with halves going to the even digit.
const fixed = (value, digits) => formats[digits].format(value.toFixed(60));
const sign = (value) => (Math.abs(value) <= 1e-9 ? "" : value > 0 ? "+" : "-");

export const whole = (value) => fixed(value, 0);
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

/** A rate with one decimal, or with more if it would otherwise round to 0% or 100%. */
export function percent(value) {
  const rare = Math.min(Math.abs(value), Math.abs(1 - value));
  return `${fixed(100 * value, rare > 1e-9 && rare < 0.00095 ? -1 - Math.floor(Math.log10(rare)) : 1)}%`;
}

export function decimal(value) {
  const size = Math.abs(value);
  return size > 1e-9 && size < 0.01 ? String(Number(value.toPrecision(2))) : fixed(value, 3);
}

/** A signed difference of two rates, in percentage points. Only zero is shown as zero. */
function points(value) {
  const size = Math.abs(100 * value);
  return sign(value) + (size > 1e-7 && size < 0.095 ? Number(size.toPrecision(1)) : fixed(size, 1));
}

/** How to format and draw a metric's `value`, a signed `change` in it, and an unsigned `gap`. */
export function scalesOf(metric) {
  const change = metric.is_percent ? points : (value) => sign(value) + decimal(Math.abs(value));
  const apart = { factor: metric.is_percent ? 100 : 1, zero: true, unit: metric.is_percent ? ", points" : "" };
  return {
    value: { show: metric.is_percent ? percent : decimal, factor: 1, isRate: metric.is_percent, unit: "" },
    change: { show: change, ...apart },
    gap: { show: (value) => change(value).replace("+", ""), ...apart },
  };
}

export const RATE = scalesOf({ is_percent: true });

/** Says which way a metric is better. A built-in metric in which higher is better, such as accuracy, needs no note. */
export const directionNote = (/** @type {Row} */ { direction, is_built_in }) =>
  ({ higher: !is_built_in && "Higher is better.", lower: "Lower is better.", zero: "Nearest zero is best." })[direction];

const JUDGED = { worst: "worst", best: "best", worse: "worse", better: "better" };
const UNJUDGED = {
  higher: { worst: "lowest", best: "highest", worse: "lower", better: "higher" },
  lower: { worst: "highest", best: "lowest", worse: "higher", better: "lower" },
};
/** @type {(metric: Row) => Row} The words for a metric's ends. One that cannot rank models has a lowest level, not a worst. */
export const endsOf = ({ is_comparable, direction }) => (!is_comparable && UNJUDGED[direction]) || JUDGED;

export const interval = (row, show) =>
  row.ci_low == null ? row.no_interval ?? "too few to judge" : `${show(row.ci_low)} to ${show(row.ci_high)}`;

export const withInterval = (row, key, show) => `${show(row[key])} (${interval(row, show)})`;

export const variantName = (model, prompt) => (prompt === "default" ? model : `${model}/${prompt}`);
export const nameOf = (row) => variantName(row.model, row.prompt);
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const listed = (names) => new Intl.ListFormat("en-GB").format(names);
