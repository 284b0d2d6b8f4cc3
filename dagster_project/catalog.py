"""The first import path of `gaplens.catalog`, which users' programs still name."""

import sys

import gaplens.catalog

for name in [name for name in sys.modules if name.startswith(gaplens.catalog.__name__)]:
    sys.modules[name.replace("gaplens", __package__, 1)] = sys.modules[name]
