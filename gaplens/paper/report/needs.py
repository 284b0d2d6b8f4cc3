"""What the paper's exhibits need, and what they share."""

from gaplens.paper.report.phrases import QUARTILES, income_ranges
from gaplens.report.exhibits import Column, Exhibit, View, require

QUARTILE = Column("quartile", "quartile", lambda row: row["quartile"] or "", QUARTILES)


def income(view: View) -> None:
    require(view.summary["has_income"], "the catalog has no income")


def countries(view: View) -> None:
    require(view.summary["countries"], "the catalog has no countries")


def vectors(view: View) -> None:
    require(view.rows("retrievals", "limit 1"), "this model gives no vectors")


def recall(view: View) -> None:
    vectors(view)
    require(view.rows("recall_overall"), "no model could fail recall here")


def accuracy(view: View) -> None:
    require(view.rows("accuracy_overall"), "this model has no accuracy")


def scores(view: View) -> None:
    require(view.rows("image_scores", "limit 1"), "this model gives no scores")


def both_ends(view: View) -> None:
    income(view)
    ends = view.query("select distinct quartile from images where quartile in ('poor', 'rich')")
    require(len(ends) == 2, "the poor or the rich quartile is empty")
    lacked = view.query(
        """
        from images left join (from missing_results where model = ? and metric is null)
            on image_id = unit_id
        where quartile in ('poor', 'rich')
        qualify count(unit_id) over (partition by quartile) = count(*) over (partition by quartile)
        limit 1
        """,
        view.model,
    )
    require(not lacked, "this model has no result in the poor or the rich quartile")


def legend(view: View, exhibit: Exhibit) -> str:
    """The income ranges, for each exhibit that names them."""
    is_by_income = any("quartile" in column or "poor" in column for column in exhibit.rows[0])
    return income_ranges(view.database) if is_by_income else ""
