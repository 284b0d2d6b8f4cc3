"""The texts that stand for each topic."""

from gaplens.base.errors import InputError, some
from gaplens.data.columns import Table
from gaplens.data.files import as_text
from gaplens.data.names import clean_topic, tidy
from gaplens.models.model import Runnable, WithClasses
from gaplens.steps.plan import AuditPlan

_COLUMNS = {"topic": ["topic"], "text": ["text", "wording", "translation", "name"]}


def prompt_texts(audit: AuditPlan, name: str) -> dict[str, list[str]]:
    """For each topic, every template with every wording."""
    wordings = rewordings(audit, name)
    task, own_templates = audit.catalog.task, templates(audit, name)

    def plain(topic: str) -> str:
        typed = _as_typed(audit, topic)
        # A dataset's own prompts stand to the letter, as its published figures used them.
        return typed if task and own_templates == task.templates else spoken(typed)

    return {
        # Not str.format: braces in a template or a topic are only text.
        topic: [
            template.replace("{topic}", wording)
            for template in own_templates
            for wording in wordings.get(topic, [plain(topic)])
        ]
        for topic in audit.catalog.topics
    }


def option_names(audit: AuditPlan) -> dict[str, str]:
    """What each topic is called in a question."""
    wordings = rewordings(audit, "default")
    return {
        topic: wordings[topic][0] if topic in wordings else spoken(_as_typed(audit, topic))
        for topic in audit.catalog.topics
    }


def _as_typed(audit: AuditPlan, topic: str) -> str:
    task = audit.catalog.task
    return task.wordings.get(topic, topic) if task else topic


def spoken(topic: str) -> str:
    return clean_topic(topic.replace("_", " "))


def templates(audit: AuditPlan, name: str) -> list[str]:
    """The user's, else the dataset's own, else the default one."""
    prompt, task = audit.settings.prompts[name], audit.catalog.task
    if task and task.templates and "template" not in prompt.model_fields_set:
        return task.templates
    return prompt.template


def prompt_notes(audit: AuditPlan, name: str) -> list[str]:
    topics, labels = set(audit.catalog.topics), audit.catalog.labels
    reworded, notes = rewordings(audit, name).keys(), []
    if unknown := sorted(reworded - labels - topics):
        notes.append(f"The prompt {name} rewords topics the catalog lacks: {some(unknown)}.")
    if (
        audit.models(Runnable).keys() - audit.models(WithClasses)  # some model reads words
        and not (reworded or audit.catalog.task)
        and all(map(str.isdecimal, topics))
    ):
        notes.append(
            f"The labels are numbers, and the prompt {name} uses them as they are. If they stand "
            "for classes, name those in a `topics` file under [prompts]."
        )
    return notes


def rewordings(audit: AuditPlan, name: str) -> dict[str, list[str]]:
    path = audit.settings.prompts[name].topics
    if path is None:
        return {}
    table = Table(audit.locate(path), audit.settings.dataset.encoding, _COLUMNS)
    table.require(_COLUMNS)
    found: dict[str, list[str]] = {}
    for (row, cells), topic, text in zip(
        table.sheet.rows, table.column("topic"), table.column("text"), strict=True
    ):
        if not as_text(topic) or not as_text(text) or any(cells[len(table.sheet.header) :]):
            raise InputError(
                f"{table.sheet.location}, row {row}: give one topic and one text, in quotation "
                "marks if it holds a comma."
            )
        found.setdefault(clean_topic(as_text(topic)), []).append(tidy(as_text(text)))
    if audit.catalog.labels.isdisjoint(found):
        raise InputError(
            f"{table.sheet.location} rewords none of the catalog's topics. Its topic column "
            f"should hold names such as {some(map(repr, audit.catalog.topics))}."
        )
    return found
