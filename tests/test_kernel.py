"""Every build of the kernel against NumPy."""

import os

import numpy as np
import pytest
import reference
from helpers import run_python

from fastw2v._native.kernel import supported
from fastw2v._native.kernel.records import Inputs, Objective, Order, Shape, Sharing, Window
from fastw2v.corpus.sampling import alias_table
from fastw2v.training.huffman import build_tree

SIZES = [1, 15, 17, 100, 300]
WORDS = 14
COUNTS = 2 ** np.arange(WORDS)  # makes paths of 1 to 13 nodes
KEEP_ALL = np.array([[2**32 - 1, 2**31], *([word, 2**31] for word in range(WORDS))], np.uint32)
COPIED = range(3), range(5), range(8, 13)
ONLY_LAST = alias_table(np.eye(WORDS)[-1])
MODES = {
    "skip-gram": {},
    "per pair": {"tile": 1, "reuse": 1},
    "two negatives, small steps": {"negative": 2, "tile": 3},
    "fifteen negatives, wide window": {"negative": 15, "left": 12, "right": 12},
    "one-sided": {"left": 0, "right": 3},
    "locked": {"locks": np.arange(WORDS, dtype=np.float32) % 3 / 2},
    "hs": {"hs": True, "negative": 0},
    "copied rows": {"hs": True, "copied": COPIED, "exchange_every": 4},
    "cbow on copied rows": {"skipgram": False, "copied": COPIED},
    "hs and negatives": {"hs": True},
    "softmax": {"softmax": True, "negative": 0},
    "cbow": {"skipgram": False},
    "cbow sum": {"skipgram": False, "mean": False},
    "cbow locked": {"skipgram": False, "locks": np.arange(WORDS, dtype=np.float32) % 3 / 2},
    "cbow hs": {"skipgram": False, "hs": True, "negative": 0},
    "cbow softmax": {"skipgram": False, "softmax": True, "negative": 0},
}


def random_rows(rng, size, count=WORDS):
    """A matrix whose rows are padded with zeros to a multiple of 16 columns."""
    return np.pad(rng.normal(size=(count, size)) / size**0.25, [(0, 0), (0, -size % 16)]).astype(np.float32)


def make(kernel, size, rng, hs=False, tile=None, matrices=None, documents=None, frozen=(), order=None, **changes):
    """`changes` are fields of any record, and `frozen` lists the types of the records to freeze."""
    matrices = matrices or [random_rows(rng, size) for _ in range(3)]
    options = {"rows": matrices[0], "outputs": matrices[1], "nodes": matrices[2] if hs else None}
    options |= {"links": build_tree(COUNTS) if hs else None, "noise": alias_table(np.ones(WORDS) / WORDS)}
    options |= {"locks": None, "left": 4, "right": 4, "shrink": False, "skipgram": True, "mean": True}
    options |= {"softmax": False, "negative": 5} | changes
    records = [
        record(
            **{
                name: value
                for name, value in (options | {"frozen": record in frozen}).items()
                if name in record._fields
            }
        )
        for record in (Inputs, Objective, Window, Sharing)
    ]
    return kernel.Trainer(size, *records, documents, order or Order()), matrices, options


def shape(tile=16, reuse=4, **mode):
    return Shape(tile, mode.get("centres", 1), mode.get("noise_words", 0), 20, reuse, mode.get("baseline", 0))


def stream(sentences):
    return np.array([word for sentence in sentences for word in [*sentence, -1]], np.int32)


@pytest.mark.parametrize("objective", [reference.logistic_loss, reference.softmax_loss, reference.weighted_loss])
def test_reference_step_follows_finite_differences(objective):
    rng = np.random.default_rng(0)
    start = rng.normal(size=(2, 5, 4))
    rows, targets, labels = [0, 2, 2], [1, 3, 3, 4], np.array([1, 0, 0, 0])
    moved = start.copy()
    reference.step(*moved, rows, targets, labels, 1e-7, objective)
    for place in np.ndindex(start.shape):
        nudge = np.zeros_like(start)
        nudge[place] = 1e-5
        up, down = (objective(x[rows] @ o[targets].T, labels)[0] for x, o in (start + nudge, start - nudge))
        assert (start - moved)[place] / 1e-7 == pytest.approx((up - down) / 2e-5, abs=1e-4)


@pytest.mark.parametrize("size", SIZES)
def test_step_of_every_shape_with_repeated_rows(kernel, size):
    rng = np.random.default_rng(size)
    for n in range(1, 17):
        for m in range(1, kernel.STEP_OUTPUTS + 1):
            trainer, (inputs, outputs, _), _ = make(kernel, size, rng)
            rows, targets, weights = (
                rng.integers(6, size=n),
                rng.integers(5, size=m),
                rng.integers(-2, 2, (n, m)) * 0.75,
            )
            x, o = inputs.astype(np.float64), outputs.astype(np.float64)
            expected = reference.step(x, o, rows, targets, weights, 0.1, reference.weighted_loss)
            loss = trainer.step(rows, targets, weights, 0.1)
            assert loss == pytest.approx(expected, rel=1e-4, abs=1e-5)
            np.testing.assert_allclose([inputs, outputs], [x, o], atol=2e-5)
            assert not inputs[:, size:].any()
            assert not outputs[:, size:].any()


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("mode", MODES)
def test_training_in_every_mode(kernel, mode, size):
    rng = np.random.default_rng(size)
    sentences = [rng.integers(WORDS, size=length).tolist() for length in (25, 1, 0, 2, 7)]
    trainer, matrices, options = make(kernel, size, rng, **MODES[mode])
    tile, ids, noise = MODES[mode].get("tile", 16), stream(sentences), np.zeros(9000, np.uint32)
    if options["negative"]:
        trainer.draw_noise(noise, 7, shape(**MODES[mode]))
    model = reference.Model(*matrices, options["links"], noise, options["negative"], options["softmax"], 0.01)
    examples = list(reference.examples(sentences, options["left"], options["right"]))
    for context, centre in examples:
        if options["skipgram"]:
            model.skipgram(context, centre, tile, options["locks"])
        else:
            model.cbow(context, centre, options["mean"], options["locks"])
    words, count, loss, _ = trainer.train(ids, KEEP_ALL, 0, len(ids), 7, 0.01, 0.01, shape(**MODES[mode]))
    assert words == 35
    assert count == sum(len(context) if options["skipgram"] else 1 for context, _ in examples)
    assert loss == pytest.approx(model.loss, rel=1e-4)
    np.testing.assert_allclose(matrices, [model.inputs, model.outputs, model.nodes], atol=1e-4)


