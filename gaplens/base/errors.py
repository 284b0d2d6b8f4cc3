"""`InputError`, and helpers for wording messages."""

from collections.abc import Iterable
from difflib import get_close_matches

_EXAMPLES = " For example: "


class InputError(Exception):
    """Something the user can fix. The message gives the cause and the remedy."""


def some(items: Iterable[object], limit: int = 5) -> str:
    """The first few items, for a message."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def for_example(items: Iterable[object], limit: int = 5) -> str:
    """A closing sentence of examples for a note. Ids, file names and cluster names may appear only
    here, because the report removes this sentence with `without_examples`."""
    return f"{_EXAMPLES}{some(items, limit)}."


def without_examples(note: str) -> str:
    return note.partition(_EXAMPLES)[0]


def section_of(model: str) -> str:
    """The heading of a model's settings, as it must be typed in audit.toml."""
    return f'[models."{model}"]' if "." in model else f"[models.{model}]"


def counted(number: int, noun: str, several: str | None = None) -> str:
    """A number with its noun, such as `1 image` or `1,200 images`. `several` is an irregular
    plural."""
    return f"{number:,} {noun if number == 1 else several or plural(noun)}"


def plural(noun: str) -> str:
    return noun + ("es" if noun.endswith("s") else "s")


def and_cached(new: int, total: int) -> str:
    """The end of a progress message on `new` items, which says how many more were cached."""
    return f"; the cache had the other {total - new:,}" if total > new else ""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the names nearest to a mistyped one."""
    by_folded = {option.casefold(): option for option in sorted(known)}
    near = get_close_matches(name.casefold(), by_folded, n=3)
    if near:
        return f"Did you mean {' or '.join(repr(by_folded[option]) for option in near)}?"
    return f"Choose from {some(by_folded.values(), 12)}."


def first_line(error: BaseException) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0]
