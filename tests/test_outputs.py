"""No write destroys something else, and no failure costs the run."""

import gzip
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors as Gensim
from helpers import assert_same_vectors, linux_only, python_command

from fastw2v import FormatError, KeyedVectors, Word2Vec
from fastw2v.cli import main
from fastw2v.support.files import may_exist
from fastw2v.support.outputs import check_outputs

QUICK = "--vector-size 8 --epochs 1 --workers 1"
pytestmark = linux_only


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, corpus_file, wv):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("texts/deep/a.txt", "elsewhere/b.txt"):
        Path(name).parent.mkdir(parents=True)
        Path(name).write_bytes(corpus_file.read_bytes())
    os.symlink("corpus.txt", "soft")
    os.link("corpus.txt", "hard")
    os.symlink("../elsewhere", "texts/linked")
    os.symlink("texts/new.txt", "dangling")
    Path("vocab").write_text("a1 9\n")
    wv.save("v")


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*") if path.suffix != ".lock"}


def run(line):
    return main(line.format(here=Path.cwd()).split())


def command(line):
    return [sys.executable, "-m", "fastw2v", *line.split()]


@pytest.fixture
def no_training(monkeypatch):
    monkeypatch.setattr("fastw2v.corpus.text.LineSentence.lines", lambda *args: pytest.fail("the corpus was read"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        *((f"train corpus.txt -o {name}", "also an input") for name in ("soft", "hard", "~/corpus.txt")),
        ("train file://{here}/corpus.txt -o texts/../corpus.txt", "also an input"),
        ("train ~/soft -o file://localhost{here}/corpus%2Etxt", "also an input"),
        ("train texts -o texts/deep/a.txt", "also an input"),
        ("train texts -o elsewhere/b.txt", "also an input"),
        *((f"train texts -o {name}", "input folder") for name in ("texts/deep/m", "elsewhere/m", "dangling")),
        ("train texts -o texts/new/logs --format projector", "input folder"),
        ("train texts -o m --checkpoint texts/c", "input folder"),
        ("train corpus.txt -o m --checkpoint hard", "also an input"),
        ("train corpus.txt -o m --checkpoint ~/m", "two outputs"),
        ("train corpus.txt -o elsewhere --format projector --checkpoint elsewhere/keys.tsv", "two outputs"),
        ("train corpus.txt -o m --checkpoint no/c", "directory is missing"),
        ("train corpus.txt -o " + "m" * 300, "too long"),
        ("train corpus.txt -o vocab --format projector", "Not a directory"),
        ("train corpus.txt -o m --format fasttext", "needs --model fasttext"),
        ("train corpus.txt -o http://127.0.0.1:9/m", "only be read"),
        ("train corpus.txt -o nothing://m", "not known"),
        ("train corpus.txt -o s3://bucket/logs --format projector", "is a URL"),
        ("train -train texts -output texts/v", "input folder"),
        ("train -train corpus.txt -output m -save-vocab ./m", "two outputs"),
        ("train -train corpus.txt -output vocab -read-vocab vocab", "also an input"),
        ("extract texts -o texts/deep/a.txt", "also an input"),
        ("phrases texts -o texts/p", "input folder"),
        ("convert v ~/v --format text", "also an input"),
        ("plot ~/v w1 -o v", "also an input"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(no_training, capsys, line, message):
    before = snapshot()
    assert run(line) == 1
    assert message in capsys.readouterr().err
    assert snapshot() == before


def test_harmless_outputs_pass():
    before = snapshot()
    check_outputs(["texts/.hidden", "m", None, os.devnull, os.devnull], ["texts", None])
    assert snapshot() == before


def test_redirected_streams(corpus_file):
    before = corpus_file.read_bytes()
    with open("corpus.txt") as file:
        done = subprocess.run(command("train - -o soft"), stdin=file, capture_output=True)
    assert (done.returncode, corpus_file.read_bytes()) == (1, before)
    with open("vocab", "a") as file:
        subprocess.run(command("convert v /dev/stdout --format glove"), stdout=file, check=True)
    lines = Path("vocab").read_text().splitlines()
    assert (lines[0], len(lines)) == ("a1 9", 701)
    done = subprocess.run(command("info /dev/stdin"), input="\n".join(lines[1:]).encode(), capture_output=True)
    assert b"keys\t700" in done.stdout


@pytest.mark.parametrize("model", ["lsa", "word2vec"])
def test_an_earlier_checkpoint_stays(model):
    Path("m.checkpoint").write_text("hours of work")
    assert run(f"train corpus.txt -o m --model {model} --vector-size 4 --checkpoint-every 0") == 0
    assert [path.read_text() for path in Path().glob("*checkpoint")] == ["hours of work"]


@pytest.mark.parametrize("line", [f"train corpus.txt -o m {QUICK}", "train -train corpus.txt -output m -threads 1"])
def test_an_interrupted_run_is_resumed(line, monkeypatch, capsys):
    assert run(f"{line} --resume") == 0
    expected = KeyedVectors.load_word2vec_format("m") if "-train" in line else KeyedVectors.load("m")
    with monkeypatch.context() as patch:
        patch.setattr("fastw2v.cli.train.rescuing", lambda *args: signal.raise_signal(signal.SIGINT))
        patch.setattr("fastw2v.cli.word2vec_c.rescuing", lambda *args: signal.raise_signal(signal.SIGINT))
        assert run(f"{line} --checkpoint-every 0") == 130
    assert "the checkpoint is m.checkpoint" in capsys.readouterr().err
    assert run(f"{line} --resume") == 0
    assert "no checkpoint" not in capsys.readouterr().err
    found = KeyedVectors.load_word2vec_format("m") if "-train" in line else KeyedVectors.load("m")
    np.testing.assert_allclose(found.vectors, expected.vectors, atol=0.01)
    assert not Path("m.checkpoint").exists()


def test_sigterm_names_the_checkpoint():
    line = "train corpus.txt -o m --epochs 1000000 --checkpoint-every 0.1"
    with subprocess.Popen(command(line), stderr=subprocess.PIPE, text=True) as process:
        try:
            while not Path("m.checkpoint").exists() and process.poll() is None:
                time.sleep(0.02)
            process.terminate()
            assert "the checkpoint is m.checkpoint" in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 143
    assert len(Word2Vec.load("m.checkpoint").wv) == 80


@pytest.mark.parametrize("line", ["train corpus.txt -o /dev/full", "train -train corpus.txt -output /dev/full"])
def test_a_failed_save_keeps_the_model(line, capsys):
    assert run(line) == 1
    (rescued,) = Path().glob("rescued-*.model")
    assert rescued.name in capsys.readouterr().err
    assert "a1" in Word2Vec.load(rescued).wv


def test_s3_outputs_and_checkpoints(s3, capsys):
    s3.put_object(Bucket="bucket", Key="m", Body=b"old")
    check_outputs(["s3://bucket/m", "s3://bucket/new"])
    assert s3.get_object(Bucket="bucket", Key="m")["Body"].read() == b"old"
    assert not s3.list_multipart_uploads(Bucket="bucket").get("Uploads")
    assert (may_exist("s3://bucket/m"), may_exist("s3://bucket/new")) == (True, False)
    with pytest.raises(OSError, match="absent"):
        check_outputs(["s3://absent/m"])
    with pytest.raises(ValueError, match="also an input"):
        check_outputs(["s3a://bucket/m"], ["s3://bucket/m"])
    before = snapshot()
    line = f"train corpus.txt -o s3://bucket/m {QUICK} --resume --checkpoint-every 0"
    for more, fresh in [("", True), (" --checkpoint s3://bucket/c", True), (" --checkpoint s3://bucket/c", False)]:
        assert run(line + more) == 0
        assert ("no checkpoint" in capsys.readouterr().err) == fresh
        assert len(Word2Vec.load("s3://bucket/m").wv) == 80
    assert snapshot() == before


def test_only_a_404_means_that_a_url_is_missing(serve):
    with serve(b"", status=404) as url:
        assert not may_exist(f"{url}/c")
    with serve(b"", status=503) as url, pytest.raises(OSError, match="503"):
        may_exist(f"{url}/c")


def test_file_urls_are_local_paths(wv):
    url = Path("a b.txt").absolute().as_uri()
    wv.save_word2vec_format(url)
    wv.save(url + ".model")
    assert_same_vectors(KeyedVectors.load(url + ".model", mmap="r"), wv)
    before = snapshot()
    wv.vectors[-1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        wv.save_word2vec_format(url)
    assert snapshot() == before
    assert len(Gensim.load_word2vec_format("a b.txt")) == 700


@pytest.mark.parametrize("kind", ["projector", "model2vec"])
@pytest.mark.parametrize("failing", range(6))
def test_a_folder_is_replaced_whole_or_not_at_all(wv, monkeypatch, kind, failing):
    assert run(f"convert v elsewhere --format {kind}") == 0
    before, replace, calls = snapshot(), os.replace, iter(range(-3, 99))
    export = getattr(wv.subset(["w2", "w1"]), f"save_{kind}")

    def flaky(source, target):
        if next(calls) == failing:
            raise PermissionError("in use")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", flaky)
        with pytest.raises(PermissionError):
            export("elsewhere")
    assert snapshot() == before
    export(Path("elsewhere").absolute().as_uri())
    assert snapshot().keys() == before.keys()
    assert snapshot() != before
    with pytest.raises(ValueError, match="is a URL"):
        export(Path("s3://bucket/folder"))


@pytest.mark.parametrize(
    ("name", "header", "binary"),
    [("a", False, False), ("a.gz", False, False), ("a.zst", True, False), ("a", True, True)],
)
def test_appends_from_two_processes_all_arrive(name, header, binary):
    code = f"""
        import sys, fastw2v
        sys.stdin.read()
        for i in range(15):
            wv = fastw2v.KeyedVectors(9)
            wv.add_vectors([f"{{sys.argv[1]}}{{i}}"], [[i / 7] * 9], {{"count": [i]}})
            wv.save_word2vec_format({name!r}, "counts", {binary}, write_header={header}, append=True)
    """
    children = [subprocess.Popen(python_command(code, side), stdin=subprocess.PIPE) for side in "xy"]
    for child in children:
        child.stdin.close()
    assert [child.wait(60) for child in children] == [0, 0]
    wv = KeyedVectors.load_word2vec_format(name, binary=binary, no_header=not header)
    assert Path("counts").read_text().splitlines() == [f"{key} {key[1:]}" for key in wv.index_to_key]
    assert sorted(wv.vectors[:, 0]) == pytest.approx(np.repeat(np.arange(15) / 7, 2))


@pytest.mark.parametrize("name", ["a", "a.gz"])
@pytest.mark.parametrize("old", ["k 1.0 2.0", "\ufeff1 2\r\nk 1.0 2.0"])
def test_appending_to_a_file_as_an_editor_saved_it(name, old):
    Path(name).write_bytes(gzip.compress(old.encode()) if "gz" in name else old.encode())
    wv = KeyedVectors(2)
    wv.add_vectors(["new"], [[3, 4]])
    wv.save_word2vec_format(name, append=True, write_header="\n" in old)
    loaded = KeyedVectors.load_word2vec_format(name, no_header="\n" not in old)
    assert (loaded.index_to_key, loaded.vectors.tolist()) == (["k", "new"], [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("v", {"append": True}, "fastw2v format"),
        ("text", {"append": True, "binary": True}, "text format"),
        ("binary", {"append": True, "write_header": False}, "binary format"),
        ("glove", {"append": True}, "write_header=False"),
        ("vocab", {"append": True, "write_header": False}, "1 dimensions"),
        ("glove", {"append": True, "write_header": False, "fvocab": "vocab"}, "NaN"),
        ("text", {"fvocab": "vocab"}, "NaN"),
        ("text", {"fvocab": "no/vocab"}, "missing"),
        ("text", {"fvocab": "/dev/full"}, "No space"),
        ("text", {"fvocab": "~/text"}, "two outputs"),
    ],
)
def test_a_refused_export_changes_nothing(wv, monkeypatch, name, options, message):
    for kind in ("text", "binary", "glove"):
        run(f"convert v {kind} --format {kind}")
    monkeypatch.setattr("fastw2v.support.tuning.PRINTED_BLOCK", 1000)
    wv.set_vecattr("w0", "count", 1)
    wv.vectors[-1] = np.nan if message == "NaN" else 0
    before = snapshot()
    with pytest.raises((ValueError, OSError), match=message):
        wv.save_word2vec_format(name, **options)
    assert snapshot() == before


def test_zst_has_a_checksum(wv):
    wv.save_word2vec_format("v.zst", binary=True)
    data = Path("v.zst").read_bytes()
    for at in range(5000, 5010):
        Path("v.zst").write_bytes(data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :])
        with pytest.raises(FormatError):
            KeyedVectors.load_word2vec_format("v.zst", binary=True)
