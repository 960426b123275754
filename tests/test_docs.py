"""The manual's examples run, and its links lead somewhere."""

import bz2
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from test_wikipedia import HEAD, page

from fastw2v import Word2Vec
from fastw2v.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WORDS = "the a of and in i love king queen man woman bank river shore loan cash money"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The files that the examples take for granted."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    lines = [" ".join(rng.choice([*WORDS.split(), "new york"], 10)) for _ in range(300)]
    Path("corpus.txt").write_text("\n".join(lines))
    reviews = pd.DataFrame({"id": range(len(lines)), "text": lines})
    reviews.to_json("reviews.jsonl.gz", orient="records", lines=True)
    reviews.rename(columns={"text": "body"}).to_csv("reviews.csv", index=False)
    times = np.datetime64("2026-01-01T00") + rng.integers(9, size=900).astype("m8[h]")
    log = pd.DataFrame({"user": rng.integers(20, size=900), "item": rng.choice(WORDS.split(), 900), "timestamp": times})
    log.to_parquet("retail.parquet")
    np.savetxt("friends.txt", [(node, other) for node in range(30) for other in rng.integers(30, size=3)], "%d")
    Path("more.txt").write_text("a novel word\n" * 9)
    dump = bz2.compress((HEAD + "".join(page(*pair) for pair in enumerate(lines)) + "</mediawiki>").encode())
    for name in ("dump", "enwiki-latest-pages-articles"):
        Path(f"{name}.xml.bz2").write_bytes(dump)
    Path("questions-words.txt").write_text(": family\nman king woman queen\n")
    Path("wordsim353.tsv").write_text("king\tqueen\t8\nbank\tmoney\t7\nking\tshore\t1\n")
    items = ["22697", "22698", "22699", "22423", "85123A", "84879"]
    log = pd.DataFrame({"user": rng.integers(30, size=200), "item": rng.choice(items, 200), "time": range(200)})
    log[:180].to_parquet("log.parquet")
    log[180:].to_parquet("today.parquet")
    Path("stock.txt").write_text("22699\n22423\n")
    Word2Vec("corpus.txt").save("words.model")


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_examples_and_links(path, folder, request):
    if path.name == "cluster.md":
        request.getfixturevalue("ray")
    if path.name == "corpora.md":
        request.getfixturevalue("s3").upload_file("corpus.txt", "bucket", "corpus/part-0.txt")
    text, scope = path.read_text(encoding="utf-8"), {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.S):
        if language == "python":
            if "import torch" in code:
                pytest.importorskip("torch")
            exec(code, scope)
        for line in code.splitlines():
            if language == "sh" and line.startswith("fastw2v "):
                assert main(shlex.split(line, comments=True)[1:]) == 0
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", text):
        assert (path.parent / target).exists()
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in (path.parent / target).read_text(encoding="utf-8").lower()
