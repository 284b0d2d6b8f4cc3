"""Classifiers from timm and transformers, against those libraries used plainly."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

from benchmarks import seeded
from benchmarks.random_models import save_timm, save_vit_classifier
from embeddings.engines.local import ImageEmbedder
from embeddings.models import imagenet, loading, precisions
from embeddings.models.classifier_checkpoints import resolve_classifier
from embeddings.models.runner import Runner
from embeddings.options import Options
from embeddings.vectors.blocks import read_vectors
from gaplens.base.errors import InputError
from gaplens.cli.prune import unused_caches
from gaplens.home import Home
from gaplens.home.state import read_state
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import write_results
from gaplens.steps.settings import load_settings
from gaplens.steps.unnamed import require_few_unnamed
from gaplens.tasks.tables import CLASS_RANKS, PROBABILITIES
from tests import datasets
from tests.audits import audited, column, configure, query

CLASSES = ["day bed, bed", "cot", "toilet", "stove, range", "cat", "dog", "owl", "tit"]
MAP = "topic,class\nbed,0\nbed,cot\ntoilet,toilet\nstove,range\n"
MEMBERS = {"bed": [0, 1], "stove": [3], "toilet": [2]}
ROWS = datasets.households(6)


def planned(home, models, **sections):
    if not (home / "catalog.csv").exists():
        seeded.write_catalog(home / "catalog.csv", ROWS)
        datasets.write_photos(home, ROWS)
        (home / "map.csv").write_text(MAP)
    configure(home, models, **sections)
    return AuditPlan(Home(home), load_settings(home / "audit.toml"))


def rows_of(audit, table):
    write_results(audit.home, audit.task, audit.jobs.values(), table)
    return pd.read_parquet(audit.home.source(table.name))


def probabilities(audit):
    audit.settings.models["m"].write_image_vectors([audit.jobs["m"]])
    return rows_of(audit, PROBABILITIES).pivot(index="image_id", columns="topic", values="score")


@torch.no_grad()
def plain_logits(source, home):
    library, _, folder = source.partition(":")
    images = [Image.open(home / row["path"]) for row in ROWS]
    if library == "timm":
        import timm

        model = timm.create_model(f"local-dir:{folder}", pretrained=True).eval()
        transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
        return model(torch.stack(list(map(transform, images))))
    from transformers import AutoImageProcessor, AutoModelForImageClassification

    inputs = AutoImageProcessor.from_pretrained(folder)(images, return_tensors="pt")
    return AutoModelForImageClassification.from_pretrained(folder)(**inputs).logits


def summed(logits):
    chances = logits.softmax(1).numpy()
    return np.column_stack([chances[:, each].sum(1) for each in MEMBERS.values()])


@pytest.fixture(scope="session")
def resnet(tmp_path_factory):
    return save_timm(tmp_path_factory.mktemp("timm"), classes=CLASSES)


@pytest.fixture(scope="session")
def vit(tmp_path_factory):
    return save_vit_classifier(tmp_path_factory.mktemp("vit"), CLASSES)


@pytest.mark.parametrize("which", ["resnet", "vit"])
def test_a_topics_probability_is_the_sum_of_its_classes(tmp_path, request, which):
    source = request.getfixturevalue(which)
    audit = planned(tmp_path, {"m": {"source": source, "label_map": "map.csv"}})
    np.testing.assert_allclose(
        probabilities(audit), summed(plain_logits(source, tmp_path)), atol=1e-5
    )
    features = np.stack(pd.read_parquet(audit.home.model_file("m", "image_vectors")).embedding)
    assert features.shape[1] > len(CLASSES)
    np.testing.assert_allclose(np.linalg.norm(features, axis=1), 1, atol=1e-5)


def test_hf_goes_by_the_architecture_and_classes_match_by_name(tmp_path, resnet, vit, tiny_clip):
    sources = {"a": resnet.replace("timm:", "hf:"), "b": vit, "c": tiny_clip}
    audit = planned(tmp_path, {name: {"source": each} for name, each in sources.items()})
    kinds = [model.kind for model in audit.settings.models.values()]
    assert kinds == ["classifier", "classifier", "encoder"]
    assert audit.scope.unnamed == {"door": ["a", "b"]}
    with pytest.raises(InputError, match="is no image classifier"):
        _ = planned(tmp_path, {"m": {"source": tiny_clip, "label_map": "map.csv"}}).found


def test_another_map_encodes_nothing_and_prune_keeps_the_cache(tmp_path, resnet, monkeypatch):
    models = {"m": {"source": resnet, "label_map": "map.csv"}}
    probabilities(planned(tmp_path, models))
    monkeypatch.delattr(Runner, "_encode")
    (tmp_path / "map.csv").write_text("topic,class\nbed,owl\ndoor,7\n")
    audit = planned(tmp_path, models)
    expected = plain_logits(resnet, tmp_path).softmax(1)[:, 6:]
    np.testing.assert_allclose(probabilities(audit), expected, atol=1e-5)
    assert unused_caches(audit) == {}


@pytest.mark.parametrize("says", ["config", "setting"])
def test_a_multi_label_head_gets_a_sigmoid_and_a_topic_its_best_class(tmp_path, says):
    kind = "multi_label_classification" if says == "config" else None
    source = save_vit_classifier(tmp_path / "model", CLASSES, problem_type=kind)
    model, dataset = {"source": source, "label_map": "map.csv"}, {}
    if says == "setting":
        dataset = {"task": "multi-label"}
        with pytest.raises(InputError, match=r'm gives logits.*activation = "sigmoid"'):
            _ = planned(tmp_path, {"m": model}, dataset=dataset).scope
        model["activation"] = "sigmoid"
    audit = planned(tmp_path, {"m": model}, dataset=dataset)
    chances = plain_logits(source, tmp_path).sigmoid().numpy()
    expected = np.column_stack([chances[:, each].max(1) for each in MEMBERS.values()])
    np.testing.assert_allclose(probabilities(audit), expected, atol=1e-5)
    assert rows_of(audit, CLASS_RANKS).empty == (says == "setting")


@pytest.mark.parametrize("says", ["config", "classes"])
def test_a_softmax_head_keeps_its_softmax_in_a_multi_label_audit(tmp_path, says):
    if says == "config":
        kind = "single_label_classification"
        source = save_vit_classifier(tmp_path / "model", CLASSES, problem_type=kind)
    else:
        source = save_timm(tmp_path / "model", classes=imagenet.names("imagenet-1k"))
    model = {"source": source, "label_map": "numbers.csv"}
    (tmp_path / "numbers.csv").write_text("topic,class\nbed,0\nbed,1\nstove,3\ntoilet,2\n")
    audit = planned(tmp_path, {"m": model}, dataset={"task": "multi-label"})
    expected = summed(plain_logits(source, tmp_path))
    np.testing.assert_allclose(probabilities(audit), expected, atol=1e-5)


def test_a_function_is_asked_about_its_logits_after_a_few_photos(tmp_path):
    seen = []

    def predict(images):
        seen.extend(images)
        return np.tile([-2.0, 3, 0, 1], (len(images), 1))

    model = {"source": "python:(in memory):predict", "classes": datasets.TOPICS}
    audit = planned(tmp_path, {"m": model}, dataset={"task": "multi-label"})
    audit.functions = {"m": predict}
    with pytest.raises(InputError, match="m gives logits"):
        _ = audit.scope
    assert len(seen) == 8


@pytest.mark.parametrize(
    ("task", "lost"), [("classification", "18 of the 24"), ("multi-label", "3 of the 4")]
)
def test_a_model_that_cannot_name_most_labels_is_refused(tmp_path, resnet, tiny_clip, task, lost):
    def check(models, **dataset):
        audit = planned(tmp_path, models, dataset={"task": task, **dataset})
        require_few_unnamed(audit.scope, audit.jobs, "image", audit.home.settings_file)

    (tmp_path / "beds.csv").write_text("topic,class\nbed,0\n")
    mapped = {"m": {"source": resnet, "label_map": "beds.csv", "activation": "softmax"}}
    both = mapped | {"clip": {"source": tiny_clip}}
    with pytest.raises(InputError, match=rf"(?s)^m has no class for 3 .*{lost}.*share = 0.75`"):
        check(both)
    check(both, max_excluded_share=0.75)
    check(mapped)  # its own map chose the labels, and no other model loses a photo
    with pytest.raises(InputError, match="m has no class for 1 of the 4 labels: 'door'"):
        check({"m": {"source": resnet, "activation": "softmax"}})


def test_pickled_weights_need_permission(tmp_path, resnet):
    from safetensors.torch import load_file

    original = resolve_classifier(resnet).path
    (tmp_path / "config.json").write_bytes((original / "config.json").read_bytes())
    torch.save(load_file(original / "model.safetensors"), tmp_path / "pytorch_model.bin")
    (tmp_path / "other.safetensors").write_bytes(b"")  # timm would take the pickle first
    with pytest.raises(InputError, match="allow_pickle"):
        resolve_classifier(f"timm:{tmp_path}")
    allowed = resolve_classifier(f"timm:{tmp_path}", allow_pickle=True)
    assert loading.load(allowed, Options(device="cpu")).encoder.classes == len(CLASSES)


def test_imagenets_classes_have_their_names(tmp_path, resnet):
    config = json.loads((resolve_classifier(resnet).path / "config.json").read_text())
    del config["label_names"]
    (tmp_path / "config.json").write_text(json.dumps(config | {"num_classes": 1000}))
    (tmp_path / "model.safetensors").write_bytes(b"")
    assert resolve_classifier(f"timm:{tmp_path}").classes[0] == "tench, Tinca tinca"


def test_large_photos_get_the_librarys_own_probabilities(tmp_path, resnet, tiny_clip, monkeypatch):
    """Even beside an encoder, for which they are decoded at a fraction of their size."""
    monkeypatch.setattr("embeddings.models.runner.SMALL_TOWER", 0)
    monkeypatch.setattr(precisions, "fast_precisions", lambda *_: ["bfloat16"])
    monkeypatch.setattr(precisions, "find_spec", lambda _: None)
    loading.unload_all()
    models = {"m": {"source": resnet, "label_map": "map.csv"}, "clip": {"source": tiny_clip}}
    planned(tmp_path, models)
    for seed, row in enumerate(ROWS):
        (tmp_path / row["path"]).write_bytes(datasets.saved(datasets.picture(seed, (1201, 903))))
    audit = planned(tmp_path, models)
    audit.settings.models["m"].write_image_vectors([audit.jobs[name] for name in ["m", "clip"]])
    logits = read_vectors(audit.home.model_file("m", "logits"))
    found = np.stack([logits[row["id"]] for row in ROWS])
    np.testing.assert_allclose(found, plain_logits(resnet, tmp_path), atol=1e-5)


@pytest.mark.skipif(not precisions.can_run("int8", torch.device("cpu")), reason="no OpenVINO")
def test_compiled_convolutions_give_torchs_logits(tmp_path, resnet, monkeypatch, own_cache):
    monkeypatch.setattr("embeddings.models.runner.SMALL_TOWER", 0)
    loading.unload_all()
    audit = planned(tmp_path, {"m": {"source": resnet}})
    options = replace(audit.settings.embedding.options, device="cpu")
    ImageEmbedder(audit.home.cache, [audit.found["m"]], options).embed(audit.photos.stamps)
    assert loading.load(audit.found["m"], options)._compiled
    expected = plain_logits(resnet, tmp_path).softmax(1)[:, [0, 3, 2]]
    np.testing.assert_allclose(probabilities(audit), expected, atol=1e-4)


@pytest.fixture(scope="module")
def home(tmp_path_factory, resnet, tiny_clip):
    """An encoder, a classifier, its own top classes and probabilities as files, and a function."""
    home = tmp_path_factory.mktemp("classifiers")
    mapped = {"label_map": "map.csv"}
    models = {
        "clip": {"source": tiny_clip},
        "resnet": {"source": resnet, **mapped},
        "said": {"predictions": "said.csv", "classes": CLASSES, **mapped},
        "saved": {"probabilities": "saved.csv", "classes": CLASSES, **mapped},
        "mine": {"source": "python:mine.py:predict", "trust_remote_code": True},
    }
    planned(home, models, dataset={"max_excluded_share": 0.25})
    (home / ROWS[4]["path"]).write_bytes((home / ROWS[0]["path"]).read_bytes())
    (home / "mine.py").write_text("predict = lambda images: ['Bed'] * len(images)")
    chances, ids = plain_logits(resnet, home).softmax(1).numpy(), [row["id"] for row in ROWS]
    pd.DataFrame({"id": ids, "prediction": chances.argmax(1)}).to_csv(home / "said.csv")
    pd.DataFrame(chances, pd.Index(ids, name="id")).add_prefix("p_").to_csv(home / "saved.csv")
    return audited(home, report=True)


def test_closed_and_open_accuracy_are_apart_and_right(home, resnet):
    kept = [at for at, row in enumerate(ROWS) if row["topics"] != ["door"]]
    logits, labels = plain_logits(resnet, home)[kept], [ROWS[at]["topics"][0] for at in kept]
    top1 = np.mean(np.array([*MEMBERS])[summed(logits).argmax(1)] == labels)
    ranked = list(zip(logits.argsort(1, descending=True).tolist(), labels, strict=True))
    open_ = {k: np.mean([bool({*r[:k]} & {*MEMBERS[t]}) for r, t in ranked]) for k in (1, 5)}
    scored = {"top1": top1, "open_top1": open_[1], "open_top5": open_[5]}
    expected = {
        (model, metric): scored[metric] for model in ("resnet", "saved") for metric in scored
    }
    expected |= {("said", "open_top1"): open_[1], ("mine", "top1"): 1 / 3}
    rows = query(home, "from estimates where dimension = 'overall' and metric like '%top_'")
    found = {(row["model"], row["metric"]): row["estimate"] for row in rows}
    assert found.pop(("clip", "top1")) >= 0
    assert found == pytest.approx(expected)
    assert not query(home, "from comparisons where model = 'said' and metric = 'top1'")


def test_a_topic_that_one_model_cannot_name_is_left_out_for_all_and_counted(home):
    assert column(home, "select distinct topic from image_topics order by 1") == [*MEMBERS]
    assert column(home, "select category from excluded_images") == ["unnamed"] * 6
    assert column(home, "select (topic, model, images) from excluded_topics") == [
        ("door", model, 6) for model in ("resnet", "said", "saved")
    ]
    assert column(home, "select count(*) from predictions where predicted = 'door'") == [0]
    assert any("1 of the topics (door)" in note for note in column(home, "from audit_notes"))


def test_a_classifiers_features_serve_the_review(home):
    pairs = "select (image_id, other_image_id) from near_duplicates where model = 'resnet'"
    assert (ROWS[0]["id"], ROWS[4]["id"]) in column(home, pairs)
    assert set(column(home, "select model from flag_rates")) == {"clip", "resnet"}


def test_a_function_without_a_revision_is_never_taken_for_unchanged(home):
    assert read_state(Home(home).state).finished_run is None
