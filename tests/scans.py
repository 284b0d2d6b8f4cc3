"""Made-up scans of patients with several findings each, and models' probabilities for them."""

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.audits import audited, configure

PREVALENCES = {"mass": 0.3, "edema": 0.2, "hernia": 0.1}
LABELS = list(PREVALENCES)
SEEDS = ["s1", "s2", "s3"]


def scans(count=900):
    """Children have no hernia. A tenth of the edemas are unknown, as -1."""
    generator = np.random.default_rng(0)
    patient = generator.integers(count // 3, size=count)
    table = pd.DataFrame({"id": [f"scan{at}" for at in range(count)], "patient": patient})
    table["sex"] = np.where(patient % 2, "F", "M")
    table["age"] = generator.choice(["child", "adult", "old"], count)
    for label, share in PREVALENCES.items():
        table[label] = (generator.random(count) < share).astype(int)
    table.loc[table.age == "child", "hernia"] = 0
    table.loc[generator.random(count) < 0.1, "edema"] = -1
    return table


def logits(seed, for_women=2.5, shift=0.0):
    """Rounded, so that many tie."""
    table, generator = scans(), np.random.default_rng(seed)
    strength = np.where(table.sex == "F", for_women, 2.5)[:, None]
    noise = generator.normal(size=(len(table), len(LABELS)))
    scores = strength * ((table[LABELS] == 1) - 0.5) + noise - 1 + shift
    return scores.round(1).set_index(table.id)


def scores():
    """The recipe's seeds rank women's findings badly, and `eager` says yes too readily."""
    seeds = {name: expit(logits(at + 1, for_women=0.8)) for at, name in enumerate(SEEDS)}
    return seeds | {"eager": expit(logits(7, shift=2)), "raw": logits(8)}


def audit_scans(home):
    home.mkdir(parents=True)
    scans().to_csv(home / "catalog.csv", index=False)
    models = {name: {"probabilities": f"{name}.csv"} for name in scores()}
    for name, table in scores().items():
        table.to_csv(home / f"{name}.csv")
    (home / "cuts.csv").write_text("label,best\nMass,0.3\nEdema,0.4\nHernia,0.5\n")
    models["s1"]["threshold"], models["s2"]["threshold"] = "cuts.csv", 0.4
    models["raw"]["threshold"] = {"false_positive_rate": 0.1}
    dataset = {
        "task": "multi-label",
        "columns": {"topics": LABELS, "cluster": "patient"},
        "uncertain_label": "unknown",
        "positive": "mass",
    }
    configure(
        home,
        models | {"recipe": {"replicates": SEEDS}},
        dataset=dataset,
        groups={"sex": "sex", "age": "age"},
        metrics={"false_positive_rate": "overdiagnosis rate"},
    )
    return audited(home, report=True)
