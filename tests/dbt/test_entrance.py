"""The shape of the dbt project: one way into the statistics, with keys, types and descriptions."""

import json
import re
from contextlib import chdir

import duckdb

from gaplens.home import Home
from gaplens.warehouse.dbt_project import ancestors
from gaplens.warehouse.documentation import generate_docs
from gaplens.warehouse.empty import source_location
from tests.audits import manifest

RESULTS = ["estimates", "contrasts", "trends", "disparities", "comparisons"]


def models_in(folder):
    nodes = manifest()["nodes"].values()
    return [node for node in nodes if node["resource_type"] == "model" and folder in node["fqn"]]


def test_the_statistics_read_nothing_but_the_entrance():
    doors = [node["unique_id"] for node in models_in("gaplens") if "entrance" in node["tags"]]
    inside = [*models_in("statistics"), *models_in("aggregations")]
    results = [f"model.gaplens.{name}" for name in RESULTS]
    ids = {node["unique_id"] for node in inside}
    assert ancestors(manifest(), [*ids, *results], doors) <= ids
    assert all(manifest()["nodes"][node]["config"]["contract"]["enforced"] for node in doors)
    assert [n["name"] for n in inside if "image_id" in n["raw_code"]] == []


def test_shared_models_name_no_model_or_source_of_a_task():
    nodes = [*manifest()["nodes"].values(), *manifest()["sources"].values()]
    of_tasks = {node["name"] for node in nodes if "tasks" in node["fqn"]}
    shared = {n["name"]: n.get("raw_code", "") for n in nodes if "tasks" not in n["fqn"]}
    shared |= {macro["name"]: macro["macro_sql"] for macro in manifest()["macros"].values()}
    read = {
        name: re.findall(r"(?:ref|source)\([^)]*'(\w+)'\)", sql) for name, sql in shared.items()
    }
    assert "int_photos" in of_tasks
    assert "int_images" in read["int_units"]
    assert [name for name in read if of_tasks.intersection(read[name])] == []


def test_each_intermediate_model_has_a_test_of_its_key():
    tests = (node for node in manifest()["nodes"].values() if node.get("test_metadata"))
    keyed = {t["attached_node"] for t in tests if t["test_metadata"]["name"] == "one_row_per"}
    assert len(models := models_in("intermediate")) > 30
    assert [node["name"] for node in models if node["unique_id"] not in keyed] == []


def test_each_macro_is_described_and_the_intervals_are_named_where_they_show():
    macros = [each for each in manifest()["macros"].values() if each["package_name"] == "gaplens"]
    assert len(macros) > 30
    assert [each["name"] for each in macros if not each["description"]] == []
    methods = {"estimates": "Wilson", "disparities": "Newcombe", "contrasts": "arcsine"}
    for name, method in methods.items():
        assert method in manifest()["nodes"][f"model.gaplens.{name}"]["description"]


def test_the_overview_links_to_macros_and_models_that_exist():
    overview = manifest()["docs"]["doc.gaplens.__overview__"]["block_contents"]
    assert len(linked := re.findall(r"\(#!/\w+/([\w.]+)\)", overview)) > 5
    assert set(linked) <= {*manifest()["macros"], *manifest()["nodes"]}


def test_each_source_has_the_types_that_it_declares(built):
    with chdir(built / ".gaplens" / "dbt"), duckdb.connect() as database:
        for source in (
            each for name, each in manifest()["sources"].items() if ".published." not in name
        ):
            found = database.sql(f"from {source_location(source)}")
            declared = {n: database.dtype(c["data_type"]) for n, c in source["columns"].items()}
            assert dict(zip(found.columns, found.types, strict=True)) == declared, source["name"]


def test_dbt_docs_are_made_during_a_run_and_show_types(built_copy):
    home = Home(built_copy)
    with home.locked(), duckdb.connect(home.build_database):
        catalog = json.loads((generate_docs(home) / "catalog.json").read_bytes())
    scores = catalog["sources"]["source.gaplens.parquet.scores"]
    assert scores["columns"]["score"]["type"] == "FLOAT"
    assert catalog["nodes"]["model.gaplens.estimates"]["columns"]["ci_low"]["type"] == "DOUBLE"
