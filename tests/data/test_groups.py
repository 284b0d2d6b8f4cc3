"""An audit with no country and no income: any column, bin or intersection is a dimension."""

import html
import json
import re
import tomllib

import numpy as np
import pandas as pd
import pytest

from benchmarks.seeded import write_catalog, write_vectors
from gaplens.base.errors import InputError
from gaplens.cli import main
from gaplens.steps.settings import parse_settings
from tests import catalogs, reference
from tests.audits import all_tables, column, configure, query, quickly, said_by_audit
from tests.catalogs import each, levels
from tests.datasets import households, without
from tests.pages import label_faults, packed, report_page

RACES, AGES = ["Teal", "Amber", "<b>{{ 7*7 }}'"], ["0-2", "3-9", "10-19"]
GROUPS = {
    "tone": {"column": "ITA", "bins": 3, "names": ["dark", "mid", "light"]},
    "cut": {"column": "ita", "bins": [10, 28.5]},
    "age": {"column": "age", "order": AGES},
    "tone by age": ["tone", "age"],
}


def faces(count=720):
    """Twelve photographers each shoot people of every kind."""
    generator = np.random.default_rng(0)
    rows = [
        {
            "id": f"{at:04}",
            "topics": [gender := ["Female", "Male"][at // 3 % 2]],
            "gender": gender,
            "race": RACES[at % 3],
            "age": generator.choice(AGES),
            "ita": generator.integers(-30, 60),
            "by": f"p{at // 6 % 12}",
        }
        for at in range(count)
    ]
    rows[0]["race"], rows[1]["ita"], rows[2]["race"], rows[3]["race"] = "", "", "Rare", " TEAL "
    return rows


ROWS = faces()
TABLE = pd.DataFrame(ROWS).replace({" TEAL ": "Teal", "": None}).set_index("id")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """`m` fails Amber, and `fair` fails nobody. Returns the home and what the run printed."""
    home = tmp_path_factory.mktemp("faces")
    pd.DataFrame(ROWS).drop(columns="topics").to_csv(home / "catalog.csv", index=False)
    models = {
        "m": write_vectors(home, "m", ROWS, 32, lambda row: 0.3 if row["race"] == "Amber" else 2.5),
        "fair": write_vectors(home, "fair", ROWS, 32, lambda row: 2.5, seed=1),
    }
    configure(home, models, groups=GROUPS, analysis={"dimension": "race"})
    flags = ["--label", "gender", "--by", "race", "--by", "race+gender", "--cluster", "by"]
    return home, said_by_audit(home, *flags, report=True)


@pytest.fixture(scope="module")
def home(run):
    return run[0]


@pytest.fixture(scope="module")
def tables(home):
    return all_tables(home)


def test_the_flags_are_written_to_the_settings(home):
    settings = tomllib.loads((home / "audit.toml").read_text())
    assert settings["dataset"]["columns"] == {"topics": "gender", "cluster": "by"}
    assert settings["groups"] == GROUPS | {"race": "race", "race+gender": ["race", "gender"]}


def test_each_image_is_in_the_level_that_pandas_gives(tables):
    ita = pd.to_numeric(TABLE.ita)
    tone = pd.qcut(ita, 3, ["dark", "mid", "light"]).astype(object)
    names = ["up to 10", "over 10 to 28.5", "over 28.5"]
    expected = pd.DataFrame(
        {
            "age": TABLE.age,
            "cut": pd.cut(ita, [-np.inf, 10, 28.5, np.inf], labels=names).astype(object),
            "overall": "all",
            "race": TABLE.race,
            "race+gender": TABLE.race + " / " + TABLE.gender,
            "tone": tone,
            "tone by age": tone + " / " + TABLE.age,
        }
    ).fillna("(missing)")
    actual = tables["image_groups"].pivot(index="image_id", columns="dimension", values="level")
    assert actual.to_dict() == expected.to_dict()


def test_levels_keep_their_order_and_bins_show_their_ranges(home):
    def labels(name):
        return column(
            home, f"select label from levels where dimension = '{name}' order by position"
        )

    low, high = (f"{cut:g}" for cut in pd.to_numeric(TABLE.ita).quantile([1 / 3, 2 / 3]))
    tones = [f"dark (up to {low})", f"mid (over {low} to {high})", f"light (over {high})"]
    assert labels("age") == AGES
    assert labels("tone") == [*tones, "(missing)"]
    assert labels("tone by age")[:4] == [
        *(f"{tones[0]} / {age}" for age in AGES),
        f"{tones[1]} / 0-2",
    ]
    assert tones[1] in packed(home)["tables"]["levels"]["columns"]["label"]
    for name in ("cards/m.md", "figures/m/dimension-1.svg"):
        assert tones[1] in (home / "report" / name).read_text()


def test_estimates_are_the_means_that_numpy_gives(home, tables):
    images, topics = (reference.unit_vectors(home / f"m-{k}.parquet") for k in ("images", "topics"))
    is_right = (images @ topics.T).idxmax(axis=1) == TABLE.gender
    groups = tables["image_groups"].assign(
        right=lambda t: is_right[t.image_id].to_numpy(),
        topic=lambda t: TABLE.gender[t.image_id].str.lower().to_numpy(),
    )
    for name, keys in [("estimates", []), ("topic_estimates", ["topic"])]:
        keys = ["dimension", "level", *keys]
        found = tables[name].query("model == 'm' and metric == 'top1'").set_index(keys)
        assert found.estimate.to_dict() == pytest.approx(
            groups.groupby(keys).right.mean().to_dict()
        )
        assert found.observations.to_dict() == groups.groupby(keys).size().to_dict()


def test_the_planted_gap_is_named_and_no_other(run, tables):
    rows = tables["disparities"].query("metric == 'top1'").set_index(["model", "dimension"])
    assert set(rows.index[rows.verdict == "differs"]) == {("m", "race"), ("m", "race+gender")}
    race = rows.loc["m", "race"]
    assert (race.worst_level, race.levels_compared, race.thin_levels) == ("Amber", 3, 1)
    assert (race.gap, race.ratio) == pytest.approx((race.best - race.worst, race.worst / race.best))
    assert "By race, m's top-1 accuracy is worse for Amber than for the rest: " in run[1]
    assert "The data cannot tell whether fair's top-1 accuracy differs by race." in run[1]
    assert "fair is better than m in top-1 accuracy" in run[1]


def test_a_metric_that_cannot_fail_is_left_out_with_a_note(run, tables):
    assert "top5" not in {*tables["outcomes"].metric, *tables["estimates"].metric}
    assert "no model could fail it: top-5 accuracy" in run[1]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("fair m", 1, "top1 by race"),
        ("m fair --by race --rule worst", 0, "Left out as thin evidence: Rare"),
        ("fair m --by race+gender --metric recall", 1, "Amber / Female"),
        ("fair m --by overall --tolerance 0.5", 0, "all"),
        ("fair m --by rase", 2, "Did you mean 'race'"),
        ("fair m --metric score", 2, "cannot be compared on 'score'"),
    ],
)
def test_the_gate_works_on_any_dimension(home, capsys, arguments, status, words):
    assert main(["compare", *arguments.split(), "--home", str(home)]) == status
    assert words in "".join(capsys.readouterr())


