"""Doc2Vec: its modes, its tags, inference and files."""

import bz2
import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from gensim.models import doc2vec as gensim
from gensim.test.utils import datapath
from helpers import assert_same_vectors, topic_purity, topic_sentences
from test_cli import run  # noqa: F401
from test_gensim3 import Lenient, files
from test_wikipedia import HEAD, page

import fastw2v
from fastw2v import Doc2Vec, FrozenPhrases, KeyedVectors, Phrases, TaggedDocument, TaggedLineDocument, TextColumn
from fastw2v.support.rows import unit

TEXTS, NEW = topic_sentences(200, length=30), topic_sentences(40, length=30, seed=1)
TAGGED = [TaggedDocument(words, [f"{words[0][0]}-{i}"]) for i, words in enumerate(TEXTS)]
SMALL = {"vector_size": 12, "workers": 1, "sample": 0, "min_count": 1}
MODES = [
    {"dm": 0},
    {"dm": 0, "dbow_words": 1},
    {"dm": 0, "hs": 1, "negative": 0},
    {"dm": 0, "softmax": True},
    {"dm": 0, "per_pair": True},
    {"dm": 0, "output_start": 0, "window": 0},
    {"dm": 1},
    {"dm_mean": 0},
    {"hs": 1},
    {"dm_concat": 1, "window": 2},
    {"dm_concat": 1, "window": (2, 0), "hs": 1, "negative": 0},
]
each_mode = pytest.mark.parametrize("mode", MODES, ids=str)


def share_on_topic(model, vectors):
    return np.mean([model.dv.most_similar([vector])[0][0][0] == text[0][0] for vector, text in zip(vectors, NEW)])


def trained_by_gensim(mode, documents, epochs):
    options = {name: value for name, value in mode.items() if name not in ("softmax", "per_pair", "output_start")}
    options |= {"window": 1} if mode.get("window") == (2, 0) else {}
    return gensim.Doc2Vec(documents, epochs=epochs, cbow_mean=mode.get("dm_mean", 1), **SMALL | options)


@pytest.fixture(params=[0, 10**9], ids=["shared steps", "plain steps"])
def either_step(request, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.SHARE_FROM", request.param)


@each_mode
def test_every_mode_finds_the_topics(mode, either_step):
    """In PV-DM the window gives the topic away, so the tags learn little. gensim shows how much there is to learn."""
    model, theirs = Doc2Vec(TAGGED, epochs=20, **SMALL | mode), trained_by_gensim(mode, TAGGED, 20)
    assert topic_purity(model.dv) > topic_purity(theirs.dv) - 0.15
    inferred = np.array([theirs.infer_vector(text) for text in NEW])
    assert share_on_topic(model, model.infer_vectors(NEW)) > share_on_topic(theirs, inferred) - 0.25
    assert model.loss_history[-1] < model.loss_history[0]
    assert topic_purity(model.wv) > 0.9 if model.dm or model.dbow_words else not model.wv.vectors.any()


@each_mode
def test_gensims_files_open_and_infer_as_gensim_does(mode, tmp_path):
    documents = [TaggedDocument(words, [i] if i < 100 else tags) for i, (words, tags) in enumerate(TAGGED)]
    theirs = trained_by_gensim(mode, documents, 10)
    theirs.save(str(tmp_path / "m"), sep_limit=100)
    ours = fastw2v.load(tmp_path / "m", "r")
    assert_same_vectors(ours.dv, theirs.dv)
    assert_same_vectors(ours.wv, theirs.wv)
    assert (ours.dm, ours.dbow_words, ours.layer1_size) == (theirs.dm, theirs.dbow_words, theirs.layer1_size)
    mine, other = ours.infer_vectors(NEW, epochs=50), np.array([theirs.infer_vector(text, epochs=50) for text in NEW])
    assert (unit(mine) * unit(other)).sum(1).mean() > 0.85
    assert np.linalg.norm(mine) == pytest.approx(np.linalg.norm(other), rel=0.2)


@pytest.mark.parametrize("name", files("old_d2v_models/*", "d2v-lee*", "doc2vec_old*", "*_tag_doc_*"))
def test_files_of_gensim_3_and_older_open(name):
    with open(datapath(name), "rb") as file:
        old = vars(Lenient(file, encoding="latin1").load().docvecs)
    model = Doc2Vec.load(datapath(name))
    beside = [np.load(path) for path in Path(datapath(name)).parent.glob(f"{Path(name).name}.docvecs.doctag_syn0.npy")]
    np.testing.assert_array_equal(model.dv.vectors, old.get("vectors_docs", [*beside, old.get("doctag_syn0")][0]))
    assert model.infer_vector(model.wv.index_to_key[:9] * 99).any()


@each_mode
def test_a_vector_depends_only_on_the_known_words(mode, tmp_path):
    model = Doc2Vec(TAGGED, epochs=2, **SMALL | mode | {"sample": 0.005})
    model.save(tmp_path / "m")
    texts, mapped = [*NEW[:9], [], ["?"], ["a1"], None], Doc2Vec.load(tmp_path / "m", mmap="r")
    mapped.workers, expected = 3, model.infer_vectors(texts)
    assert not expected[[9, 10, 12]].any()
    np.testing.assert_array_equal(mapped.infer_vectors(texts[::-1] * 30)[-13:], expected[::-1])
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(mapped.infer_vector, texts)), expected)
    np.testing.assert_array_equal(model.infer_vector(["?", *NEW[0], "!"]), expected[0])
    np.testing.assert_array_equal(model.infer_vector(" ".join(NEW[0]).upper()), expected[0])
    assert_same_vectors(model.dv, mapped.dv)
    assert_same_vectors(model.wv, mapped.wv)


