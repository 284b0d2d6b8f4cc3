// How figures are shown. They round as in phrases.py, so that a table agrees with a sentence.

const formats = Array.from({ length: 9 }, (_, digits) => new Intl.NumberFormat("en", {
  minimumFractionDigits: digits, maximumFractionDigits: digits,
  roundingMode: "halfEven", signDisplay: "negative",
}));
// As Python rounds: from the exact binary value, and a half to even.
const fixed = (value, digits) => formats[digits].format(value.toFixed(60));
const sign = (value) => (Math.abs(value) <= 1e-9 ? "" : value > 0 ? "+" : "-");

export const whole = (value) => fixed(value, 0);
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

/** A rare rate keeps two digits, and so does what a rate lacks of 100%. */
export function percent(value) {
  const rare = Math.min(Math.abs(value), Math.abs(1 - value));
  return `${fixed(100 * value, rare > 1e-9 && rare < 0.00095 ? -1 - Math.floor(Math.log10(rare)) : 1)}%`;
}

export function decimal(value) {
  const size = Math.abs(value);
  return size > 1e-9 && size < 0.01 ? String(Number(value.toPrecision(2))) : fixed(value, 3);
}

/** A difference that is not zero never reads as zero. */
function points(value) {
  const size = Math.abs(100 * value);
  return sign(value) + (size > 1e-7 && size < 0.095 ? Number(size.toPrecision(1)) : fixed(size, 1));
}

/** How a metric's values, its signed differences and its gaps are shown, and drawn. */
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

/** Said beside figures. A built-in metric in which higher is better, such as accuracy, needs no note. */
export const directionNote = (/** @type {Row} */ { direction, is_built_in }) =>
  ({ higher: !is_built_in && "Higher is better.", lower: "Lower is better.", zero: "Nearest zero is best." })[direction];

const JUDGED = { worst: "worst", best: "best", worse: "worse", better: "better" };
const UNJUDGED = {
  higher: { worst: "lowest", best: "highest", worse: "lower", better: "higher" },
  lower: { worst: "highest", best: "lowest", worse: "higher", better: "lower" },
};
/** @type {(metric: Row) => Row} A metric that cannot rank models need count no errors, so no level is "worst" in it. */
export const endsOf = ({ is_comparable, direction }) => (!is_comparable && UNJUDGED[direction]) || JUDGED;

export const interval = (row, show) =>
  row.ci_low == null ? row.no_interval ?? "too few to judge" : `${show(row.ci_low)} to ${show(row.ci_high)}`;

export const withInterval = (row, key, show) => `${show(row[key])} (${interval(row, show)})`;

export const variantName = (model, prompt) => (prompt === "default" ? model : `${model}/${prompt}`);
export const nameOf = (row) => variantName(row.model, row.prompt);
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const listed = (names) => new Intl.ListFormat("en-GB").format(names);
