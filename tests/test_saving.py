"""fastw2v's own file, and gensim's."""

import io
import os
import pickle
import struct

import gensim
import numpy as np
import pytest
from helpers import DATA, assert_same_vectors, damaged_copies, linux_only, run_python, topic_purity, topic_sentences
from reference import logistic_loss

from fastw2v import LSA, PPMISVD, FastText, FormatError, FrozenPhrases, GloVe, KeyedVectors, Phrases, Word2Vec


@pytest.mark.parametrize(("name", "mmap"), [("m", None), ("m", "r"), ("m", "c"), ("m.gz", None), ("m.zst", None)])
def test_a_loaded_model_trains_on_as_the_original(sentences, tmp_path, name, mmap):
    model = Word2Vec(sentences, hs=1, window=(2, 3), workers=1, vector_size=20, comment={"run": 7})
    model.freeze(["a1"])
    model.source = "nightly"
    model.save(tmp_path / name)
    stored = (tmp_path / name).read_bytes()
    loaded = Word2Vec.load(tmp_path / name, mmap=mmap)
    assert_same_vectors(KeyedVectors.load(tmp_path / name, mmap=mmap), model.wv)
    assert (loaded.settings, loaded.source) == (model.settings, "nightly")
    assert loaded.wv.vectors.flags.writeable == (mmap != "r")
    for each in (model, loaded):
        each.train(sentences)
    assert_same_vectors(loaded.wv, model.wv)
    assert loaded.loss_history == model.loss_history
    assert (tmp_path / name).read_bytes() == stored


def test_version_1_file_opens_whole():
    model = Word2Vec.load(DATA / "version-1.model")
    assert model.wv.index_to_key == ["b", 7, "é x"]
    assert model.wv.vectors.tolist() == [[0, 1], [2, 3], [4, 5]]
    assert model.syn1neg.tolist() == [[0, -1], [-2, -3], [-4, -5]]
    assert model.syn1.tolist() == [[0, 0.5], [1, 1.5], [2, 2.5]]
    assert model.wv.expandos["count"].tolist() == [3, 2, 1]
    assert model.wv.vectors_lockf.tolist() == [1, 0, 1]
    assert model.wv.get_vecattr(7, "label") == "seven"
    assert (model.window, model.sg, model.comment, len(model.loss_history)) == ((1, 2), 1, "kept", 2)
    assert model.resume([["b", 7, "b"], ["é x", "b", 7]]) == (12, 12)


@pytest.mark.parametrize("kind", [FastText, GloVe, PPMISVD, LSA])
def test_version_1_files_of_the_other_models(kind):
    model = kind.load(DATA / f"version-1.{kind.__name__.lower()}")
    assert model.wv.index_to_key == ["c", "b", "a_b"]
    np.testing.assert_allclose(model.wv.vectors, [[0, 1], [2, 3], [4, 5]])
    assert (model.min_count, model.tokenize("A, B!")) == (1, ["a_b"])
    if kind is FastText:
        assert (model.bucket, model.wv["unseen"].tolist()) == (3, [1, 1])
    if kind is LSA:
        np.testing.assert_allclose(model.transform([["a_b"]]), [np.divide([4, 5], model.singular_values)], rtol=1e-5)


def test_version_1_phrases():
    learnt, frozen = Phrases.load(DATA / "version-1.phrases"), FrozenPhrases.load(DATA / "version-1.frozen")
    assert dict(learnt.vocab) == {"a": 3, "b": 6, "c": 3, "a_b": 3, "b_b": 2, "b_c": 1, "c_c": 1, "c_b": 1, "b_a": 1}
    assert learnt[["a", "b", "c"]] == frozen[["a", "b", "c"]] == ["a_b", "c"]


def test_a_subclass_with_its_own_arguments_loads():
    class Mine(Word2Vec):
        def __init__(self, name):
            super().__init__()

    assert len(Mine.load(DATA / "version-1.model").wv) == 3


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("keys", [[], ["a\nb", "", "\ud800", "1", 1, -(2**63), 2**64 - 1]])
def test_keys_attributes_and_types_survive(keys, dtype):
    wv = KeyedVectors(3, dtype=dtype)
    wv.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 3)), {"tag": [f"{k}!" for k in keys]})
    wv.save(file := io.BytesIO())
    loaded = KeyedVectors.load(io.BytesIO(file.getvalue()))
    assert_same_vectors(loaded, wv)
    assert loaded.vectors.dtype == dtype
    assert loaded.expandos["tag"].tolist() == [f"{key}!" for key in keys]


@pytest.mark.parametrize("mmap", [None, "r"])
def test_any_damage_is_refused_by_name(tmp_path, mmap):
    data = (DATA / "version-1.model").read_bytes()
    for i, damaged in enumerate([data + b"\0", *damaged_copies(data, np.random.default_rng(0), 400)]):
        (tmp_path / f"bad{i}").write_bytes(damaged)
        with pytest.raises(FormatError, match=f"bad{i}"):
            Word2Vec.load(tmp_path / f"bad{i}", mmap=mmap)


