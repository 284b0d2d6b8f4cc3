"""Which models have results under each condition, and the job that gets each one's."""

from dataclasses import replace

from embeddings.conditions.condition import Condition
from gaplens.models.changed import with_settings_of
from gaplens.models.job import Job
from gaplens.models.model import Model, Runnable
from gaplens.steps.plan import AuditPlan


def all_conditions(audit: AuditPlan) -> list[Condition]:
    """Those of [conditions], and then any that only an entry of [models] names."""
    found = {each.name: each for each in audit.conditions}
    for name in filter(None, (model.condition for model in audit.settings.models.values())):
        found.setdefault(name, Condition(name))
    return [*found.values()]


def jobs_under(audit: AuditPlan, condition: Condition) -> dict[str, Job]:
    """The jobs by the name of the clean model. A mean of runs has one if all of its runs do."""
    models: dict[str, tuple[str, Model]] = {}
    for name, model in audit.settings.models.items():
        if model.of and model.condition == condition.name:
            models[model.of] = name, with_settings_of(audit.models[model.of], model)
        elif condition.change and isinstance(model, Runnable):
            models[name] = name, model
    for name, model in audit.models.items():
        if model.runs and models.keys() >= {*model.runs}:
            models[name] = name, model
    home, jobs, by_kind = audit.home.under(condition.name), {}, dict[str, list[Job]]()
    for name, (entry, model) in models.items():
        peers = by_kind.setdefault(model.kind, [])
        jobs[name] = replace(
            audit.jobs[name], model=model, entry=entry, condition=condition, home=home, peers=peers
        )
        peers.append(jobs[name])
    return jobs


def imported_revisions(audit: AuditPlan) -> dict[tuple[str, str], str]:
    """The revision of each file of results under a condition, by model and condition."""

    def find() -> dict[tuple[str, str], str]:
        return {
            (name, condition.name): job.model.revision_in(job)
            for condition in all_conditions(audit)
            for name, job in jobs_under(audit, condition).items()
            if job.model.of
        }

    return audit.run.once("revisions under conditions", find)
