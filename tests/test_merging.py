"""The parts of cluster training that need no Ray."""

from collections import Counter

import numpy as np
import pytest
import reference
from helpers import decoded

from fastw2v import LineSentence
from fastw2v.corpus.source import sentences_of
from fastw2v.distributed.cluster import layout
from fastw2v.distributed.merging import Change, merge
from fastw2v.distributed.rounds import round_end
from fastw2v.distributed.shards import Shard, divide, list_shards, read_shard
from fastw2v.training.huffman import build_tree, extend_tree, node_sums
from fastw2v.training.position import Position


def descend(rows, optimum, moments, visits):
    """Many small steps on a quadratic loss."""
    for _ in range(2000):
        rows = rows + visits[:, None] / 2000 * (optimum - rows) @ moments
    return rows


@pytest.mark.parametrize(("replicas", "boost"), [(1, 1), (2, 2), (8, 1), (8, 3)])
def test_merged_rows_are_where_one_machine_ends(replicas, boost, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.MOST_GAIN", np.inf)
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    moments, visits = axes * np.geomspace(0.001, 10, 6) @ axes.T, np.geomspace(100, 0.01, 30)
    start, optimum = rng.normal(size=(2, 30, 6)).astype(np.float32)
    own = descend(start, optimum, moments, boost * visits / replicas) - start
    merged = merge(start, [Change(own, visits / replicas)] * replicas, moments, boost)
    np.testing.assert_allclose(merged, descend(start, optimum, moments, visits), atol=0.15)
    if boost == 1 < replicas:
        assert min(abs(start + own * n - merged).max() for n in (1, 8)) > 1  # neither the mean nor the sum will do


def test_a_row_that_one_replica_met_gets_its_whole_change():
    start, own = np.random.default_rng(0).normal(size=(2, 5, 4)).astype(np.float32)
    idle = Change(np.zeros_like(own), np.full(5, 100.0))
    np.testing.assert_allclose(merge(start, [Change(own, idle.visits), idle, idle], np.eye(4)), start + own, atol=1e-4)
    np.testing.assert_array_equal(merge(start, [idle, idle], np.eye(4)), start)


def test_replicas_that_agree_do_not_add_up_without_limit():
    start, own = np.zeros((3, 4), np.float32), np.ones((3, 4), np.float32)
    np.testing.assert_allclose(merge(start, [Change(own, np.zeros(3))] * 32, np.eye(4)), 3 * own)


@pytest.mark.parametrize("seed", range(5))
def test_node_sums(seed):
    rng = np.random.default_rng(seed)
    counts = rng.zipf(1.5, 60).clip(max=10**6)
    links, expected = extend_tree(build_tree(counts[:40]), counts), np.zeros(60)
    for word, count in enumerate(counts):
        expected[[node for node, _ in reference.tree_path(links, word)]] += count
    np.testing.assert_array_equal(node_sums(links, counts), expected)


@pytest.mark.parametrize("seed", range(30))
def test_shards_are_divided_evenly_and_wholly(seed):
    rng = np.random.default_rng(seed)
    sizes, workers = rng.zipf(1.5, rng.integers(1, 30)).clip(max=10**9).tolist(), int(rng.integers(1, 12))
    plan = divide([Shard(str(n), None, size) for n, size in enumerate(sizes)], workers)
    assert max(sum(s.size * (s.stop - s.start) for s in own) for own in plan) <= 1.06 * sum(sizes) / workers
    for number in range(len(sizes)):
        starts, stops = zip(*sorted((s.start, s.stop) for own in plan for s in own if s.name == str(number)))
        assert (*starts, 1) == (0, *stops)


@pytest.mark.parametrize("workers", [1, 2, 7])
def test_parts_of_a_file_hold_each_sentence_once(corpus_file, workers):
    plan = divide(list_shards(LineSentence(corpus_file, 5), "utf-8"), workers)
    parts = [[tuple(s) for shard in own for s in sentences_of(read_shard(shard, 1))] for own in plan]
    assert Counter(s for part in parts for s in part) == Counter(map(tuple, decoded(LineSentence(corpus_file, 5))))
    assert max(map(len, parts)) < 1.05 * min(map(len, parts))


def test_one_long_line_is_divided_too(tmp_path):
    (tmp_path / "line").write_text(" ".join(map(str, range(90_000))))
    plan = divide(list_shards(tmp_path / "line", "utf-8"), 3)
    parts = [[word for sentence in sentences_of(read_shard(own[0], 1)) for word in sentence] for own in plan]
    assert sorted(int(word) for part in parts for word in part) == list(range(90_000))
    assert min(map(len, parts)) > 29_000


@pytest.mark.parametrize(
    ("nodes", "asked", "expected"),
    [
        ([0, 16, 16], (None, None), (2, 16, 16)),
        ([4, 16, 16], (4, None), (4, 8, 8)),
        ([4, 16, 16], (None, 8), (2, 8, 8)),
        ([0], (8, 16), (8, 16, 16)),  # a cluster that grows on demand
        ([2], (8, None), (8, 1, 0)),
        ([2], (2, 4), (2, 4, 1)),
    ],
)
def test_layout(nodes, asked, expected):
    assert layout(nodes, *asked) == expected


@pytest.mark.parametrize("ids", [1, 7, 10**4, 10**8, 10**11])
def test_rounds_cover_an_epoch_and_stay_few(ids):
    position, rounds = Position(1, ids, None, 0), 0
    while position.ids_done < ids:
        position.ids_done, rounds = round_end(position, 8, 16), rounds + 1
    assert position.ids_done == ids
    assert rounds < 200
