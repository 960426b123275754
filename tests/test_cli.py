import json
import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest
from gensim.models import KeyedVectors as Gensim
from helpers import assert_same_vectors

from fastw2v import KeyedVectors, Phrases, Word2Vec
from fastw2v.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, code=0):
        try:
            assert main(line.split()) == code
        except SystemExit as stop:
            assert stop.code == code  # noqa: PT017
        out, err = capsys.readouterr()
        return err if code else json.loads(out) if "--json" in line else out

    return run


def test_train_then_ask(run, corpus_file):
    assert run("train corpus.txt -o m --sg --vector-size 16 --workers 1 --sample 0 --json")["keys"] == 80
    wv = Word2Vec(corpus_file, sg=1, vector_size=16, workers=1, sample=0).wv
    assert_same_vectors(Word2Vec.load("m").wv, wv)
    assert [tuple(hit.values()) for hit in run("similar m a1 --json")] == wv.most_similar("a1")
    assert run("analogy m a1 a2 b1 -n 1") == "{}\t{:.4f}\n".format(*wv.most_similar(["a2", "b1"], ["a1"])[0])
    assert run("info m --json").items() >= {"kind": "Word2Vec", "keys": 80, "sg": 1}.items()


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("train missing.txt -o m", 1, "missing.txt"),
        ("train corpus.txt -o corpus.txt", 1, "also an input"),
        ("train corpus.txt -o no/folder", 1, "directory is missing"),
        ("train corpus.txt -o m --window 0", 1, "window"),
        ("train corpus.txt -o m --alpha 1000", 1, "alpha"),
        ("train corpus.txt", 2, "--output"),
        ("train -train corpus.txt -sise 5", 2, "-sise"),
        ("similar model a100", 1, "Did you mean"),
        ("similar corpus.txt a1", 1, "corpus.txt"),
    ],
)
def test_a_mistake_gets_one_line(run, model, corpus_file, line, code, message):
    model.save("model")
    error = run(line, code)
    assert message in error
    assert error.count("\n") == 1


def test_keys_stay_text_and_integers_are_found(run):
    wv = KeyedVectors(2)
    wv.add_vectors([7, "a\x1b[2J\tb"], np.ones((2, 2)))
    wv.save("v")
    assert run("similar v 7") == "a\\x1b[2J\\tb\t1.0000\n"


@pytest.mark.parametrize(("first", "second"), list(permutations(["fastw2v", "text", "binary", "glove", "gensim"], 2)))
def test_convert_between_all_formats(run, wv, first, second):
    wv.save("start")
    run(f"convert start a --format {first}")
    run(f"convert a b.gz --format {second}")
    assert run("convert b.gz end.bin --json")["format"] == "binary"
    assert_same_vectors(Gensim.load_word2vec_format("end.bin", binary=True), wv)


def test_every_command_uses_the_one_door(run, wv, sentences, tmp_path):
    wv.save("v")
    (tmp_path / "all").mkdir()
    assert run("convert v all/v.parquet --json")["format"] == "parquet"
    (tmp_path / "all/t.csv").write_text("id,word,x,y\n1,a,1,0\n2,b,1,0\n")
    assert "--member" in run("info all", 1)
    assert run("info all --member v.parquet --json")["keys"] == 700
    assert run("similar all a --member t.csv --key-column word") == "b\t1.0000\n"
    Phrases(sentences).save("p")
    assert run("info p --json")["kind"] == "Phrases"
    assert "phrases" in run("convert p out.txt", 1)


def test_evaluate(run, wv, tmp_path):
    wv.save("v")
    answer = wv.most_similar(["w2", "w3"], ["w1"])[0][0]
    (tmp_path / "q").write_text(f": s\nw1 w2 w3 {answer}\nw1 w2 w3 w1\nw1 w2 w3 x\nw1 w2 w3 y\n")
    (tmp_path / "p").write_text("".join(f"w0\tw{i}\t{wv.similarity(0, i)}\n" for i in range(1, 4)) + "x\ty\t1\n")
    scores = [(row["measure"], row["score"], row["coverage"]) for row in run("evaluate v q p --json")]
    assert scores == [("accuracy", 0.5, 0.5), ("spearman", pytest.approx(1), 0.75)]


def test_word2vec_c_flags(run, corpus_file, tmp_path):
    flags = "-size 12 -window 3 -sample 0 -hs 0 -negative 3 -threads 1 -iter 3 -min-count 1 -cbow 0 -debug 0"
    run(f"train -train corpus.txt -output a {flags} -binary 1 -save-vocab vocab")
    run(f"train -train corpus.txt -output b {flags} -read-vocab vocab")
    run(f"train -train corpus.txt -output classes {flags} -classes 8")
    first, second = Gensim.load_word2vec_format("a", "vocab", binary=True), Gensim.load_word2vec_format("b")
    expected = Word2Vec(
        corpus_file, None, 12, 0.025, 3, 1, sample=0, negative=3, workers=1, epochs=3, sg=1, min_alpha=2.5e-6
    )
    assert first.index_to_key == ["</s>", *expected.wv.index_to_key]
    np.testing.assert_allclose(first.vectors[1:], expected.wv.vectors, atol=1e-5)
    assert first.get_vecattr("</s>", "count") == 1500
    assert set(second.index_to_key) == set(first.index_to_key)
    classes = [line.split() for line in (tmp_path / "classes").read_text().splitlines()[1:]]
    assert len({(word[0], label) for word, label in classes}) <= 9


def test_word2vec_c_rows_end_as_its_own_do(run, corpus_file, tmp_path):
    for binary in (0, 1):
        run(f"train -train corpus.txt -output {binary} -size 3 -threads 1 -binary {binary}")
    wv = Gensim.load_word2vec_format("0")
    rows = [key.encode() + b" " + wv[key].tobytes() + b"\n" for key in wv.index_to_key]
    assert (tmp_path / "1").read_bytes() == b"81 3\n" + b"".join(rows)
    assert (tmp_path / "0").read_text().count(" \n") == 81


@pytest.mark.parametrize(
    ("line", "sg", "cbow_mean", "passes"),
    [
        ("--sg corpus.txt corpus.txt", 1, 1, 0),
        ("--phrases corpus.txt corpus.txt --sg 0", 0, 1, 1),
        ("--cbow-mean 0 --phrases 2 corpus.txt 2024", 0, 0, 2),
        ("--sg 2024 corpus.txt --phrases", 1, 1, 1),
    ],
)
def test_a_switch_does_not_swallow_an_input(run, corpus_file, tmp_path, line, sg, cbow_mean, passes):
    (tmp_path / "2024").write_bytes(corpus_file.read_bytes())
    assert run(f"train -o m --epochs 1 --json {line}")["words"] == 36_000
    model = Word2Vec.load("m")
    assert (model.sg, model.cbow_mean, len(model.wv.preprocessing.get("phrases", ()))) == (sg, cbow_mean, passes)
    assert "--phrases=2024" in run("train --phrases 2024 corpus.txt -o m", 1)


def test_standard_input_and_the_demo(corpus_file, tmp_path):
    def call(*words, **options):
        command = [sys.executable, "-m", "fastw2v", *words, "--json"]
        return json.loads(subprocess.run(command, capture_output=True, check=True, **options).stdout)

    assert call("train", "-", "-o", tmp_path / "m", input=corpus_file.read_bytes())["words"] == 18_000
    assert {"threads", "threading", "lock"} & set(call("demo")["nearest"]["thread"])
