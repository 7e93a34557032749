"""Results as JSON."""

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
    if isinstance(value, str):
        return value
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind == "f":
            return np.where(np.isfinite(value), value, np.array(None)).tolist()
        value = value.tolist()
    if isinstance(value, Records):
        rows = zip(*map(_plain, value.columns.values()), strict=True)
        return [dict(zip(value.columns, row, strict=True)) for row in rows]
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
