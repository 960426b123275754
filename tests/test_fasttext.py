"""FastText against NumPy, gensim, and files that Facebook's tool wrote."""

import copy
import io

import numpy as np
import pytest
import reference
from gensim.models import fasttext as gensim
from gensim.test.utils import datapath
from helpers import assert_same_vectors, damaged_copies, topic_purity, topic_sentences
from test_kernel import KEEP_ALL, WORDS, make, shape, stream

from fastw2v import FastText, FormatError, KeyedVectors, load_facebook_model, load_facebook_vectors, save_facebook_model
from fastw2v.vectors.bags import NGrams

UNSEEN = ["a1x", "котёнок", "猫", "é", "😀😀", "x" * 40]


@pytest.fixture
def model(sentences):
    return FastText([*sentences, ["кот", "é猫"] * 9], vector_size=20, bucket=999, min_n=1, sg=1, workers=1, sample=0)


@pytest.mark.parametrize(("min_n", "max_n"), [(3, 6), (1, 2), (5, 5), (4, 3)])
def test_buckets_are_gensims(min_n, max_n):
    starts, rows = NGrams(min_n, max_n, 2_000_000).rows_of([*UNSEEN, ""])
    for word, found in zip([*UNSEEN, ""], np.split(rows, starts[1:-1])):
        assert sorted(found) == sorted(gensim.ft_ngram_hashes(word, min_n, max_n, 2_000_000))


@pytest.mark.parametrize("size", [1, 17, 150])
@pytest.mark.parametrize("mode", [{}, {"skipgram": False}, {"skipgram": False, "mean": False}, {"hs": True}], ids=str)
def test_steps_match_numpy(kernel, size, mode):
    rng = np.random.default_rng(size)
    bags = [rng.integers(WORDS, size=length).tolist() for length in rng.integers(1, 6, WORDS)]
    arrays = {"bag_starts": np.cumsum([0, *map(len, bags)]), "bags": np.concatenate(bags, dtype=np.int32)}
    trainer, matrices, options = make(kernel, size, rng, **arrays, **mode)
    sentences, noise = [rng.integers(WORDS, size=length).tolist() for length in (15, 1, 4)], np.zeros(999, np.uint32)
    trainer.draw_noise(noise, 7, shape())
    model = reference.Model(*matrices, options["links"], noise, 5, False, 0.01)
    for context, centre in reference.examples(sentences, 4, 4):
        if options["skipgram"]:
            hidden = model.inputs[bags[centre]].mean(0, keepdims=True)
            before = hidden.copy()
            for word in context:
                model.predict(hidden, [0], word, None)
            np.add.at(model.inputs, bags[centre], hidden - before)
        else:
            model.cbow([row for word in context for row in bags[word]], centre, options["mean"], None)
    assert trainer.train(stream(sentences), KEEP_ALL, 0, 23, 7, 0.01, 0.01, shape())[2] == pytest.approx(
        model.loss, rel=1e-4
    )
    np.testing.assert_allclose(matrices, [model.inputs, model.outputs, model.nodes], atol=1e-4)


def assert_like(ours, theirs):
    words = [*theirs.index_to_key[1:], *UNSEEN]
    np.testing.assert_allclose(ours[words], theirs[words], atol=1e-5)


@pytest.mark.parametrize("name", ["lee_fasttext_new", "crime-and-punishment", "toy-model"])
def test_facebooks_files_open_and_are_written_back(name, tmp_path):
    path = datapath(f"{name}.bin")
    model = load_facebook_model(path)
    save_facebook_model(model, tmp_path / "again.bin")
    theirs = gensim.load_facebook_vectors(path)
    known = [word for word in theirs.index_to_key if word != "</s>"] + UNSEEN
    for wv in (model.wv, load_facebook_vectors(path), gensim.load_facebook_vectors(str(tmp_path / "again.bin"))):
        np.testing.assert_allclose(wv[known], theirs[known], atol=1e-5)
    model.sample = 0
    assert model.train([known[:50]], epochs=1)[1] == len(known[:50])


