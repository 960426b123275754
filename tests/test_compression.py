"""Small files: n-gram rows that are stored only if trained, and compressed vectors."""

import io
import logging
import pickle

import numpy as np
import pytest

import fastw2v
from fastw2v import FastText, KeyedVectors, Word2Vec
from fastw2v._native.codes import baseline
from fastw2v.cli import main
from fastw2v.support import tuning
from fastw2v.support.rows import randomize, unit
from fastw2v.vectors import codes
from fastw2v.vectors.codes import Coding
from fastw2v.vectors.compression import size_in_bytes
from fastw2v.vectors.quantizing import quantized
from fastw2v.vectors.stored_parts import Origin

UNSEEN = ["abcabc", "fedcba", "aaaaaab", "ü"]


@pytest.fixture(autouse=True)
def quick_centroids(monkeypatch):
    monkeypatch.setattr(tuning, "KMEANS_ROUNDS", 4)


def saved(model):
    model.save(file := io.BytesIO())
    return file.getvalue()


def vectors(count, size, seed=0, keys=None):
    rng = np.random.default_rng(seed)
    rows = (rng.normal(size=(count, size)) + rng.normal(size=size) / 2) * rng.lognormal(size=(count, 1))
    wv = KeyedVectors(size)
    wv.add_vectors(keys or [f"w{n}" for n in range(count)], rows, {"count": rng.permutation(count) + 1})
    return wv


@pytest.fixture(scope="module")
def corpus():
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdef"), rng.integers(3, 8))) for _ in range(900)]
    return rng.choice(words, (300, 20)).tolist()


@pytest.fixture(scope="module")
def model(corpus):
    return FastText(corpus, vector_size=21, min_count=1, bucket=40_000, workers=1, epochs=2, seed=7)


@pytest.mark.parametrize("size", [1, 7, 100])
def test_starting_rows_are_drawn_again_in_any_order(size):
    randomize(start := np.empty((300, size), np.float32), 5)
    rows = np.array([0, 1, 2, 299, 17, 17, 18, 4])
    np.testing.assert_array_equal(Origin.of_seed(5).rows(rows, size), start[rows])


def test_saved_files_do_not_depend_on_numpy_for_their_draws():
    """Python's own integers follow PCG64's definition."""
    state, increment, values = 2**127 + 12345, 2**90 + 1, []
    origin = Origin(state, increment)
    for _ in range(6):
        state = (state * 0x2360ED051FC65DA44385DF649FCCF645 + increment) % 2**128
        bits, turn = (state >> 64 ^ state) % 2**64, state >> 122
        bits = (bits >> turn | bits << 64 - turn) % 2**64
        values += [(half >> 8) / 2**23 - 1 for half in (bits % 2**32, bits >> 32)]
    np.testing.assert_array_equal(origin.rows(np.arange(4), 3).ravel(), np.float32(values) / np.float32(3))


@pytest.mark.parametrize("mmap", [None, "r", "c"])
def test_untouched_rows_are_left_out_without_any_loss(model, corpus, mmap, tmp_path):
    model = pickle.loads(pickle.dumps(model))
    model.wv.vectors_ngrams[-5:, 3] = 0  # A user's edits count as touched.
    model.save(path := tmp_path / "model")
    assert path.stat().st_size < model.wv.vectors_ngrams.nbytes / 3
    loaded = FastText.load(path, mmap)
    np.testing.assert_array_equal(loaded.wv[UNSEEN], model.wv[UNSEEN])
    np.testing.assert_array_equal(loaded.wv.subset(corpus[0])[UNSEEN], model.wv[UNSEEN])
    assert saved(loaded) == path.read_bytes()
    assert loaded.wv.vectors_ngrams.tobytes() == model.wv.vectors_ngrams.tobytes()
    for each in (model, loaded):
        each.train([UNSEEN * 5] * 5 + corpus, update=True)
    np.testing.assert_array_equal(fastw2v.load(io.BytesIO(saved(loaded))).wv.vectors_ngrams, model.wv.vectors_ngrams)


def test_rows_of_unknown_origin_are_all_stored(model):
    wv = pickle.loads(pickle.dumps(model.wv))
    wv.vectors_ngrams[:] *= 2
    np.testing.assert_array_equal(KeyedVectors.load(io.BytesIO(saved(wv))).vectors_ngrams, wv.vectors_ngrams)


