"""Alignment, changes of meaning, and the `compare` command."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats

from fastw2v import FastText, KeyedVectors, Word2Vec, plots
from fastw2v.cli import main


def vectors(keys, matrix, counts=None):
    wv = KeyedVectors(matrix.shape[1])
    wv.add_vectors(keys, matrix, None if counts is None else {"count": counts})
    return wv


def turned(matrix, seed=0):
    return matrix @ stats.ortho_group.rvs(matrix.shape[1], random_state=seed)


def test_a_rotation_is_undone_though_some_keys_changed_or_are_new(wv):
    moved = wv.vectors.copy()
    moved[:30] = moved[:30][::-1]
    new = vectors([*wv.index_to_key[:600], *(f"new{i}" for i in range(100))][::-1], turned(moved)[::-1])
    new.note, before = "kept", new.vectors.copy()
    aligned = new.align_to(wv)
    np.testing.assert_allclose(aligned.vectors[::-1], moved, atol=1e-3)
    np.testing.assert_array_equal(new.vectors, before)
    assert (aligned.index_to_key, aligned.note) == (new.index_to_key, "kept")
    changes = new.changes_from(wv, topn=None)
    assert len(changes) == 600
    assert {key for key, score in changes if score > 1} == set(wv.index_to_key[:30])
    assert new.changes_from(wv) == changes[:20]
    assert max(abs(score) for _, score in wv.changes_from(wv)) < 0.01


FORMS = [list, dict, iter, pd.DataFrame, lambda rows: np.array(rows, object)]
FORMS += [lambda rows, make=make: make(dict(zip("ab", zip(*rows)))) for make in (pl.DataFrame, pa.table)]


@pytest.mark.parametrize("form", FORMS)
def test_given_pairs_with_wrong_and_unknown_ones(wv, form):
    items = vectors(list(range(1000, 1700)), turned(wv.vectors))
    pairs = [(1000 + i, f"w{i if i % 10 else 699 - i}") for i in range(300)] + [(5, "w5"), (1500, "unknown")]
    np.testing.assert_allclose(items.align_to(wv, form(pairs)).vectors, wv.vectors, atol=0.01)


def test_other_sizes(wv):
    wide = vectors(wv.index_to_key, turned(np.pad(wv.vectors, ((0, 0), (0, 9)))))
    np.testing.assert_allclose(wide.align_to(wv).vectors, wv.vectors, atol=1e-4)
    np.testing.assert_allclose(wv.align_to(wide).vectors, wide.vectors, atol=1e-4)


def test_unseen_words_turn_too_and_stay_turned(sentences, tmp_path):
    wv = FastText(sentences, vector_size=8, bucket=300, epochs=1).wv
    rotation = turned(np.eye(8))
    wv.align_to(vectors(wv.index_to_key, wv.vectors @ rotation)).save(tmp_path / "v")
    words = ["a1", "a1x"]
    np.testing.assert_allclose(KeyedVectors.load(tmp_path / "v")[words], wv[words] @ rotation, atol=1e-4)


def test_what_cannot_be_aligned(wv):
    for other, pairs, error, message in [
        (vectors(list(range(700)), wv.vectors), None, ValueError, "there are 0"),
        (wv.subset(wv.index_to_key[:36]), None, ValueError, "at least 37 keys"),
        (KeyedVectors(37), None, ValueError, "there are 0"),
        (wv, [("w1", f"w{i}") for i in range(99)], ValueError, "there are 1"),
        (wv, ["ab"], ValueError, "each pair"),
        (wv, [(i, i) for i in range(99)], TypeError, "integer"),
        (wv, "pairs.txt", TypeError, "read it first"),
        ("old.model", None, TypeError, "load"),
    ]:
        with pytest.raises(error, match=message):
            wv.align_to(other, pairs)
    with pytest.raises(ValueError, match="topn"):
        wv.changes_from(wv, -1)
    wv.vectors[3] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        wv.changes_from(wv)


@pytest.mark.parametrize("counted", [True, False])
def test_the_noise_of_rare_keys_hides_no_change(counted):
    rng, counts = np.random.default_rng(0), 5 + 100_000 // np.arange(1, 5001)
    truth = rng.normal(size=(5000, 30))
    old, new = (truth + rng.normal(size=truth.shape) * 4 / np.sqrt(counts)[:, None] for _ in range(2))
    new[[10, 200]] += 0.7 * rng.normal(size=(2, 30))
    new[4000] = 0
    cosines = (old * new).sum(1) / np.linalg.norm(old, axis=1) / np.linalg.norm(new, axis=1).clip(1e-9)
    assert {10, 200}.isdisjoint(np.argsort(cosines)[:100])
    old, new = (vectors(list(range(5000)), each, counts if counted else None) for each in (old, turned(new)))
    changes = new.changes_from(old, None)
    assert {key for key, _ in changes[:2]} == {10, 200}
    assert 4000 not in dict(changes)


def test_two_words_swapped_in_half_of_a_corpus(sentences):
    swap = {"a1": "b1", "b1": "a1"}
    halves = sentences[:750], [[swap.get(word, word) for word in words] for words in sentences[750:]]
    old, new = (Word2Vec(half, vector_size=16, sg=1, sample=0, seed=i, workers=1) for i, half in enumerate(halves))
    assert {key for key, _ in new.wv.changes_from(old, 2)} == set(swap)
    assert old.wv.most_similar(new.wv.align_to(old)["a1"])[0][0].startswith("b")


@pytest.fixture
def run(wv, tmp_path, monkeypatch, capsys):
    """The model b is a noisy copy of a, and lacks its last 100 keys."""
    monkeypatch.chdir(tmp_path)
    wv.save("a")
    noise = np.random.default_rng(1).normal(size=(600, 37)) / 20
    vectors(wv.index_to_key[:600], wv.get_normed_vectors()[:600] + noise).save("b")

    def run(line):
        assert main([*line.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_compare_on_word_pairs(run, wv, tmp_path):
    rng = np.random.default_rng(0)
    pairs = [(f"w{a}", f"w{b}") for a, b in rng.integers(750, size=(300, 2)) if a != b]
    rated = [
        (a, b, round(rng.normal() + 9 * float(wv.similarity(a, b) if a in wv and b in wv else 0))) for a, b in pairs
    ]
    (tmp_path / "pairs").write_text("".join(f"{a}\t{b.upper()}\t{rating}\n" for a, b, rating in rated))
    models = wv, KeyedVectors.load("b")
    shared = [row for row in rated if row[0] in models[1] and row[1] in models[1]]
    columns = [[rating for *_, rating in shared], *([each.similarity(a, b) for a, b, _ in shared] for each in models)]

    def scores(ratings, first, second):
        a, b = (stats.spearmanr(ratings, cosines)[0] for cosines in (first, second))
        return a, b, b - a

    expected = scores(*columns)
    low, high = stats.bootstrap(
        columns, scores, paired=True, n_resamples=400, method="percentile", rng=1
    ).confidence_interval
    found = run("compare a b --on pairs")
    for i, (row, model) in enumerate(zip(found, models, strict=True)):
        assert (row["model"], row["items"], row["score"]) == ("ab"[i], len(shared), pytest.approx(expected[i]))
        assert row["coverage"] == pytest.approx(np.mean([a in model and b in model for a, b in pairs]))
        assert (row["low"], row["high"]) == pytest.approx((low[i], high[i]), abs=0.015)
    assert found[1]["gain"] == pytest.approx(expected[2])
    assert (found[1]["gain_low"], found[1]["gain_high"]) == pytest.approx((low[2], high[2]), abs=0.01)
    assert run("compare a b --on pairs") == found
    assert [row["score"] for row in run("compare a b --on pairs --keep-case")] == [None, None]


def test_compare_on_analogies_by_section(run, wv, tmp_path):
    rng, lines = np.random.default_rng(0), []
    for i in range(200):
        a, b, c, d = (f"w{n}" for n in rng.choice(700, 4, replace=False))
        lines += [f": part{i}"] * (i % 100 == 0) + [f"{a} {b} {c} {wv.most_similar([b, c], [a])[0][0] if i % 3 else d}"]
    small = KeyedVectors.load("b")
    (tmp_path / "all").write_text("\n".join([*lines, ": unknown", "a b c d"]))
    (tmp_path / "shared").write_text("\n".join(x for x in lines if x[0] == ":" or all(w in small for w in x.split())))
    found = run("compare a b --on all --sections")
    assert [row["section"] for row in found[::2]] == ["part0", "part100", "unknown", "all"]
    assert (found[4]["items"], found[4]["score"], found[4]["coverage"]) == (0, None, 0)
    for rows, model in ((found[::2], wv), (found[1::2], small)):
        sections = model.to_gensim().evaluate_word_analogies("shared")[1]
        for row, section in zip([*rows[:2], rows[3]], sections, strict=True):
            count = len(section["correct"]) + len(section["incorrect"])
            share = len(section["correct"]) / count
            assert (row["items"], row["score"]) == (count, pytest.approx(share))
            assert row["high"] - row["low"] == pytest.approx(3.92 * (share * (1 - share) / count) ** 0.5, rel=0.2)
    assert run("compare a --on all")[0]["score"] == run("evaluate a all")[0]["score"]
    # Asking each question again adds no evidence.
    (tmp_path / "twice").write_text("\n".join(lines * 2))
    once, twice = run("compare a --on all twice")
    assert (once["low"], once["high"], 2 * once["items"]) == (twice["low"], twice["high"], twice["items"])


def test_restrict_vocab(run, wv, tmp_path, monkeypatch):
    expected = wv.most_similar("w500", restrict_vocab=20)
    assert [tuple(hit.values()) for hit in run("similar a w500 --restrict-vocab 20")] == expected
    assert run("analogy a w1 w2 w3 --restrict-vocab 1")[0]["key"] == "w0"
    with pytest.raises(SystemExit):
        run("similar a w1 --restrict-vocab -5")
    drawn = []
    monkeypatch.setattr(plots, "_label", lambda ax, points, words, *rest: drawn.append(words))
    run("plot a w500 -o map.svg --restrict-vocab 20")
    run("plot a w1 w2 w3 --analogy -o map.svg --restrict-vocab 1")
    assert drawn[0] == ["w500", *(key for key, _ in expected[:6])]
    assert drawn[1][3] == "w0"
