"""Archives are read, plain text stays plain text, and what is no corpus is named."""

import bz2
import gzip
import io
import json
import lzma
import os
import pickle
import re
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from helpers import damaged_copies, decoded, linux_only

from fastw2v import FormatError, KeyedVectors, LineSentence, RaggedArray, Text8Corpus, TextColumn
from fastw2v.cli import main
from fastw2v.corpus.sources import open_corpus
from fastw2v.corpus.text import Word2VecCText
from fastw2v.support.archives import is_archive, members
from fastw2v.support.files import Reader

DUMP = b"<mediawiki><page><title>T</title><ns>0</ns><revision><text>The [[cat]].</text></revision></page></mediawiki>"
ARCHIVES = ["a.zip", "a.tar", "a.tar.gz", "A.TGZ", "a.tar.bz2", "a.tar.xz"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(name, data):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return name


def packed(name, files):
    if name.endswith("zip"):
        with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.mkdir("folder")
            for member, data in files.items():
                archive.writestr(member, data)
        return name
    with tarfile.open(name, "w:" + {"tar": "", "TGZ": "gz"}.get(end := name.split(".")[-1], end)) as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, "elsewhere"
        archive.addfile(link)
        for member, data in files.items():
            entry = tarfile.TarInfo(f"./{member}")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return name


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_is_read_as_its_folder(name):
    files = {"a/1.txt": b"a b", "a/2.txt.gz": gzip.compress(b"c\n"), "a/._1.txt": b"\xff", "__MACOSX/x": b"\xff"}
    assert is_archive(packed(name, files))
    assert decoded(name) == list(LineSentence(name)) == [["a", "b"], ["c"]]
    with open(name, "rb") as file:
        assert decoded(file) == [["a", "b"], ["c"]]
    assert list(Text8Corpus(name)) == [["a", "b", "c"]]
    for member, expected in zip(members(name), [("a/1.txt", b"a b"), ("a/2.txt.gz", b"c\n")], strict=True):
        for _ in range(2):
            with Reader(member) as reader:
                assert (member.name, reader.read(99)) == expected


@pytest.mark.parametrize("name", ARCHIVES[:3])
def test_tables_in_an_archive(name):
    parquet = pd.DataFrame({"text": ["C"]}).to_parquet()
    files = {"README": b"Tables.", "a.csv": b"id,text\n1,A", "b.jsonl": b'{"text": "B"}', "c.parquet": parquet}
    assert decoded(packed(name, files)) == [["a"], ["b"], ["c"]]
    for table in ("a.csv", "b.jsonl", "c.parquet"):
        with pytest.raises(FormatError, match=f"{name}/{table} is .*TextColumn"):
            decoded(packed(name, {"1.txt": b"text", table: files[table]}))


def test_an_export_with_its_checksums_and_index():
    put("export/SHA256SUMS", "00  a.xml.bz2\n")
    put("export/enwiki-20250101-pages-articles-multistream-index1.txt-p1p9.bz2", bz2.compress(b"1:2:T\n"))
    assert decoded(os.path.dirname(put("export/a.xml.bz2", bz2.compress(DUMP)))) == [["the", "cat"]]


@pytest.mark.parametrize("name", ARCHIVES[:3])
def test_dumps_in_an_archive(name):
    assert (
        decoded(packed(name, {"SHA256SUMS": b"00", "a.xml": DUMP, "b.bz2": bz2.compress(DUMP)})) == [["the", "cat"]] * 2
    )


def test_a_folder_of_text_keeps_its_read_me():
    put("texts/README", "a")
    assert decoded(os.path.dirname(put("texts/b.txt", "b"))) == [["a"], ["b"]]


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
def test_a_damaged_archive_never_gives_other_text(name):
    data = Path(packed(name, {"a.txt": b"a b\n" * 300, "b.txt": b"c"})).read_bytes()
    expected, refused = decoded(name), 0
    for broken in damaged_copies(data, np.random.default_rng(0), 60):
        try:
            assert decoded(put(name, broken)) == expected
        except FormatError:
            refused += 1
    assert refused > 60


def test_a_tar_that_is_cut_between_members():
    data = Path(packed("a.tar", {"a.txt": b"a", "b.txt": b"b"})).read_bytes()
    for size in (1536, 1600):
        with pytest.raises(FormatError, match="cut short"):
            decoded(put("a.tar", data[:size]))


@pytest.mark.parametrize("name", ["a.zip", "a.tar.xz"])
def test_limits_of_an_archive(name, monkeypatch):
    monkeypatch.setattr("fastw2v.support.limits.FREE_EXPANSION", 1000)
    monkeypatch.setattr("fastw2v.support.limits.MOST_EXPANSION", 100)
    with pytest.raises(FormatError, match="unpacks to over 100 times"):
        decoded(packed(name, {"a.txt": b"a " * 500_000}))
    with pytest.raises(FormatError, match="outside any other archive"):
        decoded(packed(name, {"inner.zip": Path(packed("inner.zip", {"a": b"a"})).read_bytes()}))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "<html> is the root tag of a page\n<body> is another"),
        ("a.txt", "<!DOCTYPE html> starts a page"),
        ("a.txt", "<s> a b </s>\n<p> c"),
        ("a.txt", '{"a": 1}\nis a JSON object\nand this is not'),
        ("a.txt", '{"a": 1} is an object'),
        ("a.txt", "[1] a note\n[2] another"),
        ("a.txt", "[ a b ]\n{ c }"),
        ("a.txt", "[" * 5000),
        ("a.txt", "[1"),
        ("a.txt", "{}"),
        ("a.txt", "id,text\n1,a b"),
        ("a.txt", "text\na b"),
        ("a.txt", "PAR1 is a gene"),
        ("a.txt", "BZh9 PK version https://git-lfs.github.com/spec/v1"),
        ("a.txt", "1 2\n1 3\n2 3"),
        ("a.json", "plain words"),
        ("a.csv", "one sentence a line\nand another, with a comma"),
        ("walks.tsv", "1\t2\t3\n2\t1"),
        ("walks.tsv", "ann\tbob\nbob\tcid"),
    ],
    ids=lambda value: value[:20],
)
def test_plain_text_stays_plain_text(name, text):
    assert decoded(put(name, text)) == [line.split() for line in text.split("\n")]


