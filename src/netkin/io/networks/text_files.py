"""A network file's text, as a matrix at once or as rows of cells."""

import re
import unicodedata
from pathlib import Path

import numpy as np

from netkin._core.limits import check_limit
from netkin.io.networks.grid import TOO_MANY_CELLS, may_hide_thousands
from netkin.io.text import files
from netkin.io.text.delimited import separators
from netkin.io.text.rows import Rows, split_batches
from netkin.kernels._types import Floats

_MANY_BYTES, _SHORT_NUMBER = 2**22, 6  # Past both, in bytes, Arrow is quicker than `loadtxt`.
# Also a Markdown fence, but not #N/A or a #hashtag.
_COMMENT = re.compile(rb"(?<![^\r\n])([#%]([#% \t][^\r\n]*)?|```\w*)(?![^\r\n])")
_NUMBER_FIRST = re.compile(rb"\s*([-+.\d]|nan|inf).*", re.IGNORECASE)  # A first line.


def bare_matrix(content: bytes) -> Floats | None:
    """A square of numbers that leaves nothing in doubt; None for any other text.

    A `Grid` gives the same, but it has to import Arrow, and takes far longer for a few nodes.
    """
    if not (found := _NUMBER_FIRST.match(content)):
        return None
    first = found[0].decode()
    separator = next((each for each in "\t;," if each in first), None)
    n = len(first.split(separator))
    is_slower = len(content) > max(_MANY_BYTES, _SHORT_NUMBER * n * n)
    if is_slower or not 3 < n <= files.MAX_CELLS**0.5:  # Three columns could be an edge list's.
        return None
    if len(lines := content.decode().strip("\r\n").split("\n")) != n:
        return None
    try:
        values = np.loadtxt(lines, delimiter=separator, comments=None, ndmin=2)
    except ValueError:
        return None
    may_be_labels = (values[0, 2:] > values[0, 1:-1]).all()
    in_doubt = may_be_labels or (b"." in content and may_hide_thousands(values))
    return None if in_doubt or values.shape != (n, n) else values


def text_rows(content: bytes, path: Path) -> Rows:
    """A text file's rows. A comment is an empty one."""
    if not content.isascii():
        content = unicodedata.normalize("NFC", content.decode()).encode()
    if any(mark in content for mark in b"#%`"):
        content = _COMMENT.sub(b"", content)
    batches, size = [], 0
    for batch in split_batches(content, separators(content)[0], str(path)):
        size += max(len(batch.values), len(batch))
        check_limit(f"{path} has at least {{}} cells", size, files.MAX_CELLS, TOO_MANY_CELLS)
        batches.append(batch)
    return Rows(batches)
