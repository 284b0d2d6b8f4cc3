"""The parts of the cache that the settings have no use for."""

from pathlib import Path

from embeddings.cache.answers import AnswerCache
from embeddings.cache.ledger import Ledger
from embeddings.cache.shards import image_cache, sentence_cache, text_cache
from gaplens.plan import AuditPlan
from gaplens.steps.own_files import named_paths

_KINDS = ["images", "texts", "sentences", "answers", "photos", "figures"]


def unused_caches(audit: AuditPlan) -> list[Path]:
    """Whole folders only. A photo that the catalog lacks today may be on a disk that is not
    mounted, so its vector stays for as long as its model does."""
    root, options = audit.home.cache, audit.settings.embedding.options
    used = {Ledger(root, options).folder}
    for checkpoint in audit.checkpoints.values():
        used |= {cache(root, checkpoint, options).folder for cache in (image_cache, text_cache)}
    used |= {AnswerCache(root, model, options).folder for model in audit.answerers.values()}
    if audit.topic_model:
        used.add(sentence_cache(root, audit.topic_model).folder)
    used |= {root / "figures" / model for model in audit.settings.models}
    used |= {folder for path in named_paths(audit) for folder in [path, *path.parents]}
    folders = (folder for kind in _KINDS for folder in sorted((root / kind).glob("*")))
    return [folder for folder in folders if folder.is_dir() and folder not in used]
