"""What the Dagster UI loads: the graph of the audit in GAPLENS_HOME."""

from dagster_project.runs.served import served_definitions
from gaplens.home import Home

home = Home()
defs = served_definitions(home)
