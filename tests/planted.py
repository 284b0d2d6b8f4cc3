"""A warehouse of planted rows, for testing sentences without dbt. Model `m` is judged by skin."""

from functools import cache

import duckdb
import pandas as pd
import yaml

from gaplens.paper.report import study
from gaplens.report.findings import all_findings
from gaplens.report.findings.facts import Facts
from gaplens.warehouse.dbt_project import PACKAGED_PROJECT

SERIES = {"model": "m", "prompt": "default", "metric": "top1"}
GAP = SERIES | {"dimension": "skin"}
FIGURES = {"A": 0.8, "B": 0.9, "C": 0.91, "D": 0.92, "E": 0.93}
METRIC = SERIES | {"wording": "accuracy", "direction": "higher", "position": 1, "is_lead": True}
METRIC |= {"is_rate": True, "is_comparable": True, "is_mean_of_outcomes": True}
METRIC |= {"is_judged": True, "tolerance": 0.02, "default_tolerance": 0.02}
METRIC |= {"is_built_in": True, "unit": "image", "moves_with_prevalence": False}
FALSE_ALARMS = METRIC | {"metric": "fpr", "wording": "false positive rate", "direction": "lower"}
DISPARITY = GAP | {"worst_level": "A", "best_level": "E", "thin_levels": 0}
DISPARITY |= {"worst": 0.8, "best": 0.93, "gap": 0.13, "ci_low": 0.0, "ci_high": 0.25}
DISPARITY |= {"verdict": "cannot tell", "surely_worse_level": "", "surely_better_level": ""}
SUMMARY = {"cluster_noun": "patient", "images": 500, "topics": 4, "clusters": 100, "countries": 0}
SUMMARY |= {"household_basis": "column", "has_income": False, "catalog_rows": 500}
SUMMARY |= {"min_households": 5, "unit_noun": "image"}
WORST = GAP | {"level": "A", "label": "A", "estimate": 0.8, "merit": 0.8, "missing_share": 0.0}
EXCLUDED = {"category": "photo", "is_fault": True, "file": "c.csv", "file_row": 7, "reason": "torn"}
UNEVEN = {"dimension": "skin", "level": "A", "label": "A", "excluded_share": 0.3, "is_uneven": True}
TASK = {"setting": "dataset.task", "value": '"classification"'}


def contrast(level, verdict, low=None, high=None, against="(rest)", **more):
    difference = 0.0 if low is None else (low + high) / 2
    return GAP | {
        "topic": None,
        "level": level,
        "label": level,
        "against": against,
        "against_label": against.replace("(rest)", "the rest"),
        "estimate": 0.9 + difference,
        "other": 0.9,
        "difference": difference,
        "ci_low": low,
        "ci_high": high,
        "ratio": 1 - difference / 0.1,
        "verdict": verdict,
        "is_thin_evidence": low is None,
        "is_sure": verdict == "worse",
        "clusters": 20,
        **more,
    }


WORSE = contrast("A", "worse", -0.29, -0.03)
POSSIBLE = WORSE | {"is_sure": False}
UNSURE = contrast("A", "cannot tell", -0.08, 0.01)


def ranked(contrasts):
    """Rows of `ranked_gaps`. A contrast may say which position it `repeats`."""
    worse = [row for row in contrasts if row["verdict"] == "worse" and row["topic"] is None]
    worse.sort(key=lambda row: (not row["is_sure"], -abs(row["difference"])))
    return [{"position": at, "repeats": None} | row for at, row in enumerate(worse, 1)]


@cache
def contracts():
    """The columns of each dbt model that declares their types."""
    files = PACKAGED_PROJECT.glob("models/**/*.yml")
    documents = [yaml.load(file.read_text("utf-8"), yaml.CSafeLoader) for file in files]
    nodes = [node for each in documents for node in each.get("models", [])]
    return {
        node["name"]: ", ".join(f'"{c["name"]}" {c["data_type"]}' for c in node["columns"])
        for node in nodes
        if node.get("columns") and all("data_type" in c for c in node["columns"])
    }


@cache
def empty_warehouse():
    """Each cursor on it has temporary tables of its own, which cover the empty ones."""
    database = duckdb.connect()
    for name, columns in contracts().items():
        database.execute(f"create table {name} ({columns})")
    database.read_csv(PACKAGED_PROJECT / "seeds" / "metrics.csv").limit(0).create("metrics")
    return database


def warehouse(**tables):
    estimate = GAP | {"is_thin_evidence": False, "ci_low": 0.85, "ci_high": 0.93}
    defaults = {
        "dataset_summary": [SUMMARY],
        "audit_settings": [{"setting": "analysis.dimension", "value": "null"}],
        "models": [{"model": "m"}],
        "dimensions": [{"dimension": "skin", "position": 1, "is_lead": True, "is_built_in": False}],
        "levels": [
            {"dimension": "skin", "level": name, "label": name, "position": at, "step": at}
            | {"is_missing": False, "clusters": 20}
            for at, name in enumerate(FIGURES)
        ],
        "model_metrics": [METRIC],
        "rankings": [GAP | {"rank": 1, "label": "A", "worst": 0.8}],
        "worst_levels": [WORST],
        "ranked_gaps": ranked(tables.get("contrasts", [])),
        "contrasts": [UNSURE],
        "disparities": [DISPARITY],
        "estimates": [
            estimate | {"dimension": "overall", "level": "all", "estimate": 0.892},
            *(
                estimate | {"metric": metric, "level": name, "label": name, "estimate": value}
                for metric in ("top1", "fpr", "recall")
                for name, value in FIGURES.items()
            ),
        ],
    }
    tables = defaults | tables
    tables["audit_settings"] = [*tables["audit_settings"], TASK]
    database = empty_warehouse().cursor()
    for name, rows in tables.items():
        if rows:
            database.register("planted", pd.DataFrame(rows))
            rest = f"union all by name from {name}" if name in contracts() else ""
            database.execute(f"create temp table {name} as from planted {rest}")
    return database


def findings(*contrasts, **tables):
    database = warehouse(**({"contrasts": contrasts} if contrasts else {}), **tables)
    return all_findings(Facts(database, study))


def said(section, *contrasts, **tables):
    """The sentences that answer a question, of the audit and of `m`'s first metric."""
    return [
        each.sentence
        for each in findings(*contrasts, **tables)
        if each.section == section
        and not each.is_detail
        and each.model in (None, "m")
        and each.metric in (None, tables.get("model_metrics", [METRIC])[0]["metric"])
    ]
