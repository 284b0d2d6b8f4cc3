"""A group's `merge`, `unknown` and `reference`."""

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

import gaplens
from gaplens.config import Group
from tests import catalogs
from tests.audits import audited, configure
from tests.catalogs import each

TYPES = ["I", "II", "III", "V", "VI", "Not Sure"]
SKIN = {
    "column": "skin",
    "merge": {"lighter": ["I", "ii"], "darker": ["V", "VI"]},
    "unknown": ["not sure"],
    "order": TYPES,
    "reference": "Lighter",
}


@pytest.fixture
def read(tmp_path):
    columns = {"id": list("abcdef"), "topics": "face", "skin": TYPES, "sex": list("FMFMFM")}
    columns |= {"age": [20, -1, "?", 40, 50, 60], "country": ["Peru", "Chad"] * 3}
    pd.DataFrame(columns).to_csv(tmp_path / "c.csv", index=False)

    def read(**groups):
        named = {name: Group(**group) for name, group in groups.items()}
        return catalogs.read(tmp_path / "c.csv", groups=named, needs_photos=False)

    return read


def values(catalog, axis):
    return catalog.grouping.values(catalog.table, axis).to_pylist()


def test_values_merge_in_any_letter_case_and_the_others_keep_their_levels(read):
    catalog = read(skin=SKIN, both={"parts": ["skin", "sex"], "reference": "darker / m"})
    assert values(catalog, "skin") == ["lighter", "lighter", "III", "darker", "darker", None]
    assert catalog.grouping.axes["skin"].group.order == ["lighter", "III", "darker"]
    assert catalog.grouping.references == {"skin": "lighter", "both": "darker / M"}
    assert [note for note in catalog.notes if "skin" in note] == []


def test_not_sure_is_no_group_unless_the_settings_say_so(read):
    catalog = read(skin={"column": "skin"})
    assert values(catalog, "skin") == [*TYPES[:-1], None]
    assert any("count as (missing): 'Not Sure'" in note for note in catalog.notes)
    for settings in [{"unknown": []}, {"reference": "not sure"}]:
        assert values(read(skin={"column": "skin", **settings}), "skin") == TYPES
    merged = read(skin={"column": "skin", "merge": {"other": ["III", "Not Sure"]}})
    assert values(merged, "skin")[-1] == "other"


def test_a_listed_value_that_no_row_has_is_noted(read):
    notes = read(skin={"column": "skin", "merge": {"darker": ["V", "V1"]}}).notes
    assert any("'V1'" in note and "no row has" in note for note in notes)


def test_an_unknown_number_is_missing_and_no_fault(read):
    catalog = read(age={"column": "age", "bins": 2, "unknown": [-1, "?"]})
    assert values(catalog, "age") == [20, None, None, 40, 50, 60]
    assert each(catalog, "fault") == [None] * 6


def test_a_built_in_group_takes_a_reference_and_is_merged_under_another_name(read):
    catalog = read(
        country={"column": "country", "reference": "peru"},
        place={"column": "country", "merge": {"Africa": ["Chad"]}},
    )
    assert catalog.grouping.references == {"country": "Peru"}
    assert (values(catalog, "place")[:2], values(catalog, "country")[1]) == (
        ["Peru", "Africa"],
        "Chad",
    )


@pytest.mark.parametrize(
    ("group", "words"),
    [
        (SKIN | {"reference": "light"}, "Did you mean 'lighter'"),
        (SKIN | {"reference": "I"}, "'I' is no level"),
        (SKIN | {"unknown": ["v"]}, "lists 'V' twice"),
        ({"column": "age", "bins": 2, "reference": "young"}, "give bins `names`"),
        ({"parts": ["skin", "sex"], "reference": "I"}, "joined by ' / '"),
        ({"column": "age", "bins": 2, "merge": {"a": [1]}}, "`bins` or `merge`"),
        ({"column": "skin", "merge": {"(rest)": ["I"]}}, "cannot be named"),
    ],
)
def test_a_mistake_is_named(read, group, words):
    with pytest.raises((gaplens.InputError, ValidationError), match=words):
        read(mine=group)


@pytest.mark.audit
def test_darker_skin_is_set_against_lighter_and_its_cause_is_two_things_at_once(tmp_path):
    """The model fails in dim light outdoors, which darker faces are likelier to be in."""
    generator, count = np.random.default_rng(0), 6000
    faces = pd.DataFrame({"id": range(count), "skin": generator.choice(TYPES, count)})
    chance = np.where(faces.skin.isin(["V", "VI"]), 0.8, 0.3)
    for name, (bad, good) in {"light": ("dim", "lit"), "site": ("out", "in")}.items():
        faces[name] = np.where(generator.random(count) < chance, bad, good)
    risk = 0.05 + 0.6 * (faces.light == "dim") * (faces.site == "out")
    faces["found"] = (generator.random(count) > risk) & (faces.skin != "Not Sure")
    faces.drop(columns="found").to_csv(tmp_path / "catalog.csv", index=False)
    faces[["id", "found"]].to_csv(tmp_path / "found.csv", index=False)
    groups = {"skin": SKIN, "light": "light", "site": "site"}
    audit = gaplens.open(
        audited(
            configure(
                tmp_path,
                {"m": {"outcomes": "found.csv", "higher_is_better": ["found"]}},
                groups=groups,
            )
        )
    )

    rows = audit.sql("from contrasts where dimension = 'skin' and topic is null")
    rows = rows.set_index(["level", "against"])
    assert sorted(rows.xs("lighter", level="against").index) == ["III", "darker"]
    assert "(missing)" not in rows.index.get_level_values("level")
    rates = [
        faces.found[faces.skin.isin(each)].mean() for each in (TYPES[3:5], TYPES[:2], TYPES[:3])
    ]
    found = [
        *rows.loc[("darker", "lighter"), ["estimate", "other"]],
        rows.other["darker", "(rest)"],
    ]
    assert found == pytest.approx(rates)
    assert rows.verdict["darker", "lighter"] == "worse"
    assert audit.sql("from trends where topic is null").verdict.tolist() == ["falls"]

    held = audit.sql("from held_equal_gaps where dimension = 'skin'").set_index("held_equal")
    assert {*zip(held.worst_level, held.best_level, strict=True)} == {("darker", "lighter")}
    assert held.verdict.to_dict() == {
        "light": "partly explained",
        "site": "partly explained",
        "light and site": "explained",
    }
