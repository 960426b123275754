"""Several windows in one step, and the baseline that steadies their shared noise words."""

import numpy as np
import pytest
import reference
from test_kernel import KEEP_ALL, WORDS, make, random_rows, shape, stream

from fastw2v import Word2Vec
from fastw2v._native.kernel.records import Inputs, Objective, Order, Shape, Window
from fastw2v.corpus.sampling import alias_table
from fastw2v.training.plans import Steps
from fastw2v.training.settings import Settings

ARCHITECTURES = [{"skipgram": True}, {"skipgram": False}, {"skipgram": False, "mean": False}]


@pytest.mark.parametrize("architecture", ARCHITECTURES, ids=str)
@pytest.mark.parametrize(("centres", "noise_words"), [(2, 4), (3, 5), (4, 1), (3, 15)])
@pytest.mark.parametrize(("left", "right"), [(4, 4), (0, 2), (1, 0), (12, 9)])
def test_shared_steps_match_numpy(kernel, architecture, centres, noise_words, left, right):
    for size in (1, 37, 100, 130):
        rng, steps = np.random.default_rng(size), shape(centres=centres, noise_words=noise_words)
        sentences, noise = [rng.integers(WORDS, size=n).tolist() for n in (26, 1, 0, 2, 7)], np.zeros(999, np.uint32)
        trainer, padded, options = make(kernel, size, rng, left=left, right=right, **architecture)
        unpadded = [matrix[:, :size].copy() for matrix in padded]
        trainer.draw_noise(noise, 7, steps)
        model = reference.Model(*padded, None, noise, 5, False, 0.005)
        for sentence in sentences:
            model.shared_windows(sentence, left, right, options["skipgram"], options["mean"], centres, noise_words)
        examples = reference.examples(sentences, left, right)
        count = sum(len(context) if options["skipgram"] else 1 for context, _ in examples)
        for each in (trainer, make(kernel, size, rng, matrices=unpadded, left=left, right=right, **architecture)[0]):
            result = each.train(stream(sentences), KEEP_ALL, 0, 41, 7, 0.005, 0.005, steps)
            assert result[:3] == (36, count, pytest.approx(model.loss, rel=1e-4))
        np.testing.assert_allclose(padded[:2], [model.inputs, model.outputs], atol=1e-4)
        np.testing.assert_array_equal(unpadded, np.array(padded)[:, :, :size])


@pytest.mark.parametrize("skipgram", [True, False])
def test_the_baseline_keeps_the_expected_gradient_and_lowers_its_scatter(kernel, skipgram):
    """The rate is so low that the scores stand still. A fresh set of noise words for each pair is the reference."""
    rng, words, seeds = np.random.default_rng(0), 1000, range(12)
    start = [np.float32(0.2 + random_rows(rng, 16, words) / 4) * sign for sign in (1, -1)]
    ids, noise = stream(rng.integers(words, size=(1500, 20)).tolist()), alias_table(np.ones(words) / words)
    lookup = np.array([[2**32 - 1, 2**31], *([word, 2**31] for word in range(words))], np.uint32)

    def changes(steps, seed):
        inputs, outputs = (matrix.copy() for matrix in start)
        records = Inputs(inputs), Objective(outputs, noise=noise, negative=5), Window(3, 3, False, skipgram, True)
        kernel.Trainer(16, *records).train(ids, lookup, 0, len(ids), seed, 1e-5, 1e-5, steps)
        return np.array([inputs, outputs]) - start

    classic, shared, steadied = (
        np.array([changes(steps, seed) for seed in seeds])
        for steps in (Shape(1), Shape(16, 3, 5), Shape(16, 3, 5, baseline=0.75))
    )
    for runs in (shared, steadied):
        assert np.linalg.norm(runs.mean(0) - classic.mean(0)) < 0.05 * np.linalg.norm(classic.mean(0))
    assert steadied.var(0)[0].sum() < 0.5 * shared.var(0)[0].sum()


def test_subsampling_and_radii_even_out_over_the_epochs(kernel):
    ids, lookup = stream([range(4)]), KEEP_ALL.copy()
    lookup[1:, 1] = 2**30
    for seed in range(20):
        trainers = [make(kernel, 4, np.random.default_rng(0), order=Order(epoch))[0] for epoch in range(50)]
        assert abs(sum(one.train(ids, lookup, 0, 1, seed, 0, 0, shape())[0] for one in trainers) - 25) <= 2
        options = {"shrink": True, "left": 2, "right": 0}
        trainers = [make(kernel, 4, np.random.default_rng(0), order=Order(epoch), **options)[0] for epoch in range(50)]
        assert abs(sum(one.train(ids, KEEP_ALL, 3, 4, seed, 0, 0, shape())[1] for one in trainers) - 75) <= 2


@pytest.mark.parametrize(
    "mode", [{"hs": True}, {"softmax": True}, {"skipgram": False, "locks": np.ones(WORDS, np.float32)}]
)
def test_a_shape_that_the_model_cannot_take_is_refused(kernel, mode):
    with pytest.raises(ValueError, match="several centres"):
        make(kernel, 4, np.random.default_rng(0), **mode)[0].train(stream([[1]]), KEEP_ALL, 0, 2, 0, 0, 0, Shape(16, 2))


@pytest.mark.parametrize("sg", [0, 1])
def test_steps_shrink_with_the_risk_of_overshooting(kernel, sg):
    def planned(alpha=0.025, repeats=0.001, ids=10**8, context=6, **settings):
        return Steps(Settings(sg=sg, **settings), repeats, context, ids, True).shape(alpha)

    assert planned()[1:3] == ((3, 5) if kernel.STEP_OUTPUTS == 8 else (2, 4))
    assert {planned(**risk).centres for risk in ({"alpha": 0.2}, {"repeats": 1 / 12}, {"ids": 10**5})} == {1}
    assert (planned(per_pair=True).reuse, planned(per_pair=True)[:2], planned(alpha=0.5)[:2]) == (1, (1, 1), (1, 1))
    assert (planned().reuse, planned(repeats=0, alpha=0.02, context=50, negative=9).reuse) == (4, 1 if sg else 4)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize(("keys", "window", "alpha"), [(12, 30, 0.1), (12, 2, 0.025), (120, 2, 0.1), (1200, 20, 0.05)])
def test_few_keys_wide_windows_and_high_rates_stay_stable(sg, keys, window, alpha, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.SHARE_FROM", 0)
    rng, size = np.random.default_rng(0), keys // 3
    ids = rng.integers(3, size=(3000, 1)) * size + rng.integers(size, size=(3000, 40))
    ids = np.where(rng.random(ids.shape) < 0.1, rng.integers(keys, size=ids.shape), ids)
    settings = {"vector_size": 16, "sample": 0, "alpha": alpha, "window": window, "sg": sg, "workers": 1, "epochs": 3}
    model, classic = Word2Vec(ids, **settings), Word2Vec(ids, per_pair=True, **settings)
    assert model.loss_history[-1] == pytest.approx(classic.loss_history[-1], rel=0.06)
    assert np.abs(model.wv.vectors).max() < 2 * np.abs(classic.wv.vectors).max()