def test_inference_takes_texts_in_any_form(tmp_path):
    model, strings = Doc2Vec(TAGGED, **SMALL), [" ".join(words) for words in TEXTS[:5]]
    (tmp_path / "t").write_text("\n".join(strings))
    forms = [strings, iter(strings), pd.Series(strings), pa.array(strings), TextColumn({"text": strings}), TAGGED[:5]]
    for form in [*forms, iter(TAGGED[:5]), pd.Series(TAGGED[:5]), TaggedLineDocument(tmp_path / "t")]:
        np.testing.assert_array_equal(model.infer_vectors(form), model.infer_vectors(TEXTS[:5]))
    assert model.infer_vectors([]).shape == (0, 12)
    assert model.similarity_unseen_docs(NEW[0], NEW[4]) > model.similarity_unseen_docs(NEW[0], NEW[1])
    with pytest.raises(TypeError, match="not one string"):
        model.infer_vectors("a1 a2")


def test_no_document_is_cut_short():
    long = TEXTS[0] * 400 + TEXTS[1] * 1200
    model = Doc2Vec([*TAGGED, TaggedDocument(long, ["long"])], dm=0, epochs=3, **SMALL)
    assert model.position.trained_words == 3 * (len(long) + 200 * 30)
    assert model.dv.most_similar([model.infer_vector(long)], exclude=["long"])[0][0][0] == "b"


def test_an_untrained_model_refuses_to_infer():
    model = Doc2Vec(**SMALL)
    model.build_vocab(TAGGED)
    with pytest.raises(RuntimeError, match="untrained"):
        model.infer_vector(NEW[0])


def test_all_forms_of_a_corpus_train_alike(tmp_path):
    texts = [*TEXTS[:20], [], *TEXTS[20:40]]
    tagged, lines = [TaggedDocument(words, [i]) for i, words in enumerate(texts)], [" ".join(t) for t in texts]
    (tmp_path / "t").write_text("\n".join(lines) + "\n")
    frame, expected = pd.DataFrame({"text": lines, "id": range(41)}), Doc2Vec(tagged, **SMALL).dv
    forms = [texts, iter(texts), iter(tagged), pd.Series(tagged), pd.Series(tagged).values, tmp_path / "t", frame]
    forms += [
        TaggedLineDocument(tmp_path / "t"),
        list(TaggedLineDocument(tmp_path / "t")),
        TextColumn(frame, tags="id"),
    ]
    forms += [
        [gensim.TaggedDocument(words, np.int64(i)) for i, words in enumerate(texts)],
        iter(frame.to_dict("records")),
    ]
    for form in forms:
        assert_same_vectors(Doc2Vec(form, **SMALL).dv, expected)
    assert not expected[20].any()


