// Draws each part of the page for the choice in the URL, and again when that changes.

import { drawCharts } from "charts.js";
import { choose, currentChoice, dimensions, labels, metrics, variants } from "choice.js";
import { privateData } from "data.js";
import { action, all, byId, fill } from "dom.js";
import { findingDetails, findings } from "findings.js";
import { listed } from "format.js";
import { address, goTo, keepPlace, openFolds, remembered, reveal, sectionInView } from "place.js";
import { changedPhoto, effects, sweeps } from "sections/conditions.js";
import { calibration, roc } from "sections/curves.js";
import { inputs, paper } from "sections/exhibits.js";
import { level, levels, overview } from "sections/levels.js";
import { models } from "sections/models.js";
import { next } from "sections/next.js";
import { requirements } from "sections/requirements.js";
import { review } from "sections/review.js";
import { intersections, slices, worstSlice } from "sections/slices.js";
import { differences, surely } from "sections/surely.js";
import { profile, topic, topics } from "sections/topics.js";
import { levelTrend, trend } from "sections/trend.js";
import { causes, confusions } from "sections/why.js";
import { terms } from "terms.js";

// Each part's function, with the choices that it depends on. A part is drawn again only if one of those changes,
// so the others keep their sorting and their focus.
const VIEW = ["model", "metric", "label", "dimension"];
const LEVEL = [...VIEW, "level"];
const WORDS = { findings: [findings, VIEW], findingDetails: [findingDetails, VIEW] };
const PARTS = {
  ...WORDS, terms: [terms, VIEW], overview: [overview, VIEW], models: [models, VIEW],
  levels: [levels, VIEW], level: [level, LEVEL], differences: [differences, VIEW], surely: [surely, VIEW],
  roc: [roc, LEVEL], calibration: [calibration, LEVEL], topics: [topics, VIEW], topic: [topic, [...VIEW, "topic"]],
  confusions: [confusions, LEVEL], causes: [causes, VIEW], review: [review, VIEW], next: [next, VIEW],
  profile: [profile, LEVEL], levelTrend: [levelTrend, LEVEL], trend: [trend, VIEW],
  worstSlice: [worstSlice, ["model"]], slices: [slices, ["model"]], intersections: [intersections, ["model"]],
  changedPhoto: [changedPhoto, ["model"]], sweeps: [sweeps, LEVEL], effects: [effects, VIEW],
  requirements: [requirements, ["model"]], paper: [paper, ["model"]], inputs: [inputs, []],
};
const OPTIONS = {
  model: variants.map(({ name }) => new Option(name, name)),
  metric: metrics.map(({ metric, wording }) => new Option(wording, metric)),
  label: [new Option("", ""), ...labels.map((name) => new Option(name, name))],
  dimension: dimensions.map((name) => new Option(name, name)),
};
const [main] = all("main");
let shown; // the names of the choice that is drawn

function drawParts(/** @type {Choice} */ choice) {
  for (const part of all("[data-part]")) {
    const [draw, keys] = PARTS[part.dataset.part];
    if (shown && keys.every((key) => shown[key] === choice.names[key])) continue;
    const lacksMetric = !choice.metric && keys.includes("metric") && !(part.dataset.part in WORDS);
    const opened = all("details[open] > summary", part).map((each) => each.textContent);
    fill(part, !lacksMetric && draw(choice, part.closest("section").id));
    for (const each of all("summary", part)) each.parentElement.open = opened.includes(each.textContent);
  }
  shown = choice.names;
}