def test_the_report_and_the_card_speak_of_these_groups_alone(home, browser):
    with report_page(browser, home, 390) as page:
        assert RACES[2] in page.locator("td").all_text_contents()
        findings = " ".join(page.locator("section:not(#inputs)").all_text_contents())
    card = (home / "report" / "cards" / "m.md").read_text()
    for text in (findings, card):
        assert "12 clusters" in text
        assert not re.search(r"quartile|income|countr|household|None|nan\b", html.unescape(text))
    assert label_faults(browser, home) == {}
    stored = json.loads((home / "report" / "cards" / "m.json").read_text())["results"]
    assert stored["disparities"] == query(
        home, "select * exclude model from disparities where model = 'm'"
    )


def test_a_mistyped_column_is_not_kept_and_no_group_lists_the_columns(tmp_path, capsys):
    write_catalog(tmp_path / "catalog.csv", ROWS)
    home = configure(tmp_path, {"m": {"scores": "catalog.csv"}})
    assert quickly(home, "--by", "rase") == 2
    said = capsys.readouterr().err
    assert ("Did you mean 'race'" in said, "groups are not yet saved" in said) == (True, True)
    assert quickly(home) == 2
    assert "could serve: 'gender' (2 values), 'race' (5 values), 'age'" in capsys.readouterr().err


def read(folder, rows, groups):
    write_catalog(folder / "c.csv", rows)
    settings = parse_settings(f'[dataset]\ncatalog = "c.csv"\n[groups]\n{groups}', folder)
    return catalogs.read(folder / "c.csv", groups=settings.groups, needs_photos=False)


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ('x = "id"', "'x' has a level for each of its 720 rows"),
        (
            'x = ["ita", "by", "t"]\nt = { column = "ita", bins = 9 }',
            "levels, and the limit is 1,000",
        ),
        ('x = { column = "ita", bins = [3, 2] }', "rising cuts"),
        ('x = { column = "ita", bins = 2, names = ["a"] }', "give 2 different `names`"),
        ('x = ["y", "age"]\ny = ["x", "race"]', "made of each other"),
        ('overall = "race"', "cannot have a group named 'overall'"),
    ],
)
def test_a_group_that_cannot_work_is_refused(tmp_path, groups, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, ROWS, groups)


def test_text_among_numbers_and_levels_outside_the_order_are_accounted_for(tmp_path):
    rows = [*ROWS[:9], ROWS[9] | {"ita": "dark", "age": "03-Sep"}]
    groups = f'x = {{ column = "ita", bins = 2 }}\nage = {{ column = "age", order = {AGES} }}'
    catalog = read(tmp_path, rows, groups)
    assert (len(catalog.usable_units), levels(catalog)[9]) == (10, (None, "03-Sep"))
    assert any(note.startswith("The ita is not a number in 1 row.") for note in catalog.notes)
    with pytest.raises(InputError, match=r"row 3: the race 'Amber' is not a number, and nor are"):
        read(tmp_path, rows, 'x = { column = "race", bins = 2 }')
    note = "The order of age lacks some values, so they come last. For example: '03-Sep'."
    assert note in catalog.notes


def test_a_place_that_is_a_group_is_no_household(tmp_path):
    rows = [row | {"place": row["region"]} for row in without(households(8), "household", "income")]
    assert set(each(read(tmp_path, rows, 'where = "place"'), "cluster")) == {None}
    assert "taken to name households" in read(tmp_path, rows, "").notes[0]


def test_built_in_groups_stay_and_can_be_intersected(tmp_path):
    rows = households(8)
    rows[0]["country"] = ""
    catalog = read(
        tmp_path, rows, '"country+quartile" = ["country", "quartile"]\nregion = "region"'
    )
    assert list(catalog.grouping.dimensions.values()) == [
        ["country", "quartile"],
        ["region"],
        ["quartile"],
        ["country"],
    ]
    assert len(catalog.usable_units) == len(rows)
    with pytest.raises(InputError, match="country is built in"):
        read(tmp_path, rows, 'country = "household"')
