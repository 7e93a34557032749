"""The pieces of a printed report."""

import textwrap

_WIDTH = 80


def printable(text: str) -> str:
    """Keep a name's line breaks and escape codes from acting on the terminal."""
    return text if text.isprintable() else repr(text)


def wrap(text: str) -> str:
    """A paragraph with a hanging indent."""
    return textwrap.fill(
        text, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )


def table(rows: list[list[str]]) -> str:
    """The first column flush left, the others flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=True)])
        for row in rows
    )


def note(text: str) -> str:
    """A remark that stands below a report's numbers."""
    return wrap(f"Note: {text}")
