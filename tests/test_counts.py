"""Co-occurrence, PPMI, the SVD, LSA and GloVe against dense NumPy and scikit-learn."""

import numpy as np
import pytest
from helpers import topic_sentences
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

from fastw2v import LSA, PPMISVD, DivergenceError, GloVe, cooccurrence, ppmi
from fastw2v._native.counts.glove_tiles import tile_rows
from fastw2v.counts.svd import truncated_svd
from fastw2v.support.rows import padded_zeros

CELL = np.dtype([("row", "u2"), ("column", "u2"), ("log_count", "f4"), ("weight", "f4")])


def test_known_values():
    matrix, keys = cooccurrence([["the", "cat", "sat", "on", "the", "mat"]], window=2, min_count=1)
    assert dict(zip(keys, matrix.toarray()[keys.index("the")])) == {"the": 0, "cat": 1, "sat": 2, "on": 1, "mat": 1}
    matrix, keys = cooccurrence([["you", "say", "goodbye", "and", "i", "say", "hello", "."]], window=1, min_count=1)
    you, i = matrix.toarray()[[keys.index("you"), keys.index("i")]]
    assert you @ i / np.linalg.norm(you) / np.linalg.norm(i) == pytest.approx(0.7071, abs=1e-4)
    assert cooccurrence([])[0].shape == (0, 0)


@pytest.mark.parametrize(("window", "left", "right"), [(4, 4, 4), ((0, 3), 0, 3), (None, 999, 999)])
@pytest.mark.parametrize("weighting", ["flat", "harmonic", "linear"])
@pytest.mark.parametrize("memory", [1 << 16, 1 << 30])
def test_counts_match_a_plain_loop_in_any_budget(window, left, right, weighting, memory):
    if weighting == "linear" and window is None:
        with pytest.raises(ValueError, match="needs a window"):
            cooccurrence([[1]], window, weighting=weighting)
        return
    rng = np.random.default_rng(0)
    rows = [rng.zipf(1.25, length).tolist() for length in rng.integers(60, size=300)]
    matrix, keys = cooccurrence(rows, window, 2, weighting, memory=memory, workers=3)
    index, expected = {key: i for i, key in enumerate(keys)}, np.zeros(matrix.shape)
    for row in rows:
        known = [index[word] for word in row if word in index]
        for i, word in enumerate(known):
            for j in range(max(0, i - left), min(len(known), i + right + 1)):
                if distance := abs(i - j):
                    weights = {"flat": 1, "harmonic": 1 / distance, "linear": (right + 1 - distance) / right}
                    expected[word, known[j]] += weights[weighting]
    assert matrix.has_canonical_format
    assert matrix.nnz == np.count_nonzero(expected)
    np.testing.assert_allclose(matrix.toarray(), expected)


def test_subsampled_counts_do_not_depend_on_the_budget(sentences):
    small, large = (cooccurrence(sentences, sample=1e-3, memory=memory)[0] for memory in (1 << 16, 1 << 30))
    assert (small != large).nnz == (small != small.T).nnz == 0
    assert 0 < small.sum() < cooccurrence(sentences)[0].sum() / 3


@pytest.mark.parametrize(("smoothing", "shift"), [(1, 1), (0.75, 1), (0.5, 2.5)])
def test_ppmi(smoothing, shift):
    counts = np.random.default_rng(0).poisson(0.7, (30, 20))
    counts[3] = counts[:, 5] = 0
    contexts = counts.sum(0) ** smoothing
    with np.errstate(all="ignore"):
        expected = np.log(counts / counts.sum(1, keepdims=True) / (contexts / contexts.sum())) - np.log(shift)
    np.testing.assert_allclose(ppmi(counts, smoothing, shift).toarray(), np.fmax(expected, 0), atol=1e-12)
    with pytest.raises(ValueError, match="negative"):
        ppmi(-counts)


@pytest.mark.parametrize("limits", [(1e9, 1e9), (0, 1e9), (0, 0)], ids=["dense", "scipy", "randomised"])
@pytest.mark.parametrize("rank", [5, 60])
def test_every_svd_agrees_with_numpy(monkeypatch, limits, rank):
    monkeypatch.setattr("fastw2v.support.tuning.DENSE_CELLS", limits[0])
    monkeypatch.setattr("fastw2v.support.tuning.EXACT_CELLS", limits[1])
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(200, 40)) * 0.93 ** np.arange(40) @ rng.normal(size=(40, 150))
    left, values = truncated_svd(sparse.csr_matrix(matrix), rank, 1, 2, False)
    u, s, _ = np.linalg.svd(matrix, full_matrices=False)
    np.testing.assert_allclose(values, s[:rank], rtol=1e-3, atol=1e-3)
    np.testing.assert_allclose(np.abs((left * u[:, :rank]).sum(0))[:40], 1, atol=1e-3)


