"""Folders that other tools load, and reading our model2vec folders again."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..corpus.tokenizer_json import splitting_steps
from ..support.errors import FormatError
from ..support.extras import require
from ..support.files import writing
from ..support.hints import Array, File
from ..support.hints import Path as PathLike
from ..support.outputs import check_outputs
from ..support.paths import local_path, name_of
from ..support.replacing import replacing_in
from .word2vec_writer import key_names, write

FILES = {
    "model2vec": ("model.safetensors", "tokenizer.json", "config.json"),
    "projector": ("vectors.tsv", "keys.tsv", "projector_config.pbtxt"),
}
UNKNOWN = "[UNK]"


def check_folder(folder: PathLike, kind: str, inputs: Iterable[File] = ()) -> str:
    """Refuse an export that cannot be written, or that would replace an input.

    Parameters
    ----------
    folder
        A local folder, which is made if it is missing.
    kind
        ``"model2vec"`` or ``"projector"``.
    inputs
        The paths, folders, URLs and open files that the job reads.

    Returns
    -------
    str
        The folder's local path.

    Raises
    ------
    ValueError
        If the folder is a URL, or one of the export's files clashes with an input.
    OSError
        If it cannot be written.
    ImportError
        If the format needs a library that is missing.
    """
    path = local_path(folder)
    if path is None or re.match(r"[a-zA-Z][\w+.-]+:/", path):  # pathlib turns s3://bucket into s3:/bucket.
        raise ValueError(f"{name_of(folder)} is a URL: export to a local folder, and upload that")
    if kind == "model2vec":
        require("safetensors.numpy", "model2vec")
    check_outputs([os.path.join(path, name) for name in FILES[kind]], inputs, make_folders=True)
    return path or "."


def _write_files(folder: Path, names: Iterable[str], contents: Iterable[bytes]) -> None:
    for name, data in zip(names, contents):
        with writing(folder / name) as file:
            file.write(data)


def _tokenizer(names: list[str], settings: dict[str, Any] | None) -> dict[str, Any]:
    return {
        "version": "1.0",
        "added_tokens": [],
        **splitting_steps(settings),
        "model": {"type": "WordLevel", "vocab": {name: row for row, name in enumerate(names)}, "unk_token": UNKNOWN},
    }


def write_model2vec(folder: PathLike, keys: list[Any], vectors: Array, tokenizer: dict[str, Any] | None) -> None:
    """Write the files that model2vec loads, all or none. Other files in the folder stay.

    Parameters
    ----------
    folder
        A local folder, which is made if it is missing.
    keys
        Strings or integers.
    vectors
        A row for each key.
    tokenizer
        The settings of the corpus's `Tokenizer`, or None to split at white space.

    Raises
    ------
    ValueError
        If the folder is a URL, or a key cannot be written as text.
    OSError
        If it cannot be written.
    ImportError
        If safetensors is missing.
    """
    safetensors = require("safetensors.numpy", "model2vec")
    names, matrix = key_names(keys, "", binary=False), np.ascontiguousarray(vectors, np.float32)
    if UNKNOWN not in names:
        names, matrix = [*names, UNKNOWN], np.pad(matrix, ((0, 1), (0, 0)))
    config = {"model_type": "model2vec", "architectures": ["StaticModel"], "hidden_dim": matrix.shape[1]}
    config["fastw2v"] = {"tokenizer": tokenizer, "keys": len(keys)}
    texts = json.dumps(_tokenizer(names, tokenizer)), json.dumps(config | {"normalize": False})
    with replacing_in(check_folder(folder, "model2vec")) as new:
        _write_files(new, FILES["model2vec"], [safetensors.save({"embeddings": matrix}), *map(str.encode, texts)])


def read_model2vec(path: str) -> tuple[list[str], Array, dict[str, Any] | None]:
    """Read the keys, the vectors and our tokeniser's settings, given the path of a folder's model.safetensors."""
    safetensors, folder = require("safetensors", "model2vec"), Path(path).parent
    try:
        model = json.loads((folder / "tokenizer.json").read_bytes())["model"]
        ours = json.loads((folder / "config.json").read_bytes()).get("fastw2v", {})
        if model["type"] != "WordLevel":
            raise ValueError(f"its rows are for pieces of words ({model['type']}), so use the library that made it")
        tensors = require("safetensors.numpy", "model2vec").load_file(path)
        keys, vectors = sorted(model["vocab"], key=model["vocab"].get), tensors.pop("embeddings").astype(np.float32)
        if tensors or vectors.ndim != 2 or sorted(model["vocab"].values()) != list(range(len(vectors))):
            raise ValueError("it does not have one plain row for each word")
        if not np.isfinite(vectors).all():
            raise ValueError("it holds NaN or infinity")
        count = ours.get("keys", len(keys) - (keys[-1:] == [UNKNOWN] and not vectors[-1].any()))
    except (ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
        raise FormatError(f"{path} cannot be loaded as model2vec's word vectors: {error}") from error
    return keys[:count], vectors[:count], ours.get("tokenizer")


def write_projector(folder: PathLike, keys: list[Any], vectors: Array) -> None:
    """Write the files that TensorBoard's projector loads, all or none. Other files in the folder stay.

    Parameters
    ----------
    folder
        A local folder, which is made if it is missing.
    keys
        Strings or integers.
    vectors
        A row for each key.

    Raises
    ------
    ValueError
        If the folder is a URL, or a vector holds NaN or infinity.
    OSError
        If it cannot be written.
    """
    # A tab would start a column, a line break a row, and the projector skips a blank label.
    labels = (str(key) if str(key).isprintable() and str(key).strip() else repr(key) for key in keys)
    config = b'embeddings { tensor_name: "vectors" tensor_path: "vectors.tsv" metadata_path: "keys.tsv" }\n'
    table, *others = FILES["projector"]
    with replacing_in(check_folder(folder, "projector")) as new:
        write(new / table, [""] * len(keys), vectors, False, None, False, tabs=True)
        _write_files(new, others, ["".join(f"{label}\n" for label in labels).encode(), config])
