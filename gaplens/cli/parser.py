"""The command's subcommands and flags, and so its `--help`.

Each subcommand's `handler` is `MODULE.FUNCTION` in this folder, which is imported only if it runs.
"""

import argparse
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import gaplens
from embeddings.conditions import CHANGES
from gaplens.base.directions import flag as direction_flag
from gaplens.models import KINDS
from gaplens.tasks import TASKS


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _column_and_value(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not (column.strip() and equals):
        raise argparse.ArgumentTypeError(f"{text!r} is not COLUMN=VALUE, such as split=test")
    return column.strip(), value.strip()


def _metric_and_limit(text: str) -> tuple[str, float]:
    metric, _, limit = text.rpartition("=")
    with suppress(ValueError):
        if metric.strip():
            return metric.strip(), float(limit)
    raise argparse.ArgumentTypeError(f"{text!r} is not METRIC=NUMBER. For 90%, the number is 0.9")


def _repeatable(
    parser: Any, flag: str, metavar: str, purpose: str, parse: Callable[[str], object] = str
) -> None:
    parser.add_argument(
        flag, action="append", default=[], type=parse, metavar=metavar, help=purpose
    )


def _choice_of(parser: argparse.ArgumentParser, flag: str, metavar: str, default: str) -> None:
    """A repeatable flag that is None if it is not given, so that audit.toml can supply it."""
    parser.add_argument(
        flag, action="append", metavar=metavar, help=f"repeat it; default: {default}"
    )


class _Version(argparse.Action):
    """Looks the version up only when it is asked for, since that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(f"gaplens {gaplens.__version__}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gaplens", description="Find out whom a vision model fails."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, purpose: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=purpose)
        sub.add_argument("--home", metavar="DIR", help="default: $GAPLENS_HOME, else ./audit")
        sub.set_defaults(handler=f"{module}.{name}")
        return sub

    demo = command("demo", "audits", "audit a small generated dataset")
    run = command("run", "audits", "run a whole audit")
    for sub in (demo, run):
        sub.add_argument(
            "--force",
            action="store_true",
            help="run even if nothing has changed, and ask a served model with no revision again",
        )
        sub.add_argument(
            "--verbose", action="store_true", help="print every finding, table and note"
        )
    for sub in (run, command("embed", "audits", "read the catalog and compute image vectors only")):
        sub.add_argument("catalog", nargs="*", metavar="CATALOG", help="default: audit.toml's")
        _repeatable(
            sub,
            "--model",
            "SOURCE",
            ", ".join(filter(None, KINDS.values())) + "; repeat it for several",
        )
        sub.add_argument(
            "--task",
            help=", ".join(f"{name} ({summary})" for name, summary in TASKS.items()),
        )
        _repeatable(
            sub,
            "--label",
            "COLUMN",
            "the column of labels; with --task multi-label, repeat it for 0/1 columns",
        )
        _repeatable(
            sub,
            "--by",
            "GROUP",
            "a column to compare by, or an intersection such as race+gender; repeat it",
        )
        clusters = sub.add_mutually_exclusive_group()
        _repeatable(
            clusters,
            "--cluster",
            "COLUMN",
            "what ties photos together: a person, a home; twice for a pair's two people",
        )
        clusters.add_argument(
            "--no-cluster",
            action="store_true",
            help="treat the rows as independent, even if a column such as person_id repeats",
        )
        sub.add_argument(
            "--weight",
            metavar="COLUMN",
            help="the column of sampling weights; one named sample_weight is used without this",
        )
        sub.add_argument(
            "--cutoff",
            type=float,
            metavar="N",
            help="if the truth is a number, also judge the decision whether it is N or over",
        )
        _repeatable(
            sub,
            "--where",
            "COLUMN=VALUE",
            "use only these rows, as in split=test; repeat it for more values or columns",
            _column_and_value,
        )
        sub.add_argument("--sample", type=_positive, metavar="N", help="use about N photos")
    changes = ", ".join(CHANGES.values())
    _repeatable(
        run, "--condition", "CHANGE", f"also try the photos under one of {changes}; repeat it"
    )
    better = {"lower": "lower values", "higher": "higher values", "zero": "values nearer zero"}
    for direction, best in better.items():
        _repeatable(
            run,
            direction_flag(direction),
            "COLUMN",
            f"a metric in an outcomes file for which {best} are better; repeat it for several",
        )

    sub = command("sql", "sql", "query the warehouse, or open a shell on it")
    sub.add_argument("query", nargs="?", metavar="QUERY")
    sub.add_argument(
        "--format", choices=["table", "csv", "json", "markdown", "latex"], default="table"
    )

    def gate(name: str, purpose: str, section: str) -> argparse.ArgumentParser:
        sub = command(name, "gates", purpose)
        sub.epilog = (
            f"Flags override [{section}] in audit.toml. "
            "Exit status: 0 no worse, 1 worse, 3 cannot tell, 2 bad input."
        )
        _choice_of(sub, "--by", "DIMENSION", "all of them")
        _choice_of(sub, "--metric", "METRIC", "the lead one and those that it can hide")
        sub.add_argument("--condition", metavar="NAME", help="judge the results under a condition")
        sub.add_argument("--format", choices=["text", "markdown", "json"], default="text")
        return sub

    sub = gate("compare", "gate a model on how it serves each group, against a baseline", "gate")
    sub.add_argument("baseline", metavar="BASELINE", help="MODEL or MODEL/PROMPT")
    sub.add_argument("candidate", metavar="CANDIDATE", help="MODEL or MODEL/PROMPT")
    sub.add_argument(
        "--rule",
        choices=["every", "worst"],
        help="judge every level and the whole dataset (the default), or only the worst level",
    )
    _choice_of(sub, "--topic", "TOPIC", "all together")
    sub.add_argument(
        "--tolerance", type=float, metavar="T", help="allowed loss (default: 0.02 for a rate)"
    )
    sub.add_argument(
        "--max-ratio", type=float, metavar="R", help="instead: errors may grow by this factor"
    )
    sub.add_argument("--baseline-home", metavar="DIR", help="an earlier audit, which has BASELINE")

    sub = gate("check", "gate a model on fixed requirements for each group", "requirements")
    sub.add_argument("model", metavar="MODEL", help="MODEL or MODEL/PROMPT")
    for flag, end in {"--min": "lowest", "--max": "highest"}.items():
        purpose = f"the {end} figure that a group may have, with 0.9 for 90%%; repeat it"
        _repeatable(sub, flag, "METRIC=LIMIT", purpose, _metric_and_limit)
    sub.add_argument(
        "--max-ratio", type=float, metavar="R", help="a group may have R times the rest's errors"
    )
    sub.add_argument(
        "--on",
        choices=["intervals", "estimates"],
        help="judge the confidence intervals (the default), or the figures alone",
    )

    _add_plan(commands)

    sub = command("analogies", "analogies", "say what a topic looks like to a model")
    sub.add_argument("topic", metavar="TOPIC")
    sub.add_argument("--country", metavar="C")
    sub.add_argument("--quartile", metavar="Q", help="poor, low-mid, up-mid or rich")
    sub.add_argument("--model", metavar="NAME", help="default: every model")
    sub.add_argument("--top", type=_positive, default=3, metavar="K", help="per cell (default: 3)")

    sub = command("save", "save", "save a slice as a column for [groups]")
    sub.add_argument("slice", metavar="SLICE", help="its name in the table `slices`")
    sub.add_argument("name", metavar="NAME", help="what to call the group")

    sub = command("prune", "prune", "free the cache of what the settings no longer use")
    sub.add_argument("--dry-run", action="store_true", help="only say what would be freed")

    for name, purpose, port in [("ui", "the Dagster UI", 3000), ("docs", "dbt docs", 8080)]:
        sub = command(name, "serve", f"serve {purpose} on loopback")
        sub.add_argument("--port", type=_positive, default=port, help=f"default: {port}")
    return parser


def _add_plan(commands: Any) -> None:
    """It reads no home. Its flags are the arguments of `gaplens.plan`, which has their defaults."""
    purpose = "say how many photos and people each group needs"
    sub = commands.add_parser("plan", help=purpose, description=purpose)
    sub.epilog = "Give one goal: --gap, --tolerance or --required."
    sub.set_defaults(handler="plan.plan")
    for flag, parse, meaning in [
        ("rate", float, "the accuracy, or other rate, that you expect, such as 0.9"),
        ("gap", float, "find one group that is this far behind the rest, such as 0.05"),
        ("tolerance", float, "let an equally good model pass `compare` with this tolerance"),
        ("required", float, "let the model pass `check` with this minimum or maximum"),
        ("groups", int, "the groups in a dimension (default: 2)"),
        ("power", float, "the chance of reaching the goal (default: 0.8)"),
        ("per-cluster", float, "the photos of each person (default: 1)"),
        ("correlation", float, "of the results on one person's photos (default: 0.15)"),
        ("disagreement", float, "the share of photos that only one of two models gets right"),
        ("dimensions", int, "the columns that the audit will compare by (default: 1)"),
        ("metrics", int, "the metrics that it will judge (default: 1)"),
    ]:
        sub.add_argument(
            f"--{flag}",
            type=parse,
            metavar="N",
            required=flag == "rate",
            default=argparse.SUPPRESS,
            help=meaning,
        )
    sub.add_argument("--format", choices=["text", "json"], default="text")
