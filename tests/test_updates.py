"""Going on from a trained model: new words, warm starts, frozen keys, callbacks and probabilities."""

import copy

import numpy as np
import pytest
from helpers import assert_same_vectors, topic_purity, topic_sentences

from fastw2v import CallbackAny2Vec, KeyedVectors, Word2Vec

OBJECTIVES = [{}, {"hs": 1, "negative": 0}, {"softmax": True}]


@pytest.mark.parametrize("objective", OBJECTIVES, ids=str)
def test_update_adds_words_and_keeps_what_was_learnt(sentences, objective, tmp_path):
    model = Word2Vec(sentences, vector_size=20, sg=1, sample=0, workers=1, **objective)
    old, new = copy.deepcopy(model), topic_sentences(topics="axy", count=3000)
    stepwise = copy.deepcopy(model)
    stepwise.build_vocab(new, update=True)
    np.testing.assert_array_equal(stepwise.wv.vectors[:80], old.wv.vectors)
    if objective.get("hs"):
        chances = stepwise.predict_output_word(["b1"], topn=120)
        assert sum(chance for word, chance in chances if word[0] == "b") > 0.45
    stepwise.train(new)
    model.train(iter(new), update=True)
    assert_same_vectors(model.wv, stepwise.wv)
    assert model.wv.index_to_key[:80] == old.wv.index_to_key
    assert (len(model.wv), topic_purity(model.wv)) == (120, 1)
    model.wv.save_word2vec_format(tmp_path / "v.txt")
    assert_same_vectors(KeyedVectors.load_word2vec_format(tmp_path / "v.txt"), model.wv)


@pytest.mark.parametrize("sg", [0, 1])
def test_warm_start_and_frozen_keys(sentences, model, sg):
    start = {"a1": np.full(20, 0.1), "b1": np.full(20, -0.1), "unused": np.zeros(20)}
    assert_same_vectors(Word2Vec(sentences, vector_size=20, epochs=0, initial_vectors=model.wv).wv, model.wv)
    model.sg = sg
    assert model.warm_start(start, freeze=True) == 2
    model.freeze(["b1"], False)
    before = model.wv.vectors.copy()
    model.train([*sentences, ["a1", "new"] * 9], update=True)
    assert [model.wv.index_to_key[row] for row in np.flatnonzero((model.wv.vectors[:80] == before).all(1))] == ["a1"]
    with pytest.raises(ValueError, match="shape"):
        model.warm_start({"a1": np.zeros(7)})
    with pytest.raises(ValueError, match="no key"):
        model.warm_start({"other": np.zeros(20)})


def test_intersect_word2vec_format(model, sentences, tmp_path):
    (tmp_path / "v.txt").write_text(f"2 20\nother{' 1' * 20}\na1{' 0.25' * 20}\n")
    model.wv.intersect_word2vec_format(tmp_path / "v.txt")
    model.train(sentences)
    assert model.wv["a1"].tolist() == [0.25] * 20
    assert "other" not in model.wv


def test_outputs_follow_removed_added_and_sorted_rows(model, sentences):
    outputs = dict(zip(model.wv.index_to_key, model.syn1neg.copy()))
    model.wv.remove(["a1", "b2"])
    model.wv["extra"] = np.ones(20)
    model.wv.set_vecattr("c3", "count", 10**6)
    model.wv.sort_by_descending_frequency()
    np.testing.assert_array_equal(model.syn1neg, [outputs.get(key, np.zeros(20)) for key in model.wv.index_to_key])
    assert model.train(sentences, epochs=1)[1] == 18_000


def test_callbacks_run_in_order_and_can_stop(sentences):
    events = []

    class Stopper(CallbackAny2Vec):
        def on_train_begin(self, model):
            events.append("begin")

        def on_epoch_begin(self, model):
            events.append(len(model.loss_history))

        def on_epoch_end(self, model):
            model.stop_training = len(model.loss_history) == 2

        def on_train_end(self, model):
            events.append("end")

    model = Word2Vec(sentences, callbacks=[Stopper()], workers=1)
    assert events == ["begin", 0, 1, "end"]
    model.resume(sentences)
    assert_same_vectors(model.wv, Word2Vec(sentences, workers=1).wv)


def test_a_callback_may_query_write_and_rebind(sentences):
    class Meddler(CallbackAny2Vec):
        def on_epoch_end(self, model):
            vectors = model.wv.vectors / np.linalg.norm(model.wv.vectors, axis=1, keepdims=True)
            assert model.wv.most_similar("a1", topn=None) == pytest.approx(
                vectors @ vectors[model.wv.get_index("a1")], abs=1e-5
            )
            model.wv.vectors = model.wv.vectors.astype(np.float64)
            model.wv.vectors[0] = 0.5
            self.last = model.wv.vectors.copy()

    meddler = Meddler()
    model = Word2Vec(sentences, callbacks=[meddler], vector_size=20, sample=0, sg=1)
    np.testing.assert_array_equal(model.wv.vectors, meddler.last)
    assert model.loss_history[-1] < model.loss_history[0]


@pytest.mark.parametrize("objective", OBJECTIVES[1:], ids=str)
@pytest.mark.parametrize("sg", [0, 1])
def test_score_and_predictions_are_one_distribution(sentences, objective, sg):
    model = Word2Vec(sentences, vector_size=20, sg=sg, window=(1, 0), sample=0, **objective)
    before = model.wv.vectors.copy()
    chances = dict(model.predict_output_word(["a1", "unknown"], topn=80))
    scores = model.score([["a1", "unknown", word] for word in chances])
    assert sum(chances.values()) == pytest.approx(1)
    np.testing.assert_allclose(np.exp(scores), list(chances.values()), rtol=1e-3)
    assert next(iter(chances))[0] == "a"
    assert model.score([[], ["a1"], ["a1", "a2"]], total_sentences=2).tolist() == [0, 0]
    np.testing.assert_array_equal(model.wv.vectors, before)


def test_negative_sampling_predicts_but_does_not_score(model):
    logits = model.syn1neg @ model.wv[["a1", "a2"]].mean(0)
    assert model.predict_output_word(["a1", "a2"])[0][1] == pytest.approx(np.exp(logits).max() / np.exp(logits).sum())
    assert model.predict_output_word(["unknown"]) is None
    with pytest.raises(RuntimeError, match="hs=1"):
        model.score([["a1"]])
    model.init_weights()
    with pytest.raises(RuntimeError, match="untrained"):
        model.predict_output_word(["a1"])


def test_softmax_refuses_a_large_vocabulary():
    with pytest.raises(ValueError, match=r"50,000 words.*negative.*hs=1"):
        Word2Vec(np.arange(50_001)[None], min_count=1, softmax=True)


def test_reset_from_and_raw_vocab(model, sentences):
    other = Word2Vec(vector_size=8, hs=1)
    other.reset_from(model)
    assert other.wv.index_to_key == model.wv.index_to_key
    assert other.syn1.shape == other.syn1neg.shape == other.wv.vectors.shape == (80, 8)
    other.build_vocab([["a", "b", "a"]], keep_raw_vocab=True, min_count=2)
    assert (other.raw_vocab, other.wv.index_to_key) == ({"a": 2, "b": 1}, ["a"])
    assert other.estimate_memory(1000)["vectors"] == 1000 * 16 * 4
