"""Training on real Ray workers."""

import gzip
import ipaddress
import os
import signal
import sys
from contextlib import suppress

import numpy as np
import pytest
from helpers import assert_same_vectors, linux_only, run_python, topic_purity

from fastw2v import CallbackAny2Vec, DivergenceError, FormatError, LineSentence, Word2Vec, distributed
from fastw2v.cli import main
from fastw2v.training.run import Run

pytestmark = pytest.mark.usefixtures("ray")
SETTINGS = {"vector_size": 16, "sg": 1, "epochs": 3, "workers": 1, "sample": 0}


@pytest.fixture(scope="module")
def shards(tmp_path_factory, sentences):
    folder = tmp_path_factory.mktemp("shards")
    for n, (name, pack) in enumerate({"a.txt": bytes, "b.txt": bytes, "c.gz": gzip.compress}.items()):
        (folder / name).write_bytes(pack("".join(" ".join(s) + "\n" for s in sentences[n::3]).encode()))
    return sorted(folder.iterdir())


@pytest.fixture(scope="module")
def undisturbed(ray, shards):
    return distributed.train(shards[:2], 2, **SETTINGS)


def counts(model):
    return {key: model.wv.get_vecattr(key, "count") for key in model.wv.index_to_key}


@pytest.mark.parametrize("mode", [{}, {"sg": 0, "hs": 1, "workers": 2}, {"softmax": True}], ids=str)
def test_the_result_is_an_ordinary_model_that_is_as_good(shards, sentences, mode, tmp_path):
    model, alone = distributed.train(shards[0].parent, 3, **SETTINGS | mode), Word2Vec(sentences, **SETTINGS | mode)
    assert type(model) is Word2Vec
    assert (counts(model), model.corpus_count, model.corpus_total_words) == (counts(alone), 1500, 18_000)
    assert topic_purity(model.wv) == 1
    assert model.loss_history[-1] == pytest.approx(alone.loss_history[-1], rel=0.03)
    model.save(tmp_path / "model")
    assert Word2Vec.load(tmp_path / "model").train(sentences, epochs=1) == (18_000, 18_000)


def test_datasets_of_text_tokens_and_ids(ray, sentences):
    import ray.data

    ids = [[ord(word[0]) * 100 + int(word[1:]) for word in sentence] for sentence in sentences]
    for rows, same in (([*map(" ".join, sentences), None], sentences), (sentences, sentences), (ids, ids)):
        dataset = ray.data.from_items([{"column": row} for row in rows], override_num_blocks=3)
        assert counts(distributed.train(dataset, 2, epochs=1)) == counts(Word2Vec(same, epochs=0))
    with pytest.raises(FormatError, match=r"block 0 of the Dataset: it has the columns \['a', 'b'\]"):
        distributed.train(ray.data.from_items([{"a": "x y", "b": 1}]), 1)


@linux_only
def test_a_killed_worker_changes_nothing(shards, undisturbed, tmp_path, monkeypatch):
    class Signed(LineSentence):
        def pieces(self, workers, progress):
            with open(tmp_path / "readers", "a") as file:
                print(os.getpid(), file=file)
            return super().pieces(workers, progress)

    def record(run, settings, bar, trained, rounds=[], record=Run._record):  # noqa: B006
        record(run, settings, bar, trained)
        rounds.append(trained)
        if len(rounds) in (2, 9):  # its merge is under way
            os.kill(int((tmp_path / "readers").read_text().split()[-1]), signal.SIGKILL)

    monkeypatch.setattr(Run, "_record", record)
    model = distributed.train(Signed(shards[:2]), 2, **SETTINGS)
    assert len(set((tmp_path / "readers").read_text().split())) == 4
    assert model.position.trained_words == 3 * 12_000
    assert_same_vectors(model.wv, undisturbed.wv)


@linux_only
def test_a_lost_node_changes_nothing(shards, undisturbed, tmp_path):
    code = f"""
        import sys, ray, ray.cluster_utils
        from fastw2v.distributed import cluster, train
        from fastw2v.training.run import Run

        def record(run, settings, bar, trained, record=Run._record):
            record(run, settings, bar, trained)
            if run._position.epoch == 1 and run._position.ids_done > 2 * trained.ids and len(nodes.worker_nodes) == 2:
                nodes.remove_node(next(iter(nodes.worker_nodes)), allow_graceful=False)
                nodes.add_node(num_cpus=1), nodes.add_node(num_cpus=0)

        Run._record = record
        with cluster.private():
            # Small objects would otherwise travel inside messages, and not be lost with a node.
            options = {{"max_direct_call_object_size": 0, "health_check_period_ms": 500}}
            options |= {{"health_check_initial_delay_ms": 0, "health_check_timeout_ms": 3000}}
            nodes = ray.cluster_utils.Cluster(True, head_node_args={{"num_cpus": 0, "_system_config": options}})
            nodes.add_node(num_cpus=1), nodes.add_node(num_cpus=1)
            train(sys.argv[2:], address=nodes.address, **{SETTINGS}).save(sys.argv[1])
        assert len(nodes.worker_nodes) == 3
    """
    result = run_python(code, tmp_path / "model", *shards[:2])
    assert result.returncode == 0, result.stderr
    assert_same_vectors(Word2Vec.load(tmp_path / "model").wv, undisturbed.wv)


