"""Every kind of input gives the same ids."""

import gzip
import io
import re
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import smart_open
from gensim.models import word2vec as gensim
from helpers import assert_same_vectors, decoded, linux_only, run_python

from fastw2v import FormatError, LineSentence, PathLineSentences, Phrases, RaggedArray, Text8Corpus, Word2Vec
from fastw2v.corpus.sources import encode, open_corpus

TEXT = "the cat sat\nна коврике 猫\nend\n"
EXPECTED = [["the", "cat", "sat"], ["на", "коврике", "猫"], ["end"]]
SPACES = [chr(code) for code in range(sys.maxunicode) if chr(code).isspace()]


@pytest.fixture(params=[7, 64, 1 << 21])
def block(request, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.TEXT_BLOCK", request.param)


def written(tmp_path, data, name="corpus.txt"):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return tmp_path / name


@pytest.mark.parametrize("seed", range(15))
def test_text_splits_as_python_splits_it(tmp_path, block, seed):
    rng = np.random.default_rng(seed)
    parts = [*SPACES, *"\n\r \r\n" * 4, *"abcé猫😀\x01\x1b\u200b\u2060\u3001\u1681\xa1" * 4, "long" * 9, "\r\n"]
    text = "".join(parts[i] for i in rng.integers(len(parts), size=rng.integers(700)))
    expected = [line.split() for line in re.split("\r\n|\r|\n", text) if line.split()]
    assert decoded(written(tmp_path, text), workers=1 + seed % 3) == expected


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace(" ", "\xa0"),
        TEXT.replace(" ", "\u3000"),
        "\ufeff" + TEXT.replace("\nна", "\n\ufeffна"),
        TEXT.rstrip(),
        "\n \n" + TEXT.replace("\n", " \t\n\n"),
    ],
)
def test_files_as_people_save_them(tmp_path, block, text):
    assert decoded(written(tmp_path, text)) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-32", "gb18030"])
def test_other_encodings(tmp_path, block, encoding):
    path = written(tmp_path, TEXT.encode(encoding))
    assert decoded(path, encoding=encoding) == list(LineSentence(path, encoding=encoding)) == EXPECTED
    with pytest.raises(FormatError, match=r"corpus\.txt, line \d.*encoding="):
        decoded(path)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize(("encoding", "bad"), [("utf-8", b"caf\xe9"), ("utf-8", b"\xe2\x80"), ("cp1252", b"\x81")])
def test_undecodable_bytes_name_file_and_line(tmp_path, block, ending, encoding, bad):
    good = written(tmp_path, "a\nb\n", "good.txt")
    path = written(tmp_path, (b"some words" + ending * 2) * 20 + b"x " + bad + b" y" + ending + b"more")
    with pytest.raises(FormatError, match=r"corpus\.txt, line 41: .*encoding="):
        decoded([good, path], encoding=encoding)


@pytest.mark.parametrize("extension", ["gz", "bz2", "xz", "zst"])
def test_compressed_files_whole_cut_and_damaged(tmp_path, extension):
    path = tmp_path / f"corpus.txt.{extension}"
    with smart_open.open(path, "wb") as file:
        file.write(TEXT.encode() * 50)
    data = path.read_bytes()
    assert decoded(written(tmp_path, data * 2, path.name)) == EXPECTED * 100
    for broken in (data[:-5], data + b"XX" + data * 5000):
        with pytest.raises(FormatError, match=path.name):
            decoded(written(tmp_path, broken, path.name))


def test_several_paths_directories_and_open_files(tmp_path):
    first, second = written(tmp_path, "the cat sat", "a.txt"), written(tmp_path, TEXT[12:], "b/c.txt")
    written(tmp_path, b"\xff\0", ".DS_Store")
    with open(first, "rb") as binary, open(second, encoding="utf-8") as text:
        assert decoded(binary) + decoded(text) == EXPECTED
        assert not binary.closed
    for source in (tmp_path, str(tmp_path), [first, str(second)], (str(first), second), PathLineSentences(tmp_path)):
        assert decoded(source) == EXPECTED
    handle = LineSentence(io.StringIO(TEXT))
    assert decoded(handle) == list(handle) == EXPECTED
    with pytest.raises(FileNotFoundError, match="missing"):
        decoded([first, tmp_path / "missing"])


