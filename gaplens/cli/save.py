"""`gaplens save`: a slice as a column for [groups]."""

from argparse import Namespace

from gaplens.home import Home
from gaplens.warehouse.saved_slices import save_slice


def save(arguments: Namespace) -> None:
    home = Home(arguments.home)
    group = save_slice(home, arguments.slice, arguments.name)
    entry = ", ".join(f'{setting} = "{value}"' for setting, value in group.items())
    print(f"Saved {home.root / group['file']}.")
    print(f"To follow it, add this under [groups] in {home.settings_file}, and run again:\n")
    print(f"{arguments.name} = {{ {entry} }}")
