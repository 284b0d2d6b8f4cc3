"""The findings as Markdown, for the UI."""

from collections.abc import Sequence
from itertools import groupby

import dagster as dg

from gaplens.report.findings import QUESTIONS, Finding
from gaplens.warehouse.exports import markdown_text


def findings_metadata(findings: Sequence[Finding]) -> dict[str, dg.MetadataValue]:
    """A page for each model. The sentences that are about no one model are on every page."""
    models = dict.fromkeys(each.model for each in findings if each.model)
    return {
        f"model {model}": _page([each for each in findings if each.model in (model, None)])
        for model in models
    }


def _page(findings: Sequence[Finding]) -> dg.MetadataValue:
    lines = []
    for section, answers in groupby(findings, lambda each: each.section):
        lines += [f"### {QUESTIONS[section]}", *(markdown_text(each.sentence) for each in answers)]
    return dg.MetadataValue.md("\n\n".join(lines))