def test_http(serve, monkeypatch):
    with serve(gzip.compress(TEXT.encode())) as url:
        assert decoded(f"{url}/corpus.gz?signature=1") == EXPECTED
    with serve(TEXT.encode(), promised=500) as url, pytest.raises(FormatError, match=r"corpus\.txt is cut short"):
        decoded(f"{url}/corpus.txt")
    with serve(b"no", status=404) as url, pytest.raises(OSError, match=r"corpus\.txt: 404$"):
        decoded(url.replace("//", "//user:secret@") + "/corpus.txt?token=secret")
    monkeypatch.setattr("fastw2v.support.limits.HTTP_TIMEOUT", 0.2)
    monkeypatch.setattr("fastw2v.support.limits.HTTP_RETRIES", 1)
    with serve(b"a b", promised=500, stall=True) as url, pytest.raises(FormatError, match="timed out"):
        decoded(f"{url}/corpus.txt")


@pytest.mark.parametrize("limit", [None, 0, 1, 7, 1000])
@pytest.mark.parametrize("longest", [1, 4, 10_000])
def test_line_sentence_is_gensims(tmp_path, block, sentences, longest, limit):
    path = str(written(tmp_path, "\n".join(" ".join(words[: i % 13]) for i, words in enumerate(sentences[:30]))))
    expected = list(gensim.LineSentence(path, longest, limit))
    assert list(LineSentence(path, longest, limit)) == decoded(LineSentence(path, longest, limit)) == expected
    assert decoded(Text8Corpus(path, longest)) == list(gensim.Text8Corpus(path, longest))


@pytest.mark.parametrize("seed", range(20))
def test_each_line_is_a_document(tmp_path, block, seed):
    rng = np.random.default_rng(seed)
    text = "".join(rng.choice(["\n", "\r\n", "\r", " ", "\f", "a ", "bc "], rng.integers(60)))
    path, expected = written(tmp_path, text), [line.split() for line in io.StringIO(text, None)]
    phrases = Phrases([["x", "y"]])
    for corpus in (path, io.StringIO(text), LineSentence(path, 2), LineSentence(path, tokenize=True), phrases[path]):
        assert decoded(open_corpus(corpus, documents=True)) == expected
    assert decoded(open_corpus(LineSentence(path, limit=3), documents=True)) == expected[:3]


def test_a_missing_list_is_a_document():
    rows = [["a"], None, [], ["b"]]
    for corpus in (rows, pa.array(rows), pd.Series(rows, dtype=pd.ArrowDtype(pa.list_(pa.string())))):
        assert decoded(open_corpus(corpus, documents=True)) == [["a"], [], [], ["b"]]
    assert decoded(pa.array(rows)) == [["a"], [], ["b"]]


def test_a_source_describes_itself(tmp_path):
    path = written(tmp_path, TEXT)
    source = open_corpus([tmp_path, path.as_uri()])
    assert open_corpus(source) is source
    assert (source.files(), source.one_shot, source.stamp()) == ([tmp_path, path.as_uri()], False, None)
    assert [list(shard) for shard in source.shards()] == [EXPECTED] * 2
    for corpus in (iter(EXPECTED), io.StringIO(TEXT), [io.StringIO(TEXT)]):
        source = open_corpus(corpus)
        assert (source.files(), source.one_shot, source.stamp(), list(source)) == ([], True, True, EXPECTED)
    assert list(open_corpus(encode(path))) == EXPECTED


def test_a_dump_is_a_dump_under_any_name(tmp_path):
    page = "<page><title>T</title><ns>0</ns><revision><text>The [[cat]] sat.</text></revision></page>"
    path = written(tmp_path, gzip.compress(f"<mediawiki>{page}</mediawiki>".encode()), "dumps/a.gz")
    with gzip.open(path) as file:
        for corpus in (path, [str(path)], path.parent, path.as_uri(), file):
            assert decoded(corpus) == EXPECTED[:1]
    with pytest.raises(ValueError, match="mix dumps and text"):
        open_corpus([path, written(tmp_path, TEXT)])


def test_a_subclass_that_iterates_is_obeyed(tmp_path):
    class Shouting(LineSentence):
        def __iter__(self):
            return ([word.upper() for word in sentence] for sentence in super().__iter__())

    assert decoded(Shouting(written(tmp_path, "a b"))) == [["A", "B"]]


