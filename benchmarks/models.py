"""All models side by side, with gensim's FastText and, given their paths, Facebook's fastText and Stanford's GloVe."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from hardware import describe_machine
from runs import in_fresh_process, peak_mb

import fastw2v

FASTTEXT = {"sg": 1, "vector_size": 100}
GLOVE = {"vector_size": 100, "window": 15, "epochs": 15, "x_max": 10}  # Stanford's demo, at 100 dimensions
OURS = {
    "skip-gram": (fastw2v.Word2Vec, {"sg": 1}),
    "cbow": (fastw2v.Word2Vec, {}),
    "fasttext": (fastw2v.FastText, FASTTEXT),
    "glove": (fastw2v.GloVe, GLOVE),
    "ppmisvd": (fastw2v.PPMISVD, {}),
    "lsa": (fastw2v.LSA, {}),
}


def gensim_fasttext(args, folder):
    from gensim.models import FastText

    start = time.perf_counter()
    model = FastText(corpus_file=args.corpus, workers=args.workers, epochs=args.fasttext_epochs, **FASTTEXT)
    return time.perf_counter() - start, model.wv


def facebook(args, folder):
    """With gensim's learning rate and subsampling, so that all three do the same work."""
    flags = f"-dim 100 -epoch {args.fasttext_epochs} -lr 0.025 -t 0.001 -thread {args.workers} -verbose 0".split()
    start = time.perf_counter()
    subprocess.run([args.facebook, "skipgram", "-input", args.corpus, "-output", folder / "ft", *flags], check=True)
    return time.perf_counter() - start, fastw2v.load_facebook_vectors(folder / "ft.bin")


def stanford(args, folder):
    def run(program, flags, source, target):
        with open(folder / source, "rb") as stdin, open(folder / target, "wb") as stdout:
            command = [Path(args.stanford).resolve() / program, *flags.split(), "-verbose", "0"]
            subprocess.run(command, stdin=stdin, stdout=stdout, stderr=subprocess.DEVNULL, cwd=folder, check=True)

    corpus, start = Path(args.corpus).resolve(), time.perf_counter()
    run("vocab_count", "-min-count 5", corpus, "vocab")
    run("cooccur", f"-vocab-file vocab -window-size {GLOVE['window']} -memory 4", corpus, "counts")
    run("shuffle", "-memory 4", "counts", "shuffled")
    flags = f"-vector-size 100 -iter {GLOVE['epochs']} -x-max {GLOVE['x_max']} -threads {args.workers}"
    run("glove", f"{flags} -vocab-file vocab -input-file shuffled -save-file glove", "vocab", "log")
    return time.perf_counter() - start, fastw2v.KeyedVectors.load_word2vec_format(folder / "glove.txt", no_header=True)


PEERS = {"gensim-fasttext": gensim_fasttext, "facebook": facebook, "stanford": stanford}


def measure(name, seed, args):
    if name in OURS:
        kind, settings = OURS[name]
        settings |= {"epochs": args.fasttext_epochs} if name == "fasttext" else {}
        start = time.perf_counter()
        wv = kind(args.corpus, workers=args.workers, seed=seed, **settings).wv
        seconds, peak = time.perf_counter() - start, peak_mb()
    else:
        with tempfile.TemporaryDirectory() as folder:
            seconds, wv = PEERS[name](args, Path(folder))
        peak = peak_mb() if name == "gensim-fasttext" else float("nan")
    return seconds, peak, *quality(wv, args)


def quality(wv, args):
    """Rare words count as unrelated where a model has no vector for them."""
    from gensim.test.utils import datapath
    from scipy.stats import spearmanr

    known = fastw2v.KeyedVectors(wv.vector_size)
    known.add_vectors(wv.index_to_key, wv.vectors)
    analogies = known.evaluate_word_analogies(datapath("questions-words.txt"), restrict_vocab=30_000)[0]
    pairs = [datapath("wordsim353.tsv"), datapath("simlex999.txt"), *args.more_pairs]
    rare = [line.lower().split("\t") for line in Path(args.rare).read_text().splitlines()]
    cosines = [wv.similarity(a, b) if a in wv and b in wv else 0 for a, b, _ in rare]
    similarity = mean(known.evaluate_word_pairs(path)[1][0] for path in pairs)
    return 100 * analogies, 100 * similarity, 100 * spearmanr(cosines, [float(row[2]) for row in rare])[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--rare", required=True, help="the Rare Words pairs, between tabs")
    parser.add_argument("--more-pairs", nargs="+", default=[])
    parser.add_argument("--rows", nargs="+", choices=[*OURS, *PEERS], default=list(OURS))
    parser.add_argument("--facebook", help="the fasttext program")
    parser.add_argument("--stanford", help="the folder of GloVe's programs")
    parser.add_argument("--fasttext-epochs", type=int, default=5)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=3, help="runs of our models; a peer runs once")
    args = parser.parse_args()
    print(describe_machine())
    print("\n| Model | Seconds | Peak MB | Analogies | Similarity | Rare words |\n" + "|---" * 6 + "|")
    for name in args.rows:
        seeds = range(1, 1 + (args.seeds if name in OURS else 1))
        seconds, peaks, *scores = zip(*(in_fresh_process(measure, name, seed, args) for seed in seeds))
        print(
            f"| {name} | {median(seconds):.1f} | {max(peaks):.0f} |", *(f"{mean(s):.1f} |" for s in scores), flush=True
        )


if __name__ == "__main__":
    main()
