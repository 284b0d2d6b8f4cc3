"""Remedies on labels that are pure noise, where each cluster is near copies of one photo."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.leakage import SCENES, judged, noise_trial
from benchmarks.simulation import Simulator
from gaplens.analysis.duplicates import near_duplicates

DATASETS, LEAKY = 31, 2


@pytest.mark.audit
def test_no_remedy_is_better_on_noise_unless_it_is_judged_on_what_it_saw(monkeypatch):
    scene, generator = SCENES["each cluster is copies of one photo"], np.random.default_rng(0)
    trials = [noise_trial(generator, scene) for _ in range(DATASETS)]
    # The same again, blind to clusters and copies.
    rows = np.arange(len(scene.layout.level))
    monkeypatch.setattr("gaplens.analysis.trial.merged_clusters", lambda *_: rows)
    monkeypatch.setattr("benchmarks.leakage.near_duplicates", lambda *a: near_duplicates(*a)[:0])
    trials += [noise_trial(generator, scene) for _ in range(LEAKY)]
    table = judged(Simulator(scene.layout, with_overall=True), trials)
    is_claimed = (table.verdict == "better").groupby(table.model.astype(int)).any().to_numpy()
    assert is_claimed[:DATASETS].mean() <= 0.065
    assert is_claimed[DATASETS:].all()


def test_hits_beyond_chance_are_the_covariance_of_guesses_and_labels():
    scene = SCENES["the same, with two labels at 90% and 10%"]
    trial = noise_trial(np.random.default_rng(0), scene)
    found = trial.judge("none")[0].to_pandas()
    levels, label = scene.layout.level[found.image_id.astype(int)], found.topic == "topic 1"
    both = pd.DataFrame({"label": label, "guess": label == found.hit}).astype(float)
    for column, by in {"beyond_chance": 0 * levels, "beyond_level_chance": levels}.items():
        centred = both - both.groupby(by).transform("mean")
        np.testing.assert_allclose(found[column], 2 * centred.label * centred.guess, atol=1e-8)
