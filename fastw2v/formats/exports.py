"""Folders that other tools load."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from ..support.extras import require
from ..support.files import writing
from ..support.hints import Array
from ..support.hints import Path as PathLike
from .word2vec_writer import key_names, write

UNKNOWN = "[UNK]"
# As fastw2v's tokeniser splits: one Chinese character or hiragana, a run of katakana, or a run of other letters.
LETTERS = r"[\p{L}\p{Nd}\p{Nl}\p{M}&&[^\p{Han}\p{Hiragana}\p{Katakana}ー]]+"
WORD = rf"[\p{{Han}}\p{{Hiragana}}]\p{{M}}*|[\p{{Katakana}}ー]+|{LETTERS}(?:[_\x{{200c}}\x{{200d}}]+{LETTERS})*"


def _write_files(folder: PathLike, files: dict[str, bytes]) -> Path:
    path = Path(os.path.expanduser(folder))
    path.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        with writing(path / name) as file:
            file.write(data)
    return path


def _tokenizer(names: list[str], settings: dict[str, Any] | None) -> dict[str, Any]:
    normalizer, splitter = None, {"type": "WhitespaceSplit"}
    if settings:
        normalizer = {
            "type": "Sequence",
            "normalizers": [{"type": "Lowercase"}] * settings["lower"] + [{"type": "NFC"}],
        }
    pattern = {"type": "Split", "pattern": {"Regex": WORD}, "behavior": "Removed", "invert": True}
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": normalizer,
        "pre_tokenizer": pattern if settings and not settings["segmenter"] else splitter,
        "model": {"type": "WordLevel", "vocab": {name: row for row, name in enumerate(names)}, "unk_token": UNKNOWN},
    }


def write_model2vec(folder: PathLike, keys: list[Any], vectors: Array, tokenizer: dict[str, Any] | None) -> None:
    safetensors = require("safetensors.numpy", "model2vec")
    names, matrix = key_names(keys, "", binary=False), np.ascontiguousarray(vectors, np.float32)
    if UNKNOWN not in names:
        names, matrix = [*names, UNKNOWN], np.pad(matrix, ((0, 1), (0, 0)))
    config = {"model_type": "model2vec", "architectures": ["StaticModel"], "hidden_dim": matrix.shape[1]}
    files = {
        "model.safetensors": safetensors.save({"embeddings": matrix}),
        "tokenizer.json": json.dumps(_tokenizer(names, tokenizer)).encode(),
        "config.json": json.dumps(config | {"normalize": False}).encode(),
    }
    _write_files(folder, files)


def write_projector(folder: PathLike, keys: list[Any], vectors: Array) -> None:
    # A tab would start a column, a line break a row, and the projector skips a blank label.
    labels = (str(key) if str(key).isprintable() and str(key).strip() else repr(key) for key in keys)
    config = b'embeddings { tensor_name: "vectors" tensor_path: "vectors.tsv" metadata_path: "keys.tsv" }\n'
    path = _write_files(folder, {"keys.tsv": "".join(f"{label}\n" for label in labels).encode()})
    write(path / "vectors.tsv", [""] * len(keys), vectors, False, None, False, tabs=True)
    _write_files(folder, {"projector_config.pbtxt": config})
