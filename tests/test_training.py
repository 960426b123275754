"""Word2Vec as users call it."""

import io
import logging
import math

import numpy as np
import pytest
from gensim.models import Word2Vec as Gensim
from helpers import assert_same_vectors, run_python, topic_purity, topic_sentences

from fastw2v import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP, CallbackAny2Vec, DivergenceError, LineSentence, Word2Vec
from fastw2v.corpus.sources import encode
from fastw2v.support.rows import randomize
from fastw2v.training.plans import busiest, copy_plan, text_shares
from fastw2v.training.settings import Settings

MODES = [
    {"sg": sg, **objective}
    for sg in (0, 1)
    for objective in ({}, {"per_pair": True}, {"hs": 1, "negative": 0}, {"hs": 1}, {"softmax": True}, {"negative": 20})
]


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_every_mode_learns_and_repeats_to_the_bit(kernel, sentences, mode):
    model, again, other = (Word2Vec(sentences, vector_size=20, sample=0, workers=1, seed=s, **mode) for s in (1, 1, 2))
    assert topic_purity(model.wv) == 1
    assert len(model.loss_history) == 5
    assert model.loss_history[-1] < model.loss_history[0]
    assert_same_vectors(model.wv, again.wv)
    assert not np.array_equal(model.wv.vectors, other.wv.vectors)


def test_every_route_gives_the_same_model(sentences, corpus_file):
    expected = Word2Vec(sentences, workers=1).wv
    with open(corpus_file) as lines:
        for source in (corpus_file, LineSentence(corpus_file), map(str.split, lines), np.array(sentences)):
            assert_same_vectors(Word2Vec(source, workers=1).wv, expected)
    assert_same_vectors(Word2Vec(corpus_file=corpus_file, workers=1, reread=True).wv, expected)
    for source in (sentences, iter(sentences)):
        model = Word2Vec(workers=1)
        model.build_vocab(source)
        model.train(source)
        assert_same_vectors(model.wv, expected)


@pytest.mark.parametrize(
    "options",
    [
        {"min_count": 0},
        {"min_count": 3},
        {"min_count": 1, "max_final_vocab": 25},
        {"min_count": 2, "sorted_vocab": 0},
        {"min_count": 2, "trim_rule": lambda w, *_: {"1": RULE_DISCARD, "9": RULE_KEEP}.get(w[0], RULE_DEFAULT)},
    ],
)
def test_vocabulary_and_starting_vectors_are_gensims(options):
    rows = np.random.default_rng(0).zipf(1.3, (80, 9)).astype(str).tolist()
    ours, theirs = Word2Vec(**options), Gensim(**{k: v for k, v in options.items() if k != "trim_rule"})
    for update, part in enumerate([rows[:40], rows[40:]]):
        for model in (ours, theirs):
            model.build_vocab(part, update=bool(update), trim_rule=options.get("trim_rule"))
        if not update or not options["min_count"]:  # gensim forgets the counts under min_count.
            assert ours.wv.index_to_key == theirs.wv.index_to_key
            assert ours.wv.expandos["count"].tolist() == theirs.wv.expandos["count"].tolist()
        assert (ours.corpus_count, ours.corpus_total_words) == (theirs.corpus_count, theirs.corpus_total_words)
        if not update:
            np.testing.assert_allclose(ours.wv.vectors, theirs.wv.vectors, atol=1e-8)
            assert not ours.syn1neg.any()


@pytest.mark.parametrize("workers", [1, 3, 32, -1])
@pytest.mark.parametrize("reread", [False, True])
def test_every_token_of_a_long_line_is_trained_once_an_epoch(tmp_path, monkeypatch, workers, reread):
    monkeypatch.setattr("fastw2v.support.tuning.TEXT_BLOCK", 9000)
    monkeypatch.setattr("fastw2v.support.tuning.SEGMENT_IDS", 5000)
    words = [f"w{i}" for i in range(35_000)]
    (tmp_path / "line").write_text(" ".join(words))
    for source in ([words], tmp_path / "line"):
        model = Word2Vec(min_count=1, sample=0, vector_size=4, workers=workers, reread=reread, sg=1)
        model.build_vocab(source)
        before = model.wv.vectors.copy()
        assert model.train(source, epochs=2) == (70_000, 70_000)
        assert (model.wv.vectors != before).any(1).all()


