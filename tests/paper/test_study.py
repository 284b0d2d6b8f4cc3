"""The paper is a guest of the report."""

import inspect
import subprocess
import sys

import pytest

from gaplens.paper.report import charts, heatmaps
from gaplens.report import rendering, style


@pytest.mark.parametrize("module", [style, charts, heatmaps])
def test_a_kept_figure_depends_on_all_code_that_draws(module):
    assert inspect.getsource(module) in rendering._drawing_code()


@pytest.mark.parametrize(("countries", "is_loaded"), [(0, False), (2, True)])
def test_the_papers_figures_are_loaded_only_where_they_apply(countries, is_loaded):
    script = f"""
import sys, types, gaplens.summary, gaplens.report.build
from gaplens.paper.report import study
counts = dict(has_income=False, countries={countries})
study.exhibits(types.SimpleNamespace(summary=counts, model="m"))
print("gaplens.paper.report.charts" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == f"{is_loaded}\n"
