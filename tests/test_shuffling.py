"""Each epoch visits every sentence once and whole, in an order that depends only on the seed."""

from itertools import pairwise

import numpy as np
import pytest
from helpers import assert_same_vectors, topic_purity
from test_kernel import KEEP_ALL, WORDS, make, random_rows, shape, stream
from test_kernel_documents import documents_of

from fastw2v import Word2Vec, presets
from fastw2v._native.kernel.records import Inputs, Objective
from fastw2v.cli import main
from fastw2v.corpus.sources import encode
from fastw2v.training.plans import visiting_order
from fastw2v.training.settings import Settings


@pytest.fixture(params=["memory", "disk"])
def place(request, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.SHUFFLE_BLOCK", 256)
    monkeypatch.setattr("fastw2v.support.tuning.SHUFFLE_GROUP", 8)
    if request.param == "disk":
        monkeypatch.setattr("fastw2v.support.tuning.SPILL_BYTES", 0)
    return request.param


def shuffled(kernel, sentences, seed=1, epoch=0, **options):
    order = visiting_order(Settings(), encode(sentences), seed, epoch)
    return make(kernel, 4, np.random.default_rng(0), order=order, **options)[0], stream(sentences)


@pytest.mark.parametrize("seed", range(8))
def test_every_word_is_visited_once_with_its_whole_window(kernel, place, seed):
    rng = np.random.default_rng(seed)
    lengths = rng.choice([0, 1, 3, 40, 1023, 1024, 5000], rng.integers(1, 200), p=[0.2] * 4 + [0.08, 0.08, 0.04])
    sentences, lookup = [rng.integers(WORDS, size=length).tolist() for length in lengths], KEEP_ALL.copy()
    lookup[1:, 1] = rng.choice([0, 2**29, 2**31], WORDS)
    trainer, ids = shuffled(kernel, sentences, seed, hs=True, negative=0)
    cuts = list(pairwise([0, *sorted(rng.integers(len(ids), size=9)), len(ids)]))
    spans = [span for cut in cuts for span in trainer.visited(ids, *cut, seed)]
    assert spans == trainer.visited(ids, 0, len(ids), seed)
    assert sorted(at for span in spans for at in range(*span)) == list(range(len(ids)))
    assert all(start == 0 or ids[start - 1] == -1 or -1 not in ids[start - 1024 : start] for start, _ in spans)
    in_order = make(kernel, 4, np.random.default_rng(0), hs=True, negative=0)[0]
    totals = np.sum([trainer.train(ids, lookup, *cut, seed, 0, 0, shape())[:3] for cut in cuts], 0)
    assert totals == pytest.approx(in_order.train(ids, lookup, 0, len(ids), seed, 0, 0, shape())[:3], rel=1e-5)


def test_the_order_is_well_mixed_and_new_for_each_seed_and_epoch(kernel, place):
    orders = []
    for seed, epoch in [(1, 0), (1, 1), (2, 0)]:
        trainer, ids = shuffled(kernel, [[1] * 7] * 8192, seed, epoch)
        orders.append(np.array([start for start, _ in trainer.visited(ids, 0, len(ids), seed)]))
        assert np.mean(np.abs(np.diff(orders[-1])) == 8) < 0.02
    assert np.abs(np.corrcoef([np.arange(8192), *orders]) - np.eye(4)).max() < 0.2
    blocks = np.unique(orders[0][:256] // 256)
    assert len(blocks) == 8 if place == "disk" else len(blocks) > 100
    assert np.ptp(blocks) > 100


def test_shuffled_sentences_keep_their_tags(kernel, place):
    rng = np.random.default_rng(0)
    sentences, start = (
        [rng.integers(WORDS, size=n).tolist() for n in rng.integers(9, size=300)],
        random_rows(rng, 4, 300),
    )
    results, options = [], {"frozen": [Inputs, Objective], "hs": True, "negative": 0}
    for order in (None, visiting_order(Settings(), encode(sentences), 1, 0)):
        documents, ids = documents_of(start.copy(), sentences, [[i] for i in range(300)]), stream(sentences)
        trainer = make(kernel, 4, np.random.default_rng(0), documents=documents, order=order, **options)[0]
        trainer.train(ids, KEEP_ALL, 0, len(ids), 1, 0.1, 0.1, shape())
        results.append(documents.rows)
    assert (results[0] != start).any()
    np.testing.assert_array_equal(*results)


def test_a_sorted_corpus_trains_as_a_mixed_one_unless_shuffling_is_off(sentences, place):
    settings = {"sg": 1, "sample": 0, "workers": 1, "vector_size": 20}
    mixed, ordered = Word2Vec(sentences, **settings), sorted(sentences)
    model, again, given = (Word2Vec(ordered, shuffle=shuffle, **settings) for shuffle in (True, True, False))
    assert_same_vectors(model.wv, again.wv)
    assert topic_purity(model.wv) == 1
    gaps = [abs(each.loss_history[1] - mixed.loss_history[1]) for each in (model, given)]
    assert gaps[0] < gaps[1] / 2


@pytest.mark.parametrize("size", [10, 300])
def test_only_untrained_outputs_get_a_random_start(sentences, size):
    still = {"alpha": 0, "min_alpha": 0, "epochs": 1, "vector_size": size, "hs": 1}
    model = Word2Vec(sentences, output_start=0.5, **still)
    before = np.array([model.syn1neg, model.syn1])
    assert np.linalg.norm(before, axis=2).mean(1) == pytest.approx([0.5, 0.5], rel=0.05)
    model.seed = 2
    model.train(sentences)
    np.testing.assert_array_equal([model.syn1neg, model.syn1], before)
    for classic in ({"output_start": 0}, {"per_pair": True}):
        assert not Word2Vec(sentences, **still | classic).syn1neg.any()


@pytest.mark.parametrize("name", ["QUICK", "TEXT"])
def test_a_preset_is_plain_settings_that_options_override(name, corpus_file, tmp_path):
    options = ["--preset", name.lower(), "--sample", "0", "--workers", "1", "--shuffle", "0"]
    assert main(["train", str(corpus_file), "-o", str(tmp_path / "m"), *options]) == 0
    expected = Word2Vec(corpus_file, **getattr(presets, name) | {"sample": 0, "workers": 1, "shuffle": False})
    assert_same_vectors(Word2Vec.load(tmp_path / "m").wv, expected.wv)
    assert main(["train", str(corpus_file), "-o", str(tmp_path / "m"), "--model", "glove", *options[:2]]) == 1
