"""Opening the files and pickles of earlier format versions. No other module knows the names that they use."""

import sys
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from .formats.native import VERSION, Contents
from .formats.saved import Saved
from .models import FrozenPhrases, KeyedVectors, Phrases, Word2Vec
from .support.machine import usable_cpus

# Modules that are gone, with stand-ins for the classes that pickles name in them.
OLD_NAMES: dict[str, dict[str, Any]] = {
    "fastw2v.rows": {"Rows": np.asarray},
    "fastw2v.training.chunks": {"Position": SimpleNamespace},
    "fastw2v.training.weights": {"Outputs": SimpleNamespace},
}
OLD_STATE = {
    *("_rows", "_keys", "_index", "_scans_left", "_integer_keys", "_origins", "vector_size", "expandos", "next_index"),
    *("vectors_lockf", "preprocessing", "_subwords", "_parts", "_shown", "_bags", "_names", "_ngrams", "_outputs"),
    *("_position", "_tables", "_unread", "_trim_rule", "_busy", "_callbacks", "_learnt", "_phrasegrams", "_cache"),
}


def register_old_names() -> None:
    for name, members in OLD_NAMES.items():
        vars(sys.modules.setdefault(name, ModuleType(name))).update(members)
    Phrases._from_contents = classmethod(  # type: ignore[attr-defined]  # noqa: SLF001
        lambda cls, contents, scoring: cls.from_contents(contents, scoring=scoring)
    )


def upgrade(contents: Contents) -> None:
    """Bring the contents of a file up to date, in place."""
    if contents.version < 2:
        _upgrade_version_1(contents)
    contents.version = VERSION  # Version 3 only added sections, which a file may lack.


def _upgrade_version_1(contents: Contents) -> None:
    meta, sections = contents.meta, contents.sections
    sections |= {name: meta.pop(name) for name in ("attributes", "model_attributes") if name in meta}
    for name, values in sections.items():
        if name.startswith("attribute:") and isinstance(values, list):
            sections[name] = np.fromiter(values, object)
    if settings := meta.get("settings"):
        # The file cannot tell a chosen number of workers from the CPUs of the machine that saved it.
        settings["workers"] = min(settings["workers"], usable_cpus())
        if (position := meta.get("position")) and position["epoch"] < position["epochs"]:
            settings["shuffle"] = False  # The position of an unfinished run counts in the order of the corpus.
        if "comment" in settings:
            sections.setdefault("model_attributes", {})["comment"] = settings["comment"]


def _pickled_contents(kind: type[Saved], old: dict[str, Any]) -> Contents:
    if issubclass(kind, KeyedVectors):
        sections = {"keys": old["_keys"], "vectors": old["_rows"], "locks": old["vectors_lockf"]}
        sections |= {f"attribute:{name}": values for name, values in old["expandos"].items()}
        sections |= {"preprocessing": [old["preprocessing"]]} | ({"parts": old["_parts"]} if "_parts" in old else {})
        return Contents(kind.KIND, {"next_index": old["next_index"], "subwords": old.get("_subwords")}, sections)
    if issubclass(kind, FrozenPhrases):
        rules = [[*words, score] for words, score in old["_learnt"].items()]
        return Contents(kind.KIND, old, {"rules": rules, "phrasegrams": dict(old["_phrasegrams"])})
    contents = Contents(kind.KIND, {"settings": dict(old), "state": old}, version=1, wv=old["wv"])
    if issubclass(kind, Word2Vec):
        outputs, position = old["_outputs"], old["_position"]
        arrays = {"outputs": outputs.words, "nodes": outputs.nodes, "links": outputs.links}
        contents.sections = {name: array for name, array in arrays.items() if array is not None}
        contents.meta["position"] = position and vars(position)
    upgrade(contents)
    return contents


def restore_pickle(blank: Saved, old: dict[str, Any]) -> dict[str, Any]:
    """The attributes that a blank object needs, from those that its class used to have."""
    kind = type(blank)
    made = kind.from_contents(_pickled_contents(kind, old))
    slots = [name for base in type(made).__mro__ for name in vars(base).get("__slots__", ()) if hasattr(made, name)]
    own = {
        name: value
        for name, value in old.items()
        if name not in OLD_STATE and (name == "raw_vocab" or not hasattr(getattr(kind, name, None), "__get__"))
    }
    return {name: getattr(made, name) for name in slots} | own
