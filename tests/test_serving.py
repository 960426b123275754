"""Large files, whose keys and compact rows are mapped."""

import pickle
import tracemalloc

import numpy as np
import pytest
from helpers import assert_same_vectors, damaged_copies

from fastw2v import FormatError, KeyedVectors, KeyTypeError, Word2Vec, migration
from fastw2v._native.kernel import supported
from fastw2v._native.search.packed_keys import PackedKeys
from fastw2v.corpus.encoded import lexicon_of
from fastw2v.formats.native import Contents

ODD = ["a\nb", "", " ", "\ud800", "é" * 9, "1", 1, 0, -1, -(2**63), 2**63 - 1, 2**63, 2**64 - 1, "ninebytes"]


@pytest.fixture(autouse=True)
def every_file_is_large(monkeypatch):
    for name in ("PACKED_KEYS_FROM", "SAVED_COMPACT_FROM", "MAPPED_FROM"):
        monkeypatch.setattr(f"fastw2v.support.tuning.{name}", 1)
    monkeypatch.setattr("fastw2v.support.tuning.FILE_BLOCK", 1 << 14)


def vectors(keys, size=12):
    wv = KeyedVectors(size)
    wv.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), size)), {"count": np.arange(len(keys))})
    return wv


@pytest.mark.parametrize("mmap", [None, "c", "r"])
@pytest.mark.parametrize("keys", [ODD, ["only"], [2**70, "a"], list(range(-9, 3000, 3)), [f"k{i}" for i in range(999)]])
def test_any_keys_come_back(tmp_path, keys, mmap):
    (wv := vectors(keys)).save(tmp_path / "v")
    loaded = KeyedVectors.load(tmp_path / "v", mmap)
    assert [loaded.get_index(key) for key in keys] == list(range(len(keys)))
    assert loaded.keys_at(np.arange(len(keys))) == keys
    assert not any(key in loaded for key in ("absent", "k", 2**65, -(2**65), 10**6))
    np.testing.assert_array_equal(loaded[keys[::-1]], wv.vectors[::-1])
    assert loaded.most_similar(keys[0]) == wv.most_similar(keys[0])
    assert_same_vectors(pickle.loads(pickle.dumps(loaded)), wv)
    assert (type(loaded.index_to_key), loaded.key_to_index) == (list, wv.key_to_index)


def test_rows_without_a_key_or_with_the_same_one_come_back(tmp_path):
    for keys in (["a", None], ["a", "a"]):
        (wv := vectors(["a", "b"])).index_to_key = keys
        wv.save(tmp_path / "v")
        assert KeyedVectors.load(tmp_path / "v", "r").index_to_key == keys


@pytest.mark.parametrize("key_of", [int, "sku{}".format])
def test_a_serving_process_holds_nothing_for_each_key(tmp_path, key_of, monkeypatch):
    count, keys = 60_000, [key_of(i) for i in range(60_000)]
    model = Word2Vec([keys], vector_size=16, min_count=1, epochs=1)
    model.save(tmp_path / "m")
    stock, wanted = keys[::500], model.recommend([keys[:3]], include=keys[::500])
    tracemalloc.start()
    try:
        served = Word2Vec.load(tmp_path / "m", "r")
        wv = served.wv
        assert (keys[7] in wv, wv[keys[7]].shape, len(wv.most_similar(keys[7], metric="dot"))) == (True, (16,), 10)
        assert len(wv.keys_at(wv.most_similar_batch(keys[:9], exclude=stock)[0])) == 9
        assert len(wv.keys_at(served.recommend([keys[:3], []])[0])) == 2
        np.testing.assert_array_equal(served.recommend([keys[:3]], include=wv.key_filter(stock)), wanted)
        assert tracemalloc.get_traced_memory()[0] < 2 * count
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("size", [1, 7, 64, 100])
def test_every_build_reads_the_rows_that_another_rounded(tmp_path, kernel, size, monkeypatch):
    (wv := vectors(range(777), size)).save(tmp_path / "v")
    for name in supported():
        monkeypatch.setattr("fastw2v._native.kernel.build", pytest.importorskip(f"fastw2v._native.kernel.{name}"))
        loaded = KeyedVectors.load(tmp_path / "v", "r")
        for metric in ("cosine", "dot"):
            wanted = [wv.most_similar(key, metric=metric) for key in range(9)]
            assert [loaded.most_similar(key, metric=metric) for key in range(9)] == wanted


