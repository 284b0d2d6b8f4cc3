"""`gaplens prune`: frees the cache of what the settings no longer use."""

from argparse import Namespace

from gaplens.home import Home
from gaplens.plan import AuditPlan
from gaplens.settings import load_settings
from gaplens.steps.own_files import remove_unless_named
from gaplens.steps.unused import unused_caches


def prune(arguments: Namespace) -> None:
    home = Home(arguments.home)
    settings = load_settings(home.settings_file)
    with home.locked():
        audit = AuditPlan(home, settings)
        sizes = {
            folder: sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
            for folder in unused_caches(audit)
        }
        for folder, size in sizes.items():
            print(f"{size / 1e6:10,.1f} MB  {folder.relative_to(home.root)}")
        if not sizes:
            print("The settings use all of the cache.")
            return
        verb = "Would free" if arguments.dry_run else "Freeing"
        print(f"{verb} {sum(sizes.values()) / 1e6:,.1f} MB of other models and settings.")
        if not arguments.dry_run:
            for folder in sizes:
                remove_unless_named(audit, folder)
