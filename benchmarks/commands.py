"""Each command as a whole process, start-up included, beside a script that does the same with gensim."""

import argparse
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from gensim.test.utils import datapath
from hardware import describe_machine

IMPORTS = "import gensim.models as g; "
LOAD = "g.Word2Vec.load('theirs', mmap='r').wv"
QUESTIONS = datapath("questions-words.txt")
JOBS = {
    "train": (
        "train corpus -o ours --workers 2 --epochs 1",
        "g.Word2Vec(corpus_file='corpus', workers=2, epochs=1).save('theirs')",
    ),
    "similar": ("similar ours the", f"{LOAD}.most_similar('the')"),
    "evaluate": (f"evaluate ours {shlex.quote(QUESTIONS)}", f"{LOAD}.evaluate_word_analogies({QUESTIONS!r})"),
    "convert": ("convert ours ours.txt", f"{LOAD}.save_word2vec_format('theirs.txt')"),
    "phrases": ("phrases corpus -n 1", "g.Phrases(g.word2vec.LineSentence('corpus')).export_phrases()"),
}


def seconds(arguments, folder):
    """The median of three, or one run if it is long."""
    times = []
    while len(times) < 3 and sum(times) < 5:
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--megabytes", type=float, nargs="+", default=[0.1, 10, 100], help="of the corpus's start")
    args = parser.parse_args()
    print(describe_machine())
    print("\n| Corpus, MB |", *(f"`{job}` |" for job in JOBS), "\n" + "|---" * (len(JOBS) + 1) + "|")
    for size in args.megabytes:
        with tempfile.TemporaryDirectory() as folder, open(args.corpus) as text:
            (Path(folder) / "corpus").write_text("".join(text.readlines(int(size * 1e6))))
            cells = []
            for command, script in JOBS.values():
                ours = seconds(["-m", "fastw2v", *shlex.split(command)], folder)
                cells.append(f"{ours:.2f} s, {seconds(['-c', IMPORTS + script], folder) / ours:.1f}x |")
        print(f"| {size:g} |", *cells, flush=True)


if __name__ == "__main__":
    main()
