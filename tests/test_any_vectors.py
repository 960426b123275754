"""The one door: vectors in every format and container, as people have them."""

import bz2
import csv
import gzip
import io
import json
import shutil
import tarfile
import zipfile
from pathlib import Path

import gensim
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gensim.test.utils import datapath
from helpers import assert_same_vectors, damaged_copies, run_python

import fastw2v
from fastw2v import FastText, FormatError, FrozenPhrases, GloVe, KeyedVectors, LineSentence, Phrases, Word2Vec

KEYS = ["NA", "null", "007", "new york", "ёж", ",", '"', "a;b", "1e5", "word"]
VALUES = np.random.default_rng(0).normal(size=(10, 4)).astype(np.float32)
FRAME = pd.DataFrame(VALUES, index=KEYS)
NAMED = FRAME.rename_axis("word").reset_index()
LISTS = pd.DataFrame({"token": KEYS, "embedding": VALUES.tolist()})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(name, data):
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return name


def rows(after_key=" ", between=" ", form="{}"):
    return "".join(key + after_key + between.join(map(form.format, row)) + "\n" for key, row in zip(KEYS, VALUES))


def check(wv, keys=KEYS):
    assert wv.index_to_key == keys
    np.testing.assert_array_equal(wv.vectors, VALUES[: len(keys)])


def archive(name, members):
    members = {member: data if isinstance(data, bytes) else data.encode() for member, data in members.items()}
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w") as file:
            for member, data in members.items():
                file.writestr(member, data)
    elif "." in name:
        with tarfile.open(name, "w:gz") as file:
            for member, data in members.items():
                entry = tarfile.TarInfo(member)
                entry.size = len(data)
                file.addfile(entry, io.BytesIO(data))
    else:
        for member, data in members.items():
            Path(name, member).parent.mkdir(parents=True, exist_ok=True)
            Path(name, member).write_bytes(data)
    return name


SPACINGS = {
    "plain": rows(),
    "a tab after the key": rows("\t"),
    "tabs": rows("\t", "\t"),
    "tabs between the values": rows(" ", "\t"),
    "a space and a tab": rows(" \t"),
    "two spaces": rows("  "),
    "aligned": "".join(f"{k:>12}" + "".join(f"{x:14.10f}" for x in row) + "\n" for k, row in zip(KEYS, VALUES)),
    "quoted by pandas": FRAME.to_csv(sep="\t", header=False, lineterminator="\n"),
}
TABLES = {
    "pandas": FRAME.to_csv(),
    "tabs": FRAME.to_csv(sep="\t"),
    "bars": FRAME.to_csv(sep="|"),
    "no header": FRAME.to_csv(header=False),
    "named": NAMED.to_csv(index=False),
    "row numbers": NAMED.to_csv(),
    "row numbers twice": NAMED.reset_index(names="Unnamed: 0").to_csv(),
    "keys last": FRAME.assign(label=KEYS).to_csv(index=False),
    "other columns": NAMED.assign(count=3, language="en").to_csv(index=False),
    "columns out of order": NAMED[["word", 2, 0, 1, 3]].add_prefix("x_").to_csv(index=False),
    "letters": NAMED.set_axis(["city", *"wxyz"], axis=1).to_csv(index=False),
    "all numbered": NAMED.set_axis(range(5), axis=1).to_csv(index=False).replace("0,1,2,3,4", ",1,2,3,4"),
    "decimal commas": FRAME.to_csv(sep=";", decimal=","),
    "decimal commas in quotes": FRAME.to_csv(decimal=","),
    "decimal commas and tabs": FRAME.to_csv(sep="\t", decimal=",", header=False),
    "a header formatted as numbers": FRAME.rename(columns="{:.2f}".format).to_csv(),
    "a line for Excel": "sep=,\n" + FRAME.to_csv(header=False),
    "all quoted": FRAME.to_csv(quoting=csv.QUOTE_ALL),
    "R": '"V1"\t"V2"\t"V3"\t"V4"\n' + FRAME.to_csv(sep="\t", header=False, quoting=csv.QUOTE_NONNUMERIC),
    "a spreadsheet": "sep=;\nMy vectors;;;;;\n;;;;;\n"
    + NAMED.assign(**{"": ""}).to_csv(sep=";", index=False)
    + ";;;;;\n",
    "lists": LISTS.to_csv(index=False),
    "lists without a header": LISTS.to_csv(index=False, header=False),
    "arrays": LISTS.assign(embedding=[np.array2string(row, 20, 10) for row in VALUES]).to_csv(),
}
SAVED_AS = {
    "unix": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "no last line end": lambda text: text[:-1],
}


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("header", ["", "10 4\n"])
@pytest.mark.parametrize("kind", SPACINGS)
def test_any_spacing(kind, header, saved):
    put("v", SAVED_AS[saved](header + SPACINGS[kind]))
    check(KeyedVectors.load("v"))
    check(KeyedVectors.load_word2vec_format("v", no_header=not header, limit=7), KEYS[:7])


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("kind", TABLES)
def test_any_table(kind, saved, monkeypatch):
    check(KeyedVectors.load(put("v", SAVED_AS[saved](TABLES[kind].replace("\r", "")))))
    monkeypatch.setattr("fastw2v.support.tuning.FILE_BLOCK", 128)
    check(KeyedVectors.load("v", limit=7), KEYS[:7])