def test_reread_sees_new_data_each_epoch(sentences):
    class Walks:
        passes = 0

        def __iter__(self):
            self.passes += 1
            return iter(sentences)

    once, each = Walks(), Walks()
    Word2Vec(once, epochs=3)
    Word2Vec(each, epochs=3, reread=True)
    assert (once.passes, each.passes) == (1, 4)
    with pytest.raises(TypeError, match="read again"):
        Word2Vec(iter(sentences), reread=True)


@pytest.mark.parametrize("mode", [{"sg": 1}, {"sg": 1, "per_pair": True}, {"sg": 0}, {"sg": 1, "hs": 1}], ids=str)
@pytest.mark.parametrize("sample", [0, 1e-3])
def test_twelve_keys_wide_window_many_workers(mode, sample):
    rows = topic_sentences(1500, words=6, length=100, topics="ab")
    model = Word2Vec(rows, window=40, alpha=0.05, workers=32, vector_size=32, epochs=2, sample=sample, **mode)
    assert np.abs(model.wv.vectors).max() < 20
    assert topic_purity(model.wv) == 1 or (not mode["sg"] and not sample and model.loss_history[-1] < 2.5)


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_divergence_names_alpha(sentences, mode):
    with pytest.raises(DivergenceError, match="alpha=1000"):
        Word2Vec(sentences, alpha=1000, **mode)


@pytest.mark.parametrize(
    ("name", "values"),
    {
        "vector_size": [0, -1, 2.5, "100", None, 10**9],
        "window": [0, -1, (0, 0), (1, 2, 3), (-1, 2), "5"],
        "alpha": [-0.1, math.nan, math.inf, None],
        "min_alpha": [-1, math.nan],
        "negative": [-1, 0, 10**6],
        "sample": [-1, math.nan],
        "epochs": [-1, 1.5],
        "workers": [0, -2, 10**6],
        "min_count": [-1, "5"],
        "ns_exponent": [math.nan],
        "seed": [-1, "x"],
        "sg": [2, "yes"],
        "max_final_vocab": [0],
    }.items(),
)
def test_bad_settings_are_named(name, values, sentences):
    for value in values:
        with pytest.raises((ValueError, TypeError), match=name):
            Word2Vec(sentences, **{name: value})


def test_odd_but_valid_settings(sentences):
    model = Word2Vec(
        sentences, seed=None, batch_words=1, min_count=0, sample=None, vector_size=np.int64(8), null_word=1
    )
    assert model.wv.index_to_key[-1] == "\0"
    assert len(Word2Vec(sentences, min_count=1, max_vocab_size=10).wv) <= 10
    assert Word2Vec([["a", "a"]], min_count=1, hs=1, sample=0).wv.index_to_key == ["a"]


def test_nothing_to_train_is_never_silent(model, sentences):
    with pytest.raises(RuntimeError, match="min_count=5"):
        Word2Vec([["too", "rare"]])
    with pytest.raises(RuntimeError, match="build_vocab"):
        Word2Vec().train(sentences)
    with pytest.raises(ValueError, match="only once"):
        model.train(iter([]))
    with pytest.warns(UserWarning, match="nothing was trained"):
        assert model.train([["unknown", "words"]], epochs=1) == (0, 2)
    with pytest.warns(UserWarning, match="sample=0"):
        Word2Vec([["a", "b"]], min_count=1, sample=1e-9)


def test_loss_starts_at_chance_and_ignores_the_worker_count():
    rows = np.random.default_rng(0).integers(5000, size=(3000, 20))
    still = Word2Vec(rows, sg=1, alpha=0, min_alpha=0, epochs=1)
    assert still.loss_history == pytest.approx([6 * math.log(2)], rel=1e-3)
    losses = [Word2Vec(rows, sg=1, workers=n, compute_loss=True).get_latest_training_loss() for n in (1, 2, 8)]
    assert losses == pytest.approx([losses[0]] * 3, rel=0.01)


