"""A table's column gives the same sentences in every format, and as every program saves it."""

import csv
import gzip
import io
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest
from helpers import assert_same_vectors, decoded, linux_only, run_python

from fastw2v import FormatError, LineSentence, Phrases, TextColumn, Tokenizer, Word2Vec, tokenize
from fastw2v.cli import main
from fastw2v.corpus.source import sentences_of
from fastw2v.corpus.sources import encode, open_corpus
from fastw2v.distributed.shards import list_shards, read_shard
from fastw2v.support.progress import Progress

TEXTS = ['The "Cat", sat;\r\nhere', None, "на коврике\t猫", "", "NA", "end."]
DOCUMENTS = [["the", "cat", "sat", "here"], [], ["на", "коврике", "猫"], [], ["na"], ["end"]]
SENTENCES = [words for words in DOCUMENTS if words]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=[9, 1 << 21])
def block(request, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.TEXT_BLOCK", request.param)


def put(name, data):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return name


def dicts(cells):
    return [{"id": number, "text": cell} for number, cell in enumerate(cells)]


def frame(cells):
    return pd.DataFrame({"id": range(len(cells)), "text": cells})


def arrow(cells):
    return pa.table({"id": range(len(cells)), "text": cells})


def json_lines(cells):
    return "".join(json.dumps(row) + "\n" for row in dicts(cells))


def parquet(table, name="t.parquet"):
    pq.write_table(table, name, row_group_size=4)
    return name


def hugging_face(cells):
    return pytest.importorskip("datasets").Dataset.from_list(dicts(cells[::-1])).select(range(len(cells))[::-1])


ANY_CELLS = {
    "jsonl": lambda cells: put("t.jsonl", json_lines(cells)),
    "jsonl under another name": lambda cells: put("t.txt.gz", gzip.compress(json_lines(cells).encode())),
    "jsonl from Windows": lambda cells: put("t.json", "\ufeff" + json_lines(cells).replace("\n", "\r\n\r\n").strip()),
    "jsonl with NaN": lambda cells: put("t.jsonl", json_lines([np.nan if c is None else c for c in cells])),
    "open jsonl": lambda cells: io.StringIO(json_lines(cells)),
    "parquet": lambda cells: parquet(arrow(cells), "t"),
    "compressed parquet": lambda cells: put("t.gz", gzip.compress(Path(parquet(arrow(cells))).read_bytes())),
    "open parquet": lambda cells: io.BytesIO(Path(parquet(arrow(cells))).read_bytes()),
    "several": lambda cells: [put("a.jsonl", json_lines(cells[:2])), put("b.csv", ""), parquet(arrow(cells[2:]))],
    "pandas": frame,
    "pandas objects": lambda cells: frame(cells).astype(object),
    "pandas on arrow": lambda cells: arrow(cells).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda cells: pl.from_arrow(arrow(cells)),
    "lazy polars": lambda cells: pl.from_arrow(arrow(cells)).lazy(),
    "arrow": lambda cells: pa.concat_tables([arrow(cells[:1] + cells)[1:3], arrow(cells)[2:]]),
    "arrow batch": lambda cells: arrow(cells).to_batches()[0],
    "arrow stream": lambda cells: arrow(cells).to_reader(2),
    "arrow dataset": lambda cells: pyarrow.dataset.dataset(parquet(arrow(cells))),
    "hugging face": hugging_face,
    "hugging face stream": lambda cells: hugging_face(cells).to_iterable_dataset(),
    "dicts": dicts,
    "generator of dicts": lambda cells: iter(dicts(cells)),
    "dict of columns": lambda cells: {"text": cells},
}
ONLY_TEXT = {
    "csv": lambda cells: put("t.csv", frame(cells).to_csv(index=False)),
    "csv with an index": lambda cells: put("t.csv", pd.Series(cells, name="body").to_csv()),
    "one column": lambda cells: put("t.csv", pl.DataFrame({"body": cells}).write_csv()),
    "tsv": lambda cells: put("t.tsv.gz", gzip.compress(frame(cells).to_csv(sep="\t").encode())),
    "excel": lambda cells: put("T.CSV", "\ufeff" + frame(cells).to_csv(sep=";", lineterminator="\r\n")),
    "old mac": lambda cells: put("t.csv", frame(cells).to_csv(lineterminator="\r", quoting=csv.QUOTE_ALL).strip()),
    "title": lambda cells: put(
        "t.csv", "sep=,\nAll reviews,\n,\n" + frame(cells).to_csv(index=False, header=["id", " Text"])
    ),
    "categories": lambda cells: parquet(pa.Table.from_pandas(frame(cells).astype("category"))),
    "polars categories": lambda cells: pl.DataFrame({"text": cells}, {"text": pl.Categorical}),
    "string views": lambda cells: pa.table({"text": pa.array(cells, pa.string_view())}),
    "bytes": lambda cells: pa.table({"text": pa.array(cells, pa.binary())}),
}


@pytest.mark.parametrize("kind", ANY_CELLS | ONLY_TEXT)
def test_text(kind, block):
    make = (ANY_CELLS | ONLY_TEXT)[kind]
    assert decoded(make(TEXTS)) == list(TextColumn(make(TEXTS))) == SENTENCES
    assert decoded(open_corpus(make(TEXTS), documents=True)) == DOCUMENTS
    assert encode(make(TEXTS)).preprocessing == {"tokenizer": Tokenizer().settings()}


@pytest.mark.parametrize("kind", ANY_CELLS)
@pytest.mark.parametrize("rows", [[["New York", "", "猫"], None, ["a"], [], ["a"]], [[7, -1], None, [2**62], [], [7]]])
def test_token_lists(kind, rows, block):
    assert decoded(ANY_CELLS[kind](rows)) == [row for row in rows if row is not None]
    assert decoded(open_corpus(ANY_CELLS[kind](rows), documents=True)) == [row or [] for row in rows]
    assert TextColumn(ANY_CELLS[kind](rows)).preprocessing() == {}


@pytest.mark.parametrize("seed", range(12))
def test_random_cells_split_as_each_does_alone(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr("fastw2v.support.tuning.TEXT_BLOCK", int(rng.integers(5, 200)))
    monkeypatch.setattr("fastw2v.support.tuning.FILE_BLOCK", 30)
    parts = [*'"\n\r\t,; \f\\{', "\r\n", "Ab", "é", "猫", "😀", "\u2028", "word "]
    cells = ["".join(rng.choice(parts, rng.integers(15))) if rng.random() < 0.9 else None for _ in range(60)]
    tables = [make(cells) for make in (frame, arrow, ANY_CELLS["jsonl"], ANY_CELLS["parquet"])]
    for table in [*tables, put("t.csv", frame(cells).to_csv(sep=",;\t"[seed % 3], lineterminator="\r\n"))]:
        assert decoded(TextColumn(table).documents(), 3) == [tokenize(cell or "") for cell in cells]
        assert decoded(TextColumn(table, tokenize=False).documents()) == [(cell or "").split() for cell in cells]


def test_a_column_trains_as_its_text_does(sentences, corpus_file):
    expected = Word2Vec(LineSentence(corpus_file, tokenize=True), workers=1)
    path = parquet(arrow([" ".join(words).upper() + "!" for words in sentences]))
    for model in (Word2Vec(path, workers=1), Word2Vec(TextColumn(path), workers=1, reread=True)):
        assert_same_vectors(model.wv, expected.wv)
        assert model.wv.preprocessing == expected.wv.preprocessing
    assert list(Phrases(path, threshold=1e9)[TextColumn(path)]) == sentences


@pytest.mark.parametrize("column", [pd.Series, pl.Series, pa.array, np.array, iter])
def test_a_bare_column_of_text(column):
    assert list(TextColumn(column(TEXTS))) == SENTENCES


@pytest.mark.parametrize("kind", [*ANY_CELLS, "csv"])
def test_a_wrong_name_lists_the_columns(kind):
    with pytest.raises(ValueError, match=r"no column named 'body'. Its columns are \[.*'text'\]"):
        list(TextColumn((ANY_CELLS | ONLY_TEXT)[kind](TEXTS), "body"))


def test_choosing_a_column():
    table = pd.DataFrame({"id": [1], "title": ["A b"], "body": ["c"]})
    for source in (table, put("t.csv", table.to_csv(index=False)), table.to_dict("records")):
        assert list(TextColumn(source, "title", tokenize=Tokenizer(lower=False))) == [["A", "b"]]
        with pytest.raises(ValueError, match=r"\['id', 'title', 'body'\].*--column"):
            decoded(source)
    for source in (table, pa.table(table), table.to_dict("records")):
        with pytest.raises(TypeError, match="holds int"):
            list(TextColumn(source, "id"))
    with pytest.raises(ValueError, match="several columns"):
        decoded(put("t.csv", "text,text\na,b\n"))
    with pytest.raises(ValueError, match="no column named 'text'"):
        decoded(put("t.csv", "kind,body\ntext,a\n"))
    with pytest.raises(ValueError, match="If that is a header"):
        decoded(put("t.csv", '"a first text, quoted"\nmore\n'))
    with pytest.raises(TypeError, match=r"splits \['train'\]"):
        decoded(pytest.importorskip("datasets").DatasetDict(train=hugging_face(TEXTS)))


@pytest.mark.parametrize(
    ("name", "data", "column"),
    [
        ("t.tsv", '1\tA, b, c"\n2\t"d\n', 1),
        ("t.csv", '"A\nb, c",1\nd,2\n', 0),
        ("t.tsv", 'id\ttext\n1\t"A b c\n2\t"d" \n', None),
        ("t.csv", 'id,text\n1,"A" b c\n,\n \n2,d"\n\x1a', None),
        ("t.csv", "text\nA, b; c\nd\n", None),
        ("t.txt", "id|body\n1|A b c\n2|d\n", "body"),
        ("t.jsonl", '{"id": "x", "text": "A b\\ud83d c"}\n{"id": 1}\nnull\n{"id": [], "text": "d"}', None),
        ("t.jsonl", '"A b c"\n"d"\n', None),
        ("t", '["a", "b", "c"]\n["d"]\n', None),
    ],
)
def test_files_that_scripts_write(name, data, column, block):
    assert decoded(open_corpus(put(name, data), column=column)) == [["a", "b", "c"], ["d"]]


def test_a_number_among_texts_is_a_text():
    for table in (dicts(["a", 42]), frame(["a", 42]), put("t.jsonl", json_lines(["a", 42]))):
        assert decoded(table) == [["a"], ["42"]]


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
def test_a_row_longer_than_a_block(name):
    cells = ["long, " * 500_000, "b"]
    path = put(name, json_lines(cells) if "json" in name else frame(cells).to_csv())
    assert list(map(len, decoded(path))) == [500_000, 1]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize(("name", "data"), [("t.tsv", "id\ttext\n1\tcafé\n"), ("t.jsonl", '\n{"text": "café"}')])
def test_encodings_are_named_and_never_guessed(name, data, encoding):
    path = put(name, data.encode(encoding))
    assert decoded(path, encoding=encoding) == list(TextColumn(path, encoding=encoding)) == [["café"]]
    with pytest.raises(FormatError, match=rf"{name}, line \d.*encoding="):
        decoded(path)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("t.jsonl", '{"text": "a"}\n\n{"text": "b', "line 3: this is not JSON"),
        ("t", '{"text": "a"}\n{"text": b}\n{"text": "c"}\n', "line 2: this is not JSON"),
        ("t.csv", 'id,text\n1,a\n2,"b\n3,c\n', "line 3: a quote is never closed"),
        ("t.csv", 'id,text\n1,"a\n2,"b c"\n', "line 2: a quote is never closed"),
        ("t.csv", "id,text\n1,a, b\n", "Expected 2 columns, got 3"),
        ("t.parquet", b"PAR1\x15\0\0\0", "cut short or damaged"),
    ],
)
def test_damage_is_named(name, data, message, block):
    with pytest.raises(FormatError, match=f"{name}.*{message}"):
        decoded(put(name, data))


