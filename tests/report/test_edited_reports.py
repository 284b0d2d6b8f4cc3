"""A run keeps what the user has written into a report's file."""

import pytest

from gaplens.home import Home
from gaplens.report.saving import replace_files


def contents(home):
    return {
        path.name: path.read_bytes()
        for path in [*home.report.iterdir(), *home.private.glob("edited/*")]
    }


def test_an_edited_file_is_kept_in_private(tmp_path):
    home = Home(tmp_path)
    card, table = home.report / "card.md", home.report / "table.csv"
    assert replace_files(home, {card: b"first", table: b"1"}) == []
    assert replace_files(home, {card: b"second", table: b"2"}) == []
    card.write_bytes(b"my words")
    assert replace_files(home, {card: b"third", table: b"3"}) == [home.private / "edited/card-1.md"]
    card.write_bytes(b"my later words")
    table.write_bytes(b"my rows")
    replace_files(home, {card: b"fourth"})
    assert contents(home) == {
        "card.md": b"fourth",
        "card-1.md": b"my words",
        "card-2.md": b"my later words",
        "table-1.csv": b"my rows",
    }


def test_a_card_of_a_release_that_kept_no_digests_is_kept_once(tmp_path):
    home = Home(tmp_path)
    files = {home.report / "card.md": b"new", home.report / "table.csv": b"1"}
    replace_files(home, files)
    home.report_digests.unlink()
    (home.report / "card.md").write_bytes(b"my words")
    for _ in range(2):
        replace_files(home, files)
    assert contents(home) == {"card.md": b"new", "table.csv": b"1", "card-1.md": b"my words"}


def test_a_run_that_dies_while_writing_leaves_nothing_that_looks_edited(tmp_path, monkeypatch):
    home = Home(tmp_path)
    card = home.report / "card.md"
    replace_files(home, {card: b"first"})
    with monkeypatch.context() as patch:
        patch.setattr("gaplens.report.saving.replacing", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            replace_files(home, {card: b"second"})
    assert replace_files(home, {card: b"third"}) == []
    assert contents(home) == {"card.md": b"third"}
