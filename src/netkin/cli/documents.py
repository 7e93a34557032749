"""Results as JSON."""

import functools
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin import __version__


@dataclass(frozen=True)
class Records:
    """Columns of one length, which become a list with one object for each row."""

    columns: Mapping[str, Any]


def as_json(document: Mapping[str, Any]) -> str:
    """One JSON object, with netkin's version. A number that is not finite becomes null."""
    return json.dumps(_plain({"netkin": __version__, **document}), indent=2, allow_nan=False)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind == "f":
            finite = np.isfinite(value)
            return (value if finite.all() else np.where(finite, value, np.array(None))).tolist()
        value = value.tolist()
    if isinstance(value, Records):
        rows = zip(*map(_plain, value.columns.values()), strict=True)
        return list(map(dict, map(functools.partial(zip, tuple(value.columns)), rows)))
    if isinstance(value, list | tuple):
        return [each if type(each) is str else _plain(each) for each in value]
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