def test_cells_of_the_wrong_kind(monkeypatch):
    for cells in (["a", ["b"]], [["a"], "b"], [[1.5]], [{"a": 1}]):
        with pytest.raises(TypeError):
            decoded(put("t.jsonl", json_lines(cells)))
    with pytest.raises(ValueError, match=r"t\.parquet.*missing tokens"):
        decoded(parquet(arrow([["a", None]])))
    with pytest.raises(FormatError, match="UTF8"):
        decoded(pa.table({"text": [[b"\xff"]]}))
    monkeypatch.setattr("fastw2v.support.limits.LONGEST_ROW", 1 << 20)
    with pytest.raises(FormatError, match="row has over 1 MB"):
        decoded(put("t.jsonl", json_lines(["a" * (3 << 20)])))


@pytest.mark.parametrize("kind", ["jsonl", "parquet", "pandas", "polars", "generator of dicts", "csv"])
def test_tags_keep_step_with_the_rows(kind, block):
    source = TextColumn((ANY_CELLS | ONLY_TEXT)[kind](TEXTS), tags="id")
    words, tags = zip(*source.tagged_pieces(2, Progress()))
    assert list(sentences_of(words)) == DOCUMENTS
    assert list(sentences_of(tags)) == [[str(n) if kind == "csv" else n] for n in range(6)]


