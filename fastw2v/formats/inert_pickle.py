"""Reading a pickle as plain data. Nothing that the file names is imported or called."""

import io
import pickle
import re
import struct
from typing import Any, ClassVar

import numpy as np

from ..support.hints import Array


class Inert(dict[Any, Any]):
    """Stands in for any class or function, and only records what it is given."""

    origin: ClassVar[str] = ""
    arguments: tuple[Any, ...]
    state: Any = None

    def __new__(cls, *arguments: Any, **named: Any) -> Inert:
        self = super().__new__(cls)
        self.arguments = arguments
        return self

    def __init__(self, *arguments: Any, **named: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def extend(self, items: Any) -> None:
        """Takes the items of a list's subclass."""

    append = extend


def _dtype(value: Inert) -> np.dtype[Any]:
    code = value.arguments[0]
    if not re.fullmatch(r"[biufUO]\d{1,6}", code):
        raise ValueError(f"arrays of type {code!r:.20} are not read")
    return np.dtype(object) if code[0] == "O" else np.dtype(code).newbyteorder(">" if value.state[1] == ">" else "<")


def _bytes(data: Any) -> Any:
    """Python 2 had one type for bytes and for text. `loads` decodes it in a way that this undoes."""
    return data.encode(errors="surrogateescape") if isinstance(data, str) else data


def to_text(word: Any) -> Any:
    """Decode a word that was saved as bytes: as UTF-8 if it is that, and otherwise as Latin-1, as gensim does."""
    if not isinstance(word, str | bytes):
        return word
    try:
        return _bytes(word).decode()
    except UnicodeDecodeError:
        return _bytes(word).decode("latin-1")


def to_array(value: Any) -> Array:
    """NumPy's own unpickling trusts its input, so arrays are built from the recorded bytes."""
    if isinstance(value, np.ndarray):
        return value
    if value.origin.endswith("._frombuffer"):
        data, dtype, shape, order = value.arguments[:4]
    else:
        _, shape, dtype, fortran, data = value.state
        order = "F" if fortran else "C"
    if isinstance(data, list):
        return np.fromiter(data, object).reshape(shape)
    return np.frombuffer(_bytes(data), _dtype(dtype)).reshape(shape, order=order).copy()


def _scalar(dtype: Inert, data: bytes) -> Any:
    return np.frombuffer(_bytes(data), _dtype(dtype)).item() if data else ""


def _latin1(text: str, encoding: str) -> bytes:
    return text.encode("latin-1")


# Our own stand-ins for the few calls that must yield values.
ALLOWED = {
    "numpy.core.multiarray.scalar": _scalar,
    "numpy._core.multiarray.scalar": _scalar,
    "_codecs.encode": _latin1,
    "__builtin__.bytes": lambda: b"",
}


class _Unpickler(pickle._Unpickler):  # noqa: SLF001
    """The C version allocates whatever size a damaged file asks for."""

    dispatch = pickle._Unpickler.dispatch.copy()  # noqa: SLF001
    read: Any
    append: Any

    def find_class(self, module: str, name: str) -> Any:
        origin = f"{module}.{name}"
        if origin in ALLOWED:
            # A new function each time, since a pickle can set attributes on what it gets.
            return lambda *arguments: ALLOWED[origin](*arguments)  # type: ignore[operator]
        return type("Inert", (Inert,), {"origin": origin})

    def get_extension(self, code: int) -> None:
        raise ValueError("pickle extensions are not read")

    def load_bytearray(self) -> None:
        self.append(self.read(struct.unpack("<Q", self.read(8))[0]))

    dispatch[pickle.BYTEARRAY8[0]] = load_bytearray  # type: ignore[assignment]


def loads(data: bytes) -> Any:
    try:
        return _Unpickler(io.BytesIO(data), encoding="utf-8", errors="surrogateescape").load()
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise ValueError(f"it is not a whole pickle ({type(error).__name__}: {error})") from error
