"""Models and vectors that gensim 4 saved, read without gensim."""

import os
import warnings
import zipfile
import zlib
from collections.abc import Collection
from typing import Any

import numpy as np

from ..support.errors import FormatError
from ..support.files import Reader, name_of
from ..support.hints import Array, File
from ..support.machine import usable_cpus
from .inert_pickle import Inert, loads, to_array
from .native import Contents

PICKLE = b"\x80"
# Derived from other values, or of no use here.
DROPPED = {
    *("wv", "syn1", "syn1neg", "cum_table", "random", "hashfxn", "layer1_size", "load", "raw_vocab", "callbacks"),
    *("index_to_key", "key_to_index", "vectors", "vectors_lockf", "norms", "expandos", "mapfile_path", "next_index"),
    *("lifecycle_events", "vectors_vocab", "vectors_ngrams", "vectors_vocab_lockf", "vectors_ngrams_lockf"),
    *("buckets_word", "load_fasttext_format", "compatible_hash"),
}


class _Saved:
    """One pickled object, whose large arrays lie in files beside the pickle."""

    def __init__(self, value: Any, source: File, prefix: str, mmap: Any) -> None:
        if not isinstance(value, Inert) or not isinstance(value.state, dict):
            raise ValueError("the pickle holds no model of gensim's")
        self.state: dict[str, Any] = value.state
        self.source, self.prefix, self.mmap = source, prefix, mmap

    def array(self, name: str) -> Array | None:
        if name not in self.state.get("__numpys", ()):
            return None if self.state.get(name) is None else to_array(self.state[name])
        if not isinstance(self.source, str | os.PathLike):
            raise ValueError("its arrays are in separate files, so pass its path")
        path = os.path.expanduser(self.source)
        zipped = path.endswith((".gz", ".bz2"))
        path += f".{self.prefix}{name}.{'npz' if zipped else 'npy'}"
        try:
            if zipped:
                with np.load(path) as arrays:
                    return np.asarray(arrays["val"])
            # Mapping first checks the header against the file's size.
            mapped = np.load(path, mmap_mode=self.mmap or "r")
            return np.asarray(mapped) if self.mmap else np.array(mapped)
        except FileNotFoundError:
            raise FileNotFoundError(f"{name_of(self.source)} needs the local file {name_of(path)} beside it") from None
        except (ValueError, EOFError, SyntaxError, zipfile.BadZipFile, zlib.error) as error:
            raise FormatError(f"{name_of(path)} is damaged: {error}") from error

    def plain_values(self) -> dict[str, Any]:
        def plain(value: Any) -> bool:
            if isinstance(value, Inert):
                return False
            parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
            return not any(isinstance(part, Inert) for part in parts) and not isinstance(value, bytes | set | type)

        values = {name: value for name, value in self.state.items() if name not in DROPPED and name[:1] != "_"}
        if objects := [name for name, value in values.items() if not plain(value)]:
            warnings.warn(
                f"{name_of(self.source)}: attributes that only code could rebuild are left out: {objects}", stacklevel=2
            )
        return {name: value for name, value in values.items() if name not in objects}


def _tree(expandos: dict[str, Any], words: int) -> Array:
    """gensim keeps each word's whole path from the root: the inner nodes, and the branch taken at each."""
    links = np.full(2 * words - 1, -1, np.int64)
    for word, (points, codes) in enumerate(zip(to_array(expandos["point"]), to_array(expandos["code"]))):
        if words > 1:
            nodes = to_array(points).astype(np.int64)
            links[np.append(words + nodes[1:], word)] = 2 * nodes + to_array(codes)
    return links


def _vector_contents(wv: _Saved) -> Contents:
    if "index_to_key" not in wv.state:
        raise ValueError("it holds no gensim 4 vectors. Load an older file with gensim 4, and save it again.")
    vectors, locks = wv.array("vectors"), wv.array("vectors_lockf")
    subwords = {name: wv.state[name] for name in ("min_n", "max_n", "bucket") if name in wv.state}
    if subwords:  # gensim keeps the rows of n-grams and of words apart, and does not save their means.
        parts = np.concatenate([wv.array("vectors_ngrams"), wv.array("vectors_vocab")])
    keys = wv.state["index_to_key"]
    keys = keys if isinstance(keys, list) else to_array(keys).tolist()
    if not all(isinstance(key, str | int | None) for key in keys):
        raise ValueError("its keys are not all strings and integers")
    sections = {"keys": keys, "vectors": vectors, "locks": np.ones(1, np.float32) if locks is None else np.array(locks)}
    if subwords:
        sections["parts"] = parts
    for name, values in wv.state["expandos"].items():
        if name not in ("code", "point", "sample_int"):
            sections[f"attribute:{name}"] = to_array(values)
    sections["attributes"] = {name: value for name, value in wv.plain_values().items() if name != "vector_size"}
    filled = keys.index(None) if None in keys else len(keys)
    return Contents("KeyedVectors", {"next_index": filled, "subwords": subwords}, sections, wv.mmap == "r")


def _phrase_contents(state: dict[str, Any]) -> Contents:
    scorers = {"gensim.models.phrases.original_scorer": "default", "gensim.models.phrases.npmi_scorer": "npmi"}
    meta = state | {"scoring": scorers.get(getattr(state["scoring"], "origin", ""))}
    if isinstance(connectors := state["connector_words"], Inert):  # older pickle protocols build sets by a call
        meta["connector_words"] = connectors.arguments[0]
    if "phrasegrams" in state:
        return Contents("FrozenPhrases", meta, {"rules": [], "phrasegrams": dict(state["phrasegrams"])})
    return Contents("Phrases", meta, {"vocab": state["vocab"]})


def load(reader: Reader, start: bytes, source: File, mmap: str | None, skip: Collection[str]) -> Contents:
    top = _Saved(loads(b"".join([start, *iter(lambda: reader.read(1 << 24), b"")])), source, "", mmap)
    if "connector_words" in top.state:
        return _phrase_contents(top.state)
    if "wv" not in top.state:
        return _vector_contents(top)
    wv = _Saved(top.state["wv"], source, "wv.", mmap)
    contents = _vector_contents(wv)
    if "dv" in top.state:
        contents.kind = "Doc2Vec"
        return contents
    values = top.plain_values()
    contents.kind = "FastText" if "parts" in contents.sections else "Word2Vec"
    contents.meta |= {"settings": values | {"workers": min(values["workers"], usable_cpus())}, "state": values}
    contents.sections["model_attributes"] = values
    if "outputs" not in skip and values["negative"] and len(contents.sections["keys"]):
        contents.sections["outputs"] = top.array("syn1neg")
    if "nodes" not in skip and values["hs"] and len(contents.sections["keys"]):
        links = _tree(wv.state["expandos"], len(contents.sections["keys"]))
        contents.sections |= {"nodes": top.array("syn1"), "links": links}
    return contents
