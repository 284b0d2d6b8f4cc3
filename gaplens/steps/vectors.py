"""Each model's vectors for the topics."""

from pathlib import Path

from embeddings.vectors.blocks import write_blocks
from gaplens.analysis.slices.vocabulary import phrase_vectors
from gaplens.models.model import WithVectors
from gaplens.steps.own_files import make_way
from gaplens.steps.plan import AuditPlan


def write_text_vectors(audit: AuditPlan, name: str) -> list[Path]:
    """One file for each prompt."""
    model, home = audit.models(WithVectors)[name], audit.home
    found = {
        home.model_file(name, f"prompts/{prompt}"): model.topic_vectors(audit, name, prompt)
        for prompt in audit.prompts_of(name)
    }
    phrase_vectors(audit, name)  # into the cache, while the model is loaded
    make_way(audit, next(iter(found)).parent, found)
    for path, blocks in found.items():
        write_blocks(path, "topic", blocks)
    return list(found)