def test_tokens_of_any_kind(monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.PIECE_IDS", 3)
    rows = [["new york", "", "1", 1, "\ud800", "\0"], [], [-(2**63), 2**64 - 1, -1, 2**63], ["x"] * 3000]
    assert decoded(rows) == decoded(map(tuple, rows)) == decoded(map(iter, rows)) == rows
    assert decoded(np.array([["a", "b"], ["c", "a"]])) == [["a", "b"], ["c", "a"]]
    assert decoded([np.array([5, 6]), [np.int8(5), np.str_("a")]]) == [[5, 6], [5, "a"]]


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        (["the cat sat", "on the mat"], TypeError, "Split it"),
        (["http://127.0.0.1:9/ is a link", "so is this"], TypeError, "Split it"),
        ([["a"], "a late string"], TypeError, "Split it"),
        ([["a", None]], TypeError, "NoneType"),
        ([["a", 1.5]], TypeError, "float"),
        ([[b"bytes"]], TypeError, "bytes"),
        ([[2**64]], ValueError, "64 bits"),
        (np.zeros((2, 2, 2), int), ValueError, "one sentence a row"),
        (pd.DataFrame({"tokens": [["a"]], "id": [1]}), ValueError, "column"),
        (pa.array([[1, None]]), ValueError, "missing"),
    ],
)
def test_bad_corpora(source, error, message):
    with pytest.raises(error, match=message):
        decoded(source)


@pytest.mark.parametrize("step", [1, 3, 6, 1000])
def test_integer_arrays(monkeypatch, step):
    monkeypatch.setattr("fastw2v.support.tuning.PIECE_IDS", step)
    rows = [[], [7, -1, 2**62], [], [7], [0, 7], []]
    values, offsets = np.array([7, -1, 2**62, 7, 0, 7]), np.array([0, 0, 3, 3, 4, 6, 6], np.int8)
    column = pa.array([[9], *rows[:-1], None])[1:]
    for source in (
        RaggedArray(values, offsets),
        column,
        pa.chunked_array([column[:2], column[2:]]),
        column.cast(pa.large_list(pa.int64())),
        pd.Series(rows),
        pd.Series(column, dtype=pd.ArrowDtype(column.type)),
    ):
        assert decoded(source) == rows
    for matrix in (values.reshape(2, 3), values.reshape(2, 3).T, values.astype(np.uint64)[None], offsets[:, None]):
        assert decoded(matrix) == matrix.tolist()
    assert decoded(pa.array([["a", "b"], ["c"]])) == [["a", "b"], ["c"]]


@pytest.mark.parametrize("offsets", [[], [1, 3], [0, 2], [0, 2, 1, 3], [0.0, 3.0]])
def test_bad_offsets(offsets):
    with pytest.raises((ValueError, TypeError), match="offsets"):
        RaggedArray([1, 2, 3], offsets)


def test_endless_word_is_refused(tmp_path):
    with pytest.raises(FormatError, match="without white space"):
        decoded(written(tmp_path, b"x" * (19 << 20)))


def test_spilled_corpus_trains_the_same(corpus_file, monkeypatch):
    expected = Word2Vec(corpus_file, workers=1)
    monkeypatch.setattr("fastw2v.support.tuning.TEXT_BLOCK", 5000)
    monkeypatch.setattr("fastw2v.support.tuning.SPILL_BYTES", 20_000)
    assert_same_vectors(Word2Vec(corpus_file, workers=1).wv, expected.wv)


@linux_only
def test_memory_does_not_grow_with_one_endless_line():
    code = """
        import io, sys, fastw2v
        class Line(io.RawIOBase):
            left = int(sys.argv[1]) << 21
            def read(self, size):
                size = min(size, self.left)
                self.left -= size
                return b"a b c d " * (size // 8)
        model = fastw2v.Word2Vec(Line(), vector_size=8, epochs=1, sample=1e-6, workers=2)
        print(model.corpus_total_words, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
    """
    words, peak = map(int, run_python(code, 150).stdout.split())
    assert words == 150 << 20  # their ids take 600 MB
    assert peak < 300_000
