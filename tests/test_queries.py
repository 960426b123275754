"""KeyedVectors' storage and queries, against gensim's on the same vectors."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from fastw2v import KeyedVectors

RAW = np.linspace(-3, 5, 37, dtype=np.float32)


def assert_close(ours, theirs):
    if isinstance(theirs, list | tuple):
        assert len(ours) == len(theirs)
        for pair in zip(ours, theirs):
            assert_close(*pair)
    elif isinstance(theirs, str):
        assert ours == theirs
    else:
        np.testing.assert_allclose(ours, theirs, rtol=2e-4, atol=1e-6)


@pytest.mark.parametrize(
    "query",
    [
        "most_similar('w1')",
        "most_similar(3)",
        "most_similar(['w1', 'w2'], ['w3'], topn=50)",
        "most_similar(negative='w3')",
        "most_similar([('w1', 0.3), 'w2', RAW], [('w4', -2)])",
        "most_similar(RAW, topn=1000)",
        "most_similar(np.stack([RAW, RAW ** 2]))",
        "most_similar('w1', topn=None)",
        "most_similar('w1', topn=0)",
        "most_similar('w1', restrict_vocab=5)",
        "most_similar('w1', clip_start=70, clip_end=333)",
        "most_similar('w1', clip_start=70, topn=None)",
        "most_similar_cosmul(['w1', 'w2'], ['w3'])",
        "most_similar_cosmul('w1', topn=None)",
        "most_similar_cosmul([RAW / 20])",
        "similar_by_word('w1', 3)",
        "similar_by_key('w1', restrict_vocab=100)",
        "similar_by_vector(RAW)",
        "similarity('w1', 'w2')",
        "distance('w1', 'w2')",
        "distances('w1')",
        "distances(RAW, ['w2', 'w3'])",
        "n_similarity(['w1', 'w2', 'unknown'], ['w3'])",
        "cosine_similarities(RAW, np.stack([RAW ** 2, -RAW]))",
        "doesnt_match(['w1', 'w2', 'w3', 'w4'])",
        "rank_by_centrality(['w1', 'w2', 'w3'])",
        "rank_by_centrality(['w1', 'w2', 'w3'], use_norm=False)",
        "most_similar_to_given('w1', ['w2', 'w3', 'w4'])",
        "closer_than('w1', 'w2')",
        "rank('w1', 'w2')",
        "relative_cosine_similarity('w1', 'w2')",
        "get_mean_vector(['w1', 'unknown', RAW], [1, 2, -3])",
        "get_mean_vector(['w1', 'w2'], pre_normalize=False, post_normalize=True)",
        "get_mean_vector(['unknown'])",
        "get_vector('w1', norm=True)",
        "get_normed_vectors()",
        "__getitem__(['w2', 1])",
        "vectors_for_all(['w5', 'unknown', 'w2', 'w5']).vectors",
    ],
)
def test_answers_are_gensims(wv, query):
    assert_close(*(eval(f"wv.{query}", globals(), {"wv": each}) for each in (wv, wv.to_gensim())))


@pytest.mark.parametrize("seed", range(24))
def test_every_search_route_gives_the_same_bits(kernel, seed, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.THREAD_WORK", 2000)
    monkeypatch.setattr("fastw2v.support.tuning.ROUND_WORK", 200_000)
    monkeypatch.setattr("fastw2v.support.tuning.BATCH_QUERIES", 13)
    rng = np.random.default_rng(seed)
    count, size, topn = int(rng.integers(30, 900)), [1, 3, 15, 17, 64, 100, 301, 8][seed % 8], int(rng.integers(1, 25))
    values = rng.standard_t(2, (count, size)) * [1, 0.01, 1][seed % 3] + [0, 1, 0][seed % 3]  # outliers; near ties
    values[rng.integers(count, size=9)] = values[:9] * [[0], [1], [1], [1e30], [1e-30], [1e-40], [-1], [1e18], [2]]
    wv = KeyedVectors(size)
    wv.add_vectors(range(count), values)
    options = [{}, {"exclude": range(0, count, 3)}, {"include": range(1, count, 2)}, {"restrict_vocab": 77}][seed % 4]
    allowed = [k for k in options.get("include", range(count)) if k not in options.get("exclude", ())][
        : options.get("restrict_vocab")
    ]
    queries = list(range(20))
    exact = [wv.most_similar_batch([key], topn, **options) for key in queries]
    unit = wv.vectors / np.maximum(np.linalg.norm(wv.vectors.astype(np.float64), axis=1, keepdims=True), 1e-300)
    for key, (rows, scores) in zip(queries, exact):
        np.testing.assert_allclose(scores[0], unit[rows[0]] @ unit[key], atol=2e-6)
        np.testing.assert_allclose(
            scores[0], np.sort(unit[[k for k in allowed if k != key]] @ unit[key])[::-1][:topn], atol=2e-6
        )
    for _ in range(2):
        for key, row, score in zip(queries, *wv.most_similar_batch(queries, topn, **options)):
            found = list(zip(row[row >= 0].tolist(), score.tolist()))
            assert found == list(zip(*(part[0].tolist() for part in exact[key])))
            assert found == wv.most_similar(key, topn=topn, **options)
        clipped = wv.most_similar(0, clip_start=21, clip_end=count - 3)
        assert [score for _, score in clipped] == sorted(wv.most_similar(0, topn=None)[21:-3].tolist())[::-1][:10]
        wv.make_read_only()


def test_batches_of_vectors_and_short_answers(wv):
    rows, scores = wv.most_similar_batch(wv[["w4", "w9"]], topn=1)
    assert (rows.tolist(), scores.round(5).tolist()) == ([[4], [9]], [[1], [1]])
    rows, scores = wv.most_similar_batch(["w1", "w5"], include=["w1", "w2", "w3", "unknown"], exclude=["w3"])
    assert (rows[0].tolist(), scores[0, 1], sorted(rows[1])) == ([2, -1], -np.inf, [1, 2])
    assert wv.most_similar_batch([])[0].shape == (0, 10)
    assert wv.most_similar("w1", include=[]) == []


@pytest.mark.parametrize(
    "change",
    [
        "wv['w9'] = wv['w1'] * 44",
        "wv.add_vectors(['w9'], [wv['w1'] * 44], replace=True)",
        "wv.remove('w9'); wv.add_vector('w9', wv['w1'] * 44)",
        "wv.vectors = wv.vectors.copy(); wv.most_similar('w1'); wv.vectors[9] = wv['w1'] * 44",
        "v = wv.vectors.astype('f8'); wv.vectors = v; wv.most_similar('w1'); v[9] = v[1] * 44",
        "v = wv.vectors.copy(); wv.vectors = v[:]; wv.vectors.setflags(write=False); wv.most_similar(1); v[9] = v[1]",
        "v = np.asfortranarray(wv.vectors, 'f2'); v[9] = v[1] * 4; wv.vectors = v",
    ],
)
@pytest.mark.parametrize("read_only", [False, True])
def test_answers_are_current_after_any_change(wv, change, read_only):
    if read_only:
        wv.make_read_only()
    wv.most_similar("w1")
    exec(change, {"wv": wv, "np": np})
    assert wv.most_similar("w1")[0] == ("w9", pytest.approx(1, abs=1e-5))
    assert wv.similarity("w1", "w9") == pytest.approx(1, abs=1e-5)


def test_read_only_vectors_cannot_be_made_writable(wv):
    wv.make_read_only()
    with pytest.raises(ValueError, match="WRITEABLE"):
        wv.vectors.setflags(write=True)


def test_an_integer_is_only_a_key_where_keys_are_integers():
    wv = KeyedVectors(3)
    wv.add_vectors(np.array([1, 100, 200]), np.eye(3))
    assert wv[np.int32(100)].tolist() == [0, 1, 0]
    assert 2 not in wv
    assert wv.most_similar(np.array([1, 100]))[0][0] == 200
    with pytest.raises(KeyError):
        wv[2]


def test_unknown_word_suggests_spellings():
    wv = KeyedVectors(1)
    wv.add_vectors(["king", "queen", "Paris", "7"], np.ones((4, 1)))
    for typed, meant in [("qeen", "queen"), ("KING", "king"), ("paris", "Paris"), (7, "7")]:
        with pytest.raises(KeyError, match=f"Did you mean '{meant}'") as error:
            wv.most_similar(typed)
    assert isinstance(pickle.loads(pickle.dumps(error.value)), KeyError)


def test_zero_vectors_give_no_nan(wv):
    wv["zero"] = np.zeros(37)
    assert wv.similarity("zero", "w1") == wv.n_similarity(["zero"], ["w1"]) == 0
    assert wv.most_similar("zero", topn=2) == [("w0", 0), ("w1", 0)]
    for values in (wv.most_similar("w1", topn=None), wv.distances("zero"), wv.get_normed_vectors()):
        assert np.isfinite(values).all()


@pytest.mark.parametrize("query", [np.ones(5), np.full(37, np.nan), []])
def test_bad_queries(wv, query):
    with pytest.raises(ValueError, match=r"37 numbers|NaN|no input"):
        wv.most_similar(query)


def test_adding_removing_and_attributes():
    wv = KeyedVectors(2, count=2)
    assert [wv.add_vector(key, [i, 1]) for i, key in enumerate("abca")] == [0, 1, 2, 0]
    wv.add_vectors(["d", "b", "d"], [[4, 4], [5, 5], [6, 6]], {"count": np.array([7, 8, 9])})
    wv.set_vecattr("a", "count", 0.5)
    del wv["c"]
    assert dict(zip(wv.index_to_key, wv.vectors.tolist())) == {"a": [3, 1], "b": [1, 1], "d": [4, 4]}
    assert (wv.key_to_index, wv.expandos["count"].tolist()) == ({"a": 0, "b": 1, "d": 2}, [0.5, 0, 7])
    assert wv.subset(["d", "a"]).get_vecattr(0, "count") == 7
    for keys, values in [(["e"], [[1, 2, 3]]), (["e", "f"], [[1, 2]]), (["e"], [[np.nan, 1]]), ([1.5], [[1, 2]])]:
        with pytest.raises((ValueError, TypeError)):
            wv.add_vectors(keys, values)
    assert len(wv) == len(wv.vectors) == 3


def test_word_movers_distance(wv):
    first, second = ["w1", "w2", "w2", "w3"], ["w4", "w5", "w1", "w6"]
    costs = cdist(wv.get_normed_vectors()[[1, 2, 2, 3]], wv.get_normed_vectors()[[4, 5, 1, 6]])
    assert wv.wmdistance([*first, "unknown"], second) == pytest.approx(costs[linear_sum_assignment(costs)].mean())
    assert (wv.wmdistance(first, first), wv.wmdistance(first, ["unknown"])) == (0, np.inf)


@pytest.mark.parametrize("read_only", [False, True])
def test_queries_from_many_threads(wv, monkeypatch, read_only):
    monkeypatch.setattr("fastw2v.support.tuning.THREAD_WORK", 100)
    expected = [wv.most_similar(key) for key in wv.index_to_key]
    if read_only:
        wv.make_read_only()
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(wv.most_similar, wv.index_to_key)) == expected


@pytest.mark.parametrize("seed", range(16))
def test_dot_products_are_exact_on_every_route(kernel, seed, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.THREAD_WORK", 2000)
    rng = np.random.default_rng(seed)
    count, size = int(rng.integers(30, 900)), [1, 3, 15, 17, 64, 100, 301, 8][seed % 8]
    values = rng.standard_t(2, (count, size)) * [1, 0.01][seed % 2] + [0, 1][seed % 2]
    values *= rng.lognormal(0, seed % 3, (count, 1))
    values[rng.integers(count, size=6)] = values[:6] * [[0], [1], [1e-35], [1e-20], [-1], [1e31 if seed > 11 else 1]]
    wv = KeyedVectors(size)
    wv.add_vectors(range(count), values)
    queries = (values[:12] / abs(values[:12]).max(initial=1) * rng.choice([-1, 1e-4, 99, 0], (12, 1))).astype("f")
    products, slack = queries.astype(float) @ wv.vectors.T, 1e-5 * abs(queries).astype(float) @ abs(wv.vectors).T
    exact = [wv.most_similar(query, topn=9, metric="dot") for query in queries]
    for found, wanted, room in zip(exact, products, slack + 1e-37):
        rows, scores = map(list, zip(*found))
        assert (abs(scores - wanted[rows]) <= room[rows]).all()
        assert (np.delete(wanted - room, rows) <= scores[-1]).all()
    for _ in range(2):
        rows, scores = wv.most_similar_batch(queries, 9, metric="dot")
        assert [list(zip(*pair)) for pair in zip(rows.tolist(), scores.tolist())] == exact
        wv.make_read_only()


def test_the_dot_product_is_with_the_sum_of_raw_terms(wv):
    wanted = wv.vectors @ (wv["w1"] + 0.5 * wv["w2"] - wv["w3"])
    np.testing.assert_allclose(wv.most_similar(["w1", ("w2", 0.5)], "w3", topn=None, metric="dot"), wanted, atol=2e-3)
    assert "w1" not in dict(wv.most_similar("w1", metric="dot"))
    with pytest.raises(ValueError, match="'cosine' or 'dot'"):
        wv.most_similar_batch(["w1"], metric="l2")
    with pytest.raises(ValueError, match="indexer"):
        wv.most_similar_batch(["w1"], metric="dot", indexer=object())


@pytest.mark.parametrize("step", [1, 2, 50])
def test_filters_for_all_queries_or_for_each(wv, step):
    import pyarrow as arrow

    keys, queries = wv.index_to_key, wv.index_to_key[:6]
    lists = [keys[::step], None, [], keys[3::step], ["w1", "w1", "unknown"], keys[::step]]
    for name in ("include", "exclude"):
        wanted = []
        for query, listed in zip(queries, lists):
            ranked = [key for key, _ in wv.most_similar(query, topn=700, restrict_vocab=600)]
            wanted.append([key for key in ranked if listed is None or (key in listed) == (name == "include")][:10])
        prepared = [None if listed is None else wv.key_filter(np.array(listed)) for listed in lists]
        for given in (lists, prepared, arrow.array(lists)):
            assert wv.keys_at(wv.most_similar_batch(queries, 10, 600, **{name: given})[0]) == wanted
        assert list(dict(wv.most_similar("w0", restrict_vocab=600, **{name: prepared[0]}))) == wanted[0]


@pytest.mark.parametrize("change", ["wv['new'] = RAW", "wv.remove('w5')", "wv.index_to_key = wv.index_to_key[::-1]"])
def test_a_filter_is_refused_once_the_keys_have_changed(wv, change):
    banned = wv.key_filter(["w2", "new"])
    wv["w2"] = wv["w1"]
    assert (len(banned), "w2" in dict(wv.most_similar("w1", exclude=banned))) == (1, False)
    exec(change)
    with pytest.raises(ValueError, match="key_filter again"):
        wv.most_similar("w1", exclude=banned)


def test_keys_at_drops_spare_places(wv):
    assert (wv.keys_at(3), wv.keys_at(-1), wv.keys_at([]), wv.keys_at([[1, -1], [0, 2]])) == (
        ("w3", None, [], [["w1"], ["w0", "w2"]])
    )
    with pytest.raises(IndexError, match="699"):
        wv.keys_at([700])
    with pytest.raises(TypeError, match="integers"):
        wv.keys_at([0.5])