def test_encodings_and_open_files():
    with pytest.raises(FormatError, match="utf-16"):
        KeyedVectors.load(put("v", TABLES["tabs"].encode("utf-16")))
    check(KeyedVectors.load("v", encoding="utf-16"))
    with pytest.raises(FormatError, match=r"line 6.*encoding="):
        KeyedVectors.load(put("v", TABLES["pandas"].encode("cp1251")))
    check(KeyedVectors.load("v", encoding="cp1251"))
    check(KeyedVectors.load(io.StringIO(TABLES["pandas"])))
    check(KeyedVectors.load(io.BytesIO(rows().encode())))


def test_ids_stay_text_unless_they_are_typed():
    frame = pd.DataFrame(VALUES).add_prefix("x_").rename_axis("id")
    for name, text in [("v.csv", frame.to_csv()), ("v.tsv", frame.to_csv(sep="\t", header=False))]:
        check(KeyedVectors.load(put(name, text)), list("0123456789"))
        check(KeyedVectors.load(name, key_type=int), list(range(10)))
    frame.reset_index().to_parquet("v.parquet")
    check(KeyedVectors.load("v.parquet"), list(range(10)))
    check(KeyedVectors.load("v.parquet", key_type=str), list("0123456789"))


def test_what_is_ambiguous_takes_an_option():
    with pytest.raises(FormatError, match="header=True"):
        KeyedVectors.load(put("v", "a,1,2\nb,0.5,3\n"))
    assert KeyedVectors.load("v", header=False).index_to_key == ["a", "b"]
    assert KeyedVectors.load("v", header=True).index_to_key == ["b"]
    with pytest.raises(FormatError, match=r"key_column=.*'word', 'id'"):
        KeyedVectors.load(put("v", NAMED.assign(id=range(10)).to_csv()))
    check(KeyedVectors.load("v", key_column="word"))


def test_numbers_that_are_left_out_are_named():
    with pytest.warns(UserWarning, match="'score'"):
        check(KeyedVectors.load(put("v", NAMED.assign(score=0.5).to_csv())))


def test_blanks_in_keys_survive_or_are_refused():
    wv = KeyedVectors(2)
    wv.add_vectors(["a", "a ", " b", "c\td", "e  f"], np.arange(10).reshape(5, 2))
    wv.save_word2vec_format("v")
    with pytest.warns(UserWarning, match="end in a space, such as 'a '"):
        assert_same_vectors(KeyedVectors.load("v"), wv)
    with pytest.raises(ValueError, match="spacing"):
        wv.subset(["a "]).save_word2vec_format("v")


def test_a_last_number_that_was_cut_is_noticed():
    with pytest.raises(FormatError, match=r"line 10.*cut short"):
        KeyedVectors.load(put("v", rows(form="{:.6f}")[:-3]))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (TABLES["pandas"].replace(str(VALUES[2, 1]), ""), "line 4: expected 4 values"),
        (TABLES["pandas"].replace(str(VALUES[2, 1]), "#N/A"), "line 4: '#N/A'"),
        (TABLES["pandas"].replace(str(VALUES[2, 1]), "1,2"), "line 4: expected 5 cells"),
        (TABLES["decimal commas"].replace("007;", "007;1.")[:-1], "line 4"),
        (TABLES["pandas"] + '"open,1,2,3,4\n', "quotes"),
        ("a,,,,\n" + TABLES["no header"], "line 1"),
        ("a,nan,nan,nan,nan\n" + TABLES["no header"], "line 1: 'nan'"),
        (FRAME.add_prefix("x").to_csv(index=False), "key_column="),
        (FRAME.to_csv(index=False, header=False), "no keys"),
        (FRAME.to_csv(index=False, header=False, sep="\t"), "no keys"),
        (rows(",").replace("new york", "york"), "no keys"),
        (rows("\t") + "long\t1 2 3 4 5\n", "line 11: expected 4 values"),
        ("a 0:0.5 3:1.25\nb 1:2\n", "sparse"),
        ('word,x,y\na,1,2\n",3,4\nb,5,6\nc",7,8\nd,9,1\n', "lone quote"),
        ("a 0.1234 −0.5678 0.5\nb 0.4321 −0.8765 0.25\n", "no keys"),
        ("a\t−0.5\t0.5\nb\t−0.25\t0.25\n", "line 1: '−0.5'"),
        ("word,x,y\n,0.5,1\n,0.25,2\n", "no keys"),
        ("", "empty"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(data, message):
    with pytest.raises(FormatError, match=f"^v.*{message}"):
        KeyedVectors.load(put("v", data))


@pytest.mark.parametrize("loader", [fastw2v.load, Word2Vec.load, KeyedVectors.load_word2vec_format])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 12\n", "LFS"),
        ("\n<!DOCTYPE html>\n<html>", "HTML"),
        (gzip.compress(b"a 1\n"), "gzip"),
        (bz2.compress(b"a 1\n"), "bzip2"),
        (b"\x93NUMPY\x01", "NumPy"),
        ('{"a": [1, 2]}', "JSON"),
    ],
    ids=lambda value: "",
)
def test_what_holds_no_vectors_is_named(loader, data, message):
    with pytest.raises(FormatError, match=message):
        loader(put("v.bin", data))


