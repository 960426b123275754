"""The alias table, subsampling and the Huffman tree."""

import heapq

import numpy as np
import pytest
from gensim.models import Word2Vec as Gensim
from reference import tree_path
from scipy import stats
from test_kernel import make, shape

from fastw2v import Word2Vec
from fastw2v.corpus.sampling import alias_table, keep_chances, noise_chances
from fastw2v.training.huffman import build_tree, check_tree, extend_tree, path_sums, word_log_chances


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("exponent", [0.75, 0, -0.5, 1, 30])
def test_alias_table_holds_the_exact_distribution(seed, exponent):
    rng = np.random.default_rng(seed)
    counts = rng.zipf(1.4, rng.integers(1, 400)).clip(max=10**6)
    threshold, alias = alias_table(noise_chances(counts, exponent)).T
    own = threshold / 2**32
    held = (own + np.bincount(alias, 1 - own, len(counts))) / len(counts)
    weights = counts.astype(float) ** exponent
    np.testing.assert_allclose(held, weights / weights.sum(), rtol=1e-4, atol=1e-9)


@pytest.mark.parametrize("reuse", [1, 8])
def test_drawn_noise_follows_the_table(kernel, reuse):
    chances = noise_chances(np.arange(1, 15) ** 3, 0.75)
    trainer, _, _ = make(kernel, 4, np.random.default_rng(0), noise=alias_table(chances))
    words = np.empty(800_000, np.uint32)
    trainer.draw_noise(words, 1, shape(reuse=reuse))
    assert stats.chisquare(np.bincount(words) / reuse, chances * len(words) / reuse).pvalue > 0.001


def test_uncounted_words_are_never_noise():
    assert noise_chances(np.array([4, 0, 1]), -1) == pytest.approx([0.2, 0, 0.8])


@pytest.mark.parametrize("sample", [0, 1e-5, 1e-3, 0.05, 1, 30])
def test_keep_chances_are_gensims(sample):
    theirs = Gensim(sample=sample, min_count=1)
    theirs.build_vocab_from_freq({f"w{i}": 100_000 // i for i in range(1, 500)})
    counts, expected = theirs.wv.expandos["count"], theirs.wv.expandos["sample_int"] / (2**32 - 1)
    np.testing.assert_allclose(keep_chances(counts, sample), expected, atol=1e-8)


def test_subsampling_keeps_each_word_at_its_rate_and_draws_anew():
    model = Word2Vec(min_count=1, vector_size=4, sample=1e-2)
    model.build_vocab_from_freq({"a": 9000, "b": 900, "c": 100})
    for word, chance in zip("abc", [1 / 90**0.5 + 1 / 90, 1 / 3 + 1 / 9, 1]):
        kept = [model.train([[word] * 50_000], epochs=1)[0] for _ in range(2)]
        assert stats.binomtest(sum(kept), 100_000, chance).pvalue > 0.001
        assert kept[0] != kept[1] or chance == 1


@pytest.mark.parametrize("words", [1, 2, 3, 50, 1000])
def test_tree_is_optimal_and_its_chances_sum_to_one(words):
    rng = np.random.default_rng(words)
    counts = rng.zipf(1.3, words).clip(max=10**9)
    heap, cost = sorted(counts.tolist()), 0
    while len(heap) > 1:
        joined = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, joined)
        cost += joined
    links = build_tree(counts)
    assert sum(count * len(tree_path(links, word)) for word, count in enumerate(counts)) == cost
    assert np.exp(word_log_chances(links, rng.normal(size=words))).sum() == pytest.approx(1)


def test_a_growing_tree_keeps_old_paths_and_stays_shallow():
    rng = np.random.default_rng(0)
    counts = np.array([50, 9])
    links = build_tree(counts)
    for more in [7, *[10] * 200]:
        counts = np.append(counts, rng.integers(1, 9, more))
        old, links = links, extend_tree(links, counts)
        check_tree(links, len(counts))
        for word in range(0, (len(old) + 1) // 2, 37):
            assert tree_path(links, word)[-len(tree_path(old, word)) :] == tree_path(old, word)
    assert path_sums(links, np.ones(len(links))).max() < 20
    assert np.exp(word_log_chances(links, rng.normal(size=len(counts)))).sum() == pytest.approx(1)
