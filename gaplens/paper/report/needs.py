"""What the paper's exhibits need. Each function leaves the exhibit out if the audit lacks that."""

from gaplens.report.exhibits import View, require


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


def poor_and_rich(view: View) -> None:
    """Both the poor and the rich quartile must have images for which the model has a result."""
    income(view)
    ends = view.query("select distinct quartile from images where quartile in ('poor', 'rich')")
    require(len(ends) == 2, "the poor or the rich quartile is empty")
    without_results = view.query(
        """
        from images left join (from missing_results where model = ? and metric is null)
            on image_id = unit_id
        where quartile in ('poor', 'rich')
        qualify count(unit_id) over (partition by quartile) = count(*) over (partition by quartile)
        limit 1
        """,
        view.model,
    )
    require(not without_results, "this model has no result in the poor or the rich quartile")
