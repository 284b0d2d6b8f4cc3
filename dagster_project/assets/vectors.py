"""One text and one image asset for each model."""

import dagster as dg

from dagster_project.assets import given
from dagster_project.assets.common import EARLY, AuditParam, Results, announce, written
from dagster_project.assets.freshness import fingerprinted
from gaplens.plan import AuditPlan
from gaplens.steps import vectors


def vector_keys(models: list[str]) -> list[dg.AssetKey]:
    kinds = ["image_vectors", "text_vectors"]
    return [dg.AssetKey([kind, model]) for kind in kinds for model in models]


def vector_assets(encoders: list[str], imported: list[str]) -> list[dg.AssetsDefinition]:
    assets = [_text_vectors(model) for model in encoders + imported]
    assets += [_imported_image_vectors(model) for model in imported]
    return assets + ([_encoded_image_vectors(encoders)] if encoders else [])


def _text_vectors(model: str) -> dg.AssetsDefinition:
    key = ["text_vectors", model]

    @dg.asset(key=key, deps=["labels", given.MODELS], group_name="embeddings", op_tags=EARLY)
    def text_vectors(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
        """A unit vector for each topic under each prompt."""
        announce(context, f"Text vectors: {model}")
        with fingerprinted(context, audit):
            return written(audit, key, *vectors.write_text_vectors(audit, model))

    return text_vectors


def _imported_image_vectors(model: str) -> dg.AssetsDefinition:
    key = ["image_vectors", model]

    @dg.asset(key=key, deps=["catalog", given.MODELS], group_name="embeddings", op_tags=EARLY)
    def image_vectors(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
        """The imported image vectors, checked and of unit length."""
        announce(context, f"Image vectors: {model} (imported)")
        with fingerprinted(context, audit):
            vectors.import_image_vectors(audit, model)
        return _image_result(audit, model)

    return image_vectors


def _encoded_image_vectors(models: list[str]) -> dg.AssetsDefinition:
    """One step for all models, so each photo is decoded once; any of them can be run alone."""
    description = "A unit vector for each readable photo, from the cache where it can be."
    reads = [dg.AssetKey("catalog"), given.MODELS, given.PHOTOS]
    specs = [
        dg.AssetSpec(["image_vectors", m], deps=reads, description=description, skippable=True)
        for m in models
    ]

    @dg.multi_asset(specs=specs, can_subset=True, group_name="embeddings")
    def encode_photos(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        chosen = sorted(key.path[-1] for key in context.selected_asset_keys)
        announce(context, f"Image vectors: {', '.join(chosen)}")
        with fingerprinted(context, audit):
            read = vectors.encode_image_vectors(audit, chosen)
        announce(context, f"  {read:,} photos read; the cache had the rest")
        for model in chosen:
            yield _image_result(audit, model)

    return encode_photos


def _image_result(audit: AuditPlan, model: str) -> dg.MaterializeResult:
    return written(audit, ["image_vectors", model], audit.home.model_file(model, "image_vectors"))
