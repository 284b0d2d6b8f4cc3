"""Spearman's rho of score with income."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse, special

from gaplens.config import Analysis
from gaplens.warehouse import Database, Record, records

Floats = NDArray[np.float64]
_CELLS_PER_BLOCK = 1_000_000
_SCHEMA = pa.schema(
    {
        **dict.fromkeys(["model", "prompt", "unit"], pa.string()),
        **dict.fromkeys(["rho", "ci_low", "ci_high"], pa.float64()),
        **dict.fromkeys(["observations", "households"], pa.int64()),
        "is_thin_evidence": pa.bool_(),
    }
)
# A household's sampling weight is the mean of its images'.
_QUERIES = {
    "image": "select household, income, score, sample_weight as weight from image_scores",
    "household": """
        select household, income, mean_score as score, weight from household_scores inner join (
            select model, prompt, household, avg(sample_weight) as weight
            from image_scores group by all
        ) using (model, prompt, household)
    """,
}


def income_correlation(database: Database, settings: Analysis) -> pa.Table:
    """A row for each model and prompt over its images, and another over its households' means."""
    rows = []
    for variant in records(
        database, "select distinct model, prompt from image_scores where income >= 0 order by all"
    ):
        for unit, query in _QUERIES.items():
            columns = database.execute(
                # Households are numbered by their data, so renaming them changes no interval.
                f"""
                with points as ({query} where model = $model and prompt = $prompt),
                homes as (
                    select household, row_number() over (
                        order by min(income), count(*), round(avg(score), 12), round(min(score), 12)
                    ) - 1 as number
                    from points where income is not null group by household
                )
                select number as household, income, round(score, 12) as score, weight
                from points inner join homes using (household)
                where income is not null order by score, number
                """,
                variant,
            ).fetchnumpy()
            arrays = {name: np.asarray(values) for name, values in columns.items()}
            rows.append({**variant, "unit": unit, **spearman(settings=settings, **arrays)})
    return pa.Table.from_pylist(rows, _SCHEMA)


def spearman(
    household: np.ndarray, income: Floats, score: Floats, weight: Floats, settings: Analysis
) -> Record:
    """Rho, with a 95% interval from a bootstrap of households unless those are too few.

    `household` numbers each point's household from 0. A constant income or score gives no rho.
    """
    households = int(household.max()) + 1
    is_thin = households < settings.min_clusters
    row: Record = {
        "observations": len(score),
        "households": households,
        "is_thin_evidence": is_thin,
    }
    if np.ptp(income) == 0 or np.ptp(score) == 0:
        return row
    rho = weighted_spearman(income, score, household, weight)
    row["rho"] = float(rho(np.ones((1, households)))[0])
    if not is_thin:
        generator = np.random.default_rng(settings.seed)
        # A draw takes one household fewer than there are (Rao and Wu), because the plain bootstrap
        # understates the variance of small groups.
        chances, draws = np.full(households, 1 / households), []
        step = max(1, _CELLS_PER_BLOCK // len(score))
        for start in range(0, settings.resamples, step):
            count = min(step, settings.resamples - start)
            weights = generator.multinomial(max(1, households - 1), chances, count)
            draws.append(rho(weights.astype(np.float64)))
        # The percentile interval is widened for few households, as by Student's t (Hesterberg).
        tail = special.ndtr(special.stdtrit(households - 1, 0.025))
        row["ci_low"], row["ci_high"] = np.nanquantile(np.concatenate(draws), [tail, 1 - tail])
    return row


def weighted_spearman(
    x: Floats, y: Floats, household: np.ndarray, sample_weights: Floats | None = None
) -> Callable[[Floats], Floats]:
    """Returns a function that computes rho for each row of a matrix of household weights.

    A weight counts as repeating that household's points so many times, and a point's sampling
    weight as repeating that point. For speed, the points that share a household and an x are summed
    into one unit, since they share a weight and a rank in x.
    """
    repeats = np.ones(len(x)) if sample_weights is None else sample_weights
    units, unit_of = np.unique([household, x], axis=1, return_inverse=True)
    by_x, by_y = (
        sparse.csr_array((repeats, (np.unique(values, return_inverse=True)[1], unit_of)))
        for values in (x, y)
    )
    sizes, household_of = np.bincount(unit_of, repeats)[:, None], units[0].astype(int)

    def rho(weights: Floats) -> Floats:
        of_unit = weights.T[household_of]
        (rx, spread_x), (ry, spread_y) = (_rank_sums(by, of_unit, sizes) for by in (by_x, by_y))
        products = (of_unit * rx * ry / sizes).sum(axis=0)
        with np.errstate(invalid="ignore"):  # a draw with a single income has no rho
            return (products / np.sqrt(spread_x * spread_y)).clip(-1, 1)

    return rho


def _rank_sums(ties: sparse.csr_array, weights: Floats, sizes: np.ndarray) -> tuple[Floats, Floats]:
    """For each unit and bootstrap draw, the sum of the centred ranks of the unit's points. Also
    returns each draw's sum of squared centred ranks.

    `ties` has a row for each distinct value, in rising order, that counts its points in each unit.
    `weights` has a row for each unit and a column for each draw, and `sizes` the units' points.
    """
    tied = ties @ weights
    running = tied.cumsum(axis=0)
    total = running[-1].copy()
    running *= 2
    running -= tied
    cubes = np.einsum("ij,ij,ij->j", tied, tied, tied)
    # Where all points tie, sums of fractional weights would leave noise in place of a zero.
    spreads = np.where(tied.max(axis=0) < total, (total * total * total - cubes) / 12, np.nan)
    return (ties.T @ running - sizes * total) / 2, spreads
