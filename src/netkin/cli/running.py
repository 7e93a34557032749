"""What commands share once their arguments are parsed: the seed, progress and JSON."""

import json
import math
import secrets
import sys
from argparse import Namespace
from collections.abc import Mapping
from typing import Any

import numpy as np

from netkin import __version__


def seed_of(options: Namespace) -> int:
    """The seed that was given, or else a new one that is short enough to type."""
    return secrets.randbelow(10**9) if options.seed is None else int(options.seed)


def shows_progress() -> bool:
    """Progress is for a person at a terminal, not for a log."""
    return sys.stderr.isatty()


def with_seed(report: object, seed: int) -> str:
    """A report, and how to get it again."""
    return f"{report}\n\nTo repeat this run exactly, give --seed {seed}."


def as_json(document: Mapping[str, Any]) -> str:
    """One JSON object, with netkin's version. A number that is not finite becomes null."""
    return json.dumps(_plain({"netkin": __version__, **document}), indent=2, allow_nan=False)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def given(options: Namespace, *names: str) -> dict[str, Any]:
    """Those of the options that the user set, so that the others keep the library's defaults."""
    return {name: value for name in names if (value := getattr(options, name)) is not None}
