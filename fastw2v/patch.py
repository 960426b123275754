"""Pointing an installed gensim's names at fastw2v's classes, for libraries whose imports cannot be edited."""

import sys
from types import ModuleType
from typing import Any

from .support.extras import require
from .support.patching import GENSIMS_OWN, gensims_own

# The names in each module of gensim.models. They are fastw2v's names too, and their aliases follow them.
NAMES = {
    "word2vec": ("Word2Vec", "LineSentence", "PathLineSentences", "Text8Corpus"),
    "fasttext": (
        "FastText",
        "FastTextKeyedVectors",
        "load_facebook_model",
        "load_facebook_vectors",
        "save_facebook_model",
    ),
    "doc2vec": ("Doc2Vec", "TaggedLineDocument"),
    "keyedvectors": ("KeyedVectors",),
    "phrases": ("Phrases", "FrozenPhrases"),
}
_replacements: dict[int, Any] = {}  # What stands in for each of gensim's objects, by its id.
_originals: list[tuple[Any, str, Any]] = []  # Each object and attribute that was changed, with its old value.


class _PatchedModule(ModuleType):
    """Only lookups from outside are answered with our classes.

    The module's own code still finds its own, which it needs for calls such as ``super(KeyedVectors, self)``.
    """

    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        return value if GENSIMS_OWN.get() else _replacements.get(id(value), value)


def _change(owner: Any, name: str, value: Any) -> None:
    _originals.append((owner, name, getattr(owner, name)))
    setattr(owner, name, value)


def patch_gensim() -> None:
    """Make gensim's word2vec, fastText, Doc2Vec, KeyedVectors and Phrases names give fastw2v's classes.

    Call it before you import the libraries that use gensim, since a name that was imported earlier stays gensim's.
    It lasts until `unpatch_gensim`, and calling it again does nothing. The rest of gensim is not changed.

    Raises
    ------
    ImportError
        If gensim is not installed, or is older than version 4.
    """
    if _originals:
        return
    gensim, ours = require("gensim"), sys.modules["fastw2v"]
    if int(gensim.__version__.partition(".")[0]) < 4:
        raise ImportError(f"patch_gensim needs gensim 4, and not {gensim.__version__}")
    for part, names in NAMES.items():
        module = require(f"gensim.models.{part}")
        _replacements.update({id(getattr(module, name)): getattr(ours, name) for name in names})
        _change(module, "__class__", _PatchedModule)
    _change(gensim.models, "__class__", _PatchedModule)
    # A pickle finds a class by its name, so gensim must see its own names while it saves and loads its own objects.
    for owner, name in ((gensim.utils.SaveLoad, "save"), (gensim.utils, "unpickle")):
        _change(owner, name, gensims_own()(getattr(owner, name)))


def unpatch_gensim() -> None:
    """Undo `patch_gensim`. Names that were imported meanwhile stay fastw2v's."""
    while _originals:
        setattr(*_originals.pop())
    _replacements.clear()
