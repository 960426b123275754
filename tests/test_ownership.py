"""Arrays stay current, edits keep the parts of a model in step, and work follows the size of the job."""

import copy
import inspect
import os
import pickle
import re
import signal
import threading
import tracemalloc
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_same_vectors, linux_only, topic_purity
from reference import tree_path

import fastw2v
from fastw2v import CallbackAny2Vec, DivergenceError, FastText, KeyedVectors, Word2Vec, save_facebook_model
from fastw2v.corpus.sampling import Noise
from fastw2v.training.run import Run
from fastw2v.vectors.table import Table

KINDS = {Word2Vec: {}, FastText: {"bucket": 200}}


def during_an_epoch(monkeypatch, action):
    """Call `action` once, between two chunks of the first epoch, while the kernel has the matrices."""
    monkeypatch.setattr("fastw2v.support.tuning.SMALLEST_CHUNK", 100)
    record, waiting = Run._record, [action]

    def recording(*arguments):
        if waiting:
            waiting.pop()()
        return record(*arguments)

    monkeypatch.setattr(Run, "_record", recording)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [1, 16, 100])
@pytest.mark.parametrize("length", [2, 1500], ids=["short", "long"])
def test_a_held_array_is_current(kind, size, length, sentences):
    options = {"vector_size": size, "workers": 1, "sample": 0, "epochs": 2} | KINDS[kind]
    model, unwatched = kind(sentences, **options), kind(sentences, **options)
    held, outputs, row, seen = model.wv.vectors, model.syn1neg, model.wv["a1"], []

    class Watch(CallbackAny2Vec):
        def on_epoch_end(self, model):
            seen.append(held.copy())
            np.testing.assert_array_equal(held, model.wv[model.wv.index_to_key])

    model.train(sentences[:length], callbacks=[Watch()])
    unwatched.train(sentences[:length])
    assert model.wv.vectors is held
    assert held.flags.c_contiguous
    assert not np.array_equal(*seen)
    np.testing.assert_array_equal([held, outputs], [unwatched.wv.vectors, unwatched.syn1neg])
    np.testing.assert_array_equal(row, unwatched.wv["a1"])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("held", [False, True])
def test_keys_added_during_an_epoch_cost_it_nothing(kind, held, sentences, monkeypatch):
    options = {"vector_size": 20, "workers": 1, "sample": 0, "epochs": 1, "hs": 1} | KINDS[kind]
    monkeypatch.setattr("fastw2v.support.tuning.SMALLEST_CHUNK", 100)
    model, undisturbed = kind(sentences, **options), kind(sentences, **options)
    undisturbed.train(sentences)

    def meddle():
        model.wv.add_vectors([f"new{i}" for i in range(500)], np.ones((500, 20)))
        assert len(model.syn1) == 580
        with pytest.raises(RuntimeError, match="during an epoch"):
            model.wv.remove("a1")

    assert not held or len(model.wv.vectors)
    during_an_epoch(monkeypatch, meddle)
    assert model.train(sentences) == (18_000, 18_000)
    np.testing.assert_array_equal(model.wv.vectors, np.vstack([undisturbed.wv.vectors, np.ones((500, 20))]))
    np.testing.assert_array_equal(model.syn1neg[:80], undisturbed.syn1neg)


def test_a_thread_may_add_and_query_all_through_a_run(sentences):
    model, done = Word2Vec(sentences, vector_size=20, sg=1, sample=0), threading.Event()
    added = []

    def add():
        while not done.wait(0.0002):
            added.append(f"new{len(added)}")
            model.wv[added[-1]] = np.full(20, len(added))
            model.wv.most_similar("a1")

    (thread := threading.Thread(target=add)).start()
    try:
        assert model.train(sentences, epochs=40) == (720_000, 720_000)
    finally:
        done.set()
        thread.join()
    assert model.wv[added][:, 0].tolist() == list(range(1, len(added) + 1))


def test_a_second_call_is_refused_while_the_first_still_reads(model, sentences):
    def reading():
        with pytest.raises(RuntimeError, match="already training"):
            model.train(sentences)
        yield from sentences

    assert model.train(reading(), epochs=1)[1] == 18_000


@pytest.mark.parametrize("seed", range(12))
def test_a_tree_follows_removed_added_and_sorted_keys(sentences, seed, tmp_path):
    rng = np.random.default_rng(seed)
    model = Word2Vec(sentences, vector_size=8, hs=1, negative=0, sg=1, epochs=1, workers=1)

    def paths():
        links = model.outputs.links
        return {key: {(*model.syn1[n], b) for n, b in tree_path(links, row)} for key, row in wv.key_to_index.items()}

    wv = model.wv
    before = paths()
    wv.remove(rng.choice(wv.index_to_key, [0, 1, 40, 79][seed % 4], replace=False))
    wv.add_vectors([f"new{i}" for i in range(seed % 3 * 30)], rng.normal(size=(seed % 3 * 30, 8)))
    wv.expandos["count"] = rng.integers(1, 99, len(wv))
    wv.sort_by_descending_frequency()
    for key, path in paths().items():
        assert {fork for fork in path if any(fork[:-1])} <= before.get(key, set().union(*before.values()))
    chances = [np.prod([0.5 for _ in tree_path(model.outputs.links, row)]) for row in range(len(wv))]
    assert sum(chances) == 1
    model.save(tmp_path / "m")
    np.testing.assert_array_equal(Word2Vec.load(tmp_path / "m").score(sentences[:9]), model.score(sentences[:9]))


