"""What gaplens concludes from a catalog's columns: its clusters, its incomes and its splits."""

import json
import tomllib

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import binomtest

import gaplens
from gaplens.base.errors import InputError, section_of
from gaplens.data.copies import photo_copies
from gaplens.data.paper import preferred_metric
from gaplens.home import Home
from gaplens.report.results import named_dimensions
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import Settings
from gaplens.warehouse import open_warehouse
from tests import datasets, scenes
from tests.audits import column, configure, query, said_by_audit
from tests.catalogs import each, levels, usable

COUNT = 120
NUMBERS = np.arange(COUNT)
PEOPLE = [f"who-{number // 4}" for number in NUMBERS]
BY_SKIN = {"skin": "skin"}


def plan(folder, columns, /, groups=BY_SKIN, **dataset):
    table = {"id": NUMBERS, "label": ["cat", "icons"] * 60, "skin": ["dark", "mid", "light"] * 40}
    table = {name: cells for name, cells in (table | columns).items() if cells is not None}
    pd.DataFrame(table).to_csv(folder / "c.csv", index=False)
    model = {"distances" if dataset.get("task") == "verification" else "predictions": "c.csv"}
    sections = {"dataset": {"catalog": "c.csv", **dataset}, "groups": groups}
    return AuditPlan(Home(folder), Settings.model_validate(sections | {"models": {"m": model}}))


def clusters(audit):
    return each(audit.catalog, "cluster")


@pytest.mark.parametrize(
    "name", ["person_id", "subject", "Patient ID", "subjectId", "identity", "anon_speaker_id"]
)
def test_a_column_of_people_is_the_cluster(tmp_path, name):
    audit = plan(tmp_path, {name: PEOPLE}, sample=20)
    assert clusters(audit) == PEOPLE
    [note] = audit.catalog.notes
    assert f"{name!r} is used as the cluster" in note
    assert "who-" not in note


