"""Which label a heading such as `prob_Mass` is for."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator

from gaplens.data.catalog import Catalog
from gaplens.data.columns import plain_name
from gaplens.data.names import bare, label_finder

_LOGITS = ["logit", "logits", "log_prob", "log_probs", "log_proba", "log_probability", "log_p"]
# Where a file has several, the earlier wins.
WORDS = [
    *["probability", "probabilities", "prob", "probs", "proba", "p", "y_prob", "y_proba"],
    *["pred_prob", "pred_proba", "score", "scores", "y_score", *_LOGITS, "confidence"],
    *["prediction", "predicted", "pred", "y_pred"],
]
_PATTERNS = [
    (word, re.compile(pattern.format(word.replace("_", r"[\W_]?")), re.IGNORECASE))
    for word in WORDS
    for pattern in [r"{}\((.+)\)", r"{}[\W_]\s*(.+)", r"{}(\d+)", r"(.+)[\W_]{}"]
]


def readings(heading: str) -> Iterator[tuple[str, str]]:
    """Yields each way to split a heading into a word for a score and a label, as `prob` and
    `Mass`. The first reading has no word, and takes the whole heading for the label."""
    yield "", heading
    for word, pattern in _PATTERNS:
        if found := pattern.fullmatch(heading):
            yield word, found[1]


def says_logit(heading: str) -> bool:
    """Whether the heading is that of logits or log-probabilities."""
    words = {plain_name(word or name) for word, name in readings(heading)}
    return not words.isdisjoint(map(plain_name, _LOGITS))


def says_probability(heading: str) -> bool:
    words = (plain_name(word or name) for word, name in readings(heading))
    return any("prob" in word or word in ("p", "confidence") for word in words)


def label_namer(catalog: Catalog, names: Collection[str]) -> Callable[[str], str]:
    """Returns a function from one of `names` to the label that it means, or else to the cleaned
    name. It allows for R's `No.Finding` and SQL's `No_Finding`. If none of the names is a label,
    they are tried as class numbers."""
    topics = set(catalog.topics)
    find, counts = label_finder(topics, names), Counter(map(bare, topics))
    spelt = {bare(topic): topic for topic in topics if counts[bare(topic)] == 1}
    exact = set(map(find, names))
    spelt = {key: topic for key, topic in spelt.items() if key and topic not in exact}

    def by_name(name: str) -> str:
        return label if (label := find(name)) in topics else spelt.get(bare(label), label)

    if not topics.isdisjoint(map(by_name, names)):
        return by_name
    classes = {str(at): label for at, label in enumerate(catalog.classes)}
    if str(len(classes)) in exact:  # counted from 1, or another list of classes
        return find
    return lambda name: classes.get(find(name), find(name))
