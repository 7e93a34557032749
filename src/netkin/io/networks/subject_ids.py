"""Matching networks' names to the ids in a table of subjects."""

from collections.abc import Sequence
from pathlib import Path

from netkin._core.errors import listing, warn
from netkin.io.networks.records import tokens

type Tokens = tuple[str, ...]


def match_ids(subjects: Sequence[str], ids: Sequence[str], table: Path) -> list[int | None]:
    """Each network's row: the one whose id is its name, or else the longest part of its name."""
    rows: dict[Tokens, int] = {}
    for row, name in enumerate(ids):
        key = tokens(
            Path(name).stem
            if name.endswith((".csv", ".txt", ".mat", ".npy", ".xlsx", ".graphml"))
            else name
        )
        if key and rows.setdefault(key, row) != row:
            raise ValueError(
                f"{table} has several rows for {name!r}. --id must name a column with a "
                "different value for each network."
            )
    names = [tokens(subject) for subject in subjects]
    lead, tail = shared_ends(names)
    matches: list[int | None] = []
    for subject, name_tokens in zip(subjects, names, strict=True):
        # A part that all names share, such as the 1 of ses-1, identifies nobody.
        spans = [
            name_tokens[start:stop]
            for start in range(len(name_tokens) - tail)
            for stop in range(max(start, lead) + 1, len(name_tokens) + 1)
        ]
        found = {span for span in (name_tokens, *spans) if span in rows}
        best = [span for span in found if len(span) == max(map(len, found))]
        if len(best) > 1:
            fitting = listing(sorted(ids[rows[span]] for span in best))
            raise ValueError(
                f"The network {subject!r} fits the ids {fitting} in {table}. "
                "Use the networks' whole names as ids."
            )
        matches.append(rows[best[0]] if best else None)
    _report_unmatched(subjects, ids, matches, table)
    return matches


def _report_unmatched(
    subjects: Sequence[str], ids: Sequence[str], matches: Sequence[int | None], table: Path
) -> None:
    taken = set(matches)
    if taken == {None}:
        raise ValueError(
            f"No id in {table} ({listing(ids[:3])}) fits a network ({listing(subjects[:3])}). "
            "Name the right column with --id."
        )
    without_row = [name for name, row in zip(subjects, matches, strict=True) if row is None]
    if without_row:
        warn(f"Left out, as they have no row in {table}: {listing(without_row)}.")
    without_network = [name for row, name in enumerate(ids) if row not in taken]
    if without_network:
        warn(f"Left out of {table}, as they have no network: {listing(without_network)}.")


def shared_ends(names: Sequence[Tokens]) -> tuple[int, int]:
    """How many tokens all names share at the start, and at the end."""
    if len(set(names)) < 2:
        return 0, 0
    lead = _shared_start(names)
    return lead, _shared_start([name[lead:][::-1] for name in names])


def _shared_start(names: Sequence[Tokens]) -> int:
    agree = [len(set(place)) == 1 for place in zip(*names, strict=False)]
    return [*agree, False].index(False)