def test_blanks_are_in_no_cluster_and_equivalent_columns_are_one_candidate(tmp_path):
    people = ["N/A", "", *PEOPLE[2:]]
    audit = plan(tmp_path, {"patient_id": people, "subject": ["", "", *NUMBERS[2:] // 4]})
    assert clusters(audit) == [None, None, *PEOPLE[2:]]


@pytest.mark.parametrize(
    ("columns", "settings"),
    [
        ({"person_id": NUMBERS}, {}),
        ({"person_id": ["", "", *NUMBERS[2:]]}, {}),
        ({"person": ["yes", "no"] * 60}, {}),
        ({"has_person": PEOPLE, "patient_age": NUMBERS // 4}, {}),
        ({"identity": PEOPLE}, {"columns": {"topics": "identity"}}),
        ({"subject": ["art", "maths", "music"] * 40}, {"groups": {"subject": "subject"}}),
        ({"person_id": PEOPLE, "household": PEOPLE}, {"columns": {"cluster": False}}),
    ],
)
def test_other_columns_are_no_cluster(tmp_path, columns, settings):
    assert set(clusters(plan(tmp_path, columns, **settings))) == {None}


@pytest.mark.parametrize(
    ("columns", "flags"),
    [
        ({"subject": ["art", "maths", "music"] * 40}, "--cluster subject,"),
        ({"Patient ID": PEOPLE, "user_id": NUMBERS % 7}, "'Patient ID' or --cluster user_id,"),
        ({"household": PEOPLE, "person_id": NUMBERS % 7}, "household or --cluster person_id,"),
    ],
)
def test_a_doubtful_cluster_is_asked_about(tmp_path, columns, flags):
    with pytest.raises(InputError, match=f"{flags} or pass --no-cluster"):
        clusters(plan(tmp_path, columns))
    assert set(clusters(plan(tmp_path, columns, columns={"cluster": "skin"}))) > {"dark"}


def test_a_household_that_contains_its_people_stays_the_cluster(tmp_path):
    assert clusters(plan(tmp_path, {"household": PEOPLE, "person_id": NUMBERS // 2})) == PEOPLE


def test_the_people_of_a_pair_have_the_same_spellings(tmp_path):
    columns = {"label": None, "Patient ID A": PEOPLE, "Patient ID B": np.roll(PEOPLE, 1)}
    assert each(plan(tmp_path, columns, task="verification").catalog, "person_1") == PEOPLE
    apart = plan(tmp_path, columns, task="verification", columns={"cluster": False}).catalog
    assert set(each(apart, "person_1", "cluster")) == {(None, None)}
    assert list(map(bool, each(apart, "topics"))) == [False, True, True, True] * 30


def test_a_coco_file_is_clustered_by_the_people_of_whole_photos(tmp_path):
    truth = scenes.made_up(30)
    rows = "".join(f"{image['id']},{image['id'] // 3}\n" for image in truth["images"])
    (tmp_path / "people.csv").write_text(f"image_id,person_id\n{rows}")
    catalog = scenes.planned(tmp_path, truth, catalog=["truth.json", "people.csv"]).catalog
    assert each(catalog, "cluster") == [
        str(annotation["image_id"] // 3) for annotation in truth["annotations"]
    ]
    for annotation in truth["annotations"]:
        annotation["person_id"] = annotation["id"] % 5
    catalog = scenes.planned(tmp_path, truth).catalog
    assert each(catalog, "cluster")[0].startswith("photo/")
    assert "differs within a photo" in catalog.notes[0]


def test_a_coco_file_with_splits_is_refused(tmp_path):
    truth = scenes.made_up(30)
    for image in truth["images"]:
        image["split"] = "train" if image["id"] % 3 else "val"
    with pytest.raises(InputError, match="--where split=val\n"):
        _ = scenes.planned(tmp_path, truth).catalog
    catalog = scenes.planned(tmp_path, truth, where={"split": "val"}).catalog
    assert len(catalog.table) - len(catalog.units) == 10


INCOMES = 100 + 37 * (NUMBERS // 4)
COUNTRIES = np.repeat(["Peru", "Chile", "India"], 40)
BANDS = [10_000, 20_000, 50_000, 90_000] * 30


@pytest.mark.parametrize(
    ("columns", "is_papers"),
    [
        ({"income": INCOMES}, False),
        ({"country": COUNTRIES}, False),
        ({"country": COUNTRIES, "income": BANDS}, False),
        ({"country": "Peru", "income": BANDS}, False),
        ({"country": COUNTRIES, "income": np.repeat([700, 1500, 250], 40)}, False),
        ({"country": COUNTRIES, "income": 100 + NUMBERS}, False),
        ({"country": COUNTRIES, "income": INCOMES}, True),
        ({"country": COUNTRIES, "income": BANDS, "household": PEOPLE}, True),
    ],
)
def test_only_a_catalog_like_dollar_streets_gets_the_papers_defaults(tmp_path, columns, is_papers):
    audit = plan(tmp_path, columns, {})
    assert audit.catalog.has_households == is_papers
    assert audit.scope.objective_topics == (["cat"] if is_papers else ["cat", "icons"])
    assert preferred_metric(audit.catalog, None) == ("recall" if is_papers else None)
    assert preferred_metric(plan(tmp_path, columns).catalog, None) is None


@pytest.mark.parametrize(("setting", "kept"), [(True, ["cat"]), (["Cat"], ["icons"])])
def test_subjective_topics_that_the_user_sets_hold_in_any_catalog(tmp_path, setting, kept):
    assert plan(tmp_path, {}, subjective_topics=setting).scope.objective_topics == kept


@pytest.mark.parametrize(
    "groups", [{}, BY_SKIN, {"income": "income"}, {"wealth": {"column": "income", "bins": 2}}]
)
def test_an_unreadable_income_excludes_no_row(tmp_path, groups):
    incomes = ["prefer not to say"] * 70 + ["-9", "", *NUMBERS[72:]]
    catalog = plan(tmp_path, {"income": incomes}, groups).catalog
    assert usable(catalog, "income") == [None] * 72 + [*NUMBERS[72:]]
    assert "not a number in 71 rows" in catalog.notes[0]
    assert catalog.notes[0].endswith("For example: c.csv, row 2.")


def test_incomes_in_bands_are_an_ordinary_column(tmp_path):
    columns = {"income": ["low", "$10-20k", "over £50", "0"] * 30}
    catalog = plan(tmp_path, columns, {"income": "income"}).catalog
    assert (catalog.grouping.dimensions, catalog.notes) == ({"income": ["income"]}, [])
    assert levels(catalog) == [(band,) for band in columns["income"]]
    assert list(plan(tmp_path, columns).catalog.grouping.dimensions) == ["skin"]
    with pytest.raises(InputError, match=r"could serve: .*'income' \(4 values\)"):
        _ = plan(tmp_path, columns, {}).catalog


@pytest.mark.parametrize(("incomes", "axis"), [(INCOMES, "quartile"), (BANDS, "income")])
def test_a_group_of_many_incomes_is_their_quartiles(tmp_path, incomes, axis):
    catalog = plan(tmp_path, {"income": incomes}, {"income": "income"}).catalog
    assert catalog.grouping.dimensions["income"] == [axis]
    assert list(catalog.grouping.dimensions.values()).count([axis]) == 1


@pytest.mark.parametrize(
    ("name", "values", "one"),
    [
        ("split", ["train", "val", "test"], "split=test"),
        ("Set", ["Training", "Validation"], "Set=Validation"),
        ("data subset", ["train", "dev", ""], "'data subset=dev'"),
        ("Usage", ["Training", "PublicTest"], "Usage=PublicTest"),
        ("split", ["train", "query"], "split=query or --where split=train"),
        ("partition", [0, 2], "partition=0 or --where partition=2"),
        ("is_train", [True, False], "is_train=False"),
        ("isTest", [0, 1], "isTest=1"),
    ],
)
def test_training_rows_among_others_are_refused_until_where_chooses(tmp_path, name, values, one):
    columns = {name: values * (COUNT // len(values))}
    with pytest.raises(InputError, match=f"one split: --where {one}\n"):
        _ = plan(tmp_path, columns).catalog
    with pytest.raises(InputError, match="held-out rows"):
        _ = plan(tmp_path, columns, where={"skin": ["dark", "mid"]}).catalog
    for kept in (values[1:2], values):
        catalog = plan(tmp_path, columns, where={name.upper(): kept}).catalog
        assert len(catalog.usable_units) == COUNT * len(kept) // len(values)


@pytest.mark.parametrize(
    "columns",
    [
        {"split": "train"},
        {"split": ["val", "test"] * 60},
        {"set": ["train", "bus", "car"] * 40},
        {"label": ["train", "test tube"] * 60},
        {"service_test": [True, False] * 60, "train": [0, 1] * 60},
    ],
)
def test_other_columns_are_no_mixed_splits(tmp_path, columns):
    assert len(plan(tmp_path, columns).catalog.usable_units) == COUNT


@pytest.fixture
def clinic():
    """Each patient's four photos are mostly right or wrong together."""
    generator = np.random.default_rng(0)
    patient = np.arange(400) // 4
    is_right = (generator.random(100) < 0.7)[patient] ^ (generator.random(400) < 0.05)
    table = pd.DataFrame({"id": np.arange(400), "Patient ID": patient, "is_right": is_right})
    table["label"] = np.tile(["icons", "cat"], 200)
    table["prediction"] = table.label.where(is_right, table.label.shift(fill_value="cat"))
    table["skin"] = np.where(patient % 2, "dark", "light")
    table["country"] = np.where(patient % 3, "Peru", "Chile")
    table["income"] = np.tile(["prefer not to say", "10000", "20000", "30000", "50000"], 80)
    return table.assign(split=np.where(patient < 20, "train", "test"))


@pytest.mark.audit
def test_an_audit_of_patients_with_incomes_and_splits(tmp_path, clinic):
    clinic.to_csv(tmp_path / "catalog.csv", index=False)
    home = configure(tmp_path, {"m": {"predictions": "catalog.csv"}})
    said = said_by_audit(home, "--by", "skin", "--where", "split=test")
    assert "'Patient ID' is used as the cluster" in said
    assert column(home, "select dimension from dimensions where is_lead") == ["skin"]
    rows = clinic.query("split == 'test'")
    fit = sm.OLS(rows.is_right.astype(float), np.ones(len(rows))).fit(
        cov_type="cluster", cov_kwds={"groups": rows["Patient ID"]}, use_t=True
    )
    [found] = query(home, "from estimates where metric = 'top1' and dimension = 'overall'")
    assert (found["observations"], found["clusters"]) == (320, 80)
    assert found["estimate"] == pytest.approx(rows.is_right.mean())
    width = np.ptp(fit.conf_int().to_numpy())
    assert found["ci_high"] - found["ci_low"] == pytest.approx(width, rel=0.08)
    missing = "select images from levels where dimension = 'quartile' and is_missing"
    assert column(home, missing) == [64]


@pytest.mark.audit
def test_python_chooses_rows_and_opts_out_of_clusters(tmp_path, clinic):
    models = {"m": {"predictions": clinic}}
    with pytest.raises(InputError, match="held-out rows"):
        gaplens.run(clinic, models, by="skin", home=tmp_path)
    where = {"split": np.array(["train", "test"])}
    gaplens.run(clinic, models, by="skin", cluster=False, where=where, home=tmp_path)
    counts = "select (images, clusters, household_basis) from dataset_summary"
    assert column(tmp_path, counts) == [(400, 400, "image")]
    [saved] = column(tmp_path, "select value from audit_settings where setting = 'dataset.columns'")
    assert json.loads(saved) == {"cluster": False}


@pytest.mark.audit
def test_rows_of_one_photo_are_one_cluster_and_a_named_country_ranks_models_too(tmp_path):
    """Each photo is listed four times, with the same result, and twice more under another name."""
    photo = NUMBERS // 6
    rows = pd.DataFrame({"id": NUMBERS, "label": np.where(photo % 2, "cat", "dog")})
    rows["path"] = [f"{n // 6}{'-copy' * (n % 6 > 3)}.jpg" for n in range(COUNT)]
    rows["country"], rows["skin"] = np.where(photo < 10, "Peru", "Mali"), photo % 2
    rows.to_csv(tmp_path / "catalog.csv", index=False)
    for seed, path in zip(photo, rows.path, strict=True):
        (tmp_path / path).write_bytes(datasets.saved(datasets.picture(seed)))
    (tmp_path / "mine.py").write_text("predict = lambda images: ['cat'] * len(images)")
    models = {"m": {"source": "python:mine.py:predict", "trust_remote_code": True}}
    home = configure(tmp_path, models, groups={"country": "country", "skin": "skin"})
    assert "120 of the images show the same photo as another" in said_by_audit(home)
    [found] = query(home, "from estimates where metric = 'top1' and dimension = 'overall'")
    assert (found["observations"], found["clusters"]) == (120, 20)
    assert found["ci_high"] - found["ci_low"] > np.ptp(binomtest(10, 20).proportion_ci(0.9))
    with open_warehouse(Home(home)) as database:
        assert named_dimensions(database) == ["country", "skin"]


@pytest.mark.parametrize(("columns", "copies"), [({}, 120), ({"cluster": False}, 0)])
def test_without_the_photos_their_paths_tell_the_copies(tmp_path, columns, copies):
    audit = plan(tmp_path, {"path": [f"{n // 3}.jpg" for n in NUMBERS]}, columns=columns)
    found = photo_copies(audit.photos, audit.settings.dataset, are_read=False).to_pandas()
    assert (len(found), found.first_id.nunique()) == (copies, copies / 3)


@pytest.mark.parametrize("incomes", [["$100", "€90"], ["52,000", "1.5", "2,5"]])
def test_incomes_that_cannot_be_compared_stop_only_an_audit_of_them(tmp_path, incomes):
    columns = {"income": np.resize(incomes, COUNT)}
    catalog = plan(tmp_path, columns).catalog
    assert (list(catalog.grouping.dimensions), len(catalog.usable_units)) == (["skin"], COUNT)
    assert any("cannot be compared" in note for note in catalog.notes)
    with pytest.raises(InputError, match=r"currencies|could be"):
        _ = plan(tmp_path, columns, groups={"quartile": "quartile"}).catalog


def test_a_remedy_names_a_models_section_as_it_must_be_typed():
    for name in ("vit", "resnet18.a1_in1k"):
        assert tomllib.loads(section_of(name)) == {"models": {name: {}}}
