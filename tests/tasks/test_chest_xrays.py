"""The guide's audit of chest X-rays, against the figures that their authors published."""

import pandas as pd
import pytest

import gaplens
from benchmarks.probabilities import CHEST, write_chest_audit
from tests import manual
from tests.audits import audited

pytestmark = pytest.mark.skipif(not CHEST.exists(), reason="the shared X-ray files are absent")


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    return gaplens.open(audited(write_chest_audit(tmp_path_factory.mktemp("chest"))))


@pytest.mark.parametrize("seed", [11, 37, 45, 62, 76])
def test_each_seeds_auroc_and_average_precision_are_the_published_ones(audit, seed):
    published = pd.read_csv(CHEST / "published" / f"seed{seed}_TestEval.csv")
    rows = audit.sql(f"from topic_estimates where model = 's{seed}' and dimension = 'overall'")
    found = rows.pivot(index="topic", columns="metric", values="estimate")
    found = found.loc[published.label.str.lower(), ["auroc", "average_precision"]]
    assert found.shape == (15, 2)
    assert found.to_numpy() == pytest.approx(published[["auc", "auprc"]].to_numpy(), abs=1e-6)


def test_the_manuals_queries_give_what_is_shown(audit):
    manual.assert_queries_give_what_is_shown("probabilities.md", audit.home)


def test_underdiagnosis_over_five_seeds_is_as_published(audit):
    rows = audit.sql("from estimates where model = 'densenet'").set_index(["metric", "label"])
    assert rows.estimate["auroc", "all"] == pytest.approx(0.835, abs=5e-4)
    rates = rows.loc["false_positive_rate"]
    assert list(rates.estimate[["M", "F"]]) == pytest.approx([0.456, 0.421], abs=1e-3)
    by_age = list(rates.estimate[rates.dimension == "age"])
    assert by_age == pytest.approx([0.392, 0.481, 0.424, 0.440, 0.530], abs=1e-3)
    girls = rates[rates.dimension == "sex_age"].iloc[0]
    assert (girls.observations, girls.clusters) == (27, 19)
    assert girls.estimate == pytest.approx(0.771, abs=1e-3)