def test_loss_does_not_stall_at_float32s_limit():
    rows = np.random.default_rng(0).integers(50_000, size=(2500, 100))
    model = Word2Vec(
        rows, sg=1, alpha=0, min_alpha=0, window=None, vector_size=1, epochs=2, min_count=1, sample=0, output_start=0
    )
    assert model.get_latest_training_loss() == pytest.approx(2 * 2500 * 9900 * 6 * math.log(2), rel=1e-4)
    assert model.get_latest_training_loss() > 2**27


def test_learning_rate_falls_over_all_epochs(sentences):
    seen = []

    class Watch(CallbackAny2Vec):
        def on_epoch_end(self, model):
            seen.append(model.min_alpha_yet_reached)

    Word2Vec(sentences, alpha=0.05, min_alpha=0.01, epochs=4, callbacks=[Watch()])
    assert seen == pytest.approx([0.04, 0.03, 0.02, 0.01])


def test_one_sided_window_predicts_what_comes_next():
    rows = (np.arange(4) + np.random.default_rng(0).integers(30, size=(4000, 1))) % 30
    for window, shift in [((1, 0), 1), ((0, 1), -1)]:
        model = Word2Vec(rows, window=window, sg=1, sample=0, vector_size=24, ns_exponent=-0.5)
        found = [model.output_vectors.most_similar(model.wv[item], topn=1)[0][0] for item in range(30)]
        assert found == [(item + shift) % 30 for item in range(30)]


def test_progress_only_on_a_terminal(sentences, capsys, caplog, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr("fastw2v.support.tuning.PROGRESS_DELAY", 0)
    with caplog.at_level(logging.INFO, "fastw2v"):
        Word2Vec(sentences)
    assert capsys.readouterr() == ("", "")
    assert "epoch 5 of 5" in caplog.text
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    Word2Vec(sentences)
    assert all(part in terminal.getvalue() for part in ("words/s", "loss", "100%", "<00:00"))


def test_import_is_light():
    result = run_python("import fastw2v, sys; print({'scipy', 'smart_open', 'tqdm', 'gensim'} & set(sys.modules))")
    assert result.stdout == "set()\n"


@pytest.mark.parametrize("workers", [2, 8, 64])
@pytest.mark.parametrize("mode", [{"sg": 1}, {}, {"hs": 1, "negative": 0}], ids=str)
def test_many_workers_with_copies_of_every_row(workers, mode, monkeypatch):
    rng = np.random.default_rng(0)
    ids = rng.integers(3, size=(30_000, 1)) * 4 + rng.integers(4, size=(30_000, 40))
    settings = {"vector_size": 16, "sample": 0, "alpha": 0.05, "epochs": 2} | mode
    alone = Word2Vec(ids, workers=1, **settings)
    monkeypatch.setattr("fastw2v.support.tuning.COPY_VISITS", 100)
    model = Word2Vec(ids, workers=workers, **settings)
    assert model.loss_history[-1] == pytest.approx(alone.loss_history[-1], rel=0.03)
    assert all(near // 4 == key // 4 for key in range(12) for near, _ in model.wv.most_similar(key, topn=3))


def test_only_rows_that_can_afford_it_are_copied():
    shares = 0.05 / np.arange(1, 5000)
    plans = [copy_plan(Settings(workers=n), shares, None, ids) for n, ids in ((2, 10**4), (8, 10**9), (64, 10**9))]
    assert [len(plan.copied[0]) for plan in plans] == [0, 193, 18]
    assert copy_plan(Settings(workers=1), shares, None, 10**9).copied == (range(0),) * 3
    assert not copy_plan(Settings(workers=2), shares[::-1], None, 10**7).copied[0]  # sorted_vocab=0


@pytest.mark.parametrize("size", [99, 100])
def test_threads_draw_the_starting_vectors_that_one_generator_would(size):
    rows = np.empty((30_000, size), np.float32)
    randomize(rows, 7, workers=5)
    np.testing.assert_array_equal(rows, (np.random.default_rng(7).random(rows.shape, np.float32) * 2 - 1) / size)


def test_copies_follow_the_corpus_that_is_trained_and_not_the_models_counts(model):
    second, third = model.wv.index_to_key[1:3]
    corpus = encode([[third, "unknown", second, third]])
    lookup = corpus.lookup(np.array([0, 2]), np.array([2, 1]), 0.5)
    assert busiest(*text_shares(corpus, lookup)).tolist() == [0, 0.1, 0.2]
