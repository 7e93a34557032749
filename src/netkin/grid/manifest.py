"""A folder's manifest: which grid it holds. docs/grids.md describes the format."""

import hashlib
import json
import os
import platform
from dataclasses import dataclass
from pathlib import Path

from netkin import __version__
from netkin._core.errors import listing
from netkin.grid.design import Design, checked_design
from netkin.grid.files import new_file

FORMAT, FORMAT_VERSION = "netkin.grid", 1
_NAME = "manifest.json"
_ELSEWHERE = "Use another folder."


@dataclass(frozen=True)
class Manifest:
    """A design, and the function that fills it."""

    design: Design
    function_name: str
    function_id: str
    is_digest: bool = False  # Or else the user chose the id. Not stored.
    python: str = platform.python_version()

    @property
    def grid_id(self) -> str:
        """Stamps every part. It covers what stays fixed when cells or replications are added."""
        fixed = [self.design.seed, self.design.batch, sorted(self.design.names), self.function_id]
        return hashlib.sha256(json.dumps(fixed).encode()).hexdigest()[:16]


def read_manifest(folder: Path) -> Manifest:
    """Refuse anything but a grid in a format that this release knows."""
    path = folder / _NAME
    if not path.is_file():
        raise ValueError(f"{folder} holds no grid: it has no {_NAME}.")
    unreadable = ValueError(f"{path} is damaged, or is not the manifest of a grid. {_ELSEWHERE}")
    try:
        found = json.loads(path.read_bytes())
        kind, version = found["format"], found["format_version"]
    except ValueError, KeyError, TypeError:
        raise unreadable from None
    if kind != FORMAT:
        raise unreadable
    if version != FORMAT_VERSION:
        raise ValueError(
            f"{folder} is in format version {version!r}, and netkin {__version__} reads only "
            f"version {FORMAT_VERSION}. Upgrade netkin."
        )
    try:
        design = checked_design(*(found[k] for k in ("factors", "replications", "seed", "batch")))
        function = found["function"]
        return Manifest(design, function["name"], function["id"], python=found["python"])
    except (ValueError, KeyError, TypeError) as error:
        raise unreadable from error


def claim(folder: Path, wanted: Manifest) -> bool:
    """Start a grid in an empty folder, or check that `wanted` continues the one that is there.

    Returns whether the design has changed, in which case `write_manifest` must follow.
    """
    folder.mkdir(parents=True, exist_ok=True)
    present = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    # Another shard may be starting too, and writes the manifest before anything else.
    if not (folder / _NAME).exists():
        if present:
            raise ValueError(
                f"{folder} holds other files ({listing(present)}) and no grid. "
                "Use a new or empty folder."
            )
        write_manifest(folder, wanted)
    stored = read_manifest(folder)
    if difference := _difference(stored, wanted):
        raise ValueError(f"{folder} holds a grid with {difference}")
    return repr(stored.design) != repr(wanted.design)  # As text, since True equals 1.


def _difference(stored: Manifest, wanted: Manifest) -> str | None:
    old, new = stored.design, wanted.design
    if stored.function_id != wanted.function_id and not wanted.is_digest:
        return f"the function {stored.function_id!r}, not {wanted.function_id!r}. {_ELSEWHERE}"
    if set(old.names) != set(new.names):
        return f"the factors {listing(old.names)}, not {listing(new.names)}. {_ELSEWHERE}"
    if old.seed != new.seed:
        return f"the seed {old.seed}, not {new.seed}. Give that seed, or use another folder."
    if stored.function_id != wanted.function_id:
        python = f", under Python {stored.python}" if stored.python != wanted.python else ""
        return (
            f"another function ({stored.function_name!r} as it was then{python}): its code or a "
            f"value that it uses differs. {_ELSEWHERE} If the stored results still hold, give "
            f"grid.run function_id={stored.function_id!r}."
        )
    if old.batch != new.batch:
        return f"batch={old.batch}, not {new.batch}, and so other random numbers. {_ELSEWHERE}"
    only_grows = f"A stored grid can only grow. {_ELSEWHERE}"
    if old.replications > new.replications:
        return f"{old.replications:,} replications, not {new.replications:,}. {only_grows}"
    if repr(old.factors) != repr(new.factors):
        kept = {key for key, _ in new.cells()}
        for key, cell in old.cells():
            if key not in kept:
                return f"cells that this design lacks, such as {cell}. {only_grows}"
    return None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Replace the manifest in one step."""
    design = manifest.design
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "python": manifest.python,
        "function": {"name": manifest.function_name, "id": manifest.function_id},
        "seed": design.seed,
        "batch": design.batch,
        "replications": design.replications,
        "factors": design.factors,
    }
    with new_file(folder / _NAME) as file:
        file.write(json.dumps(document, indent=1).encode() + b"\n")
