"""The exported Vega-Lite figures."""

import re
from xml.etree import ElementTree

import pytest
from matplotlib import font_manager

from gaplens.report.charts import curve_panels, dot_chart
from gaplens.report.rendering import render
from tests.pages import label_faults

SHORT = ["<script>alert(1)</script>", "{{ 7*7 }}", "$x^$", "o'clock \\", "厕所", "مرحاض"]
SHORT += ["__proto__", "var(--ink)"]
LONG = ["a very long name " * 8, "厕所" * 30, "W" * 90, "bell\a"]


def dot(name, value=0.5, low=0.4, high=0.6):
    return {"name": name, "value": value, "low": low, "high": high, "aside": "12 images"}


def line(topic, label, y=0.7):
    return {"topic": topic, "label": label, "x": [0, 0.25, 1], "y": [0, y, 1], "chosen": 1}


def parsed(drawing, footer="A footer."):
    return ElementTree.fromstring(drawing(footer).svg)


def marks(svg, layer):
    return [mark for g in svg.iter() if f"{layer}_marks" in g.get("class", "") for mark in g]


def position(mark):
    return [float(each) for each in re.findall(r"[\d.]+", mark.get("transform"))]


def test_dots_and_bars_are_at_their_figures_and_thin_evidence_is_hollow():
    svg = parsed(dot_chart([dot("a", 0.25, 0.1, 0.5), dot("b", 0.9, None, None)], "recall", True))
    [solid], [thin], [bar] = (marks(svg, layer) for layer in ("solid", "thin", "intervals"))
    width = position(solid)[0] / 0.25
    assert position(thin)[0] == pytest.approx(0.9 * width)
    assert [position(bar)[0], float(bar.get("x2"))] == pytest.approx([0.1 * width, 0.4 * width])
    assert position(bar)[1] == position(solid)[1] < position(thin)[1]
    assert (solid.get("fill"), thin.get("fill"), thin.get("stroke")) == (
        "#0072b2",
        "#ffffff",
        "#0072b2",
    )
    assert {"0%", "100%", "recall", "12 images", "A footer."} <= set(svg.itertext())


def test_a_rare_rate_gets_an_axis_on_which_it_can_be_read():
    texts = set(parsed(dot_chart([dot("a", 0.0003, 0.0001, 0.0006)], "rate", True)).itertext())
    assert {"0%", "0.03%"} <= texts
    assert "100%" not in texts


@pytest.mark.parametrize(("is_roc", "count"), [(True, 1), (False, 3)])
def test_only_an_roc_curve_is_marked_at_its_threshold_alone(is_roc, count):
    found = marks(parsed(curve_panels([line("edema", "F")], "x", "y", is_roc)), "solid")
    assert len(found) == count
    x, y = position(found[count // 2])
    assert y == pytest.approx((1 - 0.7) * x / 0.25)


def test_users_names_stay_text():
    dots = parsed(dot_chart(list(map(dot, SHORT)), SHORT[0], False), SHORT[2])
    curves = parsed(curve_panels([line("$x^$", name) for name in SHORT], "x", "y", True))
    assert set(SHORT) <= set(dots.itertext())
    assert {*SHORT, '"$x^$"'} <= set(curves.itertext())
    assert (
        len({mark.get("d") for mark in marks(curves, "lines")}) == 1 < len(marks(curves, "lines"))
    )


def test_no_long_name_is_clipped_or_overlaps_another(browser, tmp_path):
    lines = [line(topic, name) for topic in LONG for name in [*LONG, *SHORT[:4]]]
    drawings = {
        "dots": dot_chart(list(map(dot, LONG + SHORT)), LONG[0], True),
        "curves": curve_panels(lines, "false positive rate", "true positive rate", True),
    }
    (tmp_path / "report" / "figures").mkdir(parents=True)
    for name, drawing in drawings.items():
        svg = drawing("A long note. " * 40).svg
        (tmp_path / "report" / "figures" / f"{name}.svg").write_text(svg, encoding="utf-8")
    assert label_faults(browser, tmp_path) == {}


def test_png_figures_find_a_font_for_other_scripts(tmp_path):
    if not any("CJK" in font.name for font in font_manager.fontManager.ttflist):
        pytest.skip("no CJK font is installed")
    one, other = (
        render(dot_chart([dot(name)], "share", True), "", tmp_path / name)
        for name in ("厕所", "炉灶")
    )
    assert one.png != other.png  # without a font, both are two empty boxes
    assert (one.png[:4], one.pdf[:4]) == (b"\x89PNG", b"%PDF")
