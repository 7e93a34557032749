"""A file's name, bytes and text, unpacked within a limit."""

import bz2
import codecs
import contextlib
import gzip
import lzma
import math
import os
import re
import stat
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from netkin._core.errors import import_extra, warn
from netkin._core.limits import check_limit
from netkin.io.text.strings import arrow, cut

MAX_FILE_BYTES = 2**30
MAX_CELLS = 50_000_000  # Where all cells are held as text at once.
SMALLER = "Save only the columns you need."
_PACKINGS: dict[str, tuple[bytes, Any]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh\d1AY", bz2.open),
    "xz": (rb"\xfd7zXZ", lzma.open),
}
_ENCODINGS = ["utf_16", "utf_32", "cp1252"]
_UNREAD = ".ods .gml .gexf .pkl .pickle .nii .zip .rdata .rda .sas7bdat .feather .json .numbers"


def suffix(path: Path) -> str:
    """What tells the format, also before a .gz."""
    return os.path.splitext(path.name.lower().removesuffix(".gz"))[1]


def stem(path: Path) -> str:
    """A file's or folder's short name."""
    if path.is_dir():
        return path.resolve().name
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def stems(paths: Sequence[Path]) -> list[str]:
    """Short names for files or folders, or their whole paths if only those tell them apart."""
    names = [stem(path) for path in paths]
    return names if len(set(map(str.casefold, names))) == len(names) else list(map(str, paths))


@contextlib.contextmanager
def reading_as(path: Path, kind: str) -> Iterator[None]:
    """Name the file when a library fails on it, which a damaged one does in too many ways."""
    path.open("rb").close()  # The system says best why a file cannot be opened.
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About parts of the file that are not needed.
            yield
    except ImportError, MemoryError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise ValueError(f"{path} cannot be read as {kind}: {cause}") from None


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    """A file's content, unpacked if it is compressed."""
    limit = limit or MAX_FILE_BYTES
    about = path.stat()
    check_limit(f"{path} has {{}} bytes", about.st_size, limit, SMALLER)
    with path.open("rb") as file:
        start = file.peek(8)
        for kind, (signature, unpack) in _PACKINGS.items():
            if re.match(signature, start):
                with reading_as(path, f"a whole {kind} file"), unpack(file) as unpacked:
                    content: bytes = unpacked.read(limit + 1)
                break
        else:
            content = file.read(about.st_size if stat.S_ISREG(about.st_mode) else limit + 1)
    if len(content) > limit:
        raise ValueError(f"{path} unpacks to more than the limit of {limit:,} bytes. {SMALLER}")
    return content


def check_archive(path: Path, limit: int) -> None:
    """Refuse a zip archive that unpacks to more than the limit."""
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    check_limit("it unpacks to {} bytes", size, limit, "Save only the data you need.")


def read_utf8(path: Path, encoding: str | None = None) -> bytes:
    """A file's text, as UTF-8."""
    if suffix(path) in _UNREAD.split():
        raise ValueError(f"{path}: {suffix(path)} files are not read. Save the data as CSV.")
    content = read_bytes(path)
    # Decoding a large file, only to find that it is UTF-8, would take half of the reading time.
    if encoding is None and (content.isascii() or _is_utf8(content)):
        return content.removeprefix(codecs.BOM_UTF8)
    # A table of digits looks like no language: left free, the library garbles Western words.
    readings = import_extra("charset_normalizer", "Reading files").from_bytes(
        content, cp_isolation=[encoding] if encoding else _ENCODINGS, threshold=math.inf
    )
    if (decoded := readings.best()) is None:
        known = encoding or "a known encoding"
        raise ValueError(f"{path} is not a text file in {known}. Save it as UTF-8 CSV.")
    if encoding is None and decoded.encoding == "cp1252":
        warn(
            f"{path} is not Unicode, so it was read as Western European. If names are garbled, "
            "give --encoding cp1250 (Central European), cp1251 (Cyrillic) or another."
        )
    return str(decoded).encode()


def _is_utf8(content: bytes) -> bool:
    try:
        cut(content, [0, len(content)]).validate(full=True)
    except arrow().ArrowInvalid:
        return False
    return True
