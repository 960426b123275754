"""Models and vectors that gensim saved, read without gensim."""

import warnings
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..support.errors import FormatError
from ..support.files import Reader, name_of
from ..support.hints import Array, File
from ..support.machine import require_memory, usable_cpus
from ..support.paths import local_path
from . import gensim3
from .gensim3 import State
from .inert_pickle import Inert, loads, to_array
from .native import Contents

PICKLE = b"\x80"
# Derived from other values, or of no use here.
DROPPED = {
    *("wv", "syn1", "syn1neg", "cum_table", "random", "hashfxn", "layer1_size", "load", "raw_vocab", "callbacks"),
    *("index_to_key", "key_to_index", "vectors", "vectors_lockf", "norms", "expandos", "mapfile_path", "next_index"),
    *("lifecycle_events", "vectors_vocab", "vectors_ngrams", "vectors_vocab_lockf", "vectors_ngrams_lockf"),
    *("buckets_word", "load_fasttext_format", "compatible_hash", "hash2index", "lost_ngrams"),
    *("dv", "docvecs", "vectors_docs_lockf"),
}


@dataclass
class _Beside:
    """A large array, which lies in a file beside the pickle."""

    source: File
    name: str
    mmap: Any

    def read(self) -> Array:
        if (path := local_path(self.source)) is None:
            raise ValueError("its arrays are in separate files, so pass the path of a local copy")
        zipped = path.endswith((".gz", ".bz2"))
        path += f".{self.name}.{'npz' if zipped else 'npy'}"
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


def _state(value: Any, source: File, prefix: str, mmap: Any) -> State:
    """Give a pickled object's attributes, with a stand-in for each array that lies beside the pickle."""
    if not isinstance(value, Inert) or not isinstance(value.state, dict) or value.origin.startswith("fastw2v."):
        raise ValueError("the pickle holds no model of gensim's. If you trust its maker, open it with pickle.load.")
    if value.origin.startswith("gensim.models.poincare."):
        raise ValueError("it holds Poincaré vectors, for which cosines mean nothing")
    return value.state | {name: _Beside(source, prefix + name, mmap) for name in value.state.get("__numpys", ())}


def _array(state: State, name: str) -> Any:
    value = state.get(name)
    return None if value is None else value.read() if isinstance(value, _Beside) else to_array(value)


def _plain_values(state: State, file: str) -> State:
    def plain(value: Any) -> bool:
        if isinstance(value, Inert | _Beside):
            return False
        parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
        return not any(isinstance(part, Inert) for part in parts) and not isinstance(value, bytes | set | type)

    values = {name: value for name, value in state.items() if name not in DROPPED and name[:1] != "_"}
    if objects := [name for name, value in values.items() if not plain(value)]:
        warnings.warn(f"{file}: attributes that only code could rebuild are left out: {objects}", stacklevel=2)
    return {name: value for name, value in values.items() if name not in objects}


def _tree(expandos: dict[str, Any], words: int) -> Array:
    """gensim keeps each word's whole path from the root: the inner nodes, and the branch taken at each."""
    links = np.full(2 * words - 1, -1, np.int64)
    for word, (points, codes) in enumerate(zip(to_array(expandos["point"]), to_array(expandos["code"]))):
        if words > 1:
            nodes = to_array(points).astype(np.int64)
            links[np.append(words + nodes[1:], word)] = 2 * nodes + to_array(codes)
    return links


def _parts(wv: State) -> Array:
    """gensim keeps the rows of n-grams and of words apart. Until 3.7, it kept only the buckets that were in use."""
    words, ngrams = _array(wv, "vectors_vocab"), _array(wv, "vectors_ngrams")
    if not (used := wv.get("hash2index")):
        return np.concatenate([ngrams, words])
    require_memory(4 * wv["bucket"] * words.shape[1], "the n-grams' rows", "")
    parts = np.zeros((wv["bucket"] + len(words), words.shape[1]), np.float32)
    parts[list(used)], parts[wv["bucket"] :] = ngrams[list(used.values())], words
    return parts