def test_several_tags_or_none(corpus_file):
    table = pd.DataFrame({"user": [7, None], "topics": [["x", "y"], None], "body": ["a", "b"]})
    _, tags = zip(*TextColumn(table, tags=["user", "topics"]).tagged_pieces(1, Progress()))
    assert list(sentences_of(tags)) == [[7, "x", "y"], []]
    assert {tags for _, tags in open_corpus(corpus_file).tagged_pieces(1, Progress())} == {None}


def test_a_one_shot_table_loses_no_row_to_a_look():
    source = TextColumn(iter(dicts([None] * 1500 + TEXTS)))
    assert (source.one_shot, list(source.preprocessing())) == (True, ["tokenizer"])
    assert list(source.documents()) == [[]] * 1500 + DOCUMENTS
    with pytest.raises(TypeError, match="reads its shards again"):
        source.shards()


def test_a_spark_folder_is_divided_by_file():
    put("out/_SUCCESS", "")
    put("out/README.md", "Some reviews.")
    parquet(arrow(TEXTS[:3]), "out/part-0.snappy.parquet")
    parquet(arrow(TEXTS[3:]), "out/part-1.snappy.parquet")
    assert decoded("out") == SENTENCES
    for corpus in ("out", TextColumn("out", "text")):
        shards = pickle.loads(pickle.dumps(list_shards(corpus, "utf-8")))
        assert [list(sentences_of(read_shard(shard, 1))) for shard in shards] == [SENTENCES[:2], SENTENCES[2:]]
    put("out/notes.txt", "some notes")
    with pytest.raises(ValueError, match=r"mix tables and text.*notes\.txt"):
        decoded("out")


