"""`[requirements]` as a check of the warehouse. It only warns, so the run still succeeds."""

from collections.abc import Iterator

import dagster as dg

from dagster_project.assets.common import AuditParam, input_errors_shown, note
from dagster_project.assets.findings import findings_metadata
from gaplens.gate.base import CANNOT_TELL, NO_WORSE
from gaplens.warehouse.migration import open_migrated

_CHECK = dg.AssetCheckSpec(
    "meets_requirements",
    asset="warehouse",
    description=(
        "Every model meets `[requirements]` under its default prompt, as `gaplens check` judges "
        'it. "Cannot tell" does not pass. An audit without requirements skips this check.'
    ),
    blocking=False,
)


# A subsettable check may yield no result, which the UI shows as skipped.
@dg.multi_asset_check(specs=[_CHECK], can_subset=True)
def meets_requirements(audit: AuditParam) -> Iterator[dg.AssetCheckResult]:
    """Judges the published warehouse by the current settings, so the check can also run alone."""
    if not audit.settings.requirements.has_any:
        return
    from gaplens.paper.report import study
    from gaplens.report import subjects
    from gaplens.report.findings import requirements
    from gaplens.report.findings.facts import Facts

    verdicts, said = {}, []
    with input_errors_shown(), open_migrated(audit.home) as database:
        facts = Facts(database, study, "default", audit.settings.requirements)
        for model in (row["model"] for row in subjects.models(database)):
            variant = {"model": model, "prompt": "default"}
            result = facts.judgement(variant)
            verdicts[model] = result.verdict if result else CANNOT_TELL
            own = requirements.of_variant(facts, variant)
            said += [each._replace(section="requirements", model=model) for each in own]
    yield dg.AssetCheckResult(
        asset_key=_CHECK.asset_key,
        check_name=_CHECK.name,
        passed=all(verdict == NO_WORSE for verdict in verdicts.values()),
        severity=dg.AssetCheckSeverity.WARN,
        metadata={"verdicts": dg.MetadataValue.json(verdicts)}
        | findings_metadata(said)
        | note(audit),
    )
