"""The texts that stand for each topic, in an encoder's prompts and in a question's options."""

from collections.abc import Mapping
from dataclasses import dataclass

from gaplens.base.errors import InputError, some
from gaplens.config import Prompt
from gaplens.data.catalog import Catalog
from gaplens.data.files import as_text
from gaplens.data.names import clean_topic, tidy
from gaplens.data.user_files import UserFiles

_COLUMNS = {"topic": ["topic"], "text": ["text", "wording", "translation", "name"]}


@dataclass(eq=False)
class Prompts:
    settings: Mapping[str, Prompt]  # the section [prompts]
    catalog: Catalog
    files: UserFiles

    @property
    def names(self) -> list[str]:
        return list(self.settings)

    def texts(self, name: str) -> dict[str, list[str]]:
        """For each topic, every template of this prompt filled with every wording."""
        wordings, templates = self._rewordings(name), self.templates(name)
        listed = self.catalog.listed_classes

        def default_wording(topic: str) -> str:
            typed = self._as_typed(topic)
            # A dataset's own prompts are kept to the letter, since published figures used them.
            return typed if listed and templates == listed.templates else _spoken(typed)

        return {
            # Not str.format, because braces in a template or a topic are only text.
            topic: [
                template.replace("{topic}", wording)
                for template in templates
                for wording in wordings.get(topic, [default_wording(topic)])
            ]
            for topic in self.catalog.topics
        }

    def option_names(self) -> dict[str, str]:
        """What each topic is called in a multiple-choice question."""
        wordings = self._rewordings("default")
        return {
            topic: wordings[topic][0] if topic in wordings else _spoken(self._as_typed(topic))
            for topic in self.catalog.topics
        }

    def templates(self, name: str) -> list[str]:
        """The user's templates, or else the dataset's own, or else the default one."""
        prompt, listed = self.settings[name], self.catalog.listed_classes
        if listed and listed.templates and "template" not in prompt.model_fields_set:
            return listed.templates
        return prompt.template

    def notes(self, name: str, is_read: bool) -> list[str]:
        """Warnings about a prompt. `is_read` says whether any model reads the topics' names."""
        topics, reworded, notes = set(self.catalog.topics), self._rewordings(name).keys(), []
        if unknown := sorted(reworded - self.catalog.labels - topics):
            notes.append(f"The prompt {name} rewords topics the catalog lacks: {some(unknown)}.")
        has_names = reworded or self.catalog.listed_classes
        if is_read and not has_names and all(map(str.isdecimal, topics)):
            notes.append(
                f"The labels are numbers, and the prompt {name} uses them as they are. If they "
                "stand for classes, name those in a `topics` file under [prompts]."
            )
        return notes

    def _as_typed(self, topic: str) -> str:
        listed = self.catalog.listed_classes
        return listed.wordings.get(topic, topic) if listed else topic

    def _rewordings(self, name: str) -> dict[str, list[str]]:
        """The wordings that the prompt's `topics` file gives to each topic."""
        if (path := self.settings[name].topics) is None:
            return {}
        table = self.files.table(path, _COLUMNS)
        table.require(_COLUMNS)
        found: dict[str, list[str]] = {}
        for row, topic, text in zip(
            table.row_numbers, table.column("topic"), table.column("text"), strict=True
        ):
            if not as_text(topic) or not as_text(text) or row in table.sheet.overlong_rows:
                raise InputError(
                    f"{table.sheet.location}, row {row}: give one topic and one text, in quotation "
                    "marks if it holds a comma."
                )
            found.setdefault(clean_topic(as_text(topic)), []).append(tidy(as_text(text)))
        if self.catalog.labels.isdisjoint(found):
            raise InputError(
                f"{table.sheet.location} rewords none of the catalog's topics. Its topic column "
                f"should hold names such as {some(map(repr, self.catalog.topics))}."
            )
        return found


def _spoken(topic: str) -> str:
    return clean_topic(topic.replace("_", " "))
