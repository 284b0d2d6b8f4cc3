"""`gaplens prune`: frees the cache of what the settings no longer use."""

from argparse import Namespace
from pathlib import Path

from embeddings.cache.ledger import Ledger
from embeddings.cache.shards import CACHE_KINDS, cache_files, delete_from, sentence_cache
from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.home.work import is_figure_memo
from gaplens.models.model import Runnable
from gaplens.steps.dependencies import named_paths
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings


def prune(arguments: Namespace) -> None:
    home = Home(arguments.home)
    if home.needs_migration:
        if arguments.dry_run:
            raise InputError(
                f"An earlier gaplens wrote {home.root}. Its cache can be listed only after a "
                "migration, and --dry-run changes nothing. Run `gaplens run` there first."
            )
        home.prepare()
    settings = load_settings(home.settings_file)
    with home.locked():
        unused = unused_caches(AuditPlan(home, settings))
        sizes = {folder: sum(p.stat().st_size for p in files) for folder, files in unused.items()}
        for folder, size in sizes.items():
            print(f"{size / 1e6:10,.1f} MB  {folder.relative_to(home.root)}")
        if not sizes:
            print("The settings use all of the cache.")
            return
        verb = "Would free" if arguments.dry_run else "Freeing"
        print(f"{verb} {sum(sizes.values()) / 1e6:,.1f} MB of other models and settings.")
        if not arguments.dry_run:
            for folder, files in unused.items():
                delete_from(folder, files)


def unused_caches(audit: AuditPlan) -> dict[Path, list[Path]]:
    """The files to delete, by folder. A folder is used or unused as a whole: a photo that the
    catalog lacks today may be on a disk that is not mounted, so its vector stays with its model."""
    root, options = audit.home.cache, audit.settings.embedding.options
    used = {Ledger(root, options).folder, *audit.task.caches(audit.settings.dataset, root)}
    for name, model in audit.models.items():
        used.add(root / "figures" / name)
        if isinstance(model, Runnable):
            used.update(model.caches(name, audit.found[name], root, options))
    if audit.topic_model:
        used.add(sentence_cache(root, audit.topic_model).folder)
    for path in named_paths(audit.settings, audit.home.root):
        used.update([path, *path.parents])
    unused = {}
    for kind in [*CACHE_KINDS, "figures"]:
        for folder in sorted((root / kind).glob("*")):
            if folder.is_symlink() or used & {folder, folder.resolve()}:
                continue
            # The cache may be a link to a folder that has the user's files too.
            figures = [*filter(is_figure_memo, folder.glob("*"))] if kind == "figures" else []
            if files := figures or cache_files(folder):
                unused[folder] = files
    return unused