def test_sorting_changes_no_probability(sentences):
    model = Word2Vec(sentences, hs=1, sorted_vocab=0, epochs=1)
    before = model.score(sentences[:9])
    model.wv.sort_by_descending_frequency()
    np.testing.assert_array_equal(model.score(sentences[:9]), before)


def test_outputs_stay_with_their_keys_when_wv_is_replaced(model):
    outputs = model.syn1neg.copy()
    model.wv = model.wv.subset(model.wv.index_to_key[::-1])
    np.testing.assert_array_equal(model.syn1neg, outputs[::-1])


def test_a_loop_of_removals_moves_the_matrix_once(wv, monkeypatch):
    moves, take, expected = [], Table.take, wv.subset(wv.index_to_key[1::2])
    monkeypatch.setattr(Table, "take", lambda *arguments: moves.append(1) or take(*arguments))
    for key in wv.index_to_key[::2]:
        assert key in wv
        assert wv[key].any()
        wv.remove(key)
        assert key not in wv
    assert (len(wv), moves) == (350, [])
    for call in (wv.remove, wv.get_vector):
        with pytest.raises(KeyError):
            call("w0")
    np.testing.assert_array_equal(wv[0], expected[0])
    assert_same_vectors(wv, expected)
    assert moves == [1]


@pytest.mark.parametrize("seed", range(6))
def test_updates_reach_the_vocabulary_of_the_whole_history(seed, tmp_path):
    days = np.random.default_rng(seed).zipf(1.3, (8, 30, 6))
    days = days.astype(str).tolist() if seed % 2 else days
    model = Word2Vec(days[0], vector_size=4, hs=1, sample=0)
    for day in days[1:]:
        model.save(tmp_path / "m")
        model = [Word2Vec.load(tmp_path / "m"), pickle.loads(pickle.dumps(model)), model][seed % 3]
        model.train(day, update=True)
    expected = {key: count for key, count in Counter(np.ravel(days).tolist()).items() if count >= 5}
    assert dict(zip(model.wv.index_to_key, model.wv.expandos["count"].tolist())) == expected


def test_past_the_bound_the_rarest_counts_are_forgotten(monkeypatch):
    monkeypatch.setattr("fastw2v.support.limits.MOST_RARE_KEYS", 40)
    model = Word2Vec([[0] * 9 + [1] * 4 + list(range(100, 200))], sample=0)
    for start in range(200, 500, 30):
        model.build_vocab([list(range(start, start + 30))], update=True)
        assert len(model.wv.table.vocabulary.rare.sections()["rare_counts"]) <= 40
    model.build_vocab([[1, *[100] * 4]], update=True)
    assert model.wv.index_to_key == [0, 1]


def test_an_update_does_not_let_in_what_a_cap_kept_out():
    model = Word2Vec([["a"] * 50 + ["b"] * 20 + ["c"] * 9], max_final_vocab=1)
    model.build_vocab([["c"] * 6], update=True)
    assert model.wv.index_to_key == ["a"]


def test_a_short_run_draws_the_same_noise_distribution():
    counts = np.zeros(400_000, np.int64)
    counts[[5, 70, 399_999]] = 16, 81, 1
    table = Noise(counts, 0.75).table(36_000, seed=0)
    assert not table[:, 0].any()
    assert Counter(table[:, 1].tolist()) == pytest.approx({5: 8000, 70: 27_000, 399_999: 1000}, rel=0.1)


