"""`fastw2v.load`, which gives whatever a file holds."""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

from ..formats import detect, signatures
from ..formats.native import Contents
from ..formats.saved import Saved
from ..phrases import FrozenPhrases, Phrases
from ..support.hints import File
from ..support.remote import using
from ..vectors.keyed import KeyedVectors
from .doc2vec import Doc2Vec
from .facebook import load_facebook_model
from .fasttext import FastText
from .glove import GloVe
from .lsa import LSA
from .ppmi_svd import PPMISVD
from .word2vec import Word2Vec

KINDS: dict[str, type[Saved]] = {
    kind.KIND: kind for kind in (Word2Vec, FastText, Doc2Vec, GloVe, PPMISVD, LSA, KeyedVectors, Phrases, FrozenPhrases)
}


def _build(contents: Contents, scoring: Any = None) -> Any:
    kind = KINDS.get(contents.kind, KeyedVectors)
    if contents.kind not in KINDS and "keys" in contents.sections:
        warnings.warn(f"only the word vectors of this {contents.kind} model are read", stacklevel=2)
    return kind.from_file(contents, **({"scoring": scoring} if kind is Phrases else {}))


def anything(scoring: Any = None) -> detect.Wanted[Any]:
    """Ask the door for whatever a file holds."""
    return detect.Wanted(partial(_build, scoring=scoring), (), signatures.FORMATS, load_facebook_model)


def main_vectors() -> detect.Wanted[KeyedVectors]:
    """Ask the door for the vectors that a model was trained for: those of the documents, if it has them."""

    def build(contents: Contents) -> KeyedVectors:
        return KeyedVectors.from_file(contents.part("dv", KeyedVectors.KIND) if "dv" in contents.meta else contents)

    return detect.Wanted(build, [name for name in KeyedVectors.SKIPPED if name[:3] != "dv:"], signatures.FORMATS)


def load(
    source: File,
    mmap: str | None = None,
    *,
    verify: bool = True,
    member: str | None = None,
    key_column: str | None = None,
    header: bool | None = None,
    encoding: str = "utf-8",
    unicode_errors: str = "strict",
    scoring: Any = None,
    transport_params: Mapping[str, Any] | None = None,
) -> Any:
    """Open whatever a file holds: a model, vectors or phrases. No code from the file is run.

    Parameters
    ----------
    source : str, path or binary file
        A path, URL, folder or archive in any format that `KeyedVectors.load` reads, or a published name such as
        "glove-wiki-gigaword-100" or "hf://owner/repo".
    mmap, verify, member, key_column, header, encoding, unicode_errors, transport_params
        As in `KeyedVectors.load`, which also has `limit` and `key_type`.
    scoring : callable, optional
        The scoring function of `Phrases` that had one of your own.

    Returns
    -------
    object
        An instance of the class that was saved, also if gensim saved it. fastText's .bin gives `FastText`, unless
        it is supervised. All other formats give `KeyedVectors`.

    Raises
    ------
    FormatError
        If the file is damaged or holds something else, or if there is a choice of members or columns.
    OSError
        If it cannot be opened or downloaded.
    """
    options = detect.Options(mmap, verify, member, key_column, header, encoding, unicode_errors)
    with using(transport_params):
        return detect.load(source, anything(scoring), options)
