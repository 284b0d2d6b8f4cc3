"""Which files an earlier release wrote in a home. Only the migration asks.

Most releases kept no record. A file is then taken for theirs if it has exactly a name that they
used, and the home shows that they got as far as writing it. The lists here never grow.
"""

import json
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

import pyarrow.parquet as pq

from gaplens.base.files import columns_of, is_plain_file, read_table
from gaplens.home.format import read_format
from gaplens.home.work import is_figure_memo
from gaplens.home.written import read_record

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
_RECORD = "gaplens-files.json"
_LOCKS = [".lock", ".gaplens-files.lock", "build/.lock", "build/dbt/described/.lock"]
_DBT_OUTPUTS = """build.duckdb build.duckdb.wal catalog.json dbt.log graph.gpickle index.html
graph_summary.json manifest.json partial_parse.msgpack perf_info.json run_results.json
semantic_manifest.json"""
_RUN = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_DAGSTER_FILE = re.compile(
    rf"(history/runs(/index|/{_RUN})?|schedules/schedules)\.db(-wal|-shm|-journal)?"
    rf"|storage/{_RUN}/.+"
)
DAGSTER_MARK = b"the home's lock keeps them apart"  # a comment in every release's dagster.yaml
DAGSTER_SETTINGS = {  # the SHA-256 of each text that a release gave that file
    "965a26f8bfadf35d6c09c72fdb47f9445e3ccd124fb973a7b6390df3f8f008c1",
    "224bbc05e1af1355649cdac73fbce88594ea4306404b345b5e4d2b5e2b8a50dc",
}


def is_released_home(root: Path) -> bool:
    return read_format(root) in (1, 2) or _has_record(root) or _has_instance(root)


def is_lock(path: Path) -> bool:
    return is_plain_file(path) and path.stat().st_size == 0


def written_names(root: Path) -> set[str]:
    """The files, relative to the home. A name that ends in a slash is a folder in which dbt or
    Dagster named the files. The cache is not among them."""
    if _has_record(root):
        names = read_record(root / _RECORD)
    else:
        paths = (path for path in _written_without_a_record(root) if path.exists())
        names = {
            path.relative_to(root).as_posix() + ("/" if path.is_dir() else "") for path in paths
        }
    if _holds(root / "build/dbt/dbt_project.yml", b"name: gaplens\nprofile: gaplens\n"):
        project = Path(__file__).with_name("released_dbt.txt").read_text().split()
        own = (path.relative_to(root / "models") for path in root.glob("models/**/*"))
        project += [f"models/own/{path.as_posix()}" for path in own]
        names |= {f"build/dbt/{name}" for name in project}
    return names


def leftovers(root: Path, written: Collection[str]) -> list[Path]:
    """The other files that a release left, none of which a run needs. Some may not exist."""
    found = [root / name for name in _LOCKS if is_lock(root / name)]
    if _has_record(root):
        found.append(root / _RECORD)
    found += filter(is_figure_memo, root.glob("cache/figures/**/*.parquet"))
    if "build/dbt/dbt_project.yml" in written:
        found += _dbt_outputs(root, written)
    return found


def dagster_files(root: Path) -> list[Path]:
    """Dagster's databases of runs and events, and what it stored for each run."""
    folder = root / "dagster"
    paths = [
        path for part in ("history", "schedules", "storage") for path in (folder / part).rglob("*")
    ]
    return [path for path in paths if _DAGSTER_FILE.fullmatch(path.relative_to(folder).as_posix())]


def _dbt_outputs(root: Path, written: Collection[str]) -> Iterator[Path]:
    project, digest = root / "build" / "dbt", "[0-9a-f]" * 16
    yield from project.glob(f"manifest-{digest}.json")
    for name in ("for_dbt", "manifest.json"):
        yield from project.glob(f"parsed/{digest}/{name}")
    for folder in (project / name for name in ("target", "trial", "docs", "described")):
        yield from (folder / name for name in _DBT_OUTPUTS.split())
        for compiled in (folder / "compiled" / "gaplens", folder / "run" / "gaplens"):
            for path in compiled.rglob("*.*"):
                # A model is compiled to its own path, and a test to a folder named for its YAML.
                source = Path("build/dbt", path.relative_to(compiled))
                is_test = source.parent.as_posix() in written and path.suffix == ".sql"
                if is_test or source.as_posix() in written:
                    yield path


def _has_record(root: Path) -> bool:
    """A home has no format yet if only `gaplens ui` has written in it."""
    file = root / _RECORD
    return file.is_file() and (read_format(root) == 2 or _holds(file, b'"written by gaplens"'))


def _has_instance(root: Path) -> bool:
    return _holds(root / "dagster" / "dagster.yaml", DAGSTER_MARK)


def _holds(path: Path, words: bytes) -> bool:
    return path.is_file() and words in path.read_bytes()


def _written_without_a_record(root: Path) -> Iterator[Path]:
    """Yields the paths that such a release may have written. Some may not exist."""
    if _has_instance(root):
        yield root / "dagster" / "history"
        shapes = root.glob("dagster/shapes/*.json")
        yield from (p for p in shapes if p.stem.isdecimal() and _holds(p, b'"child_map"'))
    if read_format(root) is None:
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
        yield from [*scores, *_step_files(root, models, prompts), *_remedy_files(root, models)]
    if has_begun or carded:
        for name in ("build.duckdb", "build.duckdb.wal", "last_run.json"):
            yield root / "build" / name
        yield root / "dagster" / "history"
    if carded:
        yield from [*_output_files(root, carded), *_remedy_files(root, carded)]
    elif columns_of(root / "parquet" / "tables" / "audit_settings.parquet"):
        yield from _output_files(root, models)


def _step_files(root: Path, models: Collection[str], prompts: Collection[str]) -> list[Path]:
    names = [*_SOURCES.split(), *(f"tables/{name}" for name in _TABLES.split())]
    names += [f"models/{model}/image_vectors" for model in models]
    for model, prompt in product(models, prompts):
        names += [f"models/{model}/prompts/{prompt}", f"scores/{model}+{prompt}"]
    folder = root / "parquet"
    return [folder / "fingerprints.json", *(folder / f"{name}.parquet" for name in names)]


def _remedy_files(root: Path, models: Collection[str]) -> list[Path]:
    return [root / f"remedies/{m}/{name}.parquet" for m, name in product(models, _REMEDIES.split())]


def _output_files(root: Path, models: Collection[str]) -> list[Path]:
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
    """Whether gaplens saved this DataFrame. It used Arrow, and left out pandas's metadata."""
    if not (_FRAME.fullmatch(path.name) and columns_of(path)):
        return False
    about = pq.read_metadata(path)
    return "parquet-cpp" in about.created_by and b"pandas" not in (about.metadata or {})
