"""Folded words and clusters, and models that were trained without them."""

import pickle
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import pytest
from test_wikipedia import page

from fastw2v import KeyedVectors, LineSentence, Phrases, Tokenizer, WikiCorpus, Word2Vec, tokenize
from fastw2v.corpus.tokenizer import check_same_rules
from fastw2v.sklearn import Word2VecVectorizer

FOLDED = {
    "İzmir I\u0307ZMİR i\u0307zmir ılık": "izmir izmir izmir ılık",
    "Доро\u0301га ё\u0301лка за\u0300мок ру\u030fка Украї\u0301на": "дорога ёлка замок рука україна",
    "كتـــاب ــ ߒߞߺߏ ᠮᠣ\u180aᠩ בְּרֵאשִׁ\u0596ית": "كتاب ߒߞߏ ᠮᠣᠩ " + unicodedata.normalize("NFC", "בְּרֵאשִׁית"),
    "ﬁne ＮＨＫ２ ﻛﺘﺎﺏ ｶﾞｲﾄﾞ": "fine nhk2 كتاب ガイド",
}
SPELT = "й ё ї ў ѓ ќ ѝ сѐ с\u0301утра café ėjo q\u0301 عَلَم אַ हिन्दी 1º"
CLUSTERS = ["ภา ษา ไท ย", "น้ำ แข็ ง ๆ", "ปี ๒๕๖๗ เกาะ abc", "ປະ ເທ ດ ລາ ວ", "ព្រះ រា ជា ក ម្ពុ ជា", "မြန် မာ နိုင် ငံ သမ္မ တ ဖြင့်"]
TEXT, OLD, NEW = "İz доро\u0301га ไทย", ["i\u0307z", "доро\u0301га", "ไทย"], ["iz", "дорога", "ไท", "ย"]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("text", "words"), [*FOLDED.items(), (SPELT, SPELT), *((words.replace(" ", ""), words) for words in CLUSTERS)]
)
def test_words(text, words, form):
    assert tokenize(unicodedata.normalize(form, text)) == unicodedata.normalize("NFC", words).split()


def test_options():
    assert tokenize("İzmir Доро\u0301га Ｎ", lower=False) == ["İzmir", "Дорога", "N"]
    assert tokenize("ภาษาไทย ง่าย", segmenter=str.split) == ["ภาษาไทย", "ง่าย"]
    assert Tokenizer(min_len=3, max_len=3)("до\u0301м я\u0301\u0301 ﬁn ﬁne да\u0301") == ["дом", "fin"]
    assert Tokenizer(min_len=2).spaced("a\rя\u0301\nя\u0301 да".encode()).decode() == "\r \nда "
    with pytest.raises(ValueError, match="later fastw2v"):
        Tokenizer(version=3)


def random_text(seed, codes):
    alphabet = [chr(code) for code in codes if unicodedata.category(chr(code)) != "Cn"]
    return "".join(np.random.default_rng(seed).choice(alphabet + [" "] * (len(alphabet) // 6), 3000))


@pytest.mark.parametrize("seed", range(10))
def test_tokens_are_stable_and_limits_count_what_is_left(seed):
    text = random_text(
        seed, [*range(0x41, 0x140), *[0x301, 0x307] * 40, *range(0x400, 0x460), *range(0xFB00, 0xFFA0, 3)]
    )
    words = tokenize(text)
    assert tokenize(" ".join(words)) == words
    assert Tokenizer(min_len=2, max_len=4)(text) == [word for word in words if 2 <= len(word) <= 4]


@pytest.mark.parametrize("seed", range(10))
def test_clusters_lose_no_character(seed):
    text = random_text(seed, [*range(0xE01, 0xEE0), *range(0x1000, 0x1060), *range(0x1780, 0x17EA)])
    assert "".join(tokenize(text)) == "".join(Tokenizer(version=1)(text))


@pytest.fixture
def raw(tmp_path):
    (tmp_path / "raw").write_text(f"{TEXT}\n" * 9, encoding="utf-8")
    return tmp_path / "raw"


@pytest.mark.parametrize(("version", "words"), [(1, OLD), (2, NEW)])
def test_a_model_keeps_its_rules(raw, tmp_path, version, words):
    tokenizer, dump = Tokenizer(version=version), tmp_path / "dump.xml"
    dump.write_text(f"<mediawiki>{page(1, TEXT)}</mediawiki>", encoding="utf-8")
    for corpus in (
        LineSentence(raw, tokenize=pickle.loads(pickle.dumps(tokenizer))),
        WikiCorpus(dump, tokenizer_version=version),
        [tokenizer(TEXT)],
    ):
        Word2Vec(corpus, min_count=1, vector_size=4, sample=0).save(tmp_path / "model")
        model = Word2Vec.load(tmp_path / "model")
        assert (set(model.wv.index_to_key), model.tokenize(TEXT)) == (set(words), words)


def test_an_unknown_word_is_not_cut_into_unknown_clusters():
    wv = KeyedVectors(2)
    wv.add_vectors(["ไทย", "ษา"], np.eye(2))
    assert wv.tokenize("ภาษา ไทย") == ["ภาษา", "ไทย"]


def test_what_version_1_saved_keeps_the_old_rules():
    with zipfile.ZipFile(Path(__file__).parent / "data" / "version-1.zip") as archive:
        lines, wiki, vectoriser = (
            pickle.loads(archive.read(f"{name}.pickle"))
            for name in ("LineSentence", "WikiCorpus", "Word2VecVectorizer")
        )
    settings = {"lower": True, "segmenter": None, "min_len": 1, "max_len": None}
    assert (lines.tokenizer.version, wiki.tokenizer.version) == (1, 1)
    assert Tokenizer.from_settings(settings)(TEXT) == OLD
    assert Tokenizer(version=1).settings() == settings
    vectoriser.wv_.add_vectors(OLD, np.ones((3, vectoriser.wv_.vector_size)))
    for tokenizer in (None, tokenize):
        assert pickle.loads(pickle.dumps(vectoriser.set_params(tokenizer=tokenizer))).transform([TEXT]).all()
    assert set(vectoriser.fit([TEXT] * 99).wv_.index_to_key) == set(NEW)
    assert pickle.loads(pickle.dumps(Word2VecVectorizer(3, sample=0).fit([TEXT]))).transform([TEXT]).all()


def test_two_versions_do_not_mix():
    old, new = ({"tokenizer": Tokenizer(version=version).settings()} for version in (1, 2))
    for pair in ((old, old), (new, new), (old, {}), ({}, new)):
        check_same_rules(*pair)
    with pytest.raises(ValueError, match=r"Tokenizer\(version=1\)"):
        check_same_rules(old, new)


def test_an_update_follows_the_models_rules_or_is_refused(raw):
    old, new = LineSentence(raw, tokenize=Tokenizer(version=1)), LineSentence(raw, tokenize=True)
    model = Word2Vec(old, vector_size=4, sample=0)
    model.resume(new)
    for call, update in ((model.build_vocab, True), (model.train, True), (model.train, False)):
        call(new, update=update)
        with pytest.raises(ValueError, match=r"Tokenizer\(version=1\)"):
            call(Phrases()[new], update=update)
    assert (set(model.wv.index_to_key), model.tokenize(TEXT), new.tokenizer.version) == (set(OLD), OLD, 2)