@pytest.mark.parametrize(("skipgram", "expected"), [(True, 18), (False, 6)])
def test_the_cat_sat_on_the_mat(kernel, skipgram, expected):
    trainer, _, _ = make(kernel, 8, np.random.default_rng(0), left=2, right=2, skipgram=skipgram)
    assert trainer.train(stream([[0, 1, 2, 3, 0, 4]]), KEEP_ALL, 0, 7, 0, 0.1, 0.1, shape())[:2] == (6, expected)


@pytest.mark.parametrize("seed", range(10))
def test_chunks_see_the_same_pairs_wherever_they_are_cut(kernel, seed):
    rng = np.random.default_rng(seed)
    ids = stream(rng.integers(WORDS, size=length).tolist() for length in rng.integers(300, size=6))
    lookup = KEEP_ALL.copy()
    lookup[1:, 1] = rng.choice([0, 2**27, 2**31], WORDS)
    trainer, _, _ = make(kernel, 8, rng, hs=True, negative=0, left=int(rng.integers(9)), right=int(rng.integers(1, 9)))
    cuts = [0, *sorted(rng.integers(len(ids), size=40)), len(ids)]
    parts = [trainer.train(ids, lookup, cuts[i], cuts[i + 1], seed, 0, 0, shape())[:3] for i in range(41)]
    assert np.sum(parts, axis=0) == pytest.approx(
        trainer.train(ids, lookup, 0, len(ids), seed, 0, 0, shape())[:3], rel=1e-5
    )


def test_copied_rows_hand_in_their_share_of_the_change(kernel):
    changes = []
    for options in ({}, {"copied": COPIED, "share": 0.25}):
        trainer, matrices, _ = make(kernel, 20, np.random.default_rng(0), hs=True, **options)
        before = np.array(matrices)
        trainer.train(stream([range(WORDS)]), KEEP_ALL, 0, WORDS + 1, 0, 0.05, 0.05, shape())
        changes.append(matrices - before)
    for change, rows in zip(changes[0], COPIED):
        change[rows] /= 4
    np.testing.assert_allclose(*changes, atol=1e-6)


@pytest.mark.parametrize("skipgram", [True, False])
@pytest.mark.parametrize("centres", [1, 3])
@pytest.mark.parametrize(("left", "right"), [(5, 5), (2, 4), (3, 0)])
def test_a_context_word_is_as_likely_as_in_word2vec(kernel, skipgram, left, right, centres):
    """Only word 6 has an output row, so an input row moves by how often it was in that word's window."""
    options = {"left": left, "right": right, "shrink": True, "skipgram": skipgram}
    trainer, (inputs, outputs, _), _ = make(kernel, 1, np.random.default_rng(0), **options, noise=ONLY_LAST)
    inputs[:], outputs[:], outputs[6, 0] = 0, 0, 1
    ids = stream([range(13)] * 5000)
    trainer.train(ids, KEEP_ALL, 0, len(ids), 1, 2e-9, 2e-9, shape(centres=centres))
    widest = max(left, right)
    expected = [(widest + 1 - abs(d)) / widest if d and -left <= d <= right else 0 for d in range(-6, 7)]
    np.testing.assert_allclose(inputs[:13, 0] / 5e-6, expected, atol=0.03)


def test_learning_rate_falls_within_a_chunk(kernel):
    trainer, matrices, options = make(kernel, 5, np.random.default_rng(0), hs=True, negative=0)
    model = reference.Model(*matrices, options["links"], [], 0, False, None)
    for i, (context, centre) in enumerate(reference.examples([list(range(9))], 4, 4)):
        model.alpha = 0.1 - 0.008 * i
        model.skipgram(context, centre, 16, None)
    trainer.train(stream([range(9)]), KEEP_ALL, 0, 10, 0, 0.1, 0.02, shape())
    np.testing.assert_allclose(matrices[0], model.inputs, atol=1e-4)


@pytest.mark.parametrize("build", [*supported(), "avx9000"])
def test_environment_picks_the_build(build):
    code = """
        import fastw2v.cli, sys
        fastw2v.cli.main(["info"])
        print(*(name for name in sys.modules if "kernel.avx" in name or "kernel.baseline" in name))
    """
    result = run_python(code, env=os.environ | {"FASTW2V_KERNEL": build})
    if build in supported():
        assert f"kernel\t{build}\n" in result.stdout
        assert result.stdout.endswith(f"\nfastw2v._native.kernel.{build}\n")
    else:
        assert "FASTW2V_KERNEL is 'avx9000'" in result.stderr
