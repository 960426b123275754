"""Vectors for texts, the native splitting of many strings, and the `embed` command."""

import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import decoded
from pyarrow import parquet
from scipy.linalg import fractional_matrix_power

from fastw2v import FastText, KeyedVectors, LineSentence, Phrases, TextColumn, Tokenizer, Word2Vec
from fastw2v.cli import main
from fastw2v.sklearn import Word2VecVectorizer
from fastw2v.support import tuning

PARTS = [
    *("new", "york", "New", "YORK", "city", "u.s.", "U.S", "c++", "a_b", "İ", "ΟΔΟΣ", "οδος", "замо́к", "замок", "ﬁn"),
    *(
        "fin",
        "cafe\u0301",
        "café",
        "北京",
        "北",
        "ケーキ",
        "ภาษาไทย",
        "ภา",
        "ษา",
        "हिन्दी",
        "7",
        "\ufeff",
        "\ud800",
        "\0",
    ),
    *(" ", " ", " ", " ", " ", " ", "\n", "\r\n", "\r", "\f", "\t", "\x1c", "\x85", "\xa0", "\u2028", "\u3000", "\xad"),
    *(",", "!", "(", "_", "'", "\u0301", "\u200d"),
]


def unit(rows):
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return rows / np.where(lengths, lengths, 1)


def random_texts(count, seed=0):
    rng = np.random.default_rng(seed)
    return [" ".join(f"w{n}" for n in rng.integers(760, size=rng.integers(15))) for _ in range(count)]


def fresh(wv):
    return pickle.loads(pickle.dumps(wv))


@pytest.fixture
def counted(wv):
    wv.expandos["count"] = 1 + 100_000 // np.arange(1, 701) ** 2
    return wv


def test_embed_follows_its_formula(counted):
    shares, vectors = counted.expandos["count"] / counted.expandos["count"].sum(), unit(counted.vectors.astype(float))
    weights, doubt = shares**tuning.WHITENING_POWER, (tuning.WORDS_PER_DIMENSION * 37 / 700) ** 2
    centred = vectors - np.average(vectors, 0, weights) / (1 + doubt)
    spread = np.average(centred[:, :, None] * centred[:, None], 0, weights)
    spread += np.eye(37) * np.trace(spread) / 37 * (tuning.LEAST_SPREAD + doubt)
    terms = unit(centred @ fractional_matrix_power(spread, -0.5)) / (1 + shares / tuning.HALF_WEIGHT)[:, None]
    lengths = np.linalg.norm(counted.vectors, axis=1)
    curve = np.polyfit(np.log(shares), np.log(lengths), 2, w=(weights * shares**tuning.LENGTH_POWER) ** 0.5)
    terms *= (lengths / np.exp(np.polyval(curve, np.log(shares)))).clip(0.5, 2)[:, None]
    texts = random_texts(100)
    rows = [[counted.get_index(word) for word in text.split() if word in counted] for text in texts]
    expected = np.array([terms[found].sum(0) / max(len(found), 1) for found in rows])
    np.testing.assert_allclose(counted.embed(texts, normalize=False), expected, atol=1e-6)
    np.testing.assert_allclose(counted.embed(texts), unit(expected), atol=1e-5)


def test_a_shared_direction_and_frequent_words_do_not_drown_the_topic():
    rng = np.random.default_rng(0)
    wv, topics = KeyedVectors(16), rng.normal(size=(20, 16))
    vectors = 4 + 3 * rng.normal(size=(6000, 1)) + topics[np.arange(6000) % 20] + rng.normal(size=(6000, 16)) / 2
    wv.add_vectors([f"w{i}" for i in range(6000)], vectors)
    texts = [
        [f"w{n}" for n in (*rng.integers(10, size=8), *(20 * rng.integers(50, 300, 3) + i % 20))] for i in range(400)
    ]

    def purity(rows):
        return np.mean((unit(rows) @ unit(rows).T - 2 * np.eye(400)).argmax(1) % 20 == np.arange(400) % 20)

    assert purity(wv.embed(texts)) > 0.95 > 0.8 > purity(wv.get_mean_vectors(texts))


