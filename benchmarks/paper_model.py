"""A model's scores of real photos beside those that the paper's authors published for ViT-B/32,
and how much lower a bare topic scores than the default sentence."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.fidelity import EXACT, first_pass
from benchmarks.shared import DATA, photos, published_matches
from embeddings.engines.texts import embed_prompts
from embeddings.models.checkpoints import resolve

SENTENCE, BARE = "This is a photo of {}", "{}"


def scores(cache_root, checkpoint, rows, template):
    """Each photo's cosine with its own topic, from a full decode in float32."""
    _, images, _ = first_pass(cache_root, checkpoint, EXACT, rows.path)
    prompts = {str(at): [template.format(topic.lower())] for at, topic in enumerate(rows.topics)}
    return np.sum(images * embed_prompts(cache_root, checkpoint, EXACT, prompts), axis=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="vit-b-32")
    parser.add_argument("--cache", type=Path, help="as for benchmarks.fidelity, and shared with it")
    arguments = parser.parse_args()
    checkpoint, matches = resolve(arguments.model), published_matches()
    rows = pd.read_csv(DATA / "photos" / "catalog.csv").assign(path=photos())
    with tempfile.TemporaryDirectory() as scratch:
        root = arguments.cache or Path(scratch)
        for template in (SENTENCE, BARE):
            ours = scores(root, checkpoint, matches, template)
            print(
                f"{template!r}, {len(matches)} photos: mean {ours.mean():.3f}, and the authors' "
                f"{matches.score.mean():.3f}; median distance "
                f"{np.median(abs(ours - matches.score)):.4f}, "
                f"correlation {np.corrcoef(ours, matches.score)[0, 1]:.2f}"
            )
        lead = scores(root, checkpoint, rows, SENTENCE) - scores(root, checkpoint, rows, BARE)
    error = lead.std(ddof=1) / np.sqrt(len(lead))
    print(f"The sentence leads on {len(rows)} photos by {lead.mean():.4f} (s.e. {error:.4f})")


if __name__ == "__main__":
    main()