def test_small_jobs_copy_no_matrix(tmp_path):
    model = Word2Vec(np.arange(20_000).reshape(-1, 10), vector_size=300, min_count=1, hs=1, epochs=1)
    model.save(tmp_path / "m")
    mapped, size = Word2Vec.load(tmp_path / "m", mmap="r"), model.wv.vectors.nbytes
    tracemalloc.start()
    scores = mapped.score([[1, 2, 3]])
    model.train([[1, 2, 77_777]], update=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size / 3
    np.testing.assert_array_equal(scores, Word2Vec.load(tmp_path / "m").score([[1, 2, 3]]))


def test_a_small_fasttext_update_moves_every_word_that_shares_a_row(sentences):
    model = FastText(sentences, bucket=5000, vector_size=8, sample=0, min_n=2)
    before = model.wv.vectors.copy()
    model.train([["a1", "a2"] * 9])
    shown = model.wv.vectors.copy()
    model.wv.adjust_vectors()
    np.testing.assert_array_equal(shown, model.wv.vectors)
    assert 2 < (shown != before).any(1).sum() < 80


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("locked", [False, True])
def test_checkpoints_change_nothing(kind, locked, sentences, tmp_path, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.SMALLEST_CHUNK", 500)
    plain = kind(sentences, workers=1, vector_size=20, epochs=2, **KINDS[kind])
    if locked:
        plain.wv.vectors_lockf = np.arange(80) % 3 / 2
    checked, saved, save = copy.deepcopy(plain), [], kind.save
    monkeypatch.setattr(kind, "save", lambda *args: save(*args) or saved.append(kind.load(tmp_path / "c")))
    plain.train(sentences)
    checked.train(sentences, checkpoint=tmp_path / "c", checkpoint_every=0)
    assert any(model.position.ids_done for model in saved)
    for model in (checked, *saved):
        model.resume(sentences)
        assert_same_vectors(model.wv, plain.wv)


@linux_only
def test_ctrl_c_saves_a_checkpoint_that_resumes_exactly(sentences, tmp_path, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.SMALLEST_CHUNK", 100)
    whole = Word2Vec(sentences, workers=1)
    record = Run._record

    def interrupt(run, *arguments):
        paused = record(run, *arguments)
        if run._position.epoch == 1 and not (tmp_path / "sent").exists():
            (tmp_path / "sent").touch()
            os.kill(os.getpid(), signal.SIGINT)
        return paused

    monkeypatch.setattr(Run, "_record", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Word2Vec(sentences, workers=1, checkpoint=tmp_path / "c")
    model = Word2Vec.load(tmp_path / "c")
    assert model.position.epoch == 1
    model.resume(sentences)
    assert_same_vectors(model.wv, whole.wv)


def test_a_checkpoint_is_never_the_corpus_and_never_costs_the_run(corpus_file, sentences, tmp_path, monkeypatch):
    model = Word2Vec(corpus_file)
    for call in (Word2Vec, model.train, model.resume):
        for corpus in (corpus_file, tmp_path, fastw2v.Phrases(sentences)[corpus_file]):
            with pytest.raises(ValueError, match="input"):
                call(corpus, checkpoint=corpus_file)
    monkeypatch.setattr(Word2Vec, "save", lambda *args: 1 / 0)
    with pytest.warns(UserWarning, match="checkpoint could not be written"):
        assert topic_purity(Word2Vec(sentences, sg=1, sample=0, checkpoint=tmp_path / "c", checkpoint_every=0).wv) == 1


def test_a_diverged_model_is_written_nowhere(sentences, tmp_path):
    model = FastText(sentences, bucket=99)
    with pytest.raises(DivergenceError):
        model.train(sentences, start_alpha=500)
    wv, again = model.wv, pickle.loads(pickle.dumps(model))
    writers = [model.save, again.save, wv.save, wv.subset(["a1"]).save, model.output_vectors.save]
    writers += [
        wv.save_word2vec_format,
        wv.save_projector,
        wv.save_model2vec,
        lambda to: save_facebook_model(model, to),
    ]
    for write in writers:
        with pytest.raises(DivergenceError, match="not saved"):
            write(tmp_path / "out")
    assert not os.listdir(tmp_path)
    model.init_weights()
    model.save(tmp_path / "out")


def public_classes():
    from fastw2v.sklearn import Word2VecVectorizer

    return [Word2VecVectorizer, *(x for name in fastw2v.__all__ if inspect.isclass(x := getattr(fastw2v, name)))]


@pytest.mark.parametrize("kind", public_classes(), ids=lambda kind: kind.__name__)
def test_help_explains_every_argument(kind):
    assert sum(base.__module__.startswith("fastw2v") for base in kind.__mro__[1:]) <= 2
    members = {name: getattr(kind, name) for name in dir(kind) if not name.startswith("_")}
    members = {name: member for name, member in members.items() if "fastw2v" in str(getattr(member, "__module__", ""))}
    for name, member in ({"": kind} | members).items():
        if (inspect.isroutine(member) and callable(member)) or (member is kind and not issubclass(kind, Exception)):
            text = inspect.getdoc(member) or ""
            arguments = inspect.signature(member).parameters.keys() - {"self"}
            assert text, name
            assert {word for word in arguments if not re.search(rf"^[\w*, ]*\b{word}\b", text, re.M)} == set(), name


def test_each_folder_imports_only_from_those_above_it():
    order = [
        "_native",
        "support",
        "corpus",
        "formats",
        "phrases",
        "vectors",
        "counts",
        "training",
        "models",
        "distributed",
        "cli",
    ]
    for layer, folder in enumerate(order[1:], 1):
        for path in (Path(fastw2v.__file__).parent / folder).glob("*.py"):
            used = set(re.findall(r"^from \.\.(\w+)", path.read_text(encoding="utf-8"), re.M))
            assert not used & set(order[layer:]), path


def test_vectors_built_by_hand_as_gensims_clients_do():
    wv = KeyedVectors(0)
    wv.index_to_key, wv.vectors, wv.vector_size = ["a", "b"], np.eye(2, 3, dtype=np.float32), 3
    wv.key_to_index = {"a": 0, "b": 1}
    assert (wv.vector_size, wv.most_similar("a")) == (3, [("b", 0)])
