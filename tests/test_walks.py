"""Random walks against node2vec's definition, and training on them."""

import json
import pickle

import numpy as np
import pytest
from scipy import sparse, stats

from fastw2v import KeyedVectors, RandomWalks, Word2Vec, presets
from fastw2v.cli import main
from fastw2v.support import tuning
from fastw2v.training.learner import Learner


def random_graph(seed, directed, weighted):
    """Two hubs, some triangles, leaves and loops, as a dense matrix."""
    rng = np.random.default_rng(seed)
    edges = rng.random((40, 40)) < 0.02
    edges[:2] = edges[:, :2] = False
    edges[0, rng.random(40) < 0.9] = edges[1, rng.random(40) < 0.5] = edges[0, 1] = edges[5, 5] = True
    edges[30:, 30:] |= rng.random((10, 10)) < 0.7
    edges[:, :2] |= rng.random((40, 2)) < 0.6 * directed
    weights = edges * (rng.lognormal(0, weighted, edges.shape) if weighted else 1.0)
    return weights if directed else np.maximum(weights, weights.T)


def assert_follows_definition(weights, walks, p, q):
    ids, size = np.concatenate(list(walks.walks(0, 2))).astype(np.int64), len(weights)
    triples = np.lib.stride_tricks.sliding_window_view(np.append(-1, ids), 3)
    # The index -1 stands for the start of a walk, where the weights alone decide.
    seen = np.zeros((size + 1, size, size))
    np.add.at(seen, tuple(triples[(triples[:, 1:] >= 0).all(1)].T), 1)
    bias = np.where(weights > 0, 1, 1 / q)
    np.fill_diagonal(bias, 1 / p)
    chances = np.vstack([bias, np.ones(size)])[:, None, :] * weights
    chances /= np.maximum(chances.sum(2, keepdims=True), 1e-300)
    assert not seen[chances == 0].any()
    visits = np.broadcast_to(seen.sum(2, keepdims=True), seen.shape)
    cells = (chances > 0) & (visits > 0)
    k, n, chance = seen[cells], visits[cells], np.minimum(chances[cells], 1)
    assert np.minimum(stats.binom.cdf(k, n, chance), stats.binom.sf(k - 1, n, chance)).min() > 1e-8
    # Pearson's statistic finds a small error that many cells share.
    expected = visits * chances
    large = expected >= 10
    freedom = (large * (1 - chances)).sum()
    assert (np.square(seen - expected)[large] / expected[large]).sum() < freedom + 5 * np.sqrt(2 * large.sum())


@pytest.mark.parametrize(
    ("p", "q"), [(1, 1), (0.5, 2), (4, 0.25), (3, 1), (30, 30), (1e6, 1e9), (1e9, 1e-9), (1, 0.02)]
)
@pytest.mark.parametrize(("directed", "weighted"), [(False, 0), (True, 0), (False, 1), (True, 1), (False, 12)])
def test_transitions_follow_the_definition(p, q, directed, weighted):
    weights = random_graph(int(q) % 7, directed, weighted)
    assert_follows_definition(weights, RandomWalks(sparse.csr_array(weights), 8, 700, p, q, directed), p, q)


def test_a_heavy_edge_does_not_hide_the_light_ones():
    weights = np.zeros((4, 4))
    weights[0, 1:] = weights[1:, 0] = [1e12, 1, 2]
    assert_follows_definition(weights, RandomWalks(sparse.csr_array(weights), 9, 3000, p=1e12), 1e12, 1)


GRAPH = sparse.csr_array(random_graph(0, True, 1))


def test_walks_depend_on_the_seed_and_the_epoch_only(monkeypatch):
    def walk(seed, epoch, workers):
        walks = RandomWalks(GRAPH, 20, 30, 50, 50, True, seed)
        return np.concatenate(list(walks.walks(epoch, workers))).tolist()

    first = walk(1, 0, 1)
    monkeypatch.setattr(tuning, "WALK_BATCH", 100)
    assert first == walk(1, 0, 5) != walk(1, 1, 5) != walk(2, 0, 5) != first


def test_each_loop_has_new_walks_from_every_node():
    walks = RandomWalks(GRAPH, 5, 3)
    copy = pickle.loads(pickle.dumps(walks))
    first, second = list(walks), list(walks)
    assert first != second
    assert [first, second] == [list(copy), list(copy)]
    assert sorted(walk[0] for walk in second) == sorted(walks.nodes * 3)
    assert len(first) == len(walks)


def test_a_walk_ends_where_no_edge_leaves():
    assert sorted(RandomWalks([(1, 2), (2, 3)], per_node=1, p=2, directed=True)) == [[1, 2, 3], [2, 3], [3]]