@pytest.mark.parametrize("subwords", [False, True])
def test_a_vector_has_the_same_bits_in_any_batch(counted, sentences, subwords):
    wv = FastText(sentences, vector_size=21, bucket=500, epochs=1).wv if subwords else counted
    texts = [f"{text} A1, b{len(text)}!" for text in random_texts(300)]
    together = wv.embed(texts)
    assert together.dtype == np.float32
    assert together.any(1).sum() > 250
    np.testing.assert_array_equal(together, [wv.embed(text) for text in texts])
    np.testing.assert_array_equal(together[::-3], fresh(wv).embed(iter(texts[::-3])))
    np.testing.assert_array_equal(together, wv.embed([wv.tokenize(text) for text in texts]))


def test_no_change_leaves_a_stale_result(sentences, monkeypatch):
    monkeypatch.setattr(tuning, "WHITENING_ROWS", 50)
    model = Word2Vec(sentences, vector_size=10, epochs=1, workers=1)
    wv, texts = model.wv, ["a1 b2 b3", "c4 novel"]
    edits = [
        lambda: model.train(sentences, total_examples=len(sentences), epochs=1),
        lambda: [np.negative(row[:2], out=row[:2]) for row in wv],
        lambda: np.square(wv.vectors, out=wv.vectors),
        lambda: wv.__setitem__("a1", np.arange(10)),
        lambda: wv.set_vecattr("b2", "count", 10**6),
        lambda: wv.expandos["count"].__setitem__(slice(9), 1),
        lambda: wv.add_vector("novel", np.ones(10)),
        lambda: wv.remove(["d1", "d2", "d3"]),
        lambda: wv.sort_by_descending_frequency(),
        lambda: setattr(wv, "vectors", wv.vectors.astype(np.float16) - 1),
        lambda: (wv.make_read_only(), wv.embed(texts), wv.__setitem__(wv.index_to_key, wv.vectors[::-1])),
        lambda: wv.expandos.clear(),
    ]
    for edit in edits:
        before = wv.embed(texts)
        edit()
        np.testing.assert_array_equal(wv.embed(texts), fresh(wv).embed(texts))
        assert not np.array_equal(wv.embed(texts), before)


def test_one_more_key_hardly_moves_other_texts(counted, monkeypatch):
    monkeypatch.setattr(tuning, "WHITENING_ROWS", 300)
    texts = [["w1", "w500"], ["w20"]]
    before = counted.embed(texts)
    counted["novel"] = np.ones(37)
    assert (before * counted.embed(texts)).sum(1).min() > 0.999


def test_unknown_counts_are_estimated_from_the_ranks(wv, tmp_path):
    texts, expected = random_texts(50), fresh(wv)
    expected.expandos["count"] = 1e9 / (np.arange(700) + tuning.ZIPF_OFFSET)
    wv.save_word2vec_format(tmp_path / "v.txt")
    for each in (wv, KeyedVectors.load(tmp_path / "v.txt")):
        np.testing.assert_allclose(each.embed(texts), expected.embed(texts), atol=1e-5)
    first = KeyedVectors.load(tmp_path / "v.txt", limit=300)
    np.testing.assert_allclose(first.embed(texts), expected.subset(first.index_to_key).embed(texts), atol=1e-5)


def test_the_rare_end_of_a_sorted_vocabulary_has_full_weight(counted, monkeypatch):
    monkeypatch.setattr(tuning, "FREQUENT_KEYS", 300)
    counted.unit_normalize_all()
    texts, first = [["w1", "w299"], ["w300"], ["w699"]], counted.subset(counted.index_to_key[:300])
    found = counted.embed(texts, normalize=False)
    np.testing.assert_array_equal(found[0], first.embed(texts, normalize=False)[0])
    assert np.linalg.norm(found[1:], axis=1) == pytest.approx(1)
    backwards = counted.subset(counted.index_to_key[::-1])
    assert np.linalg.norm(backwards.embed("w0", normalize=False)) < 0.001


