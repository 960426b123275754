"""The attributes of objects that gensim 3 or older saved, rearranged as gensim 4 has them."""

from typing import Any

import numpy as np

from .inert_pickle import Inert, to_text

State = dict[str, Any]

PARTS = ("vocabulary", "trainables")  # gensim 3.3 to 3.8 kept some of a model's attributes in these objects.
# These were derived from other values, or served only code that is gone.
OBSOLETE = {
    *("syn0norm", "vectors_norm", "vectors_vocab_norm", "vectors_ngrams_norm", "vectors_docs_norm", "neg_labels"),
    *("model_trimmed_post_training", "load_word2vec_format", "table", "num_ngram_vectors", "doctag_syn0norm"),
    *("doctag_syn0_lockf", "count", "bucket", "min_n", "max_n", "word_ngrams"),
}
# These have to do with n-grams that were hashed in a way that fastText and gensim 4 do not share.
OLD_NGRAMS = {
    *("ngrams", "ngrams_word", "hash2index", "syn0_all", "syn0_all_norm", "syn0_vocab", "syn0_vocab_norm"),
    *("syn0_ngrams", "syn0_ngrams_norm", "vectors_vocab", "vectors_ngrams"),
}


def _first(state: State, *names: str) -> Any:
    """Remove all these attributes, and give the first that has a value."""
    return next((value for value in [state.pop(name, None) for name in names] if value is not None), None)


def _attributes(entries: list[Any]) -> dict[str, Any]:
    """Each word had an object with its count and its path in the tree. Now each attribute has an array."""
    states = [entry.state if isinstance(entry, Inert) and isinstance(entry.state, dict) else {} for entry in entries]
    arrays = {}
    for name in set().union(*states) - {"index", "sample_int", "sample_probability", "left", "right"}:
        values = [state.get(name) for state in states]
        if name in ("code", "point"):
            arrays[name] = np.fromiter(values, object)
        elif name == "count":
            arrays[name] = np.array([value or 0 for value in values], np.int64)
        elif all(isinstance(value, str | float | int | None) for value in values):
            arrays[name] = np.array(values, object if any(isinstance(value, str) for value in values) else None)
    return arrays


def upgrade_vectors(state: State) -> State:
    """Rearrange the attributes of vectors. "lost_ngrams" tells that only the words' vectors can be used."""
    if "index_to_key" in state or not state.keys() & {"vocab", "doctags"}:
        return state
    state = dict(state)
    vocab, keys = state.pop("vocab", {}), _first(state, "index2word", "index2entity")
    if state.pop("doctags", None) is not None:  # Plain integer tags were row numbers, and other tags came after them.
        tags = _first(state, "offset2doctag", "index2doctag") or ()
        keys = [*range(state.pop("max_rawint", state["count"] - len(tags) - 1) + 1), *tags]
    new = {
        "index_to_key": [to_text(key) for key in keys],
        "vectors": _first(state, "vectors_docs", "doctag_syn0", "vectors", "syn0"),
        "expandos": _attributes([vocab.get(key) for key in keys]),
    }
    if state.get("compatible_hash"):
        new |= {name: state[name] for name in ("min_n", "max_n", "bucket")}
    elif state.keys() & OLD_NGRAMS:
        state = {name: value for name, value in state.items() if name not in OLD_NGRAMS} | {"lost_ngrams": True}
    return {name: value for name, value in state.items() if name not in OBSOLETE} | new


def upgrade_documents(dv: State, model: State) -> State:
    """Rearrange the attributes of Doc2Vec's document vectors. Their locks lay with them, and later with the model."""
    locks = (dv.get("vectors_lockf"), dv.get("doctag_syn0_lockf"), model.get("vectors_docs_lockf"))
    return upgrade_vectors(dv) | {"vectors_lockf": next((each for each in locks if each is not None), None)}


def upgrade_model(model: State, wv: State | None, parts: list[State]) -> tuple[State, State]:
    """Give the attributes of a model and of its vectors. `parts` are the attributes of its `PARTS`."""
    if wv is not None and "index_to_key" in wv:
        return model, wv
    model = {name: value for part in (*parts, model) for name, value in part.items()}
    if wv is None:  # Before gensim 0.13.4, a model held its vectors itself.
        wv = {name: model.pop(name) for name in ("vocab", "index2word", "syn0")}
    wv = upgrade_vectors(wv) | {"vectors_lockf": _first(model, "vectors_lockf", "syn0_lockf")}
    if "iter" in model:
        model["epochs"] = model.pop("iter")
    # The first releases had only skip-gram with hierarchical softmax, and so no settings for the rest.
    model = {"sg": 1, "hs": 1, "negative": 0, "sample": 0, "vector_size": model.get("layer1_size")} | model
    return {name: value for name, value in model.items() if name not in {*OBSOLETE, *PARTS}}, wv


def upgrade_phrases(state: State) -> State:
    """Rearrange the attributes of phrases, whose words were UTF-8 bytes."""
    if "connector_words" in state:
        return state
    state = {"scoring": "default", "corpus_word_count": 0, **state}
    state["delimiter"] = delimiter = to_text(state["delimiter"])
    connectors = state.get("common_terms", ())
    connectors = connectors.arguments[0] if isinstance(connectors, Inert) else connectors
    state["connector_words"] = [to_text(word) for word in connectors]
    if "phrasegrams" in state:  # Before gensim 3.7, a phrase's count was kept beside its score.
        state["phrasegrams"] = {
            delimiter.join(map(to_text, words)): score[1] if isinstance(score, tuple) else score
            for words, score in state["phrasegrams"].items()
        }
    else:
        state["vocab"] = {to_text(word): count for word, count in state["vocab"].items()}
    return state
