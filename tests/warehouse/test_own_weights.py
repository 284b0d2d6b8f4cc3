"""The column `weight` of a metric in the user's own SQL."""

import numpy as np
import pytest

from tests.audits import audited, configure, query, quickly
from tests.data.test_layouts import put
from tests.datasets import faces

pytestmark = [pytest.mark.audit, pytest.mark.real_pipeline]

FACES = faces(m=0.6).assign(sample_weight=lambda rows: 1 + rows.index % 3)
# An image's weight is the last digit of its id, so a tenth of them have none.
METRIC = """
    {{ config(meta={'direction': 'higher'}) }}
    select
        model, prompt, image_id, is_correct as value,
        unnest(['small', 'large']) as metric,
        unnest([1e-6, 1e6]) * right(image_id, 1)::int as weight
    from {{ ref('predictions') }}
"""


def test_a_weight_multiplies_the_sampling_weight_and_a_bad_one_is_refused(tmp_path, capsys):
    FACES.to_csv(tmp_path / "catalog.csv", index=False)
    models = {"m": {"predictions": "catalog.csv", "columns": {"prediction": "m"}}}
    configure(tmp_path, models, dataset={"columns": {"topics": "gender"}}, groups={"race": "race"})
    put(tmp_path / "models" / "costly.sql", METRIC)
    sql = "select * exclude (metric) from estimates where metric = ? and level = 'Black'"
    audited(tmp_path)
    [small], [large] = (query(tmp_path, sql, metric) for metric in ("small", "large"))
    assert small == pytest.approx(large)
    rows = FACES.query("race == 'Black' and index % 10 > 0")
    weights = rows.sample_weight * (rows.index % 10)
    assert small["estimate"] == pytest.approx(np.average(rows.m == rows.gender, weights=weights))
    assert small["effective_size"] == pytest.approx(weights.sum() ** 2 / (weights**2).sum())
    assert (small["observations"], small["clusters"]) == (len(rows), len(rows))

    bad = METRIC.replace(" as weight", " * if(image_id = 'f0007', null, 1) as weight")
    put(tmp_path / "models" / "costly.sql", bad)
    assert quickly(tmp_path) == 2
    assert "costly.sql: gives the image f0007 the weight null." in capsys.readouterr().err
