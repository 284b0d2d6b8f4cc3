"""What the releases of formats 1 and 2 wrote in a home. They kept no record, so a file is taken for
theirs where it has exactly a name that they used, and the home shows that they got as far as
writing it. These lists describe those releases, and never grow."""

import json
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

import pyarrow.parquet as pq

from gaplens.base.files import columns_of, read_table

_SOURCES = """answers attributes axes catalog dimension_parts imported_outcomes imported_predictions
imported_scores labels measured_quality photo_faults questions rejected_rows settings scores/none"""
_TABLES = """appearance_diversity appearance_diversity_by_topic audit_notes audit_settings
cell_similarity cell_vectors country_similarity doubted_labels gap_by_topic income_correlation
input_notes model_comparisons models near_duplicates prompt_texts prompts quartile_comparisons
remedy_fits remedy_outcomes run_files topic_similarity visual_analogies"""
_REMEDIES = "adapted_vectors best_prompt label_bias"
_DATA_OF_ALL = """collect-next comparisons excluded-rows exclusions exclusions-by-group leaderboard
model-comparisons models near-duplicates prompt-gains prompts settings suspect-labels
table-1-scores-by-model"""
_FIGURES_OF_A_MODEL = """appearance-diversity figure-01-score-by-range figure-02-topic-photos
figure-03-recognized figure-04-widest-spread figure-05-countries figure-06-analogies
figure-07-cell-similarity figure-08-subjective-photos figure-09-best-and-worst-topics
figure-10-poor-highest figure-11-all-alike figure-12-country-similarity gap-decomposition"""
_DATA_OF_A_MODEL = """accuracy-by-quartile accuracy-extremes analogies appearance-diversity-by-topic
disparities gallery gap-by-topic income-correlation recall-by-country recall-by-region
score-by-country table-1-score-by-quartile table-2-richer-higher topic-contributions"""
_DIMENSION = re.compile(r"dimension-[1-9]\d*(-by-topic)?")
_FRAME = re.compile(r"(catalog|dataset\.exclude|(models|prompts)\..+\.[a-z_]+)\.parquet")
_IMAGES = ["svg", "png", "pdf"]


def written_by_a_release(root: Path) -> Iterator[Path]:
    """Some may not exist. dbt's project and the cache have marks of their own."""
    instance, has_format = root / "dagster" / "dagster.yaml", (root / "format.json").exists()
    if instance.is_file() and b"the home's lock keeps them apart" in instance.read_bytes():
        yield from (instance.with_name(name) for name in ("history", "schedules"))
        yield from (p for p in instance.parent.glob("shapes/*.json") if p.stem.isdecimal())
    if not has_format:
        return
    yield from filter(_is_a_frame, root.glob("inputs/*.parquet"))
    if (root / "demo" / "00-bed.jpg").exists():
        yield from [root / "demo" / "audit.toml", *root.glob("demo/history/" + "[0-9]" * 6 + ".*")]
    scores = dict(_scores(root))
    carded = {card.stem for card in root.glob("report/cards/*.json") if _is_a_card(card)}
    models = carded | _listed(root, "model") | {model for model, _ in scores.values()}
    prompts = {"default"} | _listed(root, "prompt") | {prompt for _, prompt in scores.values()}
    has_begun = "catalog_row" in columns_of(root / "parquet" / "catalog.parquet")
    if has_begun:
        yield from [*scores, *step_files(root, models, prompts), *remedy_files(root, models)]
    if has_begun or carded:
        yield from build_files(root)
        yield from (instance.with_name(name) for name in ("history", "schedules"))
    if carded:
        yield from [*output_files(root, carded), *remedy_files(root, carded)]
    elif columns_of(root / "parquet" / "tables" / "audit_settings.parquet"):
        yield from output_files(root, models)


def step_files(root: Path, models: Collection[str], prompts: Collection[str]) -> list[Path]:
    names = [*_SOURCES.split(), *(f"tables/{name}" for name in _TABLES.split())]
    names += [f"models/{model}/image_vectors" for model in models]
    for model, prompt in product(models, prompts):
        names += [f"models/{model}/prompts/{prompt}", f"scores/{model}+{prompt}"]
    folder = root / "parquet"
    return [folder / "fingerprints.json", *(folder / f"{name}.parquet" for name in names)]


def build_files(root: Path) -> list[Path]:
    return [root / "build" / name for name in ("build.duckdb", "build.duckdb.wal", "last_run.json")]


def remedy_files(root: Path, models: Collection[str]) -> list[Path]:
    return [root / f"remedies/{m}/{name}.parquet" for m, name in product(models, _REMEDIES.split())]


def output_files(root: Path, models: Collection[str]) -> list[Path]:
    report = root / "report"
    data, figures = _DATA_OF_ALL.split(), ["prompt-gains"]
    for model in models:
        found = {path.stem for path in report.glob(f"*/{model}/dimension-*")}
        drawn = [*_FIGURES_OF_A_MODEL.split(), *filter(_DIMENSION.fullmatch, found)]
        figures += [f"{model}/{stem}" for stem in drawn]
        data += [f"{model}/{stem}" for stem in [*drawn, *_DATA_OF_A_MODEL.split()]]
    names = ["index.html", *(f"data/{stem}.csv" for stem in data)]
    names += [f"figures/{stem}.{suffix}" for stem, suffix in product(figures, _IMAGES)]
    names += [f"cards/{model}.{suffix}" for model, suffix in product(models, ["md", "json"])]
    return [root / "warehouse.duckdb", *(report / name for name in names)]


def _scores(root: Path) -> Iterator[tuple[Path, tuple[str, str]]]:
    """Each file of scores that is named for the model and prompt in it."""
    for path in root.glob("parquet/scores/*+*.parquet"):
        if columns_of(path) == ["model", "prompt", "image_id", "topic", "score"]:
            with pq.ParquetFile(path) as file:
                first = next(file.iter_batches(1), None)
            for row in first.to_pylist() if first else []:
                if path.stem == f"{row['model']}+{row['prompt']}":
                    yield path, (row["model"], row["prompt"])


def _listed(root: Path, noun: str) -> set[str]:
    """The models or prompts of the settings, and of the last run."""
    table = root / "parquet" / "tables" / f"{noun}s.parquet"
    names = read_table(table)[noun].to_pylist() if noun in columns_of(table) else []
    with suppress(OSError, ValueError, TypeError):
        names += tomllib.loads((root / "audit.toml").read_text("utf-8-sig")).get(f"{noun}s", {})
    return {name for name in names if re.fullmatch(r"\w[\w.-]*", str(name))}


def _is_a_card(path: Path) -> bool:
    try:
        card = json.loads(path.read_bytes())
        return bool(card["model"] == path.stem and "caveats" in card)
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _is_a_frame(path: Path) -> bool:
    """Arrow wrote ours, and without the notes that pandas adds to a file that the user saves."""
    if not (_FRAME.fullmatch(path.name) and columns_of(path)):
        return False
    about = pq.read_metadata(path)
    return "parquet-cpp" in about.created_by and b"pandas" not in (about.metadata or {})
