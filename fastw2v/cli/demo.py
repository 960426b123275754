"""The `demo` command, which trains on text that every Python has."""

import re
import sysconfig
import time
from collections.abc import Iterator
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

from .._native.kernel import BUILD
from ..models import Word2Vec
from .common import Arguments, add_command, report

WORDS = ("file", "integer", "error", "thread", "socket", "list", "seconds", "unix")
NOT_LIBRARY = {"site-packages", "dist-packages", "test", "tests", "idle_test", "pydoc_data"}


def _texts() -> Iterator[str]:
    """The language reference, then the standard library's docstrings and comments. Nothing is imported."""
    yield from topics.values()
    root = Path(sysconfig.get_path("stdlib"))
    for top in sorted(path for path in root.iterdir() if path.name not in NOT_LIBRARY):
        for path in [top] if top.suffix == ".py" else sorted(top.rglob("*.py")):
            if NOT_LIBRARY.isdisjoint(path.relative_to(root).parts):
                source = path.read_text("utf-8", "replace")
                yield from source.split('"""')[1::2]
                yield from re.findall(r"\n(?: *# .*\n)+", source)


def demo(args: Arguments) -> None:
    """Train on the standard library's documentation, and show the speed and some nearest words.

    Parameters
    ----------
    args
        The parsed command line.
    """
    paragraphs = (paragraph for text in _texts() for paragraph in text.lower().split("\n\n"))
    sentences = list(dict.fromkeys(tuple(re.findall("[a-z]{2,}", paragraph)) for paragraph in paragraphs))
    began = time.perf_counter()
    model = Word2Vec(sentences, sg=1, epochs=20, min_count=15, window=3, vector_size=64)
    seconds = time.perf_counter() - began
    words, speed = model.corpus_total_words, model.corpus_total_words * model.epochs / seconds
    nearest = {word: [key for key, _ in model.wv.most_similar(word, topn=6)] for word in WORDS if word in model.wv}
    lines = [
        f"Trained skip-gram on {words:,} words of Python's documentation, {model.epochs} epochs, in {seconds:.1f} s.",
        f"That is {speed / 1e6:.1f} million words a second, with {model.workers} threads and the {BUILD} kernel.",
        "",
        *(f"{word:>9}: {', '.join(keys)}" for word, keys in nearest.items()),
    ]
    result = {"words": words, "seconds": seconds, "words_per_second": speed, "kernel": BUILD, "nearest": nearest}
    report(args, result, ([line] for line in lines))


def add_commands(commands: Any) -> None:
    """Declare this module's commands.

    Parameters
    ----------
    commands
        The result of `ArgumentParser.add_subparsers`.
    """
    add_command(commands, demo)