def test_the_wrong_loader_names_the_right_one(wv):
    wv.save("own")
    wv.to_gensim().save("theirs")
    wv.save_parquet("table")
    wv.save_word2vec_format("binary", binary=True)
    others = [put("csv", rows(", ", ", ")), archive("v.zip", {"v": rows()}), datapath("toy-model.bin")]
    for name in ["own", "theirs", "table", *others]:
        for options in ({"binary": True}, {"no_header": True}):
            with pytest.raises(FormatError, match=r"KeyedVectors\.load"):
                KeyedVectors.load_word2vec_format(name, **options)
    for name in ["own", "theirs", "table", "binary", *others]:
        with pytest.raises(FormatError, match=r"KeyedVectors\.load"):
            FastText.load(name)


def test_load_gives_what_was_saved(sentences):
    phrases, small = Phrases(sentences), {"vector_size": 4, "epochs": 1}
    models = [Word2Vec(sentences, **small), FastText(sentences, bucket=50, **small), GloVe(sentences, **small)]
    for saved in [*models, models[0].wv, models[1].wv, phrases, FrozenPhrases(phrases)]:
        saved.save("m")
        assert type(fastw2v.load("m")) is type(saved)
    with pytest.raises(FormatError, match=r"FrozenPhrases\.load"):
        KeyedVectors.load("m")
    models[1].save("m")
    few = KeyedVectors.load("m", limit=3)
    np.testing.assert_array_equal(few[["unseen", 2]], models[1].wv[["unseen", 2]])
    assert len(few) == 3


def test_fasttexts_own_files():
    path = datapath("lee_fasttext_new.bin")
    theirs = gensim.models.fasttext.load_facebook_vectors(path)
    model = fastw2v.load(path)
    assert isinstance(model, FastText)
    for wv in (model.wv, KeyedVectors.load(path)):
        np.testing.assert_allclose(wv[["the", "unseenword"]], theirs[["the", "unseenword"]], atol=1e-5)
    assert isinstance(fastw2v.load(datapath("pang_lee_polarity_fasttext.bin")), fastw2v.FastTextKeyedVectors)
    with pytest.raises(FormatError, match="before version 11"):
        fastw2v.load(datapath("lee_fasttext.bin"))


@pytest.mark.parametrize("size", [1, 2, 50])
def test_binary_is_never_taken_for_text(size):
    for seed in range(100):
        wv = KeyedVectors(size)
        wv.add_vectors([f"k{i}" for i in range(200)], np.random.default_rng(seed).normal(size=(200, size)))
        wv.save_word2vec_format(file := io.BytesIO(), binary=True)
        assert_same_vectors(KeyedVectors.load(io.BytesIO(file.getvalue())), wv)


@pytest.mark.parametrize("keys", [KEYS, [2**63, *range(9)], list(range(-5, 5)), []])
@pytest.mark.parametrize("name", ["v.parquet", "v.gz"])
def test_parquet_round_trip(keys, name):
    wv = KeyedVectors(4)
    wv.add_vectors(keys, VALUES[: len(keys)], {"count": np.arange(len(keys))})
    wv.save_parquet(name)
    check(loaded := KeyedVectors.load(name), keys)
    assert loaded.expandos["count"].tolist() == list(range(len(keys)))
    table = wv.to_arrow()
    wv.vectors[:] = 0
    assert table.to_pydict() == {"key": keys, "vector": VALUES[: len(keys)].tolist(), "count": list(range(len(keys)))}


