"""When the paper's figures are drawn, and when they come from the cache."""

import shutil
import subprocess
import sys
from operator import itemgetter
from pathlib import Path

import pytest

import gaplens
from gaplens.paper.report import charts
from gaplens.paper.report.drawing import drawing_of
from gaplens.report import rendering


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A copy of the package, which the cache takes for the code that is running."""
    ignored = shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(Path(gaplens.__file__).parent, tmp_path / "gaplens", ignore=ignored)
    monkeypatch.setattr(rendering, "__file__", str(copy / "report" / "rendering.py"))
    monkeypatch.setattr(rendering, "_code_digest", rendering._code_digest.__wrapped__)
    return copy


@pytest.fixture
def is_drawn(tmp_path, monkeypatch):
    """Renders one figure again and again, and says each time whether it had to be drawn."""
    converted = []
    monkeypatch.setattr("vl_convert.svg_to_png", lambda svg, ppi: converted.append(svg) or b"png")
    monkeypatch.setattr("vl_convert.svg_to_pdf", lambda svg: b"pdf")

    def render(country="Belmar", footer="A footer."):
        row = {"country": country, "recall": 0.5, "ci_low": 0.4, "ci_high": 0.6}
        rows = [row | {"is_thin_evidence": False}]
        drawing = drawing_of(charts.dot_plot, rows, itemgetter("country"), "recall", "recall")
        converted.clear()
        figure = rendering.render(drawing, footer, tmp_path / "figure.parquet")
        assert f">{country}<" in figure.svg
        assert f">{footer}<" in figure.svg
        assert (figure.png, figure.pdf) == (b"png", b"pdf")
        assert f"{country}: 50.0% (40.0% to 60.0%)" in figure.description
        return bool(converted)

    return render


def test_a_figure_is_drawn_again_only_if_its_rows_or_its_footer_change(is_drawn):
    assert [is_drawn(), is_drawn()] == [True, False]
    assert [is_drawn("Ostia"), is_drawn("Ostia")] == [True, False]
    assert [is_drawn("Ostia", "A sample."), is_drawn("Ostia", "A sample.")] == [True, False]


def test_a_figure_is_drawn_again_if_any_code_that_draws_changes(is_drawn, source):
    assert is_drawn()
    for name, draws in {
        "paper/report/charts.py": True,
        "paper/report/drawing.py": True,
        "report/rendering.py": True,
        "report/charts/config.json": True,
        "report/page/web/page.css": True,
        "cli/__init__.py": False,
    }.items():
        (source / name).write_bytes((source / name).read_bytes() + b"\n")
        assert is_drawn() == draws, name


def test_a_damaged_cache_file_is_replaced(is_drawn, tmp_path):
    (tmp_path / "figure.parquet").write_bytes(b"PAR1")
    assert [is_drawn(), is_drawn()] == [True, False]


def test_the_papers_charts_load_only_where_they_apply_and_matplotlib_only_to_draw():
    script = """
import sys, types, gaplens.running.summary, gaplens.report.build
from gaplens.paper.report import study
for countries in (0, 2):
    counts = dict(has_income=False, countries=countries)
    study.exhibits(types.SimpleNamespace(summary=counts, model="m"))
    print("gaplens.paper.report.charts" in sys.modules, "matplotlib" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.splitlines() == ["False False", "True False"]
