"""One asset for each model's image vectors, and one for its text vectors."""

import dagster as dg

from dagster_project.assets.common import EARLY, AuditParam, Results, announce, written
from dagster_project.assets.freshness import fingerprinted
from gaplens.analysis.slices.vocabulary import phrase_vectors, vocabulary
from gaplens.models.entries import kind_classes
from gaplens.steps import vectors
from gaplens.steps.dependencies import named_paths


def vector_keys(with_images: list[str], with_texts: list[str]) -> list[dg.AssetKey]:
    sides = {"image_vectors": with_images, "text_vectors": with_texts}
    return [dg.AssetKey([side, model]) for side, models in sides.items() for model in models]


def vector_assets(steps: dict[str, list[str]], with_texts: list[str]) -> list[dg.AssetsDefinition]:
    images = [_image_vectors(kind, models) for kind, models in steps.items()]
    return [*map(_text_vectors, with_texts), *images]


def _text_vectors(model: str) -> dg.AssetsDefinition:
    key = ["text_vectors", model]

    @dg.asset(key=key, deps=["labels"], group_name="scores", op_tags=EARLY)
    def text_vectors(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
        """A unit vector for each topic under each prompt."""
        announce(context, f"Text vectors: {model}")
        with fingerprinted(context, audit):
            job = audit.jobs[model]
            paths = vectors.write_text_vectors(job)
            named = named_paths(audit.settings, audit.home.root)
            audit.home.written.clear(paths[0].parent, keep=named | set(paths))
            # The search for slices needs these later. Cache them while the model is loaded.
            phrase_vectors(job, vocabulary(audit.settings.analysis, audit.files))
            return written(audit, key, *paths)

    return text_vectors


def _image_vectors(kind: str, models: list[str]) -> dg.AssetsDefinition:
    """One step for several models, so each photo is decoded once; any can be run alone."""
    description = "A unit vector for each image that has one: cached, encoded or imported."
    specs = [
        dg.AssetSpec(
            ["image_vectors", m], deps=["catalog"], description=description, skippable=True
        )
        for m in models
    ]
    tags = None if kind_classes()[kind].encodes_photos else EARLY

    @dg.multi_asset(
        name=f"{kind}_image_vectors",
        specs=specs,
        can_subset=True,
        group_name="scores",
        op_tags=tags,
    )
    def image_vectors(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        chosen = sorted(key.path[-1] for key in context.selected_asset_keys)
        announce(context, f"Image vectors: {', '.join(chosen)}")
        with fingerprinted(context, audit):
            audit.models[chosen[0]].write_image_vectors([audit.jobs[model] for model in chosen])
        for model in chosen:
            path = audit.home.model_file(model, "image_vectors")
            yield written(audit, ["image_vectors", model], path)

    return image_vectors
