"""FastText models to and from the .bin files of Facebook's tool."""

import codecs
import warnings

import numpy as np

from ..formats import fasttext
from ..support.errors import FormatError, refuse_diverged
from ..support.files import name_of
from ..support.hints import File
from ..training.huffman import build_tree
from ..vectors.subword_vectors import FastTextKeyedVectors
from .fasttext import FastText


def load_facebook_vectors(path: File, encoding: str = "utf-8") -> FastTextKeyedVectors:
    """Read the vectors of a fastText .bin file, for seen and unseen words.

    Parameters
    ----------
    path : str, path or binary file
        A path or URL, compressed or not.
    encoding : str
        The words' encoding.

    Returns
    -------
    FastTextKeyedVectors

    Raises
    ------
    FormatError
        If the file is damaged, quantised or of another format.
    """
    return FastTextKeyedVectors.from_contents(
        fasttext.vector_contents(fasttext.read(path, encoding, with_outputs=False), encoding)
    )


def load_facebook_model(path: File, encoding: str = "utf-8") -> FastText:
    """Read a fastText .bin file as a model that can train on.

    Parameters
    ----------
    path, encoding
        As in `load_facebook_vectors`.

    Returns
    -------
    FastText

    Raises
    ------
    FormatError
        If the file cannot be read, or its model is supervised or has a softmax loss.
    """
    saved = fasttext.read(path, encoding, with_outputs=True)
    given, hs, contents = (
        saved.arguments,
        saved.arguments["loss"] == fasttext.HS,
        fasttext.vector_contents(saved, encoding),
    )
    if saved.outputs is None or given["loss"] not in (fasttext.HS, fasttext.NEGATIVE_SAMPLING):
        raise FormatError(f"{name_of(path)} is supervised or has a softmax loss: use load_facebook_vectors")
    settings = {ours: given[theirs] for ours, theirs in fasttext.SETTINGS.items()}
    settings |= {"sg": int(given["model"] == fasttext.SKIPGRAM)} | ({"hs": 1, "negative": 0} if hs else {})
    contents.kind = FastText.KIND
    contents.meta |= {"settings": settings, "state": {"corpus_total_words": saved.tokens}}
    # fastText's sigmoid gives the chance of the other branch, so its nodes have the other sign.
    contents.sections |= (
        {"nodes": -saved.outputs, "links": build_tree(saved.counts)} if hs else {"outputs": saved.outputs}
    )
    return FastText.from_contents(contents)


def save_facebook_model(model: FastText, path: File, encoding: str = "utf-8") -> None:
    """Write a .bin file that Facebook's fastText loads.

    Parameters
    ----------
    model : FastText
        The model.
    path : str, path or binary file
        Where to write.
    encoding : str
        The words' encoding. It must be the one in which their n-grams were hashed.

    Raises
    ------
    TypeError
        If the model is of another class.
    ValueError
        If the encoding differs, a word holds a NUL, or training diverged.
    """
    if not isinstance(model, FastText) or not (bags := model.wv.table.subwords):
        raise TypeError(f"only a FastText model can be written in fastText's format, not {type(model).__name__}")
    if codecs.lookup(encoding).name != codecs.lookup(bags.scheme.encoding).name:
        raise ValueError(f"the n-grams were hashed in {bags.scheme.encoding}, so encoding must be that")
    table, sections = model.wv.table, model.outputs.sections()
    refuse_diverged(table.diverged)
    table.reconcile()
    counts, outputs = table.vocabulary.counts, sections["outputs"] if model.negative else -sections["nodes"]
    arguments = {theirs: getattr(model, ours) for ours, theirs in fasttext.SETTINGS.items()} | {
        "ws": max(model.settings.reach),
        "minCount": int(model.min_count),
        "maxn": model.max_n if model.bucket else 0,
        "loss": fasttext.NEGATIVE_SAMPLING if model.negative else fasttext.HS,
        "model": fasttext.SKIPGRAM if model.sg else fasttext.CBOW,
        "wordNgrams": 1,
        "lrRate": 100,
    }
    # The file has no tree. Its reader builds one from the counts, and the nodes must belong to that tree.
    if not model.negative and not np.array_equal(build_tree(counts), sections["links"]):
        warnings.warn(
            "the vocabulary has changed, so this file holds the vectors but not the tree's weights", stacklevel=2
        )
        outputs = np.zeros_like(outputs)
    saved = fasttext.Model(
        arguments, table.vocabulary.keys, counts, model.corpus_total_words, bags.parts.values, outputs
    )
    fasttext.write(path, saved, encoding)