function drawBar(/** @type {Choice} */ choice) {
  for (const name in OPTIONS) byId(`choose-${name}`).value = choice.names[name] ?? "";
  metrics.forEach((each, at) => { // a metric's name omits the label when the label chooser shows it
    OPTIONS.metric[at].text = each.unit === "label" && (choice.label || !each.positive) ? each.label_wording : each.wording;
    OPTIONS.metric[at].title = each.definition ?? "";
  });
  byId("choose-metric").title = choice.metric?.definition ?? "";
  OPTIONS.label[0].text = choice.metric?.positive ? `(${choice.metric.positive})` : "(all)";
  byId("choose-label").parentElement.hidden = !choice.isByLabel;
  byId("choose-dimension").parentElement.hidden = !dimensions.length;
  for (const each of all("[data-section]")) each.href = address({ ...choice.names, section: each.dataset.section });
  const unknown = byId("unknown");
  unknown.hidden = !choice.unknown.length;
  fill(unknown, `The link asks for the ${listed(choice.unknown)}, which this report lacks. It shows its default. `,
    action("Close", () => { unknown.hidden = true; }));
}

/** Marks the buttons of the chosen level and topic. A part that picked a default says which in `data-shows`. */
function markChosen() {
  const chosen = { ...shown };
  for (const each of all("[data-shows]")) chosen[each.dataset.shows] = each.dataset.value;
  for (const each of all("[data-choice]")) each.ariaPressed = chosen[each.dataset.choice] === each.dataset.value;
}

/** Scrolls a table so that this button's row is in view, without scrolling the page. */
function revealRow(button) {
  const box = button.closest(".scroll");
  const [inner, outer] = [button, box].map((each) => each.getBoundingClientRect());
  if (inner.bottom > outer.bottom || inner.top < outer.top) box.scrollTop += inner.top - outer.top - outer.height / 2;
}

/** Brings the page up to date with the URL, and scrolls to what the reader asked for. */
async function show() {
  const [{ hash }, choice] = [location, currentChoice()];
  const changed = Object.keys(choice.names).filter((key) => choice.names[key] !== shown?.[key]);
  const [reading, focused] = [sectionInView(), all("[data-choice]").find((each) => each === document.activeElement)?.dataset];
  const isStaying = shown && changed.length > 0 && choice.section === reading.id;
  const top = reading.getBoundingClientRect().top;
  drawParts(choice);
  drawBar(choice);
  openFolds(choice.open);
  markChosen();
  await drawCharts();
  if (isStaying) {
    scrollBy(0, reading.getBoundingClientRect().top - top);
    all("[data-choice]").find(({ dataset }) => dataset.choice === focused?.choice && dataset.value === focused?.value)
      ?.focus({ preventScroll: true });
  } else if (choice.section) goTo(choice.section);
  else scrollTo(0, 0);
  for (const part of all("[data-shows]")) { // bring the photos of a newly chosen level or topic into view
    const isNew = changed.includes(part.dataset.shows) && choice.names[part.dataset.shows] != null;
    if (isNew && (isStaying || [undefined, part.closest("section").id].includes(choice.section))) reveal(part.firstElementChild);
  }
  all('[aria-pressed="true"]').forEach(revealRow);
  keepPlace(hash);
}

// Jobs run one at a time. Otherwise a slow chart could be drawn over that of a newer choice.
let [queue, waiting] = [Promise.resolve(), 0];
function inTurn(job) {
  main.ariaBusy = ++waiting > 0;
  queue = queue.then(job).catch(reportError).then(() => { main.ariaBusy = --waiting > 0; });
}

for (const [name, options] of Object.entries(OPTIONS)) {
  const select = byId(`choose-${name}`);
  fill(select, options);
  select.onchange = () => choose({ [name]: select.value || null });
}
for (const each of all("[data-section]")) {
  each.onclick = () => {
    each.href = address({ ...shown, threshold: remembered("threshold"), section: each.dataset.section });
    if (each.hash === location.hash) goTo(each.dataset.section);
  };
}
byId("left-out").hidden = Boolean(privateData);
addEventListener("hashchange", () => inTurn(show));
addEventListener("resize", () => inTurn(drawCharts));
addEventListener("rowsdrawn", markChosen);
inTurn(show);