def saved(write):
    write("saved")
    return Path("saved").read_bytes()


@pytest.mark.parametrize(
    ("make", "what"),
    [
        (lambda wv: b'\xef\xbb\xbf\n<!doctype HTML>\r\n<!-- x -->\n<html lang="en"><head>', "HTML"),
        (lambda wv: b"<html>\n<head><title>403</title>", "HTML"),
        (lambda wv: b'<?xml version="1.0"?>\n<Error><Code>AccessDenied', "XML"),
        (lambda wv: b"version https://git-lfs.github.com/spec/v1\r\noid sha256:00\r\nsize 1\r\n", "Git LFS"),
        (lambda wv: gzip.compress(b"a"), r"gzip.*\.gz"),
        (lambda wv: bz2.compress(b"a"), r"bzip2.*\.bz2"),
        (lambda wv: lzma.compress(b"a"), r"xz.*\.xz"),
        (lambda wv: Path(packed("a.zip", {"a": b"a"})).read_bytes(), "zip"),
        (lambda wv: Path(packed("a.tar", {"a": b"a"})).read_bytes(), "tar"),
        (lambda wv: json.dumps([{"text": "a"}] * 9000), "JSON document"),
        (lambda wv: json.dumps({"text": "a"}, indent=2), "JSON document"),
        (lambda wv: pickle.dumps([["a"]]), "pickle"),
        (lambda wv: saved(pl.DataFrame({"text": ["a"]}).write_ipc), "Arrow"),
        (lambda wv: saved(wv.save), "model"),
        (lambda wv: saved(wv.save_word2vec_format), "word vectors"),
        (lambda wv: saved(lambda path: wv.save_word2vec_format(path, binary=True)), "word vectors"),
        (lambda wv: saved(lambda path: wv.save_word2vec_format(path, write_header=False)), "word vectors"),
    ],
)
def test_a_file_that_is_no_corpus_is_named(make, what, wv):
    path = put("corpus.txt", make(wv))
    for corpus in (path, LineSentence(path, tokenize=True), TextColumn(path)):
        with pytest.raises(FormatError, match=rf"corpus\.txt is .*{what}"):
            decoded(corpus)


