"""Writes the page, its figures, data and cards to report/, and their photos and ids to private/."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from gaplens.base.errors import without_examples
from gaplens.config import Settings
from gaplens.data.names import clean_topic
from gaplens.data.photos import Photos
from gaplens.home import Home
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
from gaplens.tasks import Task
from gaplens.warehouse import open_file


def write_report(
    warehouse: Path,
    home: Home,
    settings: Settings,
    task: Task,
    photos: Photos,
    study: Study,
    announce: Callable[[str], None],
) -> tuple[Path, str]:
    """Returns the page, and its answer."""
    chosen = settings.report
    chosen = chosen.model_copy(update={"topics": [clean_topic(topic) for topic in chosen.topics]})
    exports = Exports(home, folder_hider(settings, home.root))
    with open_file(warehouse) as database:
        if not chosen.photos:
            anonymize(database, settings, photos.catalog)
        facts = Facts(database, study)
        found = [
            each._replace(sentence=exports.hide(without_examples(each.sentence)))
            for each in all_findings(facts)
        ]
        for name, card in model_cards(facts, found, exports.hide).items():
            exports.public[f"cards/{name}"] = card
        said_first = caveats_for(database)
        whole = View(database, summary(database), chosen, Thumbnails(task, photos))
        page = _page(home, whole, exports, study, found)
    private_folder = home.report if chosen.photos else home.private
    files = {private_folder / name: content for name, content in exports.private.items()}
    files |= {home.report / name: content for name, content in exports.public.items()}
    for copy in replace_files(home, files | {home.report / "index.html": page.encode()}):
        announce(f"  A file that you edited was kept as {copy}")
    answer = (each.sentence for each in found if each.section == "answer" and not each.is_detail)
    return home.report / "index.html", " ".join([*said_first, *answer])


def _page(home: Home, whole: View, exports: Exports, study: Study, found: list[Finding]) -> str:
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
    return document(home, whole, exports, shown, study, found)
