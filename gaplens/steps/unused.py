"""The parts of the cache that the settings have no use for."""

from pathlib import Path

from embeddings.cache.ledger import Ledger
from embeddings.cache.shards import sentence_cache
from gaplens.model import Runnable
from gaplens.plan import AuditPlan
from gaplens.steps.own_files import named_paths

_PARTS = ["images", "texts", "sentences", "answers", "photos", "figures"]


def unused_caches(audit: AuditPlan) -> list[Path]:
    """Whole folders only. A photo that the catalog lacks today may be on a disk that is not
    mounted, so its vector stays for as long as its model does."""
    root, options = audit.home.cache, audit.settings.embedding.options
    used = {Ledger(root, options).folder}
    for name, model in audit.models(Runnable).items():
        used.update(model.caches(audit, name))
    if audit.topic_model:
        used.add(sentence_cache(root, audit.topic_model).folder)
    used |= {root / "figures" / model for model in audit.settings.models}
    used |= {folder for path in named_paths(audit) for folder in [path, *path.parents]}
    folders = (folder for part in _PARTS for folder in sorted((root / part).glob("*")))
    return [folder for folder in folders if folder.is_dir() and folder not in used]
