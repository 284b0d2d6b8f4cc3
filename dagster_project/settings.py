"""The first import path of `gaplens.settings`, whose `Dataset` `read_catalog` takes."""

from gaplens.settings import *  # noqa: F403
