"""A small version of benchmarks/conditions.py."""

import numpy as np
import pytest

from benchmarks import conditions

pytestmark = pytest.mark.audit


def test_an_equal_harm_is_seldom_called_unequal_and_its_change_is_covered():
    layout = conditions.LAYOUTS["2,100 in clusters that span levels"]
    unequal, covered = conditions.equal_shares(300, 2, layout, {"strong": 0.75})
    assert unequal <= 0.075
    assert covered >= 0.91


def test_a_greater_harm_is_found():
    harm = {"harm": lambda catalog: np.where(catalog.groups["d1"] == 0, 0.7, 0.9)}
    rows = conditions.simulated(20, 2, conditions.LAYOUTS["700 independent"], harm)
    assert set(rows.query("dimension == 'd1' and level == '0'").verdict) == {"worse"}
