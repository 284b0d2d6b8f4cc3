"""The limit on what an audit may lose because a model has no class for some of its labels."""

import math

from gaplens.base.errors import InputError, section_of, some
from gaplens.models.model import WithClasses
from gaplens.steps.plan import AuditPlan
from gaplens.steps.sources import objective_topics, unnamed_topics


def require_few_unnamed(audit: AuditPlan) -> None:
    """A label that every model's `label_map` omits was left out on purpose, and does not count."""
    unnamed, models = unnamed_topics(audit), audit.settings.models
    judged = {name for name, model in models.items() if not model.runs}
    mapped = {name for name, model in audit.models(WithClasses).items() if model.label_map}
    topics = {t for t in objective_topics(audit) if not judged <= mapped & {*unnamed.get(t, [])}}
    if not (lost := topics & unnamed.keys()):
        return
    if audit.is_multi_label:  # it keeps every image, and loses labels
        count, total, noun = len(lost), len(topics), "labels"
    else:
        labels = [own for entry in audit.catalog.usable if (own := topics & {*entry.topics})]
        count, total = sum(own <= lost for own in labels), len(labels)
        noun = f"{audit.task.unit_noun}s"
    if count <= (limit := audit.settings.dataset.max_excluded_share) * total + 1e-9:
        return
    names = sorted({name for topic in lost for name in unnamed[topic]})
    raise InputError(
        f"{' or '.join(names)} has no class for {len(lost):,} of the {len(topics):,} labels: "
        f"{some(map(repr, sorted(lost)))}. That would leave {count:,} of the {total:,} {noun} "
        f"({count / total:.0%}) out of every model's figures, and the limit is {limit:.0%}.\n"
        f"In {audit.home.settings_file}, do one of these:\n"
        f"  Map more labels to its classes, with a `label_map` under {section_of(names[0])}.\n"
        f"  Delete {section_of(names[0])}, and audit that model in another --home.\n"
        "  To audit only the labels that every model can name, set "
        f"`max_excluded_share = {math.ceil(100 * count / total) / 100}` under [dataset]."
    )