def _vector_contents(wv: State, file: str, mmap: str | None) -> Contents:
    if wv.get("lost_ngrams"):
        why = "its n-grams are from before gensim 3.7, and were hashed unlike fastText's"
        warnings.warn(f"{file}: only the vectors of known words are read, since {why}", stacklevel=2)
    vectors, locks = _array(wv, "vectors"), _array(wv, "vectors_lockf")
    subwords = {name: wv[name] for name in ("min_n", "max_n", "bucket") if name in wv}
    keys = wv["index_to_key"]
    keys = keys if isinstance(keys, list) else to_array(keys).tolist()
    if not all(isinstance(key, str | int | None) for key in keys):
        raise ValueError("its keys are not all strings and integers")
    sections = {"keys": keys, "vectors": vectors, "locks": np.ones(1, np.float32) if locks is None else np.array(locks)}
    if subwords:
        sections["parts"] = _parts(wv)
    for name, values in wv["expandos"].items():
        if name not in ("code", "point", "sample_int"):
            sections[f"attribute:{name}"] = to_array(values)
    sections["attributes"] = {name: value for name, value in _plain_values(wv, file).items() if name != "vector_size"}
    filled = keys.index(None) if None in keys else len(keys)
    return Contents("KeyedVectors", {"next_index": filled, "subwords": subwords}, sections, mmap == "r")


def _phrase_contents(state: dict[str, Any]) -> Contents:
    scorers = {"gensim.models.phrases.original_scorer": "default", "gensim.models.phrases.npmi_scorer": "npmi"}
    scoring = state["scoring"]
    meta = state | {"scoring": scoring if isinstance(scoring, str) else scorers.get(getattr(scoring, "origin", ""))}
    if isinstance(connectors := state["connector_words"], Inert):  # older pickle protocols build sets by a call
        meta["connector_words"] = connectors.arguments[0]
    if "phrasegrams" in state:
        return Contents("FrozenPhrases", meta, {"rules": [], "phrasegrams": dict(state["phrasegrams"])})
    return Contents("Phrases", meta, {"vocab": state["vocab"]})


def load(reader: Reader, source: File, mmap: str | None, skip: Collection[str]) -> Contents:
    """Read a model, vectors or phrases of any version of gensim, but for the sections in `skip`."""
    pickled = loads(b"".join(iter(lambda: reader.read(1 << 24), b"")))
    top = _state(pickled, source, "", mmap)
    if top.keys() >= {"delimiter", "threshold"}:
        return _phrase_contents(gensim3.upgrade_phrases(top))
    if "wv" not in top and "window" not in top:
        if "index_to_key" not in (vectors := gensim3.upgrade_vectors(top)):
            raise ValueError(f"it holds {pickled.origin.rpartition('.')[2]!r:.60}, and no word vectors or phrases")
        return _vector_contents(vectors, reader.name, mmap)
    parts = {name: _state(top[name], source, f"{name}.", mmap) for name in ("wv", *gensim3.PARTS) if name in top}
    top, wv = gensim3.upgrade_model(top, parts.pop("wv", None), list(parts.values()))
    contents = _vector_contents(wv, reader.name, mmap)
    if wv.get("lost_ngrams"):
        return contents
    values, words = _plain_values(top, reader.name), len(contents.sections["keys"])
    contents.kind = "FastText" if "parts" in contents.sections else "Word2Vec"
    if name := next(iter(top.keys() & {"dv", "docvecs"}), None):
        dv = gensim3.upgrade_documents(_state(top[name], source, f"{name}.", mmap), top)
        contents.kind = "Doc2Vec"
        contents.include("dv", _vector_contents(dv, reader.name, mmap))
    contents.meta |= {"settings": values | {"workers": min(values["workers"], usable_cpus())}, "state": values}
    contents.sections["model_attributes"] = values
    # Published models often had their output weights removed.
    if "outputs" not in skip and values["negative"] and words and top.get("syn1neg") is not None:
        contents.sections["outputs"] = _array(top, "syn1neg")
    if "nodes" not in skip and values["hs"] and words and top.get("syn1") is not None:
        contents.sections |= {"nodes": _array(top, "syn1"), "links": _tree(wv["expandos"], words)}
    return contents
