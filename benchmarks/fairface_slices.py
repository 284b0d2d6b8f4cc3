"""What the search for slices finds on 700 real FairFace photos, whose ages it is not told."""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.fairface import AGES, CATALOG, audit
from gaplens.api import Audit
from gaplens.home import Home

CHILDREN = list(AGES)[:2]
_FOUND = """
    select
        slice, description, images, estimate, other, ci_low, ci_high, verdict,
        avg(list_contains(?, age)::int) as under_ten
    from slices inner join slice_images using (model, prompt, slice)
    inner join ages on image_id = file
    where position = 1 or verdict = 'worse'
    group by all
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, help="keeps the vectors; its settings are replaced")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    arguments, ages = parser.parse_args(), pd.read_csv(CATALOG)
    print(f"Under ten: {ages.age.isin(CHILDREN).mean():.0%} of all photos")
    with tempfile.TemporaryDirectory() as folder:
        home = Home(arguments.home or folder)
        home.root.mkdir(parents=True, exist_ok=True)
        for seed in arguments.seeds:
            audit(home, CATALOG, "gender", analysis={"seed": seed})
            found = Audit(home.root).sql(_FOUND, CHILDREN, ages=ages)
            print(f"Seed {seed}:\n{found.round(3).to_string(index=False)}", flush=True)


if __name__ == "__main__":
    main()
