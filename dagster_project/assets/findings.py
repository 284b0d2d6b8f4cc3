"""The findings as Markdown, for the UI."""

import re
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
        lines += [f"### {QUESTIONS[section]}", *(_paragraph(each.sentence) for each in answers)]
    return dg.MetadataValue.md("\n\n".join(lines))


def _paragraph(sentence: str) -> str:
    """A sentence may start with a user's name for something, which must not start a heading or a
    list. Markdown reads a character reference as text."""
    return re.sub(r"^[\d#+-]", lambda first: f"&#{ord(first[0])};", markdown_text(sentence))