def test_odd_vectors_and_bad_input(wv):
    assert wv.embed([]).shape == (0, 37)
    assert KeyedVectors(3).embed(["a"]).tolist() == [[0, 0, 0]]
    wv["zero"] = np.zeros(37)
    assert not wv.embed(["zero", "", None, float("nan"), [], "unknown"]).any()
    items = KeyedVectors(1)
    items.add_vectors([7], [[-2]])
    assert items.embed(np.array([[7, 8]])).tolist() == items.embed([[7]]).tolist() == [[-1]]
    for texts in (pd.DataFrame({"text": ["w1"]}), ["w1"] * 99 + [5], [b"w1"], 5):
        with pytest.raises(TypeError):
            wv.embed(texts)
    wv.set_vecattr("w1", "count", -1)
    with pytest.raises(ValueError, match="negative"):
        wv.embed("w1")
    wv.expandos.clear()
    wv.vectors[5] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        wv.embed("w1")


@pytest.mark.parametrize("make", [pa.array, pl.Series, pd.Series, np.array, tuple, iter])
def test_any_column_of_texts(wv, make):
    texts = [None, *random_texts(60)]
    np.testing.assert_array_equal(wv.embed(make(texts)), wv.embed(texts))


TOKENIZERS = [None, Tokenizer(), Tokenizer(lower=False, version=1), Tokenizer(min_len=2), Tokenizer(True, str.split)]


@pytest.mark.parametrize("levels", [0, 2])
@pytest.mark.parametrize("tokenizer", TOKENIZERS, ids=range(len(TOKENIZERS)))
@pytest.mark.parametrize("seed", range(3))
def test_many_strings_get_the_tokens_of_tokenize(tokenizer, levels, seed, monkeypatch):
    rng = np.random.default_rng(seed)
    texts = ["".join(PARTS[i] for i in rng.integers(len(PARTS), size=rng.integers(12))) for _ in range(600)]
    texts += ["New York city, new york"] * 9
    sample = [text.replace("\ud800", "") for text in texts[300:]]
    corpus = [(text if seed else text.lower()).split() for text in [*sample, " ".join(PARTS[seed:26:2])]]
    corpus = TextColumn({"text": sample}, tokenize=tokenizer) if tokenizer else corpus
    for _ in range(levels):
        corpus = Phrases(corpus, min_count=1, threshold=0.5)[corpus]
    model = Word2Vec(min_count=1, vector_size=2, sample=0)
    model.build_vocab(corpus)
    wv = model.wv
    assert len(wv.preprocessing.get("phrases", ())) == levels
    monkeypatch.setattr(tuning, "TEXT_BLOCK", 999)
    monkeypatch.setattr(tuning, "SCAN_IDS", 97)
    expected = [wv.tokenize(text) for text in texts]
    assert decoded(wv.encoded(texts)) == expected
    assert decoded(wv.encoded([None, *texts[:99], ["As is!"], *texts[99:]])) == [
        *([], *expected[:99], ["As is!"], *expected[99:])
    ]
    np.testing.assert_array_equal(wv.to_ids(texts, unknown=True), wv.to_ids(expected, unknown=True))


def test_a_segmenter_splits_first(wv):
    texts = ["w1/w2", None] * 30
    found = wv.embed(texts, segmenter=lambda text: [f"w{part[1]}0" for part in text.split("/")])
    np.testing.assert_array_equal(found, wv.embed([["w10", "w20"], []] * 30))


