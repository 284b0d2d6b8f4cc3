"""Which of the catalog's categories each category of a results file counts as."""

from gaplens.base.errors import InputError, some
from gaplens.base.iterables import grouped
from gaplens.data.files import as_text
from gaplens.data.names import bare
from gaplens.models.job import Job
from gaplens.models.model import LabelMap
from gaplens.models.outputs import ListedDetections, Reference
from gaplens.models.shared.label_maps import ClassFinder
from gaplens.tasks.detection.coco.truth import Truth
from gaplens.tasks.detection.misreadings import CLEAR_FIT, MAP_FORM, fit

Topics = dict[Reference, list[str]]  # none for a category that has no annotation


def find_topics(job: Job, truth: Truth, output: ListedDetections) -> tuple[Topics, list[str]]:
    """The topics by the label map, else by name, else by id; and notes. The detections must have
    the catalog's image ids."""
    own = [*dict.fromkeys(output.categories)]
    if label_map := job.model.read_label_map(job):
        return _mapped(own, label_map), label_map.notes
    named = _by_name(truth, own, output.location)
    unnamed = {each for each in own if each not in named}
    share_ids = all(each.id == key for each, key in named.items())
    share_ids = share_ids and all(each.id in truth.topics for each in unnamed)
    keys = named | {each: each.id for each in unnamed if share_ids or not each.name}
    for each in (each for each in own if each in keys and keys[each] not in truth.topics):
        known = (f"{key} ({record.get('name')})" for key, record in truth.categories.items())
        raise InputError(
            f"{output.location}: detection {output.categories.index(each) + 1} has the category_id "
            f"{each.id!r}, but the catalog's are {some(known)}. A model may number its classes "
            f"from 0, or without gaps. Use the catalog's ids, or give the model {MAP_FORM}."
        )
    topics = {
        each: [topic] if each in keys and (topic := truth.topics[keys[each]]) else []
        for each in own
    }
    if share_ids:
        renamed = {each: topics[each] for each in own if each.name and each in unnamed}
        _check_renamed(truth, output, {each: found for each, found in renamed.items() if found})
        return topics, []
    notes = [f"{job.name} has category ids of its own, so its categories are matched by name."]
    if lacking := sorted({*job.catalog.topics}.difference(*topics.values())):
        notes.append(f"{job.name} has no detection of {some(map(repr, lacking))}.")
    return topics, notes


def _mapped(own: list[Reference], label_map: LabelMap) -> Topics:
    """A row's class is an id of the results, or else one of their names."""
    topics: Topics = {each: [] for each in own}
    finder = ClassFinder([each.name for each in own])
    for row in label_map.rows:
        first = row.spellings[0]
        meant = [each for each in own if each.id == first] or [own[at] for at in finder.find(first)]
        for each in meant:
            topics[each] = [*dict.fromkeys([*topics[each], row.topic])]
    return topics


def _by_name(truth: Truth, own: list[Reference], location: str) -> dict[Reference, str]:
    """The catalog's category id for each name that it knows. An id in words may be a name."""
    keys = grouped((bare(as_text(each.get("name"))), key) for key, each in truth.categories.items())
    named = {}
    for each in own:
        name = each.name or ("" if each.id in truth.topics or each.id.isdecimal() else each.id)
        found = keys.get(bare(name), []) if name else []
        annotated = [key for key in found if truth.topics[key]]
        found = annotated or found
        if annotated[1:] and each.id not in found:
            raise InputError(
                f"{location}: the category {name!r} may be any of the ids {some(found)} in "
                f"{truth.location}. Say which in {MAP_FORM}."
            )
        if found:
            named[each] = each.id if each.id in found else found[0]
    return named


def _check_renamed(truth: Truth, output: ListedDetections, topics: Topics) -> None:
    """A category with the catalog's id and another name is the catalog's if its boxes agree."""
    meant = {topic for [topic] in topics.values()}
    found = [
        each._replace(topic=topics[category][0])
        for category, each in zip(output.categories, output.detections, strict=True)
        if category in topics
    ]
    if found and fit([a for a in truth.annotations if a.topic in meant], found) < CLEAR_FIT:
        each, [topic] = next(iter(topics.items()))
        raise InputError(
            f"{output.location}: the category_id {each.id} is {each.name!r}, but it is {topic!r} "
            f"in {truth.location}, and few of the boxes agree. Say what each category means in "
            f"{MAP_FORM}."
        )
