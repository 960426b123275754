"""What comes back from a file or a pickle is what went in, also where an earlier release wrote it."""

import copy
import datetime
import io
import json
import pickle
import pickletools
import zipfile
from pathlib import Path

import gensim
import numpy as np
import pandas as pd
import pytest
from helpers import DATA, assert_same_vectors, topic_sentences

import fastw2v
from fastw2v import LSA, ApproximateIndex, FastText, KeyedVectors, LineSentence, Phrases, Word2Vec
from fastw2v.sklearn import Word2VecVectorizer

SENTENCES = topic_sentences(1500, words=3, topics="ab")  # The samples were trained on these.
VALUES = [
    {1: "Heat", (2, "b"): {"$": None}, "1": [1.5, (), {True}]},
    frozenset({("a", 1), b"\xff"}),
    np.arange(6, dtype="i2").reshape(2, 3).T,
    np.array(["é", "bc"]),
    np.array([(1, 2), None, "x"], object),
    np.array(["2020-01-02"], "datetime64[D]"),
    np.float32(0.1),
    2**70,
    float("inf"),
    1j,
    datetime.datetime(2020, 1, 2, 3, tzinfo=datetime.UTC),
    Path("a/b"),
]
MAKERS = {
    "Word2Vec": lambda: Word2Vec(SENTENCES[:50], vector_size=3),
    "FastText": lambda: FastText(SENTENCES[:50], vector_size=3, bucket=9),
    "LSA": lambda: LSA(SENTENCES[:50], vector_size=2),
    "KeyedVectors": lambda: KeyedVectors(3),
    "Phrases": lambda: Phrases(SENTENCES[:50]),
    "FrozenPhrases": lambda: Phrases(SENTENCES[:50]).freeze(),
}


def saved(thing):
    thing.save(file := io.BytesIO())
    return type(thing).load(io.BytesIO(file.getvalue()))


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
@pytest.mark.parametrize("again", [saved, pickled, copy.deepcopy])
def test_users_attributes_come_back(make, again):
    thing = make()
    thing.mine, getattr(thing, "wv", thing).theirs = VALUES, VALUES[::-1]
    back = again(thing)
    for got, wanted in zip(back.mine + getattr(back, "wv", back).theirs, VALUES + VALUES[::-1], strict=True):
        assert (type(got), getattr(got, "dtype", 0)) == (type(wanted), getattr(wanted, "dtype", 0))
        assert np.array_equal(got, wanted) if isinstance(wanted, np.ndarray) else got == wanted


def test_large_odd_and_per_key_values(model):
    model.titles, model.comment, model.code = dict.fromkeys(range(90000), "x" * 200), (1, 2), len
    model.wv.set_vecattr("a1", "tags", {1: (2, 3)})
    with pytest.warns(UserWarning, match="'code' is left out"):
        back = saved(model)
    assert (back.titles, back.comment, back.wv.get_vecattr("a1", "tags")) == (model.titles, (1, 2), {1: (2, 3)})


@pytest.mark.parametrize("make", [Word2Vec, lambda **options: LSA(SENTENCES[:50], vector_size=2, **options)])
@pytest.mark.parametrize(("workers", "there"), [(None, 64), (-1, 64), (1, 1), (99, 99)])
def test_all_cpus_means_those_of_the_machine_that_loads(make, workers, there, monkeypatch):
    back = saved(make(workers=workers))
    monkeypatch.setattr("fastw2v.support.checks.usable_cpus", lambda: 64)
    assert back.workers == there


def test_a_file_names_the_library_that_wrote_it(model):
    model.save(file := io.BytesIO())
    assert f'"fastw2v":"{fastw2v.__version__}"'.encode() in file.getvalue()[:200]


def test_gensim_gets_subwords_and_edits(sentences, tmp_path):
    wv = FastText(sentences, bucket=500, vector_size=8).wv
    wv["a1"] = np.ones(8)
    wv.to_gensim().save(str(tmp_path / "v"))
    for theirs in (wv.to_gensim(), gensim.models.KeyedVectors.load(str(tmp_path / "v"))):
        np.testing.assert_allclose(theirs[["a1", "b2", "a1x", "é"]], wv[["a1", "b2", "a1x", "é"]], atol=1e-5)


def test_new_pickles_name_no_module_that_could_move(corpus_file):
    corpus = LineSentence(corpus_file, tokenize=True)
    things = [make() for make in MAKERS.values()] + [corpus, Phrases(corpus)[corpus], FastText()]
    data = pickle.dumps([*things, Word2VecVectorizer(3, tokenizer=fastw2v.Tokenizer()).fit(["a b"] * 999)])
    names = {text for _, text, _ in pickletools.genops(data) if isinstance(text, str) and text.startswith("fastw2v")}
    assert names == {"fastw2v", "fastw2v.sklearn"}
    assert len(data) < 100_000
    assert [type(thing) for thing in pickle.loads(data)[:-1]] == [type(thing) for thing in things]


class Mine(Word2Vec):
    def __init__(self, name):
        super().__init__(SENTENCES[:50], vector_size=3)
        self._name, self.itself = name, self


def test_a_pickle_keeps_subclasses_and_shared_objects():
    model, wv = pickled([(mine := Mine("x")), mine.wv])
    assert (type(model), model._name, model.itself is model, model.wv is wv) == (Mine, "x", True, True)
    assert_same_vectors(wv, mine.wv)