def test_the_vectorizer_offers_embed_and_keeps_its_mean(wv):
    texts = [text.upper() for text in random_texts(80)]
    np.testing.assert_array_equal(Word2VecVectorizer(vectors=wv, pooling="embed").fit_transform(texts), wv.embed(texts))
    trained = Word2VecVectorizer(8, sample=0, epochs=1, pooling="embed", normalize=False).fit(texts)
    tokens = [text.lower().split() for text in texts]
    np.testing.assert_array_equal(trained.transform(texts), trained.wv_.embed(tokens, normalize=False))
    del trained.pooling  # This is how older pickles open.
    old = pickle.loads(pickle.dumps(trained))
    assert old.get_params()["pooling"] == "mean"
    np.testing.assert_array_equal(old.transform(texts), old.wv_.get_mean_vectors(tokens))
    with pytest.raises(ValueError, match="pooling"):
        Word2VecVectorizer(pooling="max").fit(texts)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys, counted):
    """Runs `embed` in small batches, and gives its table or its error."""
    monkeypatch.chdir(tmp_path)
    for name, value in {"TEXT_BLOCK": 300, "SEGMENT_IDS": 200, "ROW_GROUP": 2000}.items():
        monkeypatch.setattr(tuning, name, value)
    counted.save("m")

    def run(line):
        failed = main(["embed", "m", "-o", "out.parquet", *line.split()])
        return capsys.readouterr().err if failed else parquet.read_table("out.parquet").to_pydict()

    return run


def test_the_command_writes_a_row_for_each_line(command, counted, tmp_path):
    texts = ["", *random_texts(99), "W1, w2! " * 400, "", "w3"]
    (tmp_path / "a.txt").write_text("\r\n".join(texts), encoding="utf-8-sig", newline="")
    found = command("a.txt a.txt")
    assert found["key"] == list(range(206))
    np.testing.assert_array_equal(found["vector"], counted.embed(texts * 2))
    np.testing.assert_array_equal(KeyedVectors.load("out.parquet").vectors, found["vector"])
    np.testing.assert_array_equal(command("a.txt --segmenter builtins:str.split")["vector"], counted.embed(texts))
    np.testing.assert_array_equal(command("a.txt --no-normalize")["vector"], counted.embed(texts, False))
    (tmp_path / "empty").touch()
    assert command("empty") == {"key": [], "vector": []}


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.parquet"])
def test_the_command_writes_a_row_for_each_row(command, counted, name):
    texts = [None, 'W1,\n"w2"', "", *random_texts(99)]
    frame = pd.DataFrame({"id": [f"{n:03}x" for n in range(102)], "body": texts})
    if name == "t.jsonl":
        frame.to_json(name, orient="records", lines=True)
    else:
        (frame.to_csv if name == "t.csv" else frame.to_parquet)(name, index=False)
    found = command(f"{name} --column body --id-column id")
    assert found["key"] == frame["id"].tolist()
    np.testing.assert_array_equal(found["vector"], counted.embed(texts))
    assert "no column named 'text'" in command(name)


def test_the_command_with_phrases_token_lists_and_mistakes(command, counted, tmp_path):
    rows = [{"id": 5, "text": ["W1", "w2"]}, {"id": None, "text": None}]
    (tmp_path / "t.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    found = command("t.jsonl --id-column id")
    assert found == {"key": [5, None], "vector": counted.embed([["w2"], []]).tolist()}
    assert "ends in .parquet" in command("t.jsonl -o out.csv")
    assert "input" in command("out.parquet")
    (tmp_path / "bad").write_bytes(b"w1\n" * 999 + b"caf\xe9\n")
    assert "line 1000" in command("bad")
    assert parquet.read_table("out.parquet").to_pydict() == found
    texts = [f"New York, {text}" for text in random_texts(200)]
    (tmp_path / "raw").write_text("\n".join(texts))
    corpus = LineSentence("raw", tokenize=True)
    wv = Word2Vec(Phrases(corpus, threshold=1)[corpus], vector_size=5, min_count=1, sample=0, epochs=1).wv
    wv.save("m")
    assert "new_york" in wv
    np.testing.assert_array_equal(command("raw")["vector"], wv.embed(texts))
