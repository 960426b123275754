"""What every model promises."""

import copy
import gzip
import json
import pickle

import numpy as np
import pytest
from helpers import assert_same_vectors, topic_purity

from fastw2v import LSA, PPMISVD, FastText, FormatError, GloVe, KeyedVectors, LineSentence, Word2Vec
from fastw2v.cli import main

OPTIONS = {
    Word2Vec: {"sg": 1, "sample": 0},
    FastText: {"sg": 1, "sample": 0, "bucket": 500},
    GloVe: {"epochs": 40},
    PPMISVD: {"sample": 0},
    LSA: {},
}
pytestmark = pytest.mark.parametrize("kind", OPTIONS)


def train(kind, corpus, **changes):
    return kind(corpus, **{"vector_size": 4 if kind is LSA else 18, "workers": 1} | OPTIONS[kind] | changes)


@pytest.mark.parametrize("workers", [1, 5])
def test_it_learns_the_topics(kernel, kind, sentences, workers):
    # GloVe sees only pairs that occur, so it needs some across topics.
    sentences = sentences + np.random.default_rng(0).permutation(np.ravel(sentences[:500])).reshape(-1, 12).tolist()
    model = train(kind, sentences, workers=workers)
    assert isinstance(model.wv, KeyedVectors)
    assert (model.wv.vectors.dtype, model.wv.vectors.shape) == (np.float32, (80, model.vector_size))
    assert (model.corpus_count, model.corpus_total_words) == (2000, 24_000)
    assert model.wv.index_to_key == Word2Vec(sentences, epochs=0).wv.index_to_key
    assert topic_purity(model.wv) == 1


def test_every_input_gives_the_same_bits(kind, sentences, corpus_file, tmp_path):
    (tmp_path / "c.gz").write_bytes(gzip.compress(corpus_file.read_bytes()))
    expected = train(kind, sentences).wv
    for source in (corpus_file, tmp_path / "c.gz", iter(sentences)):
        assert_same_vectors(train(kind, source).wv, expected)
    assert_same_vectors(train(kind, None, corpus_file=corpus_file).wv, expected)


def test_it_survives_saving_and_copying(kind, corpus_file, tmp_path):
    model = train(kind, LineSentence(corpus_file, tokenize=True))
    model.save(tmp_path / "m")
    loaded = [kind.load(tmp_path / "m"), kind.load(tmp_path / "m", mmap="r")]
    for other in (*loaded, copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert_same_vectors(other.wv, model.wv)
        assert other.settings == model.settings
        assert other.tokenize("A1, b2") == ["a1", "b2"]
    assert_same_vectors(KeyedVectors.load(tmp_path / "m"), model.wv)
    with pytest.raises(FormatError, match=f"{kind.__name__}.load"):
        (GloVe if kind is LSA else LSA).load(tmp_path / "m")


def test_tiny_and_bad_input(kind):
    assert np.isfinite(train(kind, [["a", "b"], ["c"], []], min_count=1, vector_size=50).wv.vectors).all()
    with pytest.raises(RuntimeError, match="vocabulary is empty"):
        train(kind, [["rare"]])
    with pytest.raises(TypeError, match="Split it"):
        train(kind, ["a sentence"])
    with pytest.raises(ValueError, match="vector_size"):
        train(kind, [["a", "b"]], vector_size=0)


def test_command_line(kind, corpus_file, tmp_path, capsys):
    options = [word for name, value in OPTIONS[kind].items() for word in (f"--{name}", str(value))]
    command = ["train", str(corpus_file), "-o", str(tmp_path / "m"), "--model", kind.__name__, "--workers", "1"]
    assert main([*command, "--vector-size", "4", *options]) == 0
    assert_same_vectors(kind.load(tmp_path / "m").wv, train(kind, corpus_file, vector_size=4).wv)
    capsys.readouterr()
    assert main(["info", str(tmp_path / "m"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["kind"] == kind.__name__
    assert main([*command, "--bucket", "9", "--x-max", "9"]) == 1
    assert "has no" in capsys.readouterr().err