@linux_only
def test_a_killed_driver_resumes(ray, shards, undisturbed, tmp_path):
    code = f"""
        import os, sys
        from fastw2v import Word2Vec, distributed

        def save(model, path, save=Word2Vec.save):
            save(model, path)
            if model.position.epoch == 1 and model.position.ids_done:
                os.kill(os.getpid(), 9)

        Word2Vec.save = save
        _, address, path, *shards = sys.argv
        distributed.train(shards, 2, address=address, checkpoint=path, checkpoint_every=0, **{SETTINGS})
    """
    path, loopback = tmp_path / "checkpoint", os.environ | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    killed = run_python(code, ray.get_runtime_context().gcs_address, path, *shards[:2], env=loopback)
    assert killed.returncode == -9, killed.stderr
    with pytest.raises(ValueError, match="other shards"):
        distributed.train(shards[1:], 2, checkpoint=path, resume=True, **SETTINGS)
    with pytest.raises(ValueError, match="trained with sg=1, not 0"):
        distributed.train(shards[:2], 2, checkpoint=path, resume=True, sg=0)
    model = distributed.train(shards[:2], 2, checkpoint=path, resume=True, **SETTINGS)
    assert_same_vectors(model.wv, undisturbed.wv)
    assert model.loss_history == undisturbed.loss_history


def test_callbacks_see_the_weights_and_can_change_the_run(shards):
    class Freezer(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.stop_training = len(model.loss_history) == 2
            if len(model.loss_history) == 1:
                model.freeze(["a0"])
                self.seen = model.wv[["a0", "a1"]].copy()

    model = distributed.train(shards, 2, callbacks=[freezer := Freezer()], **SETTINGS)
    assert len(model.loss_history) == 2
    assert (model.wv[["a0", "a1"]] == freezer.seen).all(1).tolist() == [True, False]
    assert np.linalg.norm(freezer.seen[0]) > 0.5


def test_bad_shards_are_named(shards, tmp_path):
    class Broken:
        def __iter__(self):
            raise KeyError("of the corpus")

    (tmp_path / "cut.gz").write_bytes(shards[2].read_bytes()[:-20])
    (tmp_path / "latin.txt").write_bytes(b"fine\ncaf\xe9\n")
    for bad, message in {
        tmp_path / "cut.gz": "cut.gz",
        tmp_path / "latin.txt": "latin.txt",
        Broken(): "shard 1",
    }.items():
        with pytest.raises(FormatError, match=message):
            distributed.train([shards[0], bad], 2)
    with pytest.raises(FileNotFoundError, match="absent"):
        distributed.train([shards[0], tmp_path / "absent"], 2)


def test_mistakes(shards, sentences, tmp_path):
    for corpus, message in ((sentences, "from_items"), (iter(sentences), "generator")):
        with pytest.raises(TypeError, match=message):
            distributed.train(corpus, 2)
    with pytest.raises(ValueError, match="num_workers"):
        distributed.train(shards, 0)
    with pytest.raises(ValueError, match="same way"):
        distributed.train([shards[0], LineSentence(shards[1], tokenize=True)], 2)
    with pytest.raises(ValueError, match="already connected"):
        distributed.train(shards, 2, address="127.0.0.1:1")
    with pytest.raises(RuntimeError, match="vocabulary is empty"):
        distributed.train(tmp_path, 2)
    with pytest.raises(DivergenceError, match="alpha"):
        distributed.train(shards, 2, alpha=1000, sample=0)


def test_the_command(shards, undisturbed, tmp_path, capsys):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in SETTINGS.items()]
    command = ["train", *map(str, shards[:2]), "-o", str(tmp_path / "out"), "--cluster", "auto", "--num-workers", "2"]
    assert main([*command, *flags]) == 0
    assert_same_vectors(Word2Vec.load(tmp_path / "out").wv, undisturbed.wv)
    assert main([*command, "--model", "glove"]) == 1
    assert "only --model word2vec" in capsys.readouterr().err


def test_a_local_ray_listens_on_loopback_alone_and_has_no_dashboard(ray):
    import psutil  # Ray brings its own

    hosts, commands = [], []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):  # an idle worker
            hosts += [ipaddress.ip_address(port.laddr.ip) for port in child.net_connections() if not port.raddr]
            commands += child.cmdline()
    assert hosts
    assert all((getattr(host, "ipv4_mapped", None) or host).is_loopback for host in hosts)
    assert not any("dashboard.py" in part for part in commands)


def test_without_ray_the_error_names_the_extra(shards, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(ImportError, match=r"fastw2v\[ray\]"):
        distributed.train(shards)