def test_ppmi_svd_is_the_sum_of_its_parts(sentences):
    model = PPMISVD(sentences, vector_size=4, sample=0, window=3)
    u, s, _ = np.linalg.svd(ppmi(cooccurrence(sentences, window=3)[0], 0.75).toarray())
    np.testing.assert_allclose(model.wv.vectors @ model.wv.vectors.T, u[:, :4] * s[:4] @ u[:, :4].T, atol=1e-4)


def test_lsa_is_scikit_learns(sentences, tmp_path):
    documents = [*sentences[:200], *(a + b[:3] for a, b in zip(sentences[200:300], sentences[301:])), []]
    LSA(documents, vector_size=6, min_count=1).save(tmp_path / "m")
    model = LSA.load(tmp_path / "m")
    weights = TfidfVectorizer(analyzer=list, vocabulary=model.wv.index_to_key)
    theirs = TruncatedSVD(6, algorithm="arpack").fit(weights.fit_transform(documents))
    new = [*topic_sentences(20, seed=1), ["unknown"], [], ["a1", "unknown", "b1", "a1"]]
    np.testing.assert_allclose(model.singular_values, theirs.singular_values_, rtol=1e-5)
    np.testing.assert_allclose(model.wv.vectors, theirs.components_.T * theirs.singular_values_, atol=1e-4)
    np.testing.assert_allclose(model.transform(new), theirs.transform(weights.transform(new)), atol=1e-4)


@pytest.mark.parametrize("size", [1, 17, 100])
def test_glove_tiles_hold_every_cell_and_steps_match_numpy(kernel, size):
    rng = np.random.default_rng(size)
    counts = sparse.csr_matrix(rng.poisson(1, (11, 11)) * rng.uniform(0.1, 9, (11, 11)), dtype=np.float32)
    weights, biases = padded_zeros(44, size).reshape(2, 11, 2, -1), np.ones((2, 11, 2), np.float32)
    weights[:, :, 0, :size], weights[:, :, 1] = rng.normal(size=(2, 11, size)) / size**0.5, 1
    w, b, seen = weights.astype(np.float64), biases.astype(np.float64), np.zeros((11, 11))
    for block in range(3):
        cells, ends = tile_rows(counts.indptr.astype(np.int64), counts.indices, counts.data, block, 3, 10, 0.75, 1)
        tiles = np.column_stack([np.append(0, ends[:-1]), ends, [block] * 3, range(3)])
        loss = 0
        for k, cell in enumerate(cells.view(CELL)):
            i, j = cell["row"] * 3 + block, cell["column"] * 3 + np.searchsorted(ends, k, "right")
            seen[i, j] += 1
            error = w[0, i, 0] @ w[1, j, 0] + b[0, i, 0] + b[1, j, 0] - np.log(counts[i, j])
            slope = min(1, counts[i, j] / 10) ** 0.75 * error
            loss += slope * error / 2
            steps = 0.05 * slope * w[1, j, 0], 0.05 * slope * w[0, i, 0], slope, slope
            for pair, step in zip((w[0, i], w[1, j], b[0, i], b[1, j]), steps):
                pair[0] -= step / np.sqrt(pair[1])
                pair[1] += step**2
        assert kernel.fit_tiles(weights, biases, size, cells, tiles, 3, 0.05) == pytest.approx(loss, rel=1e-3)
    np.testing.assert_array_equal(seen, counts.toarray() > 0)
    np.testing.assert_allclose(weights, w, atol=1e-3)
    np.testing.assert_allclose(biases, b, rtol=1e-3, atol=1e-3)


def test_glove_from_disk_and_divergence(sentences):
    spilled, held = (GloVe(sentences, vector_size=8, workers=1, memory=memory) for memory in (1 << 16, 1 << 30))
    np.testing.assert_allclose(spilled.wv.vectors, held.wv.vectors, atol=1e-4)
    assert held.loss_history[-1] < held.loss_history[0] / 5
    with pytest.raises(DivergenceError, match="alpha"):
        GloVe(sentences, alpha=1e4)
