"""Unpadded, frozen and locked rows in every build of the kernel."""

import ctypes
import mmap
import sys

import numpy as np
import pytest
import reference
from test_kernel import COPIED, KEEP_ALL, MODES, WORDS, make, random_rows, shape, stream

from fastw2v._native.kernel.records import Documents, Inputs, Objective, Window

SENTENCES = [np.random.default_rng(0).integers(WORDS, size=length).tolist() for length in (25, 1, 0, 2, 7)]
IDS = stream(SENTENCES)
BAGS = {"bag_starts": np.arange(WORDS + 1) * 3, "bags": np.arange(3 * WORDS, dtype=np.int32) * 5 % WORDS}
ALL_MODES = MODES | {
    "bags": BAGS,
    "cbow bags": BAGS | {"skipgram": False},
    "locked copies": MODES["locked"] | {"copied": COPIED, "share": 0.5, "exchange_every": 4},
    "last rows copied": {"hs": True, "copied": (range(9, WORDS),) * 3, "share": 0.5},
}
needs_mprotect = pytest.mark.skipif(sys.platform == "win32", reason="needs mprotect")


def train(kernel, size, matrices, mode, alpha=0.01, **changes):
    trainer, _, _ = make(kernel, size, None, matrices=matrices, **ALL_MODES[mode] | changes)
    return trainer.train(IDS, KEEP_ALL, 0, len(IDS), 7, alpha, alpha, shape(**ALL_MODES[mode]))


def random_matrices(size, count=3):
    rng = np.random.default_rng(size)
    return [random_rows(rng, size) for _ in range(count)]


def protected(matrix, free_rows, access):
    """A copy whose memory allows only `access` from the end of its first `free_rows` rows on."""
    half = (matrix.nbytes // mmap.PAGESIZE + 1) * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, 2 * half), np.uint8)
    copy = memory[half - matrix[:free_rows].nbytes :][: matrix.nbytes].view(np.float32).reshape(matrix.shape)
    copy[:] = matrix
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(memory[half:].ctypes.data), ctypes.c_size_t(half), access) == 0
    return copy


def mapped(matrix, path):
    np.save(path, matrix)
    return np.load(path, mmap_mode="r")


@pytest.mark.parametrize("tagged", [False, True])
@pytest.mark.parametrize("mode", ALL_MODES)
def test_padding_changes_no_bit(kernel, mode, tagged):
    def run(size, matrices):
        tags = np.cumsum([0, 26, 2, 1, 3]), np.arange(6) * 2, np.arange(4, WORDS, dtype=np.int32)
        return train(kernel, size, matrices[:3], mode, documents=Documents(matrices[3], *tags) if tagged else None)

    for size in [*range(1, 18), 31, 47, 100, 129, 300]:
        padded = random_matrices(size, 4)
        unpadded = [matrix[:, :size].copy() for matrix in padded]
        mixed = [np.pad(matrix, [(0, 0), (0, more)]) for matrix, more in zip(unpadded, (32, 1, 0, 5))]
        assert run(size, padded) == run(size, unpadded) == run(size, mixed)
        for expected, *others in zip(padded, unpadded, mixed):
            for matrix in others:
                assert matrix[:, :size].tobytes() == expected[:, :size].tobytes()
                assert not matrix[:, size:].any()


@needs_mprotect
@pytest.mark.parametrize("mode", ALL_MODES)
def test_nothing_past_the_last_row_is_touched(kernel, mode):
    for size in [*range(1, 16), 100]:
        padded = random_matrices(size)
        guarded = [protected(matrix[:, :size], WORDS, 0) for matrix in padded]
        assert train(kernel, size, guarded, mode) == train(kernel, size, padded, mode)


@needs_mprotect
@pytest.mark.parametrize("size", [16, 21])
@pytest.mark.parametrize("mode", ["skip-gram", "softmax", "cbow", "bags", "cbow bags", "last rows copied"])
def test_a_row_with_a_zero_lock_is_not_stored(kernel, mode, size):
    inputs, *others = random_matrices(size)
    guarded = protected(inputs[:, :size], 11, mmap.PROT_READ)
    train(kernel, size, [guarded, *others], mode, locks=(np.arange(WORDS) < 11).astype(np.float32))
    assert (guarded != inputs[:, :size])[9:11].any()
    assert (guarded == inputs[:, :size])[11:].all()


@pytest.mark.parametrize("size", [16, 21])
@pytest.mark.parametrize("frozen", [[Inputs], [Objective], [Inputs, Objective]], ids=["inputs", "outputs", "both"])
@pytest.mark.parametrize("mode", MODES)
def test_a_frozen_side_may_be_a_read_only_map(kernel, mode, frozen, size, tmp_path):
    matrices = [matrix[:, :size].copy() for matrix in random_matrices(size)]
    for i, record in enumerate([Inputs, Objective, Objective]):
        if record in frozen:
            matrices[i] = mapped(matrices[i], tmp_path / f"{i}.npy")
    trainer, _, options = make(kernel, size, None, matrices=matrices, frozen=frozen, **MODES[mode])
    tile, noise = MODES[mode].get("tile", 16), np.zeros(9000, np.uint32)
    if options["negative"]:
        trainer.draw_noise(noise, 7, shape(**MODES[mode]))
    objective = options["links"], noise, options["negative"], options["softmax"]
    model = reference.Model(*matrices, *objective, 0.01, Objective in frozen)
    locks = np.zeros(WORDS) if Inputs in frozen else options["locks"]
    for context, centre in reference.examples(SENTENCES, options["left"], options["right"]):
        if options["skipgram"]:
            model.skipgram(context, centre, tile, locks)
        else:
            model.cbow(context, centre, options["mean"], locks)
    assert trainer.train(IDS, KEEP_ALL, 0, len(IDS), 7, 0.01, 0.01, shape(**MODES[mode]))[2] == pytest.approx(
        model.loss, rel=1e-4
    )
    np.testing.assert_allclose(matrices, [model.inputs, model.outputs, model.nodes], atol=1e-4)


@pytest.mark.parametrize("mode", ALL_MODES)
def test_with_both_sides_frozen_the_loss_is_that_of_no_learning(kernel, mode, tmp_path):
    matrices = random_matrices(21)
    maps = [mapped(matrix, tmp_path / f"{i}.npy") for i, matrix in enumerate(matrices)]
    assert train(kernel, 21, maps, mode, 0.5, frozen=[Inputs, Objective]) == train(kernel, 21, matrices, mode, 0)


def test_arrays_that_would_crash_the_kernel_are_refused(kernel):
    rows, window = np.zeros((WORDS, 8), np.float32), Window(1, 1, False, True, True)
    read_only = np.frombuffer(rows.tobytes(), np.float32).reshape(rows.shape)
    for inputs, objective, message in [
        (read_only, Objective(rows, softmax=True), "writable"),
        (rows, Objective(read_only, softmax=True), "writable"),
        (rows[:, :7].copy(), Objective(rows, softmax=True), "8 columns"),
        (rows[::2], Objective(rows, softmax=True), "contiguous"),
        (rows.astype(np.float64), Objective(rows, softmax=True), "dtype"),
        (rows, Objective(rows, negative=5), "noise table"),
        (rows, Objective(nodes=rows), "links"),
        (rows, Objective(softmax=True), "needs outputs"),
    ]:
        with pytest.raises(ValueError, match=message):
            kernel.Trainer(8, Inputs(inputs), objective, window)
