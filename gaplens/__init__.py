"""Find out whom a vision model fails. `run` makes an audit, and `open` reads one. `by_group` audits
arrays in memory, and `plan` says how much data an audit needs."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from gaplens.base.errors import InputError
from gaplens.base.proxies import exempt_loopback_endpoints

# Set before any of these libraries is imported, and inherited by the processes that they start.
os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
exempt_loopback_endpoints()

__all__ = ["Assessment", "Audit", "Breakdown", "Comparison", "InputError", "Plan"]
__all__ += ["by_group", "open", "plan", "run"]

if TYPE_CHECKING:
    from gaplens.api import Audit, open, run
    from gaplens.breakdown import Breakdown, by_group
    from gaplens.gate.comparison import Comparison
    from gaplens.gate.requirements.assessment import Assessment
    from gaplens.planning import Plan, plan

    __version__: str
else:
    _MODULES = {
        "open": "api",
        "run": "api",
        "Audit": "api",
        "by_group": "breakdown",
        "Breakdown": "breakdown",
        "plan": "planning",
        "Plan": "planning",
        "Assessment": "gate.requirements.assessment",
        "Comparison": "gate.comparison",
    }

    def __getattr__(name: str) -> object:
        """Each is imported when it is first used, so that the command starts at once."""
        if name == "__version__":
            return import_module("importlib.metadata").version("gaplens")
        if name not in _MODULES:
            raise AttributeError(f"module 'gaplens' has no attribute {name!r}")
        return getattr(import_module(f"gaplens.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
