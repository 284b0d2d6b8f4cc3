"""Writes the page, with its figures, data and cards beside it."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from gaplens.base.files import replacing
from gaplens.catalog.names import clean_topic
from gaplens.paper.report import (
    alignment,
    appearance,
    causes,
    collecting,
    needs,
    recall,
    topics,
)
from gaplens.paper.report import comparison as by_income
from gaplens.plan import AuditPlan
from gaplens.report.cards import model_cards
from gaplens.report.exhibits import View
from gaplens.report.exported import comparison, groups, inputs
from gaplens.report.exports import Exports
from gaplens.report.page.document import document
from gaplens.report.private import folder_hider
from gaplens.report.results import summary
from gaplens.report.thumbnails import Thumbnails
from gaplens.warehouse import open_file

_PAPER = [module.SECTION for module in (recall, causes, topics, alignment, appearance)]


def write_report(audit: AuditPlan, warehouse: Path) -> Path:
    chosen = audit.settings.report
    chosen = chosen.model_copy(update={"topics": [clean_topic(topic) for topic in chosen.topics]})
    exports = Exports(audit.home, folder_hider(audit))
    with open_file(warehouse) as database:
        for name, card in model_cards(database, exports.hide).items():
            exports.contents[f"cards/{name}"] = card
        page = _page(audit, View(database, summary(database), chosen, Thumbnails(audit)), exports)
    _replace_folder(audit.home.report, exports.contents | {"index.html": page.encode()})
    return audit.home.report / "index.html"


def _page(audit: AuditPlan, whole: View, exports: Exports) -> str:
    paper = []
    for row in whole.query("from models"):
        view = replace(whole, model=row["model"])
        exports.add(groups.section(view), view)
        paper += [exports.add(section, view) for section in _PAPER * needs.applies(view)]
    exports.add(comparison.SECTION, whole)
    is_contest = len(whole.query("select distinct model, prompt from model_metrics")) > 1
    across = [alignment.ALL_MODELS, *[by_income.SECTION] * is_contest]
    paper += [exports.add(section, whole) for section in across * needs.applies(whole)]
    made = {
        "paper": paper,
        "collecting": [exports.add(collecting.SECTION, whole)] if needs.applies(whole) else [],
        "inputs": [exports.add(inputs.SECTION, whole)],
    }
    return document(audit, whole, exports, made)


def _replace_folder(folder: Path, contents: dict[str, bytes]) -> None:
    # No file takes its place until all are written, so a full disk leaves the last report whole.
    with ExitStack() as until_written:
        for name, content in contents.items():
            until_written.enter_context(replacing(folder / name)).write_bytes(content)
    for part in ("figures", "data", "cards"):
        for path in sorted((folder / part).rglob("*"), reverse=True):
            if path.is_dir() and not any(path.iterdir()):
                path.rmdir()
            elif path.is_file() and path.relative_to(folder).as_posix() not in contents:
                path.unlink()
