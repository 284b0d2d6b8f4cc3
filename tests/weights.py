"""Real weights that not every mirror of the hub has."""

import pytest

from embeddings.models.checkpoints import resolve
from gaplens.base.errors import InputError


def download_or_skip(source):
    try:
        return resolve(source)
    except InputError as error:
        if "Could not download" not in str(error):
            raise
        pytest.skip(f"the weights of {source} cannot be downloaded here")
