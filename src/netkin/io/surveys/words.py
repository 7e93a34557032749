"""Columns of words: answers on a scale, or text that is no answer."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.errors import listing
from netkin.io.text.cells import as_labels, is_text, strings_of
from netkin.io.text.names import fold
from netkin.io.text.numbers import MISSING_WORDS, Words, as_value, plain_numbers
from netkin.io.text.strings import take
from netkin.kernels._types import Floats

_CELLS_TO_JUDGE = 500
_MOST_LEVELS = 12
_FEWEST_USES = 3  # Of a scale's average word.
# An amount with a unit or thousands separators is a number to correct, not a comment.
_AMOUNT = re.compile(r"[$€£]? ?[+-]?(\d+|\d{1,3}([ ,.']\d{3})+)([.,]\d+)? ?[%$€£]?")
_DATE = re.compile(r"\d+[-/.:]\d+[-/.:]")


@dataclass(frozen=True)
class Answers:
    """What the user says words stand for: whole scales, and single words among numbers."""

    scales: Sequence[Words]
    single: Words

    @classmethod
    def parse(cls, lists: Sequence[Sequence[str]]) -> Answers:
        """Each list is a scale from low to high, counted from 1; WORD=NUMBER stands apart."""
        scales, single = [], {}
        for typed in lists:
            scale: dict[str, float] = {}
            for each in typed:
                word, _, number = each.rpartition("=")
                value = as_value(number) if word and number else None
                if value is not None and as_value(word) is not None:
                    raise ValueError(f"--answers is for words. For {word!r}, use --missing-codes.")
                if value is not None:
                    single[fold(word)] = value
                elif scale.setdefault(fold(each), rank := len(scale) + 1) != rank:
                    raise ValueError(f"--answers has {each!r} twice.")
            scales.append(scale)
        return cls(scales, single)

    def scale_for(self, words: Counter[str]) -> Words | None:
        """The first scale that has all of a column's words."""
        for scale in self.scales:
            if words.keys() <= scale.keys() | self.single.keys():
                return {**scale, **self.single}
        return None


def count_words(parts: Sequence[Any], single: Words) -> Counter[str] | None:
    """How often a column has each folded word, over all files; None if it holds numbers."""
    if all(_holds_numbers(cells, single) for cells in parts):
        return None
    counts: Counter[str] = Counter()
    for cells in parts:
        for label, count in as_labels(cells).value_counts(sort=False).items():
            if fold(label) not in MISSING_WORDS:
                counts[fold(label)] += count
    return counts if counts and not _mostly_numbers(counts, single, 0.9) else None


def _holds_numbers(cells: Any, single: Words) -> bool:
    if not is_text(cells):
        return True
    strings = strings_of(cells)
    strings = take(strings, np.arange(0, len(cells), len(cells) // _CELLS_TO_JUDGE + 1))
    if (numbers := plain_numbers(strings, ".")) is not None:
        return not np.isnan(numbers).all()
    sample = Counter(strings.to_pylist())
    filled = {word: n for cell, n in sample.items() if (word := fold(cell)) not in MISSING_WORDS}
    return bool(filled) and _mostly_numbers(filled, single, 0.5)


def _mostly_numbers(counts: Mapping[str, int], single: Words, share: float) -> bool:
    numbers = sum(
        count
        for word, count in counts.items()
        if word in single or _AMOUNT.fullmatch(word) or as_value(word) is not None
    )
    return numbers >= share * sum(counts.values())


def scored(cells: Any, scale: Words) -> Floats:
    """A column of words as their numbers."""
    labels = as_labels(cells).cat
    values: Floats = np.array(
        [scale.get(fold(label), np.nan) for label in labels.categories], float
    )
    return values[np.asarray(labels.codes, np.intp)]


def unscored_answers(worded: Mapping[str, Counter[str]], answers: Answers) -> list[str]:
    """The columns that may hold answers, in any language, unlike a comment or a date.

    They have few words, which come again and again, or which other columns or a given scale share.
    """
    levels = {
        name: words
        for name, words in worded.items()
        if 1 < len(words) <= _MOST_LEVELS and not any(map(_DATE.match, words))
    }
    uses = Counter(word for words in (*levels.values(), *answers.scales) for word in words)
    return [
        name
        for name, words in levels.items()
        if words.total() >= _FEWEST_USES * len(words)
        or sum(uses[word] > 1 for word in words) > len(words) / 2
    ]


def refuse_words(worded: Mapping[str, Counter[str]], answers: Answers) -> None:
    """Stop at answers whose order nobody has given."""
    if not worded:
        return
    name, words = next(iter(worded.items()))
    scale = max(answers.scales, key=lambda each: len(each.keys() & words.keys()), default={})
    lacking = sorted(words.keys() - scale.keys() - answers.single.keys())
    raise ValueError(
        f"The columns {listing(worded)} hold words with no order; {name!r} has "
        f"{listing(word[:40] for word in lacking)}. Give the whole scale from low to high with "
        "--answers WORD..., or leave the columns out with --exclude."
    )
