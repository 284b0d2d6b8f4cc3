"""Writes the page, with its figures, data and cards beside it."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from gaplens.base.files import replacing
from gaplens.catalog.names import clean_topic
from gaplens.home import Home
from gaplens.plan import AuditPlan
from gaplens.report import subjects
from gaplens.report.cards import model_cards
from gaplens.report.exhibits import View, comparison, curves, groups, inputs
from gaplens.report.exports import Exports, MadeSet
from gaplens.report.findings import Facts, Finding, all_findings, caveats_for
from gaplens.report.page.document import document
from gaplens.report.private import folder_hider
from gaplens.report.results import summary
from gaplens.report.study import Study
from gaplens.report.thumbnails import Thumbnails
from gaplens.warehouse import open_file


def write_report(audit: AuditPlan, warehouse: Path, study: Study) -> tuple[Path, str]:
    """Returns the page, and its answer."""
    chosen = audit.settings.report
    chosen = chosen.model_copy(update={"topics": [clean_topic(topic) for topic in chosen.topics]})
    exports = Exports(audit.home, folder_hider(audit))
    with open_file(warehouse) as database:
        found = all_findings(facts := Facts(database, study))
        for name, card in model_cards(facts, found, exports.hide).items():
            exports.contents[f"cards/{name}"] = card
        said_first = caveats_for(database)
        whole = View(database, summary(database), chosen, Thumbnails(audit))
        page = _page(audit, whole, exports, study, found)
    _replace_report(audit.home, exports.contents | {"index.html": page.encode()})
    answer = (each.sentence for each in found if each.section == "answer" and not each.is_detail)
    return audit.home.report / "index.html", " ".join([*said_first, *answer])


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
    shown["inputs"] = [exports.add(inputs.EXHIBITS, whole)]
    exports.draw()
    return document(audit, whole, exports, shown, study, found)


def _replace_report(home: Home, contents: dict[str, bytes]) -> None:
    files = {home.report / name: content for name, content in contents.items()}
    home.written.claim(*files)
    # No file takes its place until all are written, so a full disk leaves the last report whole.
    with ExitStack() as until_written:
        for path, content in files.items():
            until_written.enter_context(replacing(path)).write_bytes(content)
    home.written.delete(path for path in home.written.under(home.report) if path not in files)