def test_tags_stay_with_their_documents_across_pieces_and_phrases(monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.PIECE_IDS", 100)
    monkeypatch.setattr("fastw2v.support.tuning.TEXT_BLOCK", 500)
    phrases = FrozenPhrases(Phrases(TEXTS, min_count=1, threshold=0.5))
    table = TextColumn({"text": [" ".join(text) for text in TEXTS], "id": [row.tags[0] for row in TAGGED]}, tags="id")
    model = Doc2Vec(phrases[table], **SMALL)
    assert any("_" in word for word in model.wv.index_to_key)
    assert_same_vectors(model.dv, Doc2Vec([TaggedDocument(phrases[words], tags) for words, tags in TAGGED], **SMALL).dv)


def test_a_dumps_tags_are_its_titles(tmp_path):
    pages = "".join(page(i, " ".join(words[:9]) + "\n\n" + " ".join(words[9:])) for i, words in enumerate(TEXTS[:9]))
    (path := tmp_path / "d.xml.bz2").write_bytes(bz2.compress((HEAD + pages + "</mediawiki>").encode()))
    model, dump = Doc2Vec(path, **SMALL), fastw2v.WikiCorpus(path)
    assert_same_vectors(model.dv, Doc2Vec(map(TaggedDocument, TEXTS, (a.title for a in dump.articles())), **SMALL).dv)
    np.testing.assert_array_equal(model.infer_vectors(dump), model.infer_vectors(TEXTS[:9]))


@pytest.mark.parametrize(
    ("tags", "keys"),
    [([2, 0, 1], [0, 1, 2]), ([3, "x", 1], [0, 1, 2, 3, "x"]), ([10**12, 5, -1], [-1, 5, 10**12]), ("bab", ["b", "a"])],
)
def test_the_rows_of_tags(tags, keys):
    model = Doc2Vec(map(TaggedDocument, TEXTS, tags), **SMALL)
    assert model.dv.index_to_key == keys
    assert [model.dv.get_vecattr(key, "word_count") for key in keys] == [30 * list(tags).count(key) for key in keys]
    assert [model[key].any() for key in keys] == [key in list(tags) for key in keys]
    with pytest.raises(KeyError):
        model.dv[7]


def test_several_tags_and_lookups():
    model = Doc2Vec([TaggedDocument(w, [i, w[0][0].upper(), "a1"]) for i, w in enumerate(TEXTS)], dm=0, **SMALL)
    assert [model.dv.most_similar_to_given(i, list("ABCD")) for i in range(4)] == list("ABCD")
    np.testing.assert_array_equal(model[[0, "B", "a2"]], [model.docvecs[0], model.dv["B"], model.wv["a2"]])
    with pytest.raises(ValueError, match="both a tag and a word"):
        model["a1"]
    with pytest.raises(ValueError, match="dm_tag_count=1 tags, but document 1 has 2"):
        Doc2Vec([TaggedDocument(TEXTS[0], [0]), TaggedDocument(TEXTS[1], [1, 2])], dm_concat=1, **SMALL)
    pairs = Doc2Vec([TaggedDocument(w, [i, "x"]) for i, w in enumerate(TEXTS)], dm_concat=1, dm_tag_count=2, **SMALL)
    assert np.linalg.norm(pairs.infer_vector(NEW[0])) > 0.1


def test_new_documents_never_train_the_vectors_of_old_ones():
    model = Doc2Vec(TEXTS, **SMALL)
    before = model.dv.vectors.copy()
    with pytest.raises(ValueError, match="has no tags"):
        model.train(NEW)
    model.build_vocab(NEW, update=True)
    model = pickle.loads(pickle.dumps(model))
    model.train(NEW)
    model.train([TaggedDocument(NEW[0], ["late"])])
    assert model.dv.index_to_key == [*range(240), "late"]
    np.testing.assert_array_equal(model.dv.vectors[:200], before)
    assert model.dv.vectors[200:].any(1).all()


def test_callbacks_may_edit_and_lock_the_tags():
    class Edit(fastw2v.CallbackAny2Vec):
        def on_epoch_end(self, model):
            if "a-0" in model.dv:
                model.dv.remove("a-0")
                model.dv.vectors_lockf = np.float32([0] + [1] * 198)
                self.kept = model.dv["b-1"].copy()

    model = Doc2Vec(TAGGED, dm=0, epochs=20, callbacks=[edit := Edit()], **SMALL)
    np.testing.assert_array_equal(model.dv["b-1"], edit.kept)
    assert topic_purity(model.dv) > 0.9


@pytest.mark.parametrize("mode", [{"dm": 0}, {"dm_concat": 1, "window": 1}], ids=str)
def test_saving_and_resuming(mode, tmp_path):
    class Stop(fastw2v.CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.stop_training = model.position.epoch == 2

    whole, path = Doc2Vec(TAGGED, **SMALL | mode), tmp_path / "m"
    Doc2Vec(TAGGED, callbacks=[Stop()], checkpoint=path, checkpoint_every=0, **SMALL | mode)
    model = Doc2Vec.from_checkpoint(path, **SMALL | mode)
    with pytest.raises(ValueError, match="not the corpus"):
        model.resume(map(TaggedDocument, TEXTS, range(200)))
    model.resume(TAGGED)
    model.dv.note = "mine"
    model.save(path)
    for other in (fastw2v.load(path), copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert_same_vectors(other.dv, whole.dv)
        assert (other.dv.note, other.settings) == ("mine", whole.settings)
    assert_same_vectors(KeyedVectors.load(path), whole.wv)
    with pytest.raises(ValueError, match=r"Doc2Vec\.load"):
        fastw2v.Word2Vec.load(path)
    model.init_weights()
    assert model.dv.index_to_key == whole.dv.index_to_key
    assert not model.dv.vectors.any()


@pytest.mark.parametrize("options", [{}, {"doctag_vec": True}, {"doctag_vec": True, "word_vec": False, "prefix": ""}])
def test_word2vec_format_is_gensims(options, tmp_path):
    theirs = gensim.Doc2Vec(TAGGED, epochs=1, **SMALL)
    theirs.save(str(tmp_path / "m"))
    theirs.save_word2vec_format(str(tmp_path / "a"), binary=True, **options)
    Doc2Vec.load(tmp_path / "m").save_word2vec_format(tmp_path / "b", binary=True, **options)
    first, second = (KeyedVectors.load(tmp_path / name) for name in "ab")
    assert_same_vectors(first.subset(second.index_to_key), second)
    assert len(first) == len(second)


@pytest.mark.parametrize("mode", [{"dm": 0}, {"dm_concat": 1}], ids=str)
def test_a_model_whose_words_alone_predict_nothing_says_so(mode):
    model = Doc2Vec(TAGGED, hs=1, epochs=1, **SMALL | mode)
    for call, words in ((model.score, NEW), (model.predict_output_word, NEW[0]), (model.recommend, NEW)):
        with pytest.raises(RuntimeError, match="from words alone"):
            call(words)


def test_commands_on_words_take_the_words_of_a_model(run):  # noqa: F811
    (model := Doc2Vec(TAGGED, **SMALL)).save("m")
    Path("t.txt").write_text("a1 b2\n")
    run("embed m t.txt -o t.parquet")
    np.testing.assert_array_equal(KeyedVectors.load("t.parquet").vectors, model.wv.embed(["a1 b2"]))
    assert run("analogy m a1 a2 b1").split()[0] in model.wv


@pytest.mark.parametrize("part", [np.s_[:5], np.s_[:, :5]], ids=["rows", "columns"])
def test_document_vectors_that_do_not_fit_stop_training_but_not_inference(part):
    model = Doc2Vec(TAGGED, epochs=1, **SMALL)
    before, model.dv.vectors = model.infer_vector(NEW[0]), model.dv.vectors[part]
    with pytest.raises(ValueError, match="vectors"):
        model.train(TAGGED)
    np.testing.assert_array_equal(model.infer_vector(NEW[0]), before)


def test_a_rate_that_diverges_is_an_error():
    with pytest.raises(fastw2v.DivergenceError):
        Doc2Vec(TAGGED, dm=0, alpha=100, **SMALL)


def test_the_command_line(run):  # noqa: F811
    frame = pd.DataFrame({"body": [" ".join(words) for words in TEXTS], "id": [row.tags[0] for row in TAGGED]})
    frame.to_csv("t.csv", index=False)
    train = "train t.csv --column body --tags id --model doc2vec --dm 0 --vector-size 12 --workers 1 --sample 0"
    run(f"{train} -o m")
    run(f"{train} --phrases -o documents.parquet")
    assert_same_vectors(Doc2Vec.load("m").dv, Doc2Vec(TAGGED, dm=0, **SMALL).dv)
    assert KeyedVectors.load("documents.parquet").index_to_key == list(frame.id)
    assert run("similar m a-0").startswith("a-")
    run("convert m words.txt --word-vectors")
    assert "a1" in KeyedVectors.load("words.txt")
    assert "--tags needs" in run("train t.csv --tags id -o m2", 1)
