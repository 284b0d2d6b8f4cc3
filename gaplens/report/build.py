"""Writes the page, its figures, data and cards to report/, and their photos and ids to private/."""

from dataclasses import replace
from pathlib import Path

from gaplens.base.errors import without_examples
from gaplens.catalog.names import clean_topic
from gaplens.plan import AuditPlan
from gaplens.report import subjects
from gaplens.report.anonymous import anonymize
from gaplens.report.cards import model_cards
from gaplens.report.exhibits import View, comparison, curves, groups, inputs
from gaplens.report.exports import Exports, MadeSet
from gaplens.report.findings import Facts, Finding, all_findings, caveats_for
from gaplens.report.page.document import document
from gaplens.report.private import folder_hider
from gaplens.report.results import summary
from gaplens.report.saving import replace_files
from gaplens.report.study import Study
from gaplens.report.thumbnails import Thumbnails
from gaplens.warehouse import open_file


def write_report(audit: AuditPlan, warehouse: Path, study: Study) -> tuple[Path, str]:
    """Returns the page, and its answer."""
    home, chosen = audit.home, audit.settings.report
    chosen = chosen.model_copy(update={"topics": [clean_topic(topic) for topic in chosen.topics]})
    exports = Exports(home, folder_hider(audit))
    with open_file(warehouse) as database:
        if not chosen.photos:
            anonymize(database, audit)
        facts = Facts(database, study)
        found = [
            each._replace(sentence=exports.hide(without_examples(each.sentence)))
            for each in all_findings(facts)
        ]
        for name, card in model_cards(facts, found, exports.hide).items():
            exports.public[f"cards/{name}"] = card
        said_first = caveats_for(database)
        whole = View(database, summary(database), chosen, Thumbnails(audit))
        page = _page(audit, whole, exports, study, found)
    private_folder = home.report if chosen.photos else home.private
    files = {private_folder / name: content for name, content in exports.private.items()}
    files |= {home.report / name: content for name, content in exports.public.items()}
    for copy in replace_files(home, files | {home.report / "index.html": page.encode()}):
        audit.announce(f"  A file that you edited was kept as {copy}")
    answer = (each.sentence for each in found if each.section == "answer" and not each.is_detail)
    return home.report / "index.html", " ".join([*said_first, *answer])


def _page(
    audit: AuditPlan, whole: View, exports: Exports, study: Study, found: list[Finding]
) -> str:
    shown: dict[str, list[MadeSet]] = {"paper": [], "collecting": []}
    for view in [
        *(replace(whole, model=r["model"]) for r in subjects.models(whole.database)),
        whole,
    ]:
        # These are only files: the page draws its own from the rows.
        exports.add(groups.exhibits(view) if view.model else comparison.EXHIBITS, view)
        if view.model:
            exports.add(curves.exhibits(view), view)
        for place, sets in study.exhibits(view).items():
            shown[place] += [exports.add(each, view) for each in sets]
    shown["inputs"] = [exports.add(inputs.exhibits(whole), whole)]
    exports.draw()
    return document(audit, whole, exports, shown, study, found)