@pytest.mark.parametrize("mmap", ["r", "c"])
def test_a_mapped_file_can_be_changed_and_is_not(tmp_path, wv, mmap):
    wv.set_vecattr("w1", "count", 5)
    wv.save(tmp_path / "v")
    stored, loaded = (tmp_path / "v").read_bytes(), KeyedVectors.load(tmp_path / "v", mmap)
    with pytest.raises(KeyError, match="Did you mean 'w100'"):
        loaded["W100"]
    with pytest.raises(KeyTypeError, match="strings"):
        loaded.key_filter([1, 2] * 9)
    for each in (wv, loaded):
        each.most_similar("w1")
        each.expandos["count"][2] = 9
        each[["w9", "new"]] = [each["w1"] * 3, each["w1"] * 2]
        each.remove("w3")
    assert loaded.most_similar("w1", metric="dot") == wv.most_similar("w1", metric="dot")
    assert_same_vectors(loaded, wv)
    assert (loaded.expandos["count"][:3].tolist(), (tmp_path / "v").read_bytes()) == ([0, 5, 9], stored)


def test_a_mapped_model_trains_on(tmp_path, model, sentences):
    model.save(tmp_path / "m")
    loaded = Word2Vec.load(tmp_path / "m", "r")
    for each in (model, loaded):
        each.recommend(sentences[:9])
        each.train([["a1", "new"] * 9, *sentences], update=True)
    np.testing.assert_array_equal(loaded.recommend(sentences[:9]), model.recommend(sentences[:9]))


def test_damage_is_refused(tmp_path):
    vectors(ODD).save(tmp_path / "v")
    for i, data in enumerate(damaged_copies((tmp_path / "v").read_bytes(), np.random.default_rng(0), 150)):
        (tmp_path / f"bad{i}").write_bytes(data)
        with pytest.raises(FormatError, match=f"bad{i}"):
            KeyedVectors.load(tmp_path / f"bad{i}", "r")


def test_a_wrong_table_finds_nothing():
    text, starts = np.frombuffer(b"a b ", np.uint8), np.array([0, 2, 10**12])
    for slots in ([0] * 3, [1] * 3, [7] * 3):
        assert PackedKeys(text, starts, np.array(slots, np.int32), 0).row("b") == -1


def test_the_hash_is_the_documented_one():
    def mix(z):
        z = (z + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    text, starts = lexicon_of(ODD)[0].packed()
    wanted = [-1] * (2 * len(ODD) + 1)
    for row in range(len(ODD)):
        key = text[starts[row] : starts[row + 1] - 1]
        mixed = 77 + len(key)
        for at in range(0, len(key), 8):
            mixed = mix(mixed ^ int.from_bytes(key[at : at + 8], "little"))
        slot = (mixed >> 32) * len(wanted) >> 32
        while wanted[slot] >= 0:
            slot = (slot + 1) % len(wanted)
        wanted[slot] = row
    assert PackedKeys.slots_for(np.frombuffer(text, np.uint8), starts, 77).tolist() == wanted


def test_version_2_keeps_its_settings():
    meta = {"settings": {"workers": None, "shuffle": True}, "position": {"epoch": 1, "epochs": 5}}
    migration.upgrade(contents := Contents("Word2Vec", meta, version=2))
    assert (contents.version, meta["settings"]) == (3, {"workers": None, "shuffle": True})