def test_every_node_gets_a_vector():
    walks = RandomWalks([(1, 2), (2, 3), (9, None)], length=2, per_node=1)
    assert set(Word2Vec(walks, sample=0).wv.index_to_key) == {1, 2, 3, 9}
    model = Word2Vec(walks, **presets.GRAPH | {"sample": 0})
    model.train(RandomWalks([(1, 4)], length=2, per_node=1), update=True)
    assert set(model.wv.index_to_key) == {1, 2, 3, 4, 9}
    assert 9 not in Word2Vec(RandomWalks([(1, 2), (9, None)]), min_count=11).wv


@pytest.fixture(params=[False, True], ids=["whole", "in parts"])
def parts(request, monkeypatch):
    if request.param:
        for name, size in {"SEGMENT_IDS": 500, "WALK_BATCH": 300}.items():
            monkeypatch.setattr(tuning, name, size)


def test_training_reads_new_walks_in_each_epoch_and_call(monkeypatch, parts):
    trained, train = [], Learner.train
    monkeypatch.setattr(Learner, "train", lambda *args: (trained.extend(args[1].corpus.ids().tolist()), train(*args)))
    walks = RandomWalks(GRAPH, 10, 10)
    model = Word2Vec(walks, epochs=2, vector_size=8)
    model.train(walks, epochs=1)
    assert trained == np.concatenate([ids for epoch in (0, 1, 2**32) for ids in walks.walks(epoch, 1)]).tolist()
    assert (model.corpus_count, model.corpus_total_words) == (400, 4000)


def test_a_resumed_run_equals_a_whole_one(tmp_path, parts, monkeypatch):
    def walks(q=2):
        return RandomWalks(GRAPH, 30, 20, q=q, directed=True)

    monkeypatch.setattr(tuning, "SMALLEST_CHUNK", 400)
    settings, saved, save = {"epochs": 3, "vector_size": 8, "workers": 1}, [], Word2Vec.save

    def keep(model, path):
        saved.append(tmp_path / str(len(saved)))
        save(model, saved[-1])

    monkeypatch.setattr(Word2Vec, "save", keep)
    whole = Word2Vec(walks(), **settings, checkpoint=tmp_path / "checkpoint", checkpoint_every=0)
    models = [Word2Vec.load(path) for path in saved]
    model = next(model for model in models if model.position.epoch == 1 and model.position.ids_done)
    with pytest.raises(ValueError, match="not the corpus"):
        model.resume(walks(q=3))
    model.resume(walks())
    np.testing.assert_array_equal(model.wv.vectors, whole.wv.vectors)


def test_the_command_line_finds_two_communities(tmp_path, capsys):
    rng = np.random.default_rng(0)
    edges = np.vstack([rng.integers(30, size=(150, 2)), rng.integers(30, 60, size=(150, 2)), [[0, 30]]])
    np.savetxt(tmp_path / "edges.txt", edges, "%d")
    command = ["train", str(tmp_path / "edges.txt"), "-o", str(tmp_path / "model"), "--json", "--preset", "graph"]
    assert main([*command, "--graph", "--p", "0.5", "--q", "2", "--length", "20", "--per-node", "30"]) == 0
    assert json.loads(capsys.readouterr().out)["words"] == 60 * 20 * 30
    wv = KeyedVectors.load(tmp_path / "model")
    assert all((wv.most_similar(node, topn=1)[0][0] < 30) == (node < 30) for node in range(60))
    for options in (["--q", "2"], ["--graph", "--by", "user"], ["--graph", "--column", "0"], ["--graph", "--q", "0"]):
        assert main([*command, *options]) == 1
        assert options[-2].strip("-") in capsys.readouterr().err


def test_the_command_line_reads_a_log(tmp_path):
    (tmp_path / "log.csv").write_text(
        "who,item,time\n1,7,2024-01-01 10:00\n1,8,2024-01-01 12:00\n1,9,2024-01-01 10:05\n"
    )
    options = ["--by=who", "--order=time", "--gap=30m", "--min-count=1", "--sample=0", "--string-ids"]
    assert main(["train", str(tmp_path / "log.csv"), "-o", str(tmp_path / "model"), *options]) == 0
    model = Word2Vec.load(tmp_path / "model")
    assert (model.corpus_count, set(model.wv.index_to_key)) == (2, {"7", "8", "9"})
    assert main(["train", str(tmp_path / "log.csv"), "-o", str(tmp_path / "log.csv"), *options]) == 1


@pytest.mark.parametrize("options", [{"p": 0}, {"q": np.nan}, {"length": 0}, {"per_node": 1.5}, {"directed": "no"}])
def test_arguments_are_checked(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        RandomWalks(GRAPH, **options)