def test_wrong_files_are_explained(tmp_path, wv):
    data = (DATA / "version-1.model").read_bytes()
    (tmp_path / "new").write_bytes(data[:8] + struct.pack("<I", 99) + data[12:])
    with pytest.raises(FormatError, match=r"new has format version 99.*Upgrade"):
        Word2Vec.load(tmp_path / "new")
    wv.save(tmp_path / "v.gz")
    with pytest.raises(FormatError, match=r"KeyedVectors\.load"):
        Word2Vec.load(tmp_path / "v.gz")
    with pytest.raises(OSError, match="mmap"):
        KeyedVectors.load(tmp_path / "v.gz", mmap="r")
    wv.save_word2vec_format(tmp_path / "v.txt")
    with pytest.raises(FormatError, match=r"KeyedVectors\.load"):
        Word2Vec.load(tmp_path / "v.txt")


@linux_only
def test_saving_over_a_mapped_file_keeps_its_reader_link_and_mode(tmp_path, wv):
    wv.save(tmp_path / "v")
    (tmp_path / "v").chmod(0o600)
    (tmp_path / "link").symlink_to("v")
    reader = KeyedVectors.load(tmp_path / "v", mmap="r")
    wv.subset(["w1"]).save(tmp_path / "link")
    assert_same_vectors(reader, wv)
    assert len(KeyedVectors.load(tmp_path / "v")) == 1
    assert (tmp_path / "v").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("options", [{}, {"sep_limit": 0}, {"pickle_protocol": 2}, {"pickle_protocol": 5}], ids=str)
@pytest.mark.parametrize("name", ["model", "model.gz"])
def test_gensims_models_open_and_train_on(sentences, tmp_path, name, options):
    theirs = gensim.models.Word2Vec(sentences, vector_size=20, hs=1, sg=1, window=3, sample=0, hashfxn=len)
    path = str(tmp_path / name)
    theirs.save(path, **options)
    model = Word2Vec.load(path, mmap=None if name.endswith("gz") else "r")
    assert_same_vectors(model.wv, theirs.wv)
    assert_same_vectors(KeyedVectors.load(path), theirs.wv)
    np.testing.assert_array_equal([model.syn1, model.syn1neg], [theirs.syn1, theirs.syn1neg])
    assert (model.window, model.sg, model.corpus_count) == (3, 1, 1500)
    chances = [
        np.exp(-logistic_loss(theirs.syn1[points] @ theirs.wv["a1"], 1 - codes)[0])
        for points, codes in zip(theirs.wv.expandos["point"], theirs.wv.expandos["code"])
    ]
    tree = Word2Vec.load(path)
    tree.negative = 0
    assert dict(tree.predict_output_word(["a1"], 80)) == pytest.approx(
        dict(zip(tree.wv.index_to_key, chances)), rel=1e-4
    )
    model.train(topic_sentences(topics="ax"), update=True)
    assert (len(model.wv), topic_purity(model.wv)) == (100, 1)
    model.save(tmp_path / "ours")
    assert_same_vectors(Word2Vec.load(tmp_path / "ours").wv, model.wv)


def test_gensims_vectors_open_without_gensim(tmp_path):
    theirs = gensim.models.KeyedVectors(2)
    theirs.add_vectors([np.int64(5), np.str_("a"), "b"], np.eye(3, 2))
    theirs.set_vecattr("a", "label", "first")
    theirs.save(str(tmp_path / "v"), separately=["vectors"])
    code = """
        import sys, fastw2v
        wv = fastw2v.KeyedVectors.load(sys.argv[1])
        print(wv.index_to_key, wv[5], wv.get_vecattr("a", "label"), "gensim" in sys.modules)
    """
    assert run_python(code, tmp_path / "v").stdout == "[5, 'a', 'b'] [1. 0.] first False\n"
    os.remove(tmp_path / "v.vectors.npy")
    with pytest.raises(FileNotFoundError, match=r"v\.vectors\.npy"):
        KeyedVectors.load(tmp_path / "v")


def test_a_pickle_runs_nothing(tmp_path, wv):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "bare").write_bytes(pickle.dumps(Payload()))
    with pytest.raises(FormatError, match="bare"):
        Word2Vec.load(tmp_path / "bare")
    theirs = wv.to_gensim()
    theirs.hidden, theirs.most_similar = Payload(), 3
    theirs.save(str(tmp_path / "inside"))
    with pytest.warns(UserWarning, match="hidden"):
        assert KeyedVectors.load(tmp_path / "inside").most_similar("w1") == wv.most_similar("w1")
    assert not (tmp_path / "ran").exists()


@pytest.mark.filterwarnings("ignore")
def test_a_damaged_gensim_file_gives_an_error_or_a_model():
    rows = [["a", "b", "c", "a"]]
    gensim.models.Word2Vec(rows, min_count=1, vector_size=2, hs=1).save(file := io.BytesIO())
    refused = 0
    for data in damaged_copies(file.getvalue(), np.random.default_rng(0), 500):
        try:
            model = Word2Vec.load(io.BytesIO(data))
            assert model.wv.vectors.shape == (len(model.wv), model.vector_size)
        except FormatError:
            refused += 1
    assert refused > 500
