"""One text and one image asset for each model."""

import dagster as dg

from dagster_project.assets.common import EARLY, AuditParam, Results, announce, written
from dagster_project.assets.freshness import fingerprinted
from gaplens.kinds import kind_classes
from gaplens.model import WithVectors
from gaplens.steps import vectors


def vector_keys(models: list[str]) -> list[dg.AssetKey]:
    sides = ["image_vectors", "text_vectors"]
    return [dg.AssetKey([side, model]) for side in sides for model in models]


def vector_assets(models_by_kind: dict[str, list[str]]) -> list[dg.AssetsDefinition]:
    texts = [_text_vectors(model) for models in models_by_kind.values() for model in models]
    return texts + [_image_vectors(kind, models) for kind, models in models_by_kind.items()]


def _text_vectors(model: str) -> dg.AssetsDefinition:
    key = ["text_vectors", model]

    @dg.asset(key=key, deps=["labels"], group_name="embeddings", op_tags=EARLY)
    def text_vectors(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
        """A unit vector for each topic under each prompt."""
        announce(context, f"Text vectors: {model}")
        with fingerprinted(context, audit):
            return written(audit, key, *vectors.write_text_vectors(audit, model))

    return text_vectors


def _image_vectors(kind: str, models: list[str]) -> dg.AssetsDefinition:
    """One step for all models of a kind, so each photo is decoded once; any can be run alone."""
    description = "A unit vector for each image that has one: cached, encoded or imported."
    specs = [
        dg.AssetSpec(
            ["image_vectors", m], deps=["catalog"], description=description, skippable=True
        )
        for m in models
    ]
    encodes_photos = kind_classes()[kind].encodes_photos
    tags = None if encodes_photos else EARLY

    @dg.multi_asset(
        name=f"{kind}_image_vectors",
        specs=specs,
        can_subset=True,
        group_name="embeddings",
        op_tags=tags,
    )
    def image_vectors(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        chosen = sorted(key.path[-1] for key in context.selected_asset_keys)
        announce(context, f"Image vectors: {', '.join(chosen)}")
        with fingerprinted(context, audit):
            files = [audit.home.model_file(model, "image_vectors") for model in chosen]
            audit.home.written.claim(*files, *[audit.home.source("photo_faults")] * encodes_photos)
            audit.models(WithVectors)[chosen[0]].write_image_vectors(audit, chosen)
        for model in chosen:
            path = audit.home.model_file(model, "image_vectors")
            yield written(audit, ["image_vectors", model], path)

    return image_vectors
