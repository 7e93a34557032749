"""The report as one HTML page that needs no other file, no network and no script."""

import base64
import math
import numbers
import platform
from collections.abc import Iterable, Mapping
from html import escape
from importlib.metadata import version
from typing import Any

from netkin import __version__
from netkin._core.pvalues import pvalue_text
from netkin._core.text import printable
from netkin.report.citations import references
from netkin.report.content import Picture, Report, Run, Table, in_words

_ALL_ROWS_UP_TO = 30
_FIRST_ROWS = 15
_PIXELS_A_DOT = 0.55  # Shows the figures' lettering at about the size of the tables'.
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff;
  max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { font-size: 1.6rem; line-height: 1.25 }
h2 { font-size: 1.25rem; border-bottom: 1px solid #ccc; margin-top: 2.5rem }
a { color: #0072b2 }
nav a { margin-right: 1rem }
pre { font-size: .85rem; background: #f6f6f6; padding: 1rem; overflow-x: auto }
figure { margin: 2rem 0; break-inside: avoid }
figure div { overflow-x: auto }
figcaption { font-size: .9rem; margin: .4rem 0 }
img { max-width: 100% }
table { border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums }
th, td { padding: .15rem .6rem; text-align: left; border-bottom: 1px solid #e4e4e4 }
th { border-bottom-color: #222 }
th { vertical-align: bottom }
td:not(.number) { min-width: 5em }
.number { text-align: right }
td.number { white-space: nowrap }
code { color: #666 }
@media print { nav { display: none } pre { white-space: pre-wrap } h2 { break-after: avoid } }
"""


def page(report: Report, run: Run, images: Mapping[str, bytes]) -> str:
    """The page, given each picture's PNG."""
    methods = " ".join([*report.methods, _software(run.seed)])
    sections = {
        "Warnings": _list(run.warnings),
        "Results": _text("pre", run.text),
        "Figures": "\n".join(
            _picture(number, each, images[each.name])
            for number, each in enumerate(report.pictures, 1)
        ),
        "Methods": _text("p", methods),
        "References": _list(references(methods)),
        "Tables": "\n".join(_table(k, each) for k, each in enumerate(report.tables, 1)),
        "Options": _rows(["option", "value"], run.options.items()),
    }
    sections = {title: body for title, body in sections.items() if body}
    links = " ".join(f'<a href="#{title}">{title}</a>' for title in sections)
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        _text("title", report.title),
        f"<style>{_STYLE}</style>\n</head>\n<body>",
        _text("h1", report.title),
        f"<nav>{links}</nav>",
        *(f'<h2 id="{title}">{title}</h2>\n{body}' for title, body in sections.items()),
        "</body>\n</html>\n",
    ]
    return "\n".join(lines)


def _software(seed: int | None) -> str:
    libraries = [f"{name} {version(name)}" for name in ("NumPy", "SciPy", "Numba")]
    platforms = in_words([f"Python {platform.python_version()}", *libraries])
    seeded = "" if seed is None else f", with the random seed {seed}"
    return f"The analysis was run in netkin {__version__} ({platforms}){seeded}."


def _text(tag: str, text: str, attributes: str = "") -> str:
    """An element that holds text. All text enters the page through here or `_caption`."""
    return f"<{tag}{attributes}>{escape(text)}</{tag}>"


def _list(items: Iterable[str]) -> str:
    listed = "\n".join(_text("li", item) for item in items)
    return listed and f"<ul>\n{listed}\n</ul>"


def _caption(title: str, caption: str, path: str) -> str:
    return f"<figcaption><b>{title}.</b> {escape(caption)} {_text('code', path)}</figcaption>"


def _picture(number: int, picture: Picture, png: bytes) -> str:
    width = round(_PIXELS_A_DOT * int.from_bytes(png[16:20]))  # From the PNG's header.
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    title = f"Figure {number}"
    return (
        f'<figure><img width="{width}" alt="{title}: {escape(picture.name)}" src="{source}">\n'
        f"{_caption(title, picture.caption, f'figures/{picture.name}.pdf')}</figure>"
    )


def _table(number: int, table: Table) -> str:
    frame, caption, rows = table.frame, table.caption, ""
    if table.personal or frame.empty:
        caption += f" The file has {len(frame):,} rows."
    else:
        if len(frame) > _ALL_ROWS_UP_TO:
            caption += f" The first {_FIRST_ROWS} of {len(frame):,} rows."
            frame = frame.head(_FIRST_ROWS)
        # A group's n is a float, since pairwise deletion can make it a fraction.
        if "n" in frame and (frame["n"] % 1 == 0).all():
            frame = frame.astype({"n": int})
        rows = _rows(list(frame.columns), frame.itertuples(index=False, name=None))
    heading = _caption(f"Table {number}", caption, f"tables/{table.name}.csv")
    return f"<figure>{heading}\n{rows}</figure>"


def _rows(columns: list[str], rows: Iterable[tuple[Any, ...]]) -> str:
    body = list(rows)
    styles = [
        ' class="number"' * all(isinstance(row[k], numbers.Real) for row in body)
        for k in range(len(columns))
    ]

    def line(tag: str, cells: Iterable[str]) -> str:
        return f"<tr>{''.join(map(_text, [tag] * len(columns), cells, styles, strict=True))}</tr>"

    header = line("th", map(printable, columns)).replace("_", "_<wbr>")  # Lets wide tables fit.
    lines = [line("td", map(_cell, row, columns, strict=True)) for row in body]
    return "\n".join(["<div><table>", header, *lines, "</table></div>"])


def _cell(value: Any, column: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return "" if value is None else printable(str(value))
    if math.isnan(value):
        return ""
    if column.endswith("pvalue"):
        return pvalue_text(value)
    return f"{value:.3f}" if value == 0 or 1e-3 <= abs(value) < 1e15 else f"{value:.2e}"
