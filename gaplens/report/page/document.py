"""The page: its answer as plain HTML, and all else as packed rows for the scripts.

All that shows or names an image or a cluster is in a second script, which lies in private/ unless
`photos = true` puts it inside the page."""

import base64
import gzip
import hashlib
import json
from itertools import chain

import jinja2

from gaplens.home import Home
from gaplens.report import findings, results, subjects
from gaplens.report.curves import FEWEST_IN_BIN
from gaplens.report.exhibits import View
from gaplens.report.exports import Exports, MadeSet, data_note
from gaplens.report.page import library
from gaplens.report.page.examples import Examples
from gaplens.report.page.exhibits import private_exhibits, shown_set
from gaplens.report.page.lineage import sql_files, take_own_texts
from gaplens.report.page.tables import by_column, carried_tables
from gaplens.report.phrases import REMEDIES, caveat
from gaplens.report.study import Study
from gaplens.tasks.recorded import task_of
from gaplens.warehouse import Record

_MOST_BYTES = 19_000_000  # small enough to mail; photos get the room that the rest leaves

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(library.WEB),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def document(
    home: Home,
    whole: View,
    exports: Exports,
    made: dict[str, list[MadeSet]],
    study: Study,
    found: list[findings.Finding],
) -> str:
    database, examples = whole.database, Examples(whole.database, whole.thumbnails)
    models, metrics = [r["model"] for r in subjects.models(database)], subjects.metrics(database)
    caveats = findings.caveats_for(database)
    data: Record = {
        "summary": whole.summary,
        "caveats": caveats,
        "data_note": data_note(whole.summary),
        "models": models,
        "recipes": sorted(set(subjects.recipes(database).values())),
        "fewest_in_bin": FEWEST_IN_BIN,
        "files": _linked(exports.public, ""),
        "sql": sql_files(home, database),
        "remedies": {name: remedy._asdict() for name, remedy in REMEDIES.items()},
        "legend": study.legend(database),
    }
    data |= {part: [shown_set(each, examples) for each in made[part]] for part in made}
    data["tables"] = tables = carried_tables(database)
    noun = whole.summary["cluster_noun"]
    tables["model_metrics"] = by_column(
        [
            m | {"caveat": caveat(m, noun), "counted_unit": task_of(database).counted_unit(m)}
            for m in metrics
        ]
    )
    tables["rankings"] = by_column(results.rankings(database))
    tables["disparities"] = by_column(results.disparities(database))
    # The warehouse's `findings` has only the main ones. These are for every choice, with details.
    tables["findings"] = by_column([each._asdict() for each in found])
    is_inside = whole.chosen.photos
    private_folder = "" if is_inside else f"../{home.private.name}/"
    private = {
        "exhibits": private_exhibits(chain(*made.values()), examples),
        "tables": examples.tables(),
        "files": _linked(exports.private, private_folder),
        "sql": take_own_texts(data["sql"]),
    }
    packed, private_rows = _packed(data), _packed(private)
    vega, imports = library.vega(), library.import_map()
    used = sum(map(len, [packed, private_rows, vega, json.dumps(imports)]))
    photos = examples.photos(_MOST_BYTES - used)
    script = f"window.gaplensPrivate = {json.dumps({'rows': private_rows, 'jpegs': photos})};"
    # The name is a digest of both parts, so a page never loads another audit's or run's script.
    script_name = f"page-{hashlib.sha256((packed + script).encode()).hexdigest()[:16]}.js"
    if not is_inside:
        exports.private[script_name] = script.encode()
    variants = [metric for metric in metrics if metric["is_lead"]]
    return _templates.get_template("page.html").render(
        summary=whole.summary,
        caveats=caveats,
        models=models,
        titles=findings.QUESTIONS | {"paper": "The paper's figures"},
        answer=[each for each in found if each.section == "answer"],
        inputs=[each for each in found if each.section == "inputs"],
        has_photos=bool(photos),
        is_contest=max(len(variants), len(models)) > 1,
        has_curves=any(m["has_curves"] for m in metrics),
        has_trend=len(whole.query("select run from runs")) > 1,
        has_paper=bool(made["paper"]),
        data=packed,
        private_script=script if is_inside else None,
        private_address=private_folder + script_name,
        vega=vega,
        imports=imports,
    )


def _linked(files: dict[str, bytes], folder: str) -> dict[str, str]:
    """Each file's address, as seen from the page."""
    return {name: folder + name for name in files if not name.endswith((".png", ".pdf"))}


def _packed(data: Record) -> str:
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), 5, mtime=0)).decode()
