"""A model to and from the contents of a file."""

from dataclasses import asdict, fields
from typing import Any, ClassVar, Self

import numpy as np

from ..formats import native
from ..formats.saved import load_saved
from ..support.hints import Source
from ..support.machine import usable_cpus
from ..support.rows import Rows
from ..training.chunks import Position
from ..training.huffman import check_tree
from ..training.settings import Settings
from ..vectors.keyed import KeyedVectors, own_attributes, restore_attributes
from .base import BaseModel

STATE = (
    "corpus_count",
    "corpus_total_words",
    "effective_min_count",
    "loss_history",
    "min_alpha_yet_reached",
    "running_training_loss",
    "total_train_time",
    "train_count",
)


class SavedModel(BaseModel):
    KIND: ClassVar[str]

    def save(self, fname_or_handle: Source, **gensim_options: Any) -> None:
        """Write one checksummed file. Whatever was there stays whole until the new file is."""
        self._check_settings()
        self._outputs.follow(self.wv, self)
        contents = self.wv._contents(gensim_options)
        contents.kind = self.KIND
        settings = self._settings()
        contents.meta |= {
            "settings": settings,
            "state": {name: getattr(self, name) for name in STATE},
            "position": asdict(self._position) if self._position else None,
            "model_attributes": own_attributes(self, {*settings, *STATE, *self._transient(), "wv", "raw_vocab"}),
        }
        outputs = self._outputs
        if outputs.words:
            contents.sections["outputs"] = outputs.words.array
        if outputs.nodes:
            contents.sections |= {"nodes": outputs.nodes.array, "links": outputs.links}
        if self.raw_vocab:
            contents.sections["raw_vocab"] = list(self.raw_vocab.items())
        native.save(fname_or_handle, contents)

    @classmethod
    def load(cls, fname: Source, mmap: str | None = None, *, verify: bool = True) -> Self:
        """Open what fastw2v or gensim 4 saved. No code from the file is run.

        With `mmap="r"` the matrices stay on disk until training needs its own copy.
        `verify=False` then skips their checksums, which would read them once.
        """
        return load_saved(fname, cls._from_contents, mmap, verify)

    @classmethod
    def _from_contents(cls, contents: native.Contents) -> Self:
        contents.require(cls.KIND)
        meta, sections = contents.meta, contents.sections
        model = cls.__new__(cls)
        names = [field.name for field in fields(Settings)]
        # What a file lacks, such as a setting that gensim does not have, takes its default.
        ours: Any = next(
            kind for kind in cls.__mro__ if "KIND" in vars(kind)
        )  # a user's subclass may take other arguments
        ours.__init__(model, **{name: meta["settings"][name] for name in names if name in meta["settings"]})
        model.workers = min(model.workers, usable_cpus())  # the file may come from a larger machine
        model.wv = KeyedVectors._from_contents(contents)
        vars(model).update({name: meta["state"][name] for name in STATE if meta["state"].get(name) is not None})
        restore_attributes(model, meta["model_attributes"])
        model.raw_vocab = dict(sections.get("raw_vocab", ()))
        model._position = Position(**meta["position"]) if meta["position"] else None
        outputs = model._outputs
        if "outputs" in sections:
            outputs.words = Rows(sections["outputs"])
        if "nodes" in sections:
            outputs.nodes, outputs.links = Rows(sections["nodes"]), np.array(sections["links"], np.int64)
            check_tree(outputs.links, len(outputs.nodes.array))
        outputs.follow(model.wv, model)
        return model

    def __getstate__(self) -> dict[str, Any]:
        self._outputs.follow(self.wv, self)
        return vars(self) | self._transient()
