"""The parts of the cache that the settings have no use for."""

from pathlib import Path

from embeddings.cache.ledger import Ledger
from embeddings.cache.shards import cache_files, sentence_cache
from gaplens.base.files import columns_of, is_plain_file
from gaplens.models.model import Runnable
from gaplens.steps.own_files import CACHES, named_paths
from gaplens.steps.plan import AuditPlan


def unused_caches(audit: AuditPlan) -> dict[Path, list[Path]]:
    """Our files, by folder. Whole folders only: a photo that the catalog lacks today may be on a
    disk that is not mounted, so its vector stays for as long as its model does."""
    root, options = audit.home.cache, audit.settings.embedding.options
    used = {Ledger(root, options).folder}
    for name, model in audit.models.items():
        if isinstance(model, Runnable):
            used.update(model.caches(name, audit.found[name], root, options))
    if audit.topic_model:
        used.add(sentence_cache(root, audit.topic_model).folder)
    used |= {root / "figures" / model for model in audit.settings.models}
    used |= {folder for path in named_paths(audit) for folder in [path, *path.parents]}
    found = {
        folder: _memos(folder) if part == "figures" else cache_files(folder)
        for part in CACHES
        for folder in sorted((root / part).glob("*"))
        if folder.is_dir() and not folder.is_symlink() and folder not in used
    }
    return {folder: files for folder, files in found.items() if files}


def is_figure_memo(path: Path) -> bool:
    return is_plain_file(path) and columns_of(path)[:3] == ["key", "svg", "png"]


def _memos(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*.parquet") if is_figure_memo(path)]
