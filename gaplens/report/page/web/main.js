// Draws each part of the page for the choice in the URL, and again when that changes.

import { drawCharts } from "charts.js";
import { address, choose, currentChoice, dimensions, labels, metrics, variants } from "choice.js";
import { byId, fill, note } from "dom.js";
import { listed } from "format.js";
import { curves } from "sections/curves.js";
import { inputs, paper } from "sections/exhibits.js";
import { level, levels, overview } from "sections/levels.js";
import { models } from "sections/models.js";
import { next } from "sections/next.js";
import { review } from "sections/review.js";
import { intersections, slices } from "sections/slices.js";
import { surely } from "sections/surely.js";
import { topic, topics } from "sections/topics.js";
import { trend } from "sections/trend.js";
import { causes, confusions } from "sections/why.js";

// Each part, with the choices that it depends on. The others keep their sorting and their focus.
const VIEW = ["model", "metric", "label", "dimension"];
const PARTS = {
  overview: [overview, VIEW], models: [models, VIEW], surely: [surely, VIEW],
  levels: [levels, VIEW], level: [level, [...VIEW, "level"]],
  curves: [curves, [...VIEW, "level"]], topics: [topics, VIEW], topic: [topic, [...VIEW, "topic"]],
  confusions: [confusions, [...VIEW, "level"]], causes: [causes, VIEW],
  review: [review, VIEW], next: [next, VIEW], trend: [trend, [...VIEW, "level"]],
  slices: [slices, ["model"]], intersections: [intersections, ["model"]],
  paper: [paper, ["model"]], inputs: [inputs, []],
};
const OPTIONS = {
  model: variants.map(({ name }) => new Option(name, name)),
  metric: metrics.map(({ metric, wording }) => new Option(wording, metric)),
  label: [new Option("", ""), ...labels.map((name) => new Option(name, name))],
  dimension: dimensions.map((name) => new Option(name, name)),
};
const all = (selector) => [...document.querySelectorAll(selector)];
const [main] = all("main");
let shown; // the names of the choice that is drawn

const sectionInView = () =>
  all("section").findLast((each) => each.getBoundingClientRect().top < 130) ?? all("section")[0];

function markSection() {
  const { id } = sectionInView();
  for (const each of all("nav a")) each.ariaCurrent = each.dataset.section === id ? "location" : null;
}

function drawParts(/** @type {Choice} */ choice) {
  for (const part of all("[data-part]")) {
    const [draw, keys] = PARTS[part.dataset.part];
    if (shown && keys.every((key) => shown[key] === choice.names[key])) continue;
    const lacksMetric = !choice.metric && keys.includes("metric");
    fill(part, lacksMetric ? note(`${choice.name} has no metric that it could fail.`) : draw(choice));
  }
  shown = choice.names;
}

/** A part that shows a level or a topic names it, since it may have picked a default. */
function markChosen() {
  const chosen = { ...shown };
  for (const each of all("[data-shows]")) chosen[each.dataset.shows] = each.dataset.value;
  for (const each of all("[data-choice]")) each.ariaPressed = chosen[each.dataset.choice] === each.dataset.value;
}

/** Scrolls a row's own table to it, and leaves the page where it is. */
function revealRow(button) {
  const box = button.closest(".scroll");
  const [inner, outer] = [button, box].map((each) => each.getBoundingClientRect());
  if (inner.bottom > outer.bottom || inner.top < outer.top) box.scrollTop += inner.top - outer.top - outer.height / 2;
}

async function show() {
  const choice = currentChoice();
  const [reading, focused] = [sectionInView(), all("[data-choice]").find((each) => each === document.activeElement)?.dataset];
  const top = reading.getBoundingClientRect().top;
  drawParts(choice);
  markChosen();
  for (const name in OPTIONS) byId(`choose-${name}`).value = choice.names[name] ?? "";
  metrics.forEach((each, at) => { // the label's chooser says the rest
    OPTIONS.metric[at].text = each.unit === "label" && (choice.label || !each.positive) ? each.label_wording : each.wording;
  });
  OPTIONS.label[0].text = choice.metric?.positive ? `(${choice.metric.positive})` : "(all)";
  byId("choose-label").parentElement.hidden = !choice.isByLabel;
  for (const each of all("[data-section]")) each.href = address({ ...choice.names, section: each.dataset.section });
  const unknown = byId("unknown");
  unknown.hidden = !choice.unknown.length;
  fill(unknown, `The link asks for the ${listed(choice.unknown)}, which this report lacks. It shows its default.`);
  all('[aria-pressed="true"]').forEach(revealRow);
  await drawCharts();
  if (!goTo(choice.section)) {
    scrollBy(0, reading.getBoundingClientRect().top - top);
    all("[data-choice]").find(({ dataset }) => dataset.choice === focused?.choice && dataset.value === focused?.value)
      ?.focus({ preventScroll: true });
  }
}

function goTo(id) {
  const section = all("section").find((each) => each.id === id);
  section?.scrollIntoView();
  section?.focus({ preventScroll: true });
  return section;
}

// One job at a time, or a slow chart could be drawn over a newer choice.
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
  each.onclick = () => { if (each.hash === location.hash) goTo(each.dataset.section); };
}
addEventListener("hashchange", () => inTurn(show));
addEventListener("resize", () => inTurn(drawCharts));
addEventListener("toggle", () => inTurn(drawCharts), true);
addEventListener("rowsdrawn", markChosen);
addEventListener("scroll", markSection);
markSection();
inTurn(show);
