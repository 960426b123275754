"""gensim 3's names for arguments and attributes. None is supported: each gets an error that gives today's name.

A `__getattr__` would slow every attribute down, so each old name is a descriptor of its own.
"""

import inspect
from collections.abc import Callable, Collection
from typing import Any, NoReturn

ARGUMENTS = {
    "size": "vector_size",
    "iter": "epochs",
    "common_terms": "connector_words",
    "sentences": "corpus_iterable",
    "documents": "corpus_iterable",
}
OF_VECTORS = {
    "vocab": "wv.key_to_index, and wv.get_vecattr(word, 'count') for a count",
    "index2word": "wv.index_to_key",
    "index2entity": "wv.index_to_key",
    "syn0": "wv.vectors",
    "syn0norm": "wv.get_normed_vectors()",
    "vectors_norm": "wv.get_normed_vectors()",
    "syn0_vocab": "wv.vectors_vocab",
    "syn0_ngrams": "wv.vectors_ngrams",
    "init_sims": "wv.unit_normalize_all() for replace=True, and otherwise leave the call out",
    "word_vec": "wv.get_vector(word, norm=...)",
    "add": "wv.add_vectors",
    "words_closer_than": "wv.closer_than",
    "accuracy": "wv.evaluate_word_analogies",
    "get_keras_embedding": "wv.embedding_matrix()",
}
MOVED_TO_VECTORS = (
    *("most_similar", "most_similar_cosmul", "similar_by_word", "similar_by_vector", "similarity", "n_similarity"),
    *("doesnt_match", "wmdistance", "evaluate_word_pairs", "save_word2vec_format", "intersect_word2vec_format"),
)
OF_MODELS = {
    **{name: f"model.{OF_VECTORS[name]}" for name in ("vocab", "index2word", "syn0", "syn0norm", "init_sims")},
    **{name: f"model.wv.{name}" for name in MOVED_TO_VECTORS},
    "accuracy": "model.wv.evaluate_word_analogies",
    "iter": "model.epochs",
    "syn0_lockf": "model.wv.vectors_lockf",
    "vocabulary": "the model's own attributes, such as model.min_count",
    "trainables": "the model's own attributes, such as model.syn1neg",
    "delete_temporary_training_data": "model.wv, and let go of the model",
    "load_word2vec_format": "KeyedVectors.load_word2vec_format",
    "load_fasttext_format": "fastw2v.load_facebook_model",
}
ASSIGNED = {"iter", "index2word", "syn0", "syn0_lockf"}  # Scripts set these, which must not pass without effect.


class Refusal:
    """A name of gensim 3's, which is not supported. Using it raises an AttributeError that gives today's name."""

    def __init__(self, message: str) -> None:
        self.message = message

    def __call__(self, *arguments: Any, **named: Any) -> NoReturn:
        raise AttributeError(self.message, name=None, obj=None)  # Python would otherwise guess at a spelling.


class OldName:
    """A name of gensim 3's, which is not supported. Using it raises an AttributeError that gives today's name."""

    def __init__(self, name: str, today: str) -> None:
        self.name, self.refuse = name, Refusal(f"{name} is gensim 3's name: use {today}")

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:  # Tools that list a class expect to get each of its names.
            return self.refuse
        # A saved object may have its own attribute of this name.
        return vars(instance)[self.name] if self.name in vars(instance) else self.refuse()


class OldSetting(OldName):
    """A name of gensim 3's, which is not supported. Setting it raises an AttributeError too."""

    def __set__(self, instance: Any, value: Any) -> NoReturn:
        self.refuse()


def _no_lookup(model: Any, key: Any) -> NoReturn:
    """A model has no keys of its own, as it had in gensim 3. Use `model.wv`."""
    raise TypeError("model[word] and 'word in model' are gensim 3's: use model.wv[word] and 'word in model.wv'")


def explain(kind: type, is_model: bool) -> None:
    """Give a class of models or of vectors the errors for those old names that it does not use itself."""
    for name, today in (OF_MODELS if is_model else OF_VECTORS).items():
        if not hasattr(kind, name):
            setattr(kind, name, (OldSetting if name in ASSIGNED else OldName)(name, today))
    for name in ("__getitem__", "__contains__"):
        if not hasattr(kind, name):
            setattr(kind, name, _no_lookup)


def check_arguments(function: Callable[..., Any], given: Collection[str]) -> None:
    """Refuse the old names of a function's arguments, if it takes today's names in their place."""
    if old := [name for name in given if name in ARGUMENTS]:
        taken = inspect.signature(function).parameters
        if old := [name for name in old if name not in taken and ARGUMENTS[name] in taken]:
            changes = " and ".join(f"{ARGUMENTS[name]}= for {name}=" for name in old)
            raise TypeError(f"{function.__qualname__}() got an argument by gensim 3's name: use {changes}")


def refuse_arguments(function: Callable[..., Any], unknown: Collection[str]) -> None:
    """Refuse all arguments that a function does not know, and explain the old ones."""
    check_arguments(function, unknown)
    for name in unknown:
        raise TypeError(f"{function.__qualname__}() got an unexpected keyword argument {name!r}")
