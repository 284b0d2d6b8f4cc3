"""An audit's inputs, read as a run reads them, with no run."""

from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import read_results
from gaplens.steps.settings import load_settings
from tests.audits import configure


def planned(home, catalog, models, **dataset):
    """`catalog` is a DataFrame, and gets a group to compare by."""
    catalog.assign(site="north").to_csv(home / "catalog.csv", index=False)
    configure(home, models, dataset=dataset, groups={"site": "site"})
    return AuditPlan(Home(home), load_settings(home / "audit.toml"))


def model_results(audit, name):
    """The rows and notes that the task makes of a model's output, for each table."""
    return read_results(audit.task, audit.jobs[name])


def rows_and_notes(audit, name):
    """For a model whose results fill one table."""
    [found] = model_results(audit, name).values()
    return found
