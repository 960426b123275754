"""Interrupts, errors, kills, full disks and forks."""

import copy
import multiprocessing
import os
import pickle
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import assert_same_vectors, linux_only, python_command, run_python

from fastw2v import CallbackAny2Vec, Word2Vec


def worker_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("fastw2v_")]


@linux_only
@pytest.mark.parametrize("workers", [1, 2, 32])
def test_ctrl_c_stops_the_threads_and_leaves_a_usable_model(workers):
    rows = np.random.default_rng(0).integers(3000, size=(20_000, 50))
    model = Word2Vec(sg=1, workers=workers)
    model.build_vocab(rows)

    class Interrupt(CallbackAny2Vec):
        def on_train_begin(self, model):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()

    with pytest.raises(KeyboardInterrupt):
        model.train(rows, epochs=1000, callbacks=[Interrupt()])
    stopped = model.wv.vectors.copy()
    time.sleep(0.2)
    assert not worker_threads()
    np.testing.assert_array_equal(model.wv.vectors, stopped)
    assert model.train(rows[:10], epochs=1)[1] == 500
    assert len(model.wv.most_similar(5)) == 10


def test_errors_reach_the_caller(sentences, model, monkeypatch):
    def broken():
        yield from sentences
        raise ConnectionError("from the iterator")

    class Broken(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.train(sentences)

    with pytest.raises(ConnectionError, match="from the iterator"):
        Word2Vec(broken())
    with pytest.raises(RuntimeError, match="already training"):
        model.train(sentences, callbacks=[Broken()])
    model.workers = 3
    with monkeypatch.context() as patch:
        patch.setattr("fastw2v.training.plans.Steps.shape", lambda *args: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            model.train(sentences)
    assert not worker_threads()
    assert model.train(sentences, epochs=1)[1] == 18_000


def test_a_model_too_large_for_memory_is_refused_with_sizes(monkeypatch):
    monkeypatch.setattr("fastw2v.support.machine.memory_limit", lambda: 16e9)
    with pytest.raises(
        MemoryError, match=r"100,000 words by 50,000 dimensions would take 40\.0 GB, but there is 16\.0"
    ):
        Word2Vec(np.arange(100_000)[None], min_count=1, vector_size=50_000)


def read_only(array):
    array = array.copy()
    array.setflags(write=False)
    return array


@pytest.mark.parametrize(
    "convert", [np.float64, np.asfortranarray, read_only, np.ndarray.tolist, lambda a: a[::-1].copy()[::-1]]
)
def test_replaced_arrays_are_converted(model, sentences, convert):
    expected = copy.deepcopy(model)
    model.wv.vectors, model.syn1neg = convert(model.wv.vectors), convert(model.syn1neg)
    model.train(sentences)
    expected.train(sentences)
    assert_same_vectors(model.wv, expected.wv)
    assert model.wv.vectors.flags.c_contiguous


@pytest.mark.parametrize(
    "change",
    [
        "model.wv.vectors = model.wv.vectors[:5]",
        "model.wv.vectors = model.wv.vectors[:, :5]",
        "model.wv.vectors = np.zeros(20)",
        "model.wv.vectors = model.wv.vectors * np.nan",
        "model.syn1neg = model.syn1neg[:5]",
        "model.wv.vectors_lockf = np.ones(3)",
        "model.wv.key_to_index['a1'] = 10**6",
        "model.wv.expandos['count'] = np.ones(3)",
        "model.vector_size = 500",
        "model.window = 0",
    ],
)
def test_arrays_that_do_not_fit_are_refused(model, sentences, change):
    with pytest.raises(ValueError, match=r"vectors|count|window"):
        exec(f"{change}; model.train(sentences)", {"model": model, "sentences": sentences, "np": np})


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_copies_are_whole_and_independent(sentences, clone):
    model = Word2Vec(workers=1, hs=1, vector_size=20, trim_rule=lambda *args: 0)
    model.build_vocab(iter(sentences))
    other = clone(model)
    other.train(sentences)
    assert not model.syn1neg.any()
    model.train(sentences)
    assert_same_vectors(clone(model.wv), other.wv)


def test_two_models_train_at_once(sentences):
    def train(seed):
        return Word2Vec(sentences, workers=1, sg=1, seed=seed).wv

    with ThreadPoolExecutor(2) as pool:
        for seed, wv in enumerate(pool.map(train, range(4))):
            assert_same_vectors(wv, train(seed))


@linux_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_trains_and_searches_its_own_copy(sentences, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.THREAD_WORK", 10)
    model = Word2Vec(sentences, workers=2, sg=1, sample=0)
    model.wv.most_similar("a1")
    before = model.wv[model.wv.index_to_key]

    def work():
        model.train(sentences)
        assert model.wv.most_similar("a1")[0][0][0] == "a"

    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
    np.testing.assert_array_equal(model.wv.vectors, before)


SAVES = [
    "model.save(path)",
    "model.wv.save_word2vec_format(path)",
    "model.train(rows, checkpoint=path, checkpoint_every=0)",
]
LIMITED = """
    import resource, signal, sys, numpy as np, fastw2v
    path, rows = sys.argv[1], np.arange(80_000).reshape(-1, 10) % 2000
    model = fastw2v.Word2Vec(rows, epochs=1)
    fastw2v.support.tuning.SPILL_BYTES = int(sys.argv[4])
    signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
    exec(sys.argv[3])
"""


@linux_only
@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("name", ["model", "model.gz"])
@pytest.mark.parametrize("killed", [False, True])
def test_a_full_disk_or_a_kill_during_a_save_keeps_the_old_file(tmp_path, model, save, name, killed):
    model.save(tmp_path / name)
    result = run_python(LIMITED, tmp_path / name, "SIG_DFL" if killed else "SIG_IGN", save, 10**9)
    assert_same_vectors(Word2Vec.load(tmp_path / name).wv, model.wv)
    if killed:
        assert result.returncode == -signal.SIGXFSZ
    else:
        assert f"File too large: '{tmp_path / name}'" in result.stderr
        assert os.listdir(tmp_path) == [name]


@linux_only
@pytest.mark.parametrize("handler", ["SIG_IGN", "SIG_DFL"])
def test_a_failed_spill_leaves_nothing_behind(tmp_path, handler):
    result = run_python(LIMITED, "", handler, "model.train(rows)", 1000, env=os.environ | {"TMPDIR": str(tmp_path)})
    assert "TMPDIR" in result.stderr if handler == "SIG_IGN" else result.returncode == -signal.SIGXFSZ
    assert not os.listdir(tmp_path)


@linux_only
@pytest.mark.parametrize("options", ["--sg", "--hs --reread"])
def test_a_killed_run_resumes_to_the_same_bits(tmp_path, corpus_file, options):
    def command(output, more):
        words = f"train {corpus_file} -o {tmp_path / output} --workers 1 --epochs 60 {options} {more}".split()
        return python_command("import sys, fastw2v.cli; sys.exit(fastw2v.cli.main())", *words)

    checkpoint = tmp_path / "killed.checkpoint"
    with subprocess.Popen(command("killed", "--checkpoint-every 0")) as process:
        while process.poll() is None and not (checkpoint.exists() and Word2Vec.load(checkpoint).loss_history):
            time.sleep(0.002)
        process.kill()
    assert 0 < len(Word2Vec.load(checkpoint).loss_history) < 60
    subprocess.run(command("killed", "--resume"), check=True)
    subprocess.run(command("whole", ""), check=True)
    resumed, whole = Word2Vec.load(tmp_path / "killed"), Word2Vec.load(tmp_path / "whole")
    assert_same_vectors(resumed.wv, whole.wv)
    assert resumed.loss_history == whole.loss_history
    assert not checkpoint.exists()


@pytest.mark.parametrize("reread", [False, True])
def test_every_checkpoint_resumes_exactly(sentences, tmp_path, monkeypatch, reread):
    monkeypatch.setattr("fastw2v.support.tuning.PIECE_IDS", 3000)
    monkeypatch.setattr("fastw2v.support.tuning.SEGMENT_IDS", 8000)
    monkeypatch.setattr("fastw2v.support.tuning.SMALLEST_CHUNK", 500)
    saved = []
    with monkeypatch.context() as patch:
        patch.setattr(Word2Vec, "save", lambda model, path: saved.append(copy.deepcopy(model)))
        whole = Word2Vec(sentences, workers=1, epochs=2, reread=reread, checkpoint=tmp_path / "c", checkpoint_every=0)
    assert len(saved) > 4
    results = {model.resume(sentences) for model in saved}
    assert [raw for _, raw in results] == [36_000]
    for model in saved:
        assert_same_vectors(model.wv, whole.wv)


def test_resume_refuses_another_corpus(model, sentences):
    with pytest.raises(ValueError, match="not the corpus"):
        model.resume(sentences[::-1])
    with pytest.raises(OSError, match="missing"):
        model.train(sentences, checkpoint="no/such/folder/file")
