"""`gaplens prune`: frees the cache of what the settings no longer use."""

from argparse import Namespace

from embeddings.cache.shards import delete_from
from gaplens.home import Home
from gaplens.running.unused import unused_caches
from gaplens.steps.settings import load_settings


def prune(arguments: Namespace) -> None:
    home = Home(arguments.home)
    settings = load_settings(home.settings_file)
    with home.locked():
        unused = unused_caches(home, settings)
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
