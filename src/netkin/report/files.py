"""A report as the contents of its files."""

import io
import re
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg

from netkin._core.errors import warn
from netkin.report.content import Report, Run
from netkin.report.page import page

_DPI = 200
# Where a spreadsheet may see a formula: at the start of a cell, or after what it takes for a
# separator in other locales. A plain number, such as the label -1, is safe.
_FORMULA = re.compile(r"(^(?![+-]\d+(\.\d+)?\Z)|[;\t\r\n])(?=[\s\"]*[=+\-@])")
_SAVING: Any = {
    "pdf.fonttype": 42,  # TrueType fonts stay editable, and journals refuse the default kind.
    "ps.fonttype": 42,  # PDFs read this too, and would embed a font again for letters past 255.
    "figure.autolayout": False,  # Either of these would bring a layout engine back.
    "figure.constrained_layout.use": False,
}


def files_of(report: Report, run: Run) -> dict[str, bytes]:
    """Each file's path within the folder, and its content."""
    files = {f"tables/{table.name}.csv": as_csv(table.frame) for table in report.tables}
    images = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        for picture in report.pictures:
            images[picture.name], pdf = _rendered(np.ravel(picture.axes)[0].figure)
            files[f"figures/{picture.name}.png"] = images[picture.name]
            files[f"figures/{picture.name}.pdf"] = pdf
    for message in dict.fromkeys(_explained(str(each.message)) for each in caught):
        warn(message)
    files["results.json"] = f"{run.json}\n".encode()
    files["report.html"] = page(report, run, images).encode(errors="backslashreplace")
    return files


def as_csv(frame: Any) -> bytes:
    """CSV in which text stays text, with the byte-order mark by which Excel knows UTF-8."""
    safe = frame.copy()
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map({cell: _as_text(cell) for cell in safe[column].unique()})
    text: str = safe.rename(columns=_as_text).to_csv(index=False, lineterminator="\r\n")
    return text.encode("utf-8-sig", "backslashreplace")


def _as_text(cell: object) -> object:
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell


def _rendered(figure: Any) -> tuple[bytes, bytes]:
    """A figure as PNG and PDF, without a date, so that equal runs give equal files."""
    png, pdf = io.BytesIO(), io.BytesIO()
    # Lay it out once. With a layout engine, even an idle one, each `savefig` draws it twice.
    figure.set_dpi(_DPI)
    FigureCanvasAgg(figure)
    figure.get_layout_engine().execute(figure)
    with matplotlib.rc_context(_SAVING):
        figure.set_layout_engine(None)
        figure.savefig(png, format="png", dpi=_DPI, metadata={"Software": None})
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None, "Creator": None})
    return png.getvalue(), pdf.getvalue()


def _explained(message: str) -> str:
    """One sentence in place of Matplotlib's warning for each letter."""
    if "missing from font" not in message:
        return message
    return (
        "The figures' fonts lack some letters in your names, which show as boxes there. Install "
        "the font Noto Sans CJK, or set font.family in a matplotlibrc file."
    )