def test_parquet_of_other_writers():
    writers = [
        FRAME.rename(columns=str).to_parquet,
        LISTS.astype({"token": "category"}).to_parquet,
        lambda name: LISTS.to_parquet(name, row_group_size=3),
        pl.DataFrame({"vector": VALUES, "label": KEYS, "count": range(10)}).write_parquet,
    ]
    for write in writers:
        write("v")
        check(KeyedVectors.load("v"))
        check(KeyedVectors.load("v", limit=4), KEYS[:4])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"key": ["a", None], "vector": [[1.0], [2.0]]}, "row 2: a key"),
        ({"key": [1.0, 2.0], "vector": [[1.0], [2.0]]}, "row 1: a key"),
        ({"key": ["a", "b"], "vector": [[1.0], None]}, "row 2"),
        ({"key": ["a", "b"], "vector": [[1.0], [None]]}, "row 2: a value"),
        ({"key": ["a", "b", "c"], "vector": [[1.0, 2.0], [3.0], [4.0, 5.0, 6.0]]}, "row 2"),
        ({"key": ["a"], "vector": [[1e300]]}, "row 1: a value"),
        ({"text": ["a"]}, "no vectors"),
    ],
)
def test_faults_in_parquet(columns, message):
    pq.write_table(pa.table(columns), "v")
    with pytest.raises(FormatError, match=message):
        KeyedVectors.load("v")


def test_damaged_parquet_is_refused_or_right(wv):
    wv = wv.subset(wv.index_to_key[:20])
    wv.save_parquet(file := io.BytesIO())
    refused = 0
    for data in damaged_copies(file.getvalue(), np.random.default_rng(0), 100):
        try:
            assert_same_vectors(KeyedVectors.load(io.BytesIO(data)), wv)
        except FormatError:
            refused += 1
    assert refused > 150


@pytest.mark.parametrize("name", ["v.zip", "v.tar.gz", "v.tgz", "folder"])
def test_containers(name, wv):
    paper = {"README": "Words.", "LICENSE.txt": "Free.", "meta.json": "{}", "__MACOSX/a/._v.txt": "x"}
    check(KeyedVectors.load(archive(name, paper | {"a/v.txt.gz": gzip.compress(rows().encode())})))
    wv.to_gensim().save("model", separately=["vectors"])
    theirs = {f"b/{file}": Path(file).read_bytes() for file in ("model", "model.vectors.npy")}
    archive(name, paper | theirs | {"a/v.txt.gz": gzip.compress(rows().encode())})
    with pytest.raises(FormatError, match=r"member=.*'a/v.txt.gz'") as error:
        fastw2v.load(name)
    assert "'b/model'" in str(error.value)
    assert "npy" not in str(error.value)
    check(fastw2v.load(name, member="v.txt.gz"))
    assert_same_vectors(KeyedVectors.load(name, member="b/model"), wv)
    with pytest.raises(FormatError, match="no member 'x'"):
        KeyedVectors.load(name, member="x")


def test_model2vec_folders():
    Path("corpus").write_text("The Owl, the mouse.\n" * 50)
    wv = Word2Vec(LineSentence("corpus", tokenize=True), vector_size=4, sample=0).wv
    wv.save_model2vec("m")
    for source in ("m", shutil.make_archive("m", "zip", ".", "m")):
        assert_same_vectors(loaded := fastw2v.load(source), wv)
        assert loaded.preprocessing == wv.preprocessing
    put("m/config.json", "{}")
    assert_same_vectors(KeyedVectors.load("m"), wv)
    put("m/tokenizer.json", json.dumps({"model": {"type": "WordPiece"}}))
    with pytest.raises(FormatError, match="pieces of words"):
        KeyedVectors.load("m")


def test_a_url(serve):
    with serve(gzip.compress(TABLES["pandas"].encode())) as url:
        check(fastw2v.load(f"{url}/v.csv.gz"))
    with serve(Path(archive("v.zip", {"v": rows()})).read_bytes()) as url:
        check(fastw2v.load(f"{url}/v.zip"))


def test_transport_params_reach_every_reader_and_writer(wv, monkeypatch):
    seen = []

    def opened(url, mode, compression, transport_params):
        seen.append(transport_params)
        return open(url.rpartition("/")[2], mode)

    monkeypatch.setattr("smart_open.open", opened)
    url, options = "ftp://127.0.0.1/v", {"transport_params": {"client": "mine"}}
    wv.save_word2vec_format(url, **options)
    assert_same_vectors(KeyedVectors.load_word2vec_format(url, **options), wv)
    wv.save_parquet(url, **options)
    assert_same_vectors(KeyedVectors.load(url, **options), wv)
    Word2Vec(window=3).save(url, **options)
    assert Word2Vec.load(url, **options).window == fastw2v.load(url, **options).window == 3
    assert seen == [{"client": "mine"}] * len(seen)


def test_importing_stays_light():
    heavy = {"pyarrow", "pooch", "huggingface_hub", "pandas", "safetensors", "requests", "gensim", "tqdm"}
    assert not heavy & set(run_python("import sys, fastw2v; print(*sys.modules)").stdout.split())
