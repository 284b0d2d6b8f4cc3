"""Builds index.html. The headline is plain HTML, and the rest is rows for the page's scripts.

Photos, file names and ids are in a second script. That is a file in private/, unless
`photos = true` puts it inside the page.
"""

import base64
import gzip
import hashlib
import json

import jinja2

from gaplens.base.errors import plural
from gaplens.report import charts, findings, results, subjects
from gaplens.report.curves import FEWEST_IN_BIN
from gaplens.report.exhibits import View
from gaplens.report.exports import Exports, data_note
from gaplens.report.findings.facts import Finding
from gaplens.report.findings.inputs import caveats_for
from gaplens.report.page import library
from gaplens.report.page.lineage import sql_files, take_own_texts
from gaplens.report.page.tables import by_column, page_tables
from gaplens.report.phrases import REMEDIES, caveat
from gaplens.report.study import Study
from gaplens.tasks.recorded import task_of
from gaplens.warehouse import Record
from gaplens.warehouse.lookups import recipes

_MOST_BYTES = 19_000_000  # small enough to mail; photos get the room that the rest leaves

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(library.WEB),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def document(
    audit: View,
    exports: Exports,
    exhibits: dict[str, list[Record]],
    study: Study,
    found: list[Finding],
    requirements: list[Record],
    changed_photo: list[Record],
) -> str:
    """The page's HTML. Adds the private script to `exports`, unless the page includes it."""
    database, examples = audit.database, exports.examples
    models, metrics = [r["model"] for r in subjects.models(database)], subjects.metrics(database)
    caveats, task = caveats_for(database), task_of(database)
    data: Record = {
        "summary": audit.summary,
        "caveats": caveats,
        "label_noun": task.label_noun,
        "label_nouns": plural(task.label_noun),
        "has_ordered_labels": task.has_ordered_labels,
        "det_axes": task.det_axes,
        "data_note": data_note(audit.summary),
        "models": models,
        "recipes": sorted(set(recipes(database).values())),
        "fewest_in_bin": FEWEST_IN_BIN,
        "files": _addresses(exports.public, ""),
        "sql": sql_files(exports.home, database),
        "remedies": {name: remedy._asdict() for name, remedy in REMEDIES.items()},
        "legend": study.legend(database),
        "charts": charts.definitions(),
        "tables": _tables(audit, metrics, found) | {"requirements": by_column(requirements)},
        **exhibits,
    }
    includes_private = audit.settings.photos
    private_folder = "" if includes_private else f"../{exports.home.private.name}/"
    private = {
        "exhibits": exports.private_exhibits,
        "tables": examples.tables() | {"changed_photo": by_column(changed_photo)},
        "files": _addresses(exports.private, private_folder),
        "sql": take_own_texts(data["sql"]),
    }
    packed, private_rows = _packed(data), _packed(private)
    vega, imports = library.vega(), library.import_map()
    used = sum(map(len, [packed, private_rows, vega, json.dumps(imports)]))
    photos = examples.photos(_MOST_BYTES - used)
    script = f"window.gaplensPrivate = {json.dumps({'rows': private_rows, 'jpegs': photos})};"
    # The name is a digest of both parts, so a page never loads another audit's or run's script.
    script_name = f"page-{hashlib.sha256((packed + script).encode()).hexdigest()[:16]}.js"
    if not includes_private:
        exports.private[script_name] = script.encode()
    variants = [metric for metric in metrics if metric["is_lead"]]  # one for each model and prompt
    return _templates.get_template("page.html").render(
        summary=audit.summary,
        caveats=caveats,
        label_noun=task.label_noun,
        models=models,
        titles=findings.QUESTIONS | {"paper": "The paper's figures"},
        answer=[each for each in found if each.section == "answer"],
        inputs=[each for each in found if each.section == "inputs"],
        has_requirements=any(each.section == "requirements" for each in found),
        has_conditions=any(each.section == "conditions" for each in found),
        has_photos=bool(photos),
        is_contest=max(len(variants), len(models)) > 1,
        has_topics=bool(audit.summary["topics"]) or any(m["images_by_topic"] for m in metrics),
        has_curves=any(m["has_curves"] for m in metrics),
        has_trend=len(audit.query("select run from runs")) > 1,
        has_paper=bool(exhibits["paper"]),
        data=packed,
        private_script=script if includes_private else None,
        private_address=private_folder + script_name,
        vega=vega,
        imports=imports,
    )


def _tables(audit: View, metrics: list[Record], found: list[Finding]) -> dict[str, Record]:
    """The tables that the page's scripts read, including those that Python has added words to."""
    database, task, noun = audit.database, task_of(audit.database), audit.summary["cluster_noun"]
    worded = {
        "model_metrics": [
            metric | {"caveat": caveat(metric, noun), "counted_unit": task.counted_unit(metric)}
            for metric in metrics
        ],
        "rankings": results.rankings(database),
        "disparities": results.disparities(database),
        # The warehouse's `findings` has only the main ones. These cover every choice in the page.
        "findings": [each._asdict() for each in found],
    }
    return page_tables(database) | {name: by_column(rows) for name, rows in worded.items()}


def _addresses(files: dict[str, bytes], folder: str) -> dict[str, str]:
    """Each file's address, relative to the page. The page works out those of PNGs and PDFs."""
    return {name: folder + name for name in files if not name.endswith((".png", ".pdf"))}


def _packed(data: Record) -> str:
    """The data as gzipped JSON in base 64, which `web/data.js` unpacks."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), 5, mtime=0)).decode()
