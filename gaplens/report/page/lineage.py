"""The SQL behind each table. The page includes it, so that its links work in any copy."""

import re

from gaplens.home import Home
from gaplens.warehouse import Database, Record
from gaplens.warehouse.own.files import FOLDER

_OWN = f"{FOLDER}/"


def sql_files(home: Home, database: Database) -> dict[str, Record]:
    """The SQL of each dbt model and macro, with the names of the others that it uses.

    A model's key is `name`, and a macro's is `name()`.
    """
    comments = "select table_name, comment from duckdb_tables() where comment is not null"
    about = dict(database.sql(comments).fetchall())
    files: dict[str, Record] = {}
    for path in sorted([*home.dbt.glob("macros/**/*.sql"), *home.dbt.glob("models/**/*.sql")]):
        text, place = path.read_text(encoding="utf-8"), path.relative_to(home.dbt).as_posix()
        macros = [f"{name}()" for name in re.findall(r"{%-? macro (\w+)", text)]
        for name in macros or [path.stem]:
            files[name] = {"path": place, "text": text, "about": about.get(name)}
            files[name]["may_be_metric"] = "/metrics/" in place or place.startswith(_OWN)
    for name, file in files.items():
        file["uses"] = sorted(_named_in(file["text"]) & files.keys() - {name})
    return files


def take_own_texts(files: dict[str, Record]) -> dict[str, str]:
    """Removes and returns the text of the user's own SQL, which may list ids or paths."""
    return {name: file.pop("text") for name, file in files.items() if _OWN in file["path"]}


def _named_in(text: str) -> set[str]:
    """The models that this SQL reads with `ref`, and the macros that it calls."""
    jinja = " ".join(re.findall(r"{[{%].*?[}%]}", text, re.S))
    calls = {f"{name}()" for name in re.findall(r"(?<!macro )\b(\w+)\(", jinja)}
    return calls | set(re.findall(r"ref\(\s*['\"](\w+)", jinja))