def test_unseen_words_work_in_every_query(model, tmp_path):
    save_facebook_model(model, tmp_path / "m.bin")
    ours, theirs = model.wv, gensim.load_facebook_vectors(str(tmp_path / "m.bin"))
    assert_like(ours, theirs)
    for call in ("most_similar(['a1x', 'b1'], ['кота'])", "most_similar('a1x')", "most_similar_cosmul('a1x')"):
        assert dict(eval(f"ours.{call}")) == pytest.approx(dict(eval(f"theirs.{call}")), abs=1e-5)
    assert ours.n_similarity(["a1x"], ["a2", "b1y"]) == pytest.approx(theirs.n_similarity(["a1x"], ["a2", "b1y"]))
    assert [ours.index_to_key[row] for row in ours.most_similar_batch(["a1x"])[0][0]] == list(
        dict(ours.most_similar("a1x"))
    )
    np.testing.assert_array_equal(ours.vectors_for_all(["a1", "a1x"]).vectors, ours[["a1", "a1x"]])
    model.save(tmp_path / "m")
    assert_like(KeyedVectors.load(tmp_path / "m", mmap="r"), theirs)
    assert_like(ours.subset(ours.index_to_key[::-1]), theirs)


def test_hierarchical_softmax_keeps_its_nodes(sentences, tmp_path):
    model = FastText(sentences, hs=1, negative=0, bucket=99, vector_size=8, sample=0)
    save_facebook_model(model, tmp_path / "m.bin")
    assert load_facebook_model(tmp_path / "m.bin").predict_output_word(["a1"]) == model.predict_output_word(["a1"])


def test_gensims_fasttext_opens(sentences, tmp_path):
    theirs = gensim.FastText(sentences, vector_size=8, bucket=300, epochs=1)
    theirs.save(str(tmp_path / "m"), sep_limit=0)
    model = FastText.load(tmp_path / "m")
    assert_like(model.wv, theirs.wv)
    assert model.train(sentences, epochs=1)[1] == 18_000


def test_updates_edits_locks_and_resuming(model, sentences, tmp_path):
    model.save(tmp_path / "m")
    loaded = FastText.load(tmp_path / "m", mmap="r")
    for each in (model, loaded):
        each.wv["a1"] = np.full(20, 0.25)
        each.freeze(["a1"])
        each.wv.remove("b1")
        each.train(topic_sentences(topics="ax"), update=True)
    assert_same_vectors(loaded.wv, model.wv)
    assert model.wv["a1"].tolist() == [0.25] * 20
    assert topic_purity(model.wv.subset([key for key in model.wv.index_to_key if key[0] in "cx"])) == 1
    save_facebook_model(copy.deepcopy(model), tmp_path / "m.bin")
    np.testing.assert_allclose(load_facebook_vectors(tmp_path / "m.bin").vectors, model.wv.vectors, atol=1e-4)


def test_writes_into_either_side_carry_into_training(model, sentences):
    wv = model.wv
    row = wv.get_index("a1")
    wv.vectors_vocab[row] = 3
    wv.vectors[wv.get_index("b1")] = 0.5
    model.train(sentences, epochs=1, start_alpha=0, end_alpha=0)
    assert wv.vectors_vocab[row].tolist() == [3] * 20
    assert wv["b1"] == pytest.approx(0.5, abs=1e-4)


def test_without_ngrams_and_with_integers(sentences):
    wv = FastText(sentences, max_n=0, epochs=1).wv
    assert (wv.bucket, "a1x" in wv) == (0, False)
    with pytest.raises(TypeError, match="strings"):
        FastText([[1, 2]], min_count=1, bucket=9)


@pytest.mark.filterwarnings("ignore")
def test_damaged_files_give_an_error_or_a_model():
    save_facebook_model(FastText([["ab", "cd"]], min_count=1, vector_size=2, bucket=3), file := io.BytesIO())
    refused = 0
    for data in damaged_copies(file.getvalue(), np.random.default_rng(0), 500):
        try:
            assert load_facebook_model(io.BytesIO(data)).wv["ab"].shape == (2,)
        except FormatError:
            refused += 1
    assert refused >= 500
