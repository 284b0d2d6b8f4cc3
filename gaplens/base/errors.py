"""Bad input, and the words to explain it with."""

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
    """The last sentence of a note, and the only place in one for ids, file names and cluster names.
    The terminal and the warehouse show it, and the report does not."""
    return f"{_EXAMPLES}{some(items, limit)}."


def without_examples(note: str) -> str:
    return note.partition(_EXAMPLES)[0]


def section_of(model: str) -> str:
    """The heading of a model's settings, as it must be typed in audit.toml."""
    return f'[models."{model}"]' if "." in model else f"[models.{model}]"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def and_cached(new: int, total: int) -> str:
    """Ends a line of progress that counts the `new`."""
    return f"; the cache had the other {total - new:,}" * (total > new)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the names nearest to a mistyped one."""
    by_folded = {option.casefold(): option for option in sorted(known)}
    near = get_close_matches(name.casefold(), by_folded, n=3)
    if near:
        return f"Did you mean {' or '.join(repr(by_folded[option]) for option in near)}?"
    return f"Choose from {some(by_folded.values(), 12)}."


def first_line(error: BaseException) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0]