def test_the_command_line(monkeypatch):
    table = "id,body\n" + "1,Some Text.\n" * 9
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(table.encode()))))
    for arguments, words in [
        ("t.csv --column body", {"some", "text"}),
        ("- --column body --keep-case", {"Some", "Text"}),
        ("t.csv --column 1 --no-tokenize", {"Some", "Text."}),
    ]:
        put("t.csv", table)
        assert main(f"train {arguments} -o m --epochs 1 --sample 0".split()) == 0
        assert set(Word2Vec.load("m").wv.index_to_key) == words


def test_text_and_dicts_need_no_pyarrow(corpus_file):
    code = """
        import sys, fastw2v
        fastw2v.Phrases(sys.argv[1]), fastw2v.Phrases([{"text": "a"}])
        print("pyarrow" in sys.modules)
    """
    assert run_python(code, corpus_file).stdout == "False\n"


@linux_only
def test_one_huge_row_group_is_streamed():
    rng = np.random.default_rng(0)
    text = " ".join(letter * 99 for letter in rng.choice(list("abcdefgh"), 1000))
    pq.write_table(arrow([text] * 2000), "t.parquet", compression="none", use_dictionary=False, write_batch_size=8)
    code = """
        import fastw2v, pyarrow.parquet
        peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
        before = peak()
        print(fastw2v.corpus.sources.encode("t.parquet", 2).words, peak() - before)
    """
    words, growth = map(int, run_python(code).stdout.split())
    Path("t.parquet").unlink()
    assert words == 2_000_000
    assert growth < 120_000  # The file has 200 MB.
