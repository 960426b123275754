import unicodedata
from itertools import groupby

import gensim
import numpy as np
import pytest
from helpers import decoded

from fastw2v import FormatError, LineSentence, Tokenizer, simple_preprocess, tokenize


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A 19th-century Telecommunications co., x2!", "a 19th century telecommunications co x2"),
        ("हिन्दी भाषा। தமிழ் மொழி", "हिन्दी भाषा தமிழ் மொழி"),
        ("Cafe\u0301 CAFÉ \u212b \u1112\u1161\u11ab", "café café å 한"),
        ("ΟΔΟΣ ΣΟΦΟΣ İz Straße", "οδος σοφος iz straße"),
        ("\ufeffsoft\xadly\u200b\u200fnext ❤\ufe0f _a_b_ می\u200cروم\u200c", "softly next a_b می\u200cروم"),
        ("北京是首都。iPhone手机", "北 京 是 首 都 iphone 手 机"),
        ("コーヒーか\u3099好き・ケーキ", "コーヒー が 好 き ケーキ"),
        ("a\ud800b\0c \u0301", "a b c"),
        ("", ""),
    ],
)
def test_words(text, words):
    assert tokenize(text) == words.split()


def test_options():
    assert tokenize("New YORK", lower=False) == ["New", "YORK"]
    assert Tokenizer(min_len=2, max_len=3)("a ññ ccc dddd") == ["ññ", "ccc"]
    pairs = Tokenizer(segmenter=lambda line: [line[i : i + 2] for i in range(0, len(line), 2)])
    assert pairs("北京首都。\nAB") == ["北京", "首都", "ab"]


@pytest.mark.parametrize("seed", range(20))
def test_random_text_against_plain_python(seed):
    rng = np.random.default_rng(seed)
    codes = [*range(0x250), *range(0x300, 0x530), *range(0x900, 0xE80), *range(0x1100, 0x1200), *range(0x1E00, 0x2000)]
    alphabet = [chr(c) for c in codes if c != 95 and unicodedata.category(chr(c)) != "Cf"] + [" "] * 400
    text = "".join(alphabet[i] for i in rng.integers(len(alphabet), size=3000))

    def wordy(character):
        return character.isalpha() or unicodedata.category(character) in ("Nd", "Nl", "Mn", "Mc")

    marks = "".join(c for c in alphabet if unicodedata.category(c)[0] == "M")
    words = ["".join(run).lstrip(marks) for keep, run in groupby(text, wordy) if keep]
    assert Tokenizer(version=1)(text) == [unicodedata.normalize("NFC", word.lower()) for word in words if word]
    for options in ({}, {"deacc": True, "min_len": 1, "max_len": 4}):
        assert simple_preprocess(f"_a {text}", **options) == gensim.utils.simple_preprocess(f"_a {text}", **options)


@pytest.mark.parametrize("seed", range(20))
def test_random_bytes_are_refused_exactly_when_python_refuses_them(seed):
    rng = np.random.default_rng(seed)
    for _ in range(300):
        data = rng.choice([0x61, 0x80, 0x8F, 0x90, 0xA0, 0xBF, 0xC0, 0xC3, 0xE0, 0xED, 0xF0, 0xF4], rng.integers(1, 5))
        data = bytes(data.tolist())
        if data.decode(errors="ignore").encode() == data:
            assert Tokenizer().spaced(data).decode().split() == tokenize(data.decode())
        else:
            with pytest.raises(UnicodeDecodeError):
                Tokenizer().spaced(data)


def test_raw_files(tmp_path, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.TEXT_BLOCK", 9)
    path, text = tmp_path / "raw", b"The cat, it seems.\r\n\r...\nSat!\n"
    path.write_bytes(text)
    assert decoded(LineSentence(path, tokenize=True)) == [["the", "cat", "it", "seems"], ["sat"]]
    path.write_bytes(text + b"caf\xe9")
    with pytest.raises(FormatError, match="raw, line 5"):
        decoded(LineSentence(path, tokenize=True))