def test_the_vectoriser_keeps_every_row_in_its_place():
    texts = pd.Series(["a b", None, "", "B c!"] * 99, index=range(999, 603, -1))
    vectoriser = Word2VecVectorizer(3, sample=0).set_output(transform="pandas")
    table = vectoriser.fit_transform(texts)
    pd.testing.assert_frame_equal(table, vectoriser.transform(texts))
    assert (list(table.index), table.any(axis=1).tolist()) == (list(texts.index), [True, False, False, True] * 99)


def test_blank_lines_are_scored_in_their_place(sentences, tmp_path):
    (tmp_path / "d").write_text("a1 a2\n\nb1 b2\n")
    rows = [["a1", "a2"], [], ["b1", "b2"]]
    for use in (Word2Vec(sentences, hs=1).score, LSA(sentences, vector_size=4).transform):
        np.testing.assert_array_equal(use(tmp_path / "d"), use(rows))


@pytest.fixture(params=sorted(path.name for path in DATA.glob("version-*.zip")))
def samples(request):
    """Files and pickles as each format version wrote them, and what they held then."""
    with zipfile.ZipFile(DATA / request.param) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return files, json.loads(files["expected.json"])


def assert_holds(thing, expected):
    wv = getattr(thing, "wv", thing)
    found = {
        "keys": lambda: wv.index_to_key,
        "vectors": lambda: wv.vectors,
        "tags": lambda: thing.dv.vectors,
        "unseen": lambda: wv["a12"],
        "score": lambda: thing.score(SENTENCES[:2]),
        "documents": lambda: thing.transform(SENTENCES[:2]),
        "tokens": lambda: thing.tokenize("A0 a1, A2 a2!"),
        "joined": lambda: thing[SENTENCES[1] + SENTENCES[0] + ["x", "y"] * hasattr(thing, "phrasegrams")],
        "rows": lambda: thing.transform(expected["texts"]),
        "texts": lambda: expected["texts"],
    }
    for name, wanted in expected.items():
        got = found[name]() if name in found else getattr(thing, name)
        if isinstance(wanted[0], str):
            assert got == wanted
        else:
            np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-6)


def test_old_pickles_open_whole(samples, tmp_path, monkeypatch):
    files, expected = samples
    old = {name: pickle.loads(files[f"{name}.pickle"]) for name in expected if "." not in name}
    for name, thing in old.items():
        assert type(thing).__name__ == name or name == "empty"
        for each in (thing, pickled(thing), *([saved(thing)] if hasattr(thing, "save") else [])):
            assert_holds(each, expected[name])
    model = old["Word2Vec"]
    assert (model.titles, model.comment, model.window, model.wv.owner) == ({1: "Heat"}, "kept", (2, 3), ("me", 1))
    assert (vars(model).keys(), vars(model.wv).keys()) == ({"titles", "comment"}, {"owner"})
    assert (model.wv.get_vecattr("a0", "label"), model.wv.vectors_lockf.tolist().count(0)) == ("first", 1)
    old["FastText"].train(SENTENCES, start_alpha=0, end_alpha=0)
    assert old["FastText"].wv.vectors[0] == pytest.approx(1, abs=1e-5)
    old["empty"].build_vocab(SENTENCES)
    assert old["empty"].train(SENTENCES)[1] == 36_000
    monkeypatch.chdir(tmp_path)
    Path("c.txt").write_text("X, y z")
    corpora = [list(old[name]) for name in ("LineSentence", "PhrasedCorpus", "RaggedArray")]
    assert corpora == [[["x", "y", "z"]], [["x_y", "z"]], [[1], [2, 3]]]
    assert ApproximateIndex.load(io.BytesIO(files["index"]), old["KeyedVectors"]).effort == 128


@pytest.mark.parametrize("name", ["documents", "features", "touched", "product-codes", "bytes", "served"])
@pytest.mark.parametrize("samples", ["version-3.zip"], indirect=True)
def test_the_storage_of_version_3_opens_whole(samples, name, tmp_path):
    (path := tmp_path / name).write_bytes(samples[0][f"{name}.file"])
    for thing in (fastw2v.load(path), fastw2v.load(path, "r"), pickle.loads(samples[0][f"{name}.file.pickle"])):
        assert_holds(thing, expected := samples[1][f"{name}.file"])
        wv, vectors = getattr(thing, "wv", thing), np.array(expected["vectors"])
        cosines = vectors[1:] @ vectors[0] / np.linalg.norm(vectors[1:], axis=1) / np.linalg.norm(vectors[0])
        assert wv.most_similar(expected["keys"][0])[0][1] == pytest.approx(cosines.max(), abs=1e-5)


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_old_runs_resume_in_mid_epoch(samples, kind):
    files, name = samples[0], kind.__name__
    expected = samples[1][f"{name}.checkpoint"]
    for model in (
        kind.load(io.BytesIO(files[f"{name}.checkpoint"])),
        pickle.loads(files[f"{name}-interrupted.pickle"]),
    ):
        assert_holds(model, {"keys": expected["keys"], "vectors": expected["vectors"]})
        assert (model.position.epoch, model.position.ids_done) == (1, expected["ids_done"])
        assert list(model.resume(SENTENCES)) == expected["result"]
        np.testing.assert_allclose(model.wv.vectors, expected["finished"], atol=0.3)  # Its random draws are others.
