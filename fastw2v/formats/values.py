"""Users' own values as JSON, so that they come back equal without a pickle.

A value that JSON would change or refuse becomes an object {"$": kind, "value": ...}.
"""

import base64
import datetime
import json
import pathlib
from collections.abc import Callable
from typing import Any

import numpy as np

PLAIN = (str, int, float, bool, type(None))


def _number(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"a {type(value).__name__} cannot be saved")


def to_json(value: Any) -> bytes:
    """Compact UTF-8. Lone surrogates pass through, since keys may hold them."""
    return json.dumps(value, default=_number, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")


def _write_array(array: Any) -> list[Any]:
    if array.dtype.kind == "V" or np.ma.isMaskedArray(array):
        raise TypeError("a structured or masked array cannot be saved")
    if array.dtype.kind in "OT":
        return ["O", array.shape, tag(array.ravel().tolist())]
    return [array.dtype.str, array.shape, base64.b64encode(np.asarray(array).tobytes()).decode()]


def _read_array(saved: list[Any]) -> Any:
    dtype, shape, data = saved
    flat = np.fromiter(data, object) if dtype == "O" else np.frombuffer(base64.b64decode(data), dtype).copy()
    return flat.reshape(shape)


# Each kind has its class, how it is written and how it is read. A subclass comes before its base.
KINDS: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "dict": (dict, lambda value: [tag(list(value)), tag(list(value.values()))], lambda saved: dict(zip(*saved))),
    "tuple": (tuple, lambda value: tag(list(value)), tuple),
    "set": (set, lambda value: tag(list(value)), set),
    "frozenset": (frozenset, lambda value: tag(list(value)), frozenset),
    "array": (np.ndarray, _write_array, _read_array),
    "scalar": (np.generic, _write_array, lambda saved: _read_array(saved)[()]),
    "bytes": (bytes, lambda value: base64.b64encode(value).decode(), base64.b64decode),
    "complex": (complex, repr, complex),
    "datetime": (datetime.datetime, datetime.datetime.isoformat, datetime.datetime.fromisoformat),
    "date": (datetime.date, datetime.date.isoformat, datetime.date.fromisoformat),
    "path": (pathlib.Path, str, pathlib.Path),
}


def tag(value: Any) -> Any:
    """The value as plain data for `to_json`. It raises TypeError if only code could rebuild the value."""
    if isinstance(value, PLAIN):
        return value
    if isinstance(value, list):
        return [item if type(item) in PLAIN else tag(item) for item in value]
    for name, (kind, write, _) in KINDS.items():
        if isinstance(value, kind):
            return {"$": name, "value": write(value)}
    raise TypeError(f"a {type(value).__name__} cannot be saved")


def untag(saved: dict[str, Any]) -> Any:
    """The hook for `json.loads` that undoes `tag`."""
    return KINDS[saved["$"]][2](saved["value"])
