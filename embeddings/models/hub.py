"""A whole copy of a Hugging Face repository's files, from its cache where that has one."""

import re
from collections.abc import Sequence
from pathlib import Path

from embeddings.models.folders import Found, has_vocabulary
from gaplens.base.errors import InputError, first_line

SETUP_FILES = ["*.json", "*.txt", "*.model"]


def find_on_hub(
    name: str, weights: Sequence[str], setup: Sequence[str] = (), usual: Sequence[str] = ()
) -> Found:
    """Fetches the files that match `weights` and `setup` from ORG/NAME or ORG/NAME@REVISION.

    `usual` are the patterns that a whole copy has a file for, with `|` between alternatives. They
    judge a copy that another program left in the cache.
    """
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import IncompleteSnapshotError

    repository, _, revision = name.partition("@")

    def snapshot(offline: bool) -> Path:
        return Path(
            snapshot_download(
                repository,
                revision=revision or None,
                allow_patterns=[*setup, *weights],
                local_files_only=offline,
            )
        )

    # The cached copy comes first: runs work offline, and a push to the hub changes no audit.
    cached, is_whole = None, False
    try:
        cached = snapshot(offline=True)
        is_whole = _is_listed(cached) or _looks_whole(cached, usual)
    except IncompleteSnapshotError as error:
        cached = Path(error.snapshot_path)
    except (OSError, ValueError):
        pass
    if cached and (not weights or _has_any(cached, weights)):
        if is_whole:
            return Found(cached, cached.name)
        revision = cached.name  # finish this commit, which an audit may already have used
    try:
        folder = snapshot(offline=False)
    except Exception as error:  # the hub client's errors have no common base
        raise InputError(
            f"Could not download {name} from Hugging Face: {first_line(error)}\n"
            "Check the name and the network, run `hf auth login` for a gated model, or give a "
            "local folder (hf:FOLDER, vlm:FOLDER or open_clip:local-dir:FOLDER)."
        ) from error
    return Found(folder, folder.name)


def _is_listed(snapshot: Path) -> bool:
    """The hub client checks a copy against the commit's list of files, if it has kept that list.
    Downloads of single files, such as transformers' own, keep none."""
    return (snapshot.parent.parent / "trees" / f"{snapshot.name}.json").exists()


def _looks_whole(snapshot: Path, usual: Sequence[str]) -> bool:
    shards = list(snapshot.glob("*-of-*.*"))
    for shard in shards:
        counted = re.search(r"-of-(\d+)\.", shard.name)
        present = sum(other.suffix == shard.suffix for other in shards)
        if counted and (present < int(counted[1]) or not any(snapshot.glob("*.index.json"))):
            return False
    if "tokenizer_config.json" in usual and not has_vocabulary(snapshot):
        return False
    return all(_has_any(snapshot, patterns.split("|")) for patterns in usual)


def _has_any(snapshot: Path, patterns: Sequence[str]) -> bool:
    return any(file.is_file() for pattern in patterns for file in snapshot.glob(pattern))
