"""Fill a folder completely or not at all, and replace nothing unasked."""

import contextlib
import tempfile
from collections.abc import Mapping
from pathlib import Path

from netkin._core.errors import listing

# The list of what a run wrote, which is all that a later one may replace.
MANIFEST = ".netkin-files"
_SCRATCH = ".netkin-unfinished-"


def check_folder(folder: Path, overwrite: bool) -> None:
    """Refuse a folder that cannot take the results. Nothing is left on disk."""
    _earlier_files(folder, overwrite)
    with _scratch(folder):
        pass


def write_folder(folder: Path, files: Mapping[str, bytes], overwrite: bool) -> None:
    """Write files, named by their paths within the folder."""
    files = {MANIFEST: "\n".join(files).encode(), **files}
    with _scratch(folder) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        for name, content in files.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(content)
        earlier = _earlier_files(folder, overwrite)  # Again: another run may have finished since.
        if not folder.exists():
            _move([(new, folder)])
            return
        # The folder itself stays: it may be the working directory, a link or a mount.
        if others := [name for name in files if name not in earlier and (folder / name).exists()]:
            raise ValueError(
                f"{folder} holds {listing(others)}, which netkin did not write. "
                "Move them, or choose another folder."
            )
        out = [(folder / name, old / name) for name in earlier]
        _move(out + [(new / name, folder / name) for name in files])


def _earlier_files(folder: Path, overwrite: bool) -> list[str]:
    """The files of an earlier run, if they may be replaced."""
    if not folder.exists():
        return []
    if not folder.is_dir():
        raise ValueError(f"--out needs a folder, but {folder} is a file.")
    if not (folder / MANIFEST).is_file():
        if any(not path.name.startswith(".") for path in folder.iterdir()):
            raise ValueError(
                f"{folder} holds other files. --out needs a new or empty folder, "
                f"such as {folder / 'results'}."
            )
        return []
    listed = (folder / MANIFEST).read_text(encoding="utf-8", errors="replace").splitlines()
    # Taken from the folder's own listing, so that no edited manifest can lead out of it.
    paths = (path for pattern in ("*", "tables/*", "figures/*") for path in folder.glob(pattern))
    names = (path.relative_to(folder).as_posix() for path in paths if path.is_file())
    earlier = [name for name in names if name in listed and name != MANIFEST]
    if earlier and not overwrite:
        raise ValueError(
            f"{folder} holds earlier results. Choose another folder, or give --overwrite."
        )
    return [*earlier, MANIFEST]


def _scratch(folder: Path) -> tempfile.TemporaryDirectory[str]:
    """A place on the folder's own disk, from which a file can be moved in at one stroke."""
    whole = folder.absolute()
    nearest = next(path for path in (whole, *whole.parents) if path.is_symlink() or path.exists())
    try:
        return tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=nearest)
    except OSError as error:
        raise ValueError(f"Cannot write to {folder}: {error.strerror}.") from None


def _move(moves: list[tuple[Path, Path]]) -> None:
    """Make all of these moves, or take back those that were made."""
    with contextlib.ExitStack() as undo:
        for source, target in moves:
            for parent in reversed(target.parents):
                if not parent.exists():
                    parent.mkdir()
                    undo.callback(parent.rmdir)
            # Noted first, so that Ctrl-C cannot fall between a move and its note.
            undo.callback(_move_back, source, target)
            source.rename(target)
        undo.pop_all()


def _move_back(source: Path, target: Path) -> None:
    if not source.exists() and target.exists():
        target.rename(source)
