"""Writes the page, its figures, data and cards to report/, and their photos and ids to private/."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from embeddings.conditions.condition import Condition
from gaplens.base.errors import without_examples
from gaplens.config import Settings
from gaplens.data.names import clean_topic
from gaplens.data.photos import Photos
from gaplens.home import Home
from gaplens.report import subjects
from gaplens.report.anonymous import anonymize
from gaplens.report.cards import model_cards
from gaplens.report.document import document
from gaplens.report.exhibits import View, comparison, curves, groups, inputs
from gaplens.report.exports import Exports
from gaplens.report.findings import all_findings
from gaplens.report.findings.facts import Facts
from gaplens.report.findings.inputs import caveats_for
from gaplens.report.page.changed_photo import changed_photo
from gaplens.report.page.examples import Examples
from gaplens.report.page.requirements import requirement_rows
from gaplens.report.private import folder_hider
from gaplens.report.saving import replace_files
from gaplens.report.study import Study
from gaplens.report.thumbnails import Thumbnails
from gaplens.tasks import Task
from gaplens.warehouse import Record, open_file


def write_report(
    warehouse: Path,
    home: Home,
    settings: Settings,
    task: Task,
    photos: Photos,
    conditions: Sequence[Condition],
    study: Study,
    announce: Callable[[str], None],
) -> tuple[Path, str]:
    """Writes the report of the given warehouse file. Returns the page's path and its headline."""
    topics = [clean_topic(topic) for topic in settings.report.topics]
    report_settings = settings.report.model_copy(update={"topics": topics})
    thumbnails = Thumbnails(task, photos)
    with open_file(warehouse) as database:
        exports = Exports(home, folder_hider(settings, home.root), Examples(database, thumbnails))
        if not settings.report.photos:
            anonymize(database, settings, photos.catalog)
        facts = Facts(database, study)
        findings = [
            each._replace(sentence=exports.hide(without_examples(each.sentence)))
            for each in all_findings(facts)
        ]
        for name, card in model_cards(facts, findings, exports.hide).items():
            exports.public[f"cards/{name}"] = card
        caveats = caveats_for(database)
        audit = View(database, facts.counts, report_settings, thumbnails)
        shown = _export_exhibits(audit, exports, study)
        changed = changed_photo(photos, conditions)
        page = document(audit, exports, shown, study, findings, requirement_rows(facts), changed)
    private_folder = home.report if settings.report.photos else home.private
    files = {private_folder / name: content for name, content in exports.private.items()}
    files |= {home.report / name: content for name, content in exports.public.items()}
    for copy in replace_files(home, files | {home.report / "index.html": page.encode()}):
        announce(f"  A file that may have your edits was kept as {copy}")
    answer = [each.sentence for each in findings if each.section == "answer" and not each.is_detail]
    return home.report / "index.html", " ".join([*caveats, *answer])


def _export_exhibits(audit: View, exports: Exports, study: Study) -> dict[str, list[Record]]:
    """Adds the files of all exhibits to `exports`. Returns those that the page shows, by their
    place in it. The page draws its own groups, curves and comparisons, so those are only files."""
    models = [replace(audit, model=row["model"]) for row in subjects.models(audit.database)]
    with_curves = curves.exported_models(audit.database)
    shown: dict[str, list[Record]] = {"paper": [], "collecting": []}
    for view in [*models, audit]:
        exports.add(groups.exhibits(view) if view.model else comparison.EXHIBITS, view)
        if view.model in with_curves:
            exports.add(curves.exhibits(view), view)
        for place, sets in study.exhibits(view).items():
            shown[place] += [exports.add(each, view) for each in sets]
    shown["inputs"] = [exports.add(inputs.exhibits(audit), audit)]
    return shown
