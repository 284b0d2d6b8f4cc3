// Are the requirements met? Each group's figure and verdict, as `gaplens check` gives them.

import { rows } from "data.js";
import { figure } from "figure.js";
import { counted } from "format.js";
import { text, verdict } from "table.js";

const INTERVAL = "A group passes if its whole interval meets the requirement, and fails if all of it misses. "
  + "The end that can show a failure is widened for the number of checks, so these intervals differ from the page's others.";

export function requirements(/** @type {Choice} */ { model, prompt, name }) {
  const found = rows("requirements", { model, prompt });
  if (!found.length) return false;
  const [{ on, cut }] = found;
  const hasIntervals = on === "intervals";
  return figure({
    title: `Each group against the requirements: ${name}`, sources: ["estimates", "contrasts"], rows: found,
    columns: [text("group"), verdict(), text("requirement"), text(hasIntervals ? "figure (interval)" : "figure", "figure")],
    notes: [
      "The verdict says whether the group does worse than required.", hasIntervals && INTERVAL,
      cut > 0 && `This leaves out ${counted(cut, "row")} with the best verdicts. \`gaplens check --format json\` has them all.`,
    ],
  });
}
