"""Names as people type them, matched to the names in a file."""

import difflib
import fnmatch
import re
import unicodedata
from collections.abc import Iterable, Sequence

from netkin._core.errors import listing

_WHOLE = re.compile(r"(-?\d+)[.,]0+")


def fold(text: str) -> str:
    """A name without the differences in case and spacing that typing brings."""
    return unicodedata.normalize("NFC", " ".join(text.split())).casefold()


def bare_name(name: str) -> str:
    """A name's letters and digits, in lower case."""
    return re.sub(r"[\W_]", "", name).casefold()


def tidy_label(cell: str) -> str:
    """Without stray spaces, and without the decimals that software adds to whole numbers."""
    label = unicodedata.normalize("NFC", " ".join(cell.split()))
    return whole[1] if (whole := _WHOLE.fullmatch(label)) else label


def suggestion(typed: str, names: Iterable[str]) -> str:
    """A question for a message, with a space before it; empty if no name is near."""
    spellings = {fold(name): name for name in names}
    near = difflib.get_close_matches(fold(typed), spellings, n=1)
    near = near or [name for name in spellings if name.startswith(fold(typed))]
    return f" Did you mean {spellings[near[0]]!r}?" if near else ""


def matches(names: Sequence[str], typed: str) -> list[str]:
    """The names that are exactly as typed, or else those like it."""
    exact = [name for name in names if name == typed]
    return exact or [name for name in names if fold(name) == fold(typed)]


def find(names: Sequence[str], typed: str, source: str, kind: str = "column") -> str:
    """The one name that a typed name means."""
    found = matches(names, typed)
    if not found:
        raise ValueError(
            f"{source} has no {kind} {typed!r}.{suggestion(typed, names)} "
            f"Its {kind}s are {listing(names)}."
        )
    if len(found) > 1:
        raise ValueError(f"{source} has duplicate {kind}s named {listing(found)}. Rename them.")
    return found[0]


def expand(names: Sequence[str], typed: Sequence[str], source: str) -> dict[str, bool]:
    """The columns that names, ranges and patterns mean, and whether each was typed in full."""
    chosen: dict[str, bool] = {}
    for each in typed:
        if matches(names, each) or not re.search(r"[,*?:]", each):
            chosen[find(names, each, source)] = True
        elif "," in each:
            chosen |= expand(names, [part for part in each.split(",") if part.strip()], source)
        else:
            found = _range(names, each, source) if ":" in each else _pattern(names, each, source)
            chosen |= {name: chosen.get(name, False) for name in found}
    return chosen


def _range(names: Sequence[str], typed: str, source: str) -> Sequence[str]:
    first, last = (names.index(find(names, end, source)) for end in typed.split(":", 1))
    if first > last:
        raise ValueError(f"The range {typed!r} is empty: {names[last]!r} comes first in {source}.")
    return names[first : last + 1]


def _pattern(names: Sequence[str], typed: str, source: str) -> list[str]:
    # Brackets are part of LimeSurvey's names, so they stand for themselves.
    pattern = fold(typed).replace("[", "[[]")
    found = [name for name in names if fnmatch.fnmatchcase(fold(name), pattern)]
    if not found:
        raise ValueError(
            f"No column of {source} matches {typed!r}. Its columns are {listing(names)}."
        )
    return found