@linux_only
@pytest.mark.parametrize(("data", "reader"), [(b'{"text": "a"}\n', "TextColumn"), (DUMP, "WikiCorpus")])
def test_syntax_is_not_learnt_as_lines(data, reader):
    read, write = os.pipe()
    os.write(write, data)
    os.close(write)
    for corpus in (LineSentence(put("a", data)), f"/dev/fd/{read}"):
        with pytest.raises(FormatError, match=reader):
            decoded(corpus)
    os.close(read)


def test_an_object_that_is_no_corpus_is_named(model):
    counts = scipy.sparse.csr_array(np.eye(3, dtype=int))
    for corpus, what in [
        (counts, "sparse"),
        (list(counts), "_array"),
        (model, "model"),
        (model.wv, "model"),
        (b"a b", "BytesIO"),
        (np.ones((2, 2)), "float64"),
        (pd.Series([1, 2]), "not int"),
        (7, "int is not a corpus"),
        ([["a"], {"b": 1}], "not dict"),
    ]:
        with pytest.raises(TypeError, match=what):
            decoded(corpus)


def test_a_corpus_class_with_columns_is_still_a_corpus():
    class Rows:
        columns, passes = ("a", "b"), 0

        def __iter__(self):
            self.passes += 1
            yield ["a"]

    assert (decoded(rows := Rows()), rows.passes) == ([["a"]], 1)


@pytest.mark.parametrize("missing", [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT, np.ma.masked])
def test_missing_rows(missing):
    rows = [missing, ["a"], missing, ["b"]]
    for make in (list, iter, pd.Series):
        assert decoded(make(rows)) == [["a"], ["b"]]
        assert decoded(open_corpus(make(rows), documents=True)) == [[], ["a"], [], ["b"]]


def test_list_columns_of_every_layout():
    for kind in (pa.list_(pa.string(), 2), pa.list_view(pa.string()), pa.large_list(pa.large_string())):
        assert decoded(pa.array([["x", "y"], ["a", "b"], None, ["c", "a"]], kind)[1:]) == [["a", "b"], ["c", "a"]]
    assert decoded(pl.Series([["a"], None, ["b"]], dtype=pl.List(pl.Categorical))) == [["a"], ["b"]]
    assert decoded(pa.array([[2**64 - 1]], pa.list_(pa.uint64()))) == [[2**64 - 1]]


def test_masked_ids_are_left_out():
    matrix = np.ma.masked_equal([[1, -1, 2], [-1, -1, -1], [3, 4, -1]], -1)
    assert decoded(matrix) == decoded(list(matrix)) == [[1, 2], [], [3, 4]]
    assert (decoded(matrix[0]), decoded(np.ma.array([[1, 2]]))) == ([[1, 2]], [[1, 2]])
    assert decoded(np.ma.masked_equal([["a", ""]], "")) == [["a"]]
    with pytest.raises(ValueError, match="masked"):
        RaggedArray(matrix[0], [0, 3])


@pytest.mark.parametrize("seed", range(10))
def test_word2vec_c_splits_only_at_spaces_tabs_and_line_feeds(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr("fastw2v.support.tuning.TEXT_BLOCK", [7, 1 << 21][seed % 2])
    text = "".join(rng.choice([*" \t\n\r\f\v\x1c\xa0\u3000\x85ab猫", "</s>", " </s> ", "x" * 60], 300))
    words = [word.encode()[:98].decode(errors="ignore") for word in re.findall(r"[^ \t\n]+|\n", text.replace("\r", ""))]
    lines = " ".join("\n" if word == "</s>" else word for word in words).split("\n")
    assert decoded(Word2VecCText(put("a", text))) == [line.strip(" ").split(" ") for line in lines if line.strip(" ")]


def test_word2vec_c_takes_any_bytes():
    put("a.txt", b"new\xc2\xa0york caf\xe9 </s> caf\xe8\r\n" * 9)
    for options in ("-binary 1 -save-vocab counts", "-read-vocab counts"):
        assert main(f"train -train a.txt -output v -size 4 -sample 0 {options}".split()) == 0
        keys = KeyedVectors.load_word2vec_format("v", binary="binary" in options).index_to_key
        assert sorted(keys) == ["</s>", r"caf\xe8", r"caf\xe9", "new\xa0york"]