@pytest.mark.parametrize(
    ("width", "products", "error"),
    [(80, False, 1e-4), (40, False, 0.01), (30, True, 0.05), (20, True, 0.11), (5, True, 0.65)],
)
def test_the_error_of_each_coding_is_near_that_of_theory(width, products, error):
    rows = vectors(1500, 40).vectors
    rows[3] = 0
    matrix = quantized(rows.__getitem__, len(rows), Coding(40, width, products))
    assert not matrix[3].any()
    lengths = np.maximum(np.linalg.norm(rows, axis=1), 1e-9)
    assert np.mean(np.linalg.norm(np.asarray(matrix) - rows, axis=1) / lengths) < error
    np.testing.assert_array_equal(np.asarray(matrix)[-100:], matrix[-100:])
    np.testing.assert_array_equal(matrix.picked(np.array([700, 2, 1499])), matrix[[700, 2, -1]])


@pytest.mark.parametrize("build", [codes.build, baseline], ids=["fastest", "baseline"])
@pytest.mark.parametrize("seed", range(12))
def test_a_scan_never_misses_one_of_the_best_rows(seed, build, monkeypatch):
    monkeypatch.setattr(codes, "build", build)
    rng = np.random.default_rng(seed)
    size, count = [1, 3, 10, 33, 100, 301][seed % 6], int(rng.integers(150, 400))
    rows = vectors(count, size, seed).vectors
    rows[5], rows[20:30] = 0, rows[40]
    choices = Coding.choices(size)
    for coding in (choices[seed // 6], choices[rng.integers(2, len(choices))]):
        matrix, span = quantized(rows.__getitem__, count, coding), range(rng.integers(40), count - rng.integers(40))
        plain, allowed = np.asarray(matrix, np.float64), rng.random(count) < 0.7
        np.testing.assert_array_equal(matrix[5:140], matrix[np.arange(139, 4, -1)][::-1])
        candidates = np.flatnonzero(allowed & np.isin(np.arange(count), span))
        for query, dot in zip([*rng.normal(size=(6, size)), rows[40], -rows[7]], [False, True] * 4):
            found = matrix.shortlist(query[None], 5, span, np.packbits(allowed, bitorder="little"), dot)
            scores = (plain if dot else unit(plain))[candidates] @ query
            assert set(candidates[scores >= np.sort(scores)[-5]]) <= set(found) <= set(candidates)
            assert size < 33 or len(found) <= 16


@pytest.mark.parametrize("limit", [20_000, 45_000, 60_000, 10**6])
def test_every_query_answers_as_the_decoded_vectors_do(limit, tmp_path):
    original = vectors(1000, 24)
    original.compress(limit).save(tmp_path / "small")
    small = KeyedVectors.load(tmp_path / "small", "r")
    keys = small.index_to_key
    plain, (a, b, c) = small.vectors_for_all(keys), keys[:3]
    (tmp_path / "questions").write_text(": all\n" + "\n".join(" ".join(keys[n : n + 4]) for n in range(40)))
    (tmp_path / "pairs").write_text("\n".join(f"{keys[n]}\t{keys[n + 1]}\t{n % 7}" for n in range(40)))
    queries = [
        lambda wv: wv.most_similar([a, b], [c]),
        lambda wv: wv.most_similar(a, metric="dot", restrict_vocab=300, exclude=keys[::2]),
        lambda wv: wv.most_similar(a, include=keys[:20]),
        lambda wv: wv.most_similar(a, include=keys[10:], topn=3),
        lambda wv: wv.most_similar(a, topn=5000)[-3:],
        lambda wv: wv.most_similar(a, topn=None),
        lambda wv: wv.most_similar(np.zeros(24)),
        lambda wv: wv.most_similar_batch(keys[:5]),
        lambda wv: wv.most_similar_batch(keys[:100], metric="dot"),
        lambda wv: wv.most_similar_cosmul([a, b], [c]),
        lambda wv: [wv[a], wv[[a, b]], wv.get_vector(a, norm=True), wv.vectors, wv.norms, wv.get_normed_vectors()],
        lambda wv: [wv.similarity(a, b), wv.rank(a, b), wv.distances(a), wv.doesnt_match([a, b, c]), list(wv)[-1]],
        lambda wv: [
            wv.get_mean_vectors([[a, b], [c]]),
            wv.n_similarity([a], [b, c]),
            wv.embedding_matrix(unknown=True),
        ],
        lambda wv: wv.evaluate_word_analogies(tmp_path / "questions", similarity_function="3CosMul")[0],
        lambda wv: [wv.evaluate_word_analogies(tmp_path / "questions")[0], wv.evaluate_word_pairs(tmp_path / "pairs")],
        lambda wv: [
            wv.subset([c, a]).vectors,
            pickle.loads(pickle.dumps(wv)).vectors,
            wv.to_arrow()["vector"][1].as_py(),
        ],
    ]

    def assert_same(ours, theirs):
        if isinstance(theirs, list | tuple):
            for pair in zip(ours, theirs, strict=True):
                assert_same(*pair)
        elif isinstance(theirs, str):
            assert ours == theirs
        else:
            np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6)

    for query in queries:
        assert_same(query(small), query(plain))
    for binary in (False, True):
        small.save_word2vec_format(tmp_path / "exported", binary=binary)
        np.testing.assert_array_equal(KeyedVectors.load(tmp_path / "exported").vectors, plain.vectors)


@pytest.mark.parametrize("seed", range(8))
def test_the_file_always_fits_and_the_rarest_keys_go_last(seed, model):
    rng = np.random.default_rng(seed)
    wv = model.wv if seed % 2 else vectors(600, int(rng.integers(1, 40)), seed, list(range(600)) if seed % 4 else None)
    counts = dict(zip(wv.index_to_key, wv.expandos["count"]))
    for limit in np.geomspace(4000, 400_000, 3) * rng.uniform(1, 2):
        small = wv.compress(limit)
        assert len(saved(small)) <= limit
        dropped = counts.keys() - set(small.index_to_key)
        assert max(map(counts.get, dropped), default=0) <= min(map(counts.get, small.index_to_key))
        assert not dropped or limit < 40_000
        assert not dropped or len(saved(small)) > 0.9 * limit - 2000


@pytest.mark.parametrize(("limit", "cosine"), [(60_000, 0.6), (120_000, 0.9), (10**6, 0.99)])
def test_unseen_words_keep_their_vectors(model, limit, cosine, caplog):
    with caplog.at_level(logging.INFO, "fastw2v"):
        small = model.wv.compress(limit)
    assert "n-grams, kept" in caplog.text
    assert "of 10 neighbours" in caplog.text
    loaded, words = KeyedVectors.load(io.BytesIO(saved(small))), [key + "a" for key in model.wv.index_to_key[:200]]
    np.testing.assert_array_equal(loaded[words], small[words])
    assert (unit(loaded[words]) * unit(model.wv[words])).sum(1).mean() > cosine
    assert loaded["üüü"].any()
    assert len(saved(loaded.compress(30_000))) <= 30_000


def test_unseen_items_keep_their_vectors():
    features = {item: [f"brand{item % 5}"] for item in range(60)} | {99: ["untrained"]}
    sessions = np.random.default_rng(0).integers(50, size=(100, 8)).tolist()
    wv = Word2Vec(sessions, features=features, vector_size=16, sample=0, workers=1).wv
    small = KeyedVectors.load(io.BytesIO(saved(wv.compress("8kB"))))
    assert small.similarity(55, 3) == pytest.approx(wv.similarity(55, 3), abs=0.01)
    assert 99 not in small


def test_compressed_vectors_are_read_only(model):
    for wv in (vectors(100, 21), model.wv):
        small, key = wv.compress("1MB"), wv.index_to_key[0]
        changes = [
            lambda each, key=key: each.add_vector(key, np.ones(21)),
            lambda each: each.add_vector("new", np.ones(21)),
            lambda each: each.unit_normalize_all(),
            lambda each: each.vectors.fill(0),
        ]
        for change in changes:
            with pytest.raises(ValueError, match="read-only"):
                change(small)
        assert small.index_to_key == wv.index_to_key


def test_what_cannot_be_compressed_is_refused():
    wv = vectors(50, 8)
    for size, message in (("ten", "look like 10MB"), (0, "max_bytes"), (500, "even one vector")):
        with pytest.raises(ValueError, match=message):
            wv.compress(size)
    with pytest.raises(ValueError, match="no vectors"):
        KeyedVectors(3).compress("1MB")
    wv.vectors[7, 1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        wv.compress("1MB")
    assert [size_in_bytes(size) for size in ("10MB", "1.5 KiB", "2g", "77", 1e3)] == [10**7, 1536, 2 * 10**9, 77, 1000]


def test_codes_that_do_not_fit_are_refused(model):
    contents = model.wv.compress(40_000).to_contents()
    for name in ("codes:vectors", "scales:vectors", "books:vectors", "codes:coarse", "kept"):
        sections = contents.sections | {name: contents.sections[name][:-1]}
        with pytest.raises(ValueError, match=r"do not fit|keys but"):
            KeyedVectors.from_contents(type(contents)(contents.kind, contents.meta, sections))


def test_convert_compresses(model, tmp_path, capsys):
    source, output = str(tmp_path / "model"), tmp_path / "small"
    model.save(source)
    assert not main(["convert", source, str(output), "--max-size", "0.1MB"])
    assert output.read_bytes() == saved(model.wv.compress(100_000))
    assert "of 10 neighbours" in capsys.readouterr().err
    assert main(["convert", source, str(tmp_path / "small.txt"), "--max-size", "1MB"])
    assert "own format" in capsys.readouterr().err
