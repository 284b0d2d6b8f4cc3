"""The user's SQL that reads more than the audit's tables."""

import pytest

import gaplens
from gaplens.home import Home
from gaplens.warehouse.own.outside import reads_outside
from gaplens.warehouse.parsed import read_manifest
from tests.audits import audited, column, configure, up_to_dbt
from tests.data.test_layouts import put
from tests.datasets import faces

ONLY_TABLES = [
    "{{ config(meta={'wording': 'hits/misses'}) }} select 'a/b', 1 + 2 from {{ ref('images') }}",
    "-- now() is not read from 'old/file.csv'\nwith a as (from range(3)) from a, unnest([1])",
    "select {% for n in range(2) %}{{ n }}, {% endfor %} year(run_at) from {{ ref('runs') }}",
]
MORE = [
    "from 'costs.csv'",
    "from costs.csv",
    'from "/my data/costs.parquet"',
    "select (select count(*) from READ_CSV(concat(chr(47), 'costs')))",
    "from query('from ' || 'costs.csv')",
    "{% set place = 'costs' ~ '.csv' %} from '{{ place }}'",
    "select CURRENT_TIMESTAMP",
    "select localtimestamp",
    "select now ()",
    "select age(run_at) from {{ ref('runs') }}",
    "select '{{ run_started_at }}'",
    "select '{{ modules.datetime.date.today() }}'",
    "select '{{ env_var('SITE') }}'",
    "pivot 'costs.csv' on site",
]
SOURCE = """\
sources:
  - name: ledger
    tables:
      - name: fees
        meta:
          external_location: {}
"""
FEE = """\
{{ config(meta={"direction": "lower"}) }}
select model, prompt, image_id, fee as value
from {{ ref('predictions') }}, {{ source('ledger', 'fees') }}
"""


@pytest.mark.parametrize("sql", ONLY_TABLES + MORE)
def test_sql_that_reads_more_than_tables_is_told_from_sql_that_does_not(sql):
    assert reads_outside({"nodes": {}, "sources": {}}, {"a.sql": sql}) == (sql in MORE)


@pytest.mark.audit
def test_a_metric_follows_its_source(tmp_path):
    home, fees = tmp_path / "home", tmp_path / "fees.csv"
    models = {"m": {"predictions": "catalog.csv", "columns": {"prediction": "said"}}}
    configure(home, models, dataset={"columns": {"topics": "gender"}}, groups={"race": "race"})
    faces(said=0.8).to_csv(home / "catalog.csv", index=False)
    put(home / "models" / "fee.sql", FEE)
    put(home / "models" / "ledger.yml", SOURCE.format("../fees.csv"))
    with pytest.raises(gaplens.InputError, match=r"ledger.yml, line 6: \S+ is a relative path"):
        read_manifest(Home(home))
    put(home / "models" / "ledger.yml", SOURCE.format(fees))
    put(fees, "fee\n3\n")
    Home(home).written.claim(home / "report" / "index.html")
    put(home / "report" / "index.html", "")  # without one, no run is remembered
    overall = "select estimate from estimates where metric = 'fee' and level = 'all'"
    assert column(audited(home), overall) == pytest.approx([3])
    put(fees, "fee\n7\n")
    up_to_dbt(home)  # it does not say that nothing has changed
