"""The audit as a Dagster project: its definitions, thin assets, and the record of its runs."""

import gaplens  # noqa: F401  # switches telemetry off
