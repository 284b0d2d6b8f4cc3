"""Classifiers that each differ from `base` by one planted fault."""

import numpy as np
import pandas as pd

from tests.audits import audited, configure

_generator = np.random.default_rng(0)
# Each site's people, as the number of photos of each. A blank site is `(missing)`.
_SITES = {"east": [2] * 700, "west": [2] * 700, "village": [2] * 15, "": [2] * 100}
_SITES |= {"isle": [2] * 4, "camp": [40, 1, 1, 1]} | {f"hamlet {at}": [1] for at in range(10)}
_sizes = np.concatenate([*_SITES.values()])
ROWS = pd.DataFrame(
    {
        "person": np.repeat(np.arange(len(_sizes)), _sizes),
        "site": np.repeat([*_SITES], [sum(sizes) for sizes in _SITES.values()]),
    }
).rename_axis("id")
ROWS["sex"] = np.where(ROWS.person % 2, "F", "M")
ROWS["skin"] = np.where(ROWS.person % 4 < 2, "dark", "light")
_is_owl = _generator.random(len(ROWS)) < np.where(ROWS.skin == "dark", 0.6, 0.1)
ROWS["label"] = np.where(_is_owl, "owl", _generator.choice(["cat", "dog"], len(ROWS)))

_luck, _other_luck = _generator.random((2, len(ROWS)))
_is_tiny = ROWS.site.str.match("isle|camp|hamlet")
_base = (_luck < 0.96) | _is_tiny
_is_woman = ROWS.sex == "F"
# 1 where a model is right, and blank where its file lacks the photo.
IS_RIGHT = pd.DataFrame(
    {
        "base": _base,
        "twin": _base,
        "close": _base ^ ((_other_luck < 0.004) & ~_is_tiny),
        "sexist": _base & ~(_is_woman & (_luck > 0.81)),
        "gappy": _base.where(~(_is_woman & (_other_luck < 0.3))),
        "evasive": _base.where(_base),
        "owlish": _luck < np.where(_is_owl, 0.6, 0.97),
        "islander": _base & (ROWS.site != "isle"),
        "unlucky": _base & (ROWS.groupby("person").site.transform("size") < 40),
        "rural": _base & ~ROWS.site.str.match("isle|hamlet|camp"),
        "nameless": _base & ~((ROWS.site == "") & (_luck > 0.7)),
    }
).astype(float)


def audit_faults(home, reverse=False):
    """With default settings. `reverse` names the dimensions in the other order."""
    home.mkdir(exist_ok=True)
    ROWS.to_csv(home / "catalog.csv")
    wrong = ROWS.label.map({"cat": "dog", "dog": "owl", "owl": "cat"})
    for name, is_right in IS_RIGHT.items():
        said = ROWS.label.where(is_right == 1, wrong)[is_right.notna()]
        said.rename("prediction").to_csv(home / f"{name}.csv")
    groups = [("skin", "skin"), ("sex", "sex"), ("site", "site"), ("both", ["skin", "sex"])]
    return audited(
        configure(
            home,
            {name: {"predictions": f"{name}.csv"} for name in IS_RIGHT},
            groups=dict(groups[::-1] if reverse else groups),
            dataset={"columns": {"cluster": "person"}},
        )
    )
