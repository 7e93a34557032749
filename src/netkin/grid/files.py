"""Files that an interruption cannot leave half written."""

import contextlib
import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO


@contextlib.contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """Write a file that appears whole or not at all."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(
            error.errno,
            f"{error.strerror or error}. What was stored before is safe: put this right, and "
            "run the same again to resume",
            str(path.parent),
        ) from error
    finally:
        draft.unlink(missing_ok=True)
