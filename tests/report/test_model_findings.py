"""The sentence on the leading model's margin, where the ranking and the comparison disagree."""

import numpy as np
import pandas as pd
import pytest

import gaplens
from tests.audits import audited, column, configure

pytestmark = pytest.mark.audit
PLACE = np.arange(400) % 200
ROWS = pd.DataFrame({"id": range(400), "label": ["cat", "dog"] * 200})
ROWS["site"] = np.repeat(["north", "south"], 200)


def predicted(is_wrong):
    return ROWS.label.mask(is_wrong, ROWS.label.map({"cat": "dog", "dog": "cat"}))


def test_a_leader_that_is_behind_on_the_shared_images_is_said_to_trail(tmp_path):
    ROWS.to_csv(tmp_path / "catalog.csv", index=False)
    is_south = ROWS.site == "south"
    whole = ROWS[["id"]].assign(prediction=predicted(is_south & (PLACE < 20)))
    omit = ROWS[["id"]].assign(prediction=predicted(is_south & (PLACE < 12)))
    whole.to_csv(tmp_path / "whole.csv", index=False)
    omit[:360].to_csv(tmp_path / "omit.csv", index=False)
    models = {name: {"predictions": f"{name}.csv"} for name in ("whole", "omit")}
    configure(tmp_path, models, groups={"site": "site"})
    [said] = column(
        audited(tmp_path), "select sentence from findings where sentence ^@ 'whole has'"
    )
    # Of the 160 southern images that both have, one gets 20 wrong and the other 12.
    assert "by site, on the images that both have, it trails omit by 5.0 points (" in said
    assert said.endswith(
        "But omit ranks lower, at 92.5% (with 20% of its results missing) for site = south, "
        "because missing results count against it."
    )


def test_so_is_one_whose_rival_has_its_worst_group_in_another_dimension():
    by = ROWS[["site"]].assign(age=np.where(PLACE < 50, "old", "young"))
    models = {
        "even": predicted((ROWS.site == "south") & (PLACE % 5 == 0)),
        "ageist": predicted(PLACE < 15),
    }
    sentences = gaplens.by_group(ROWS.label, models, by).table("findings").sentence
    [said] = sentences[sentences.str.startswith("even has")]
    assert "site = south. For the worst group by site, it trails ageist by 12.5 points (" in said
    assert said.endswith("But ageist ranks lower, at 70.0% for age = old.")
