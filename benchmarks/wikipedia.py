"""Extraction and phrases beside gensim, and the markup that is left in the tokens."""

import argparse
import bz2
import multiprocessing
import re
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from hardware import describe_machine
from runs import in_fresh_process, peak_mb

LEFTOVERS = re.compile(
    r"\d*(x\d+)?(px|пкс|পিক্সেল)|jpe?g|png|svg|gif|thumb(nail)?|upright|frameless|ref|https?|www|html?|url|nbsp|ndash|mdash"
    r"|infobox|colspan|rowspan|bgcolor|wikitable|accessdate|reflist|defaultsort|nowiki|br|div|notoc"
    r"|мини|миниатюра|файл|サムネイル|থাম্ব"
)


def write_dumps(sample, folder, megabytes):
    """The sample's pages over and over: as one bz2 stream, and as a stream for each 100 pages."""
    head, pages = re.fullmatch(rb"(.*?)(<page>.*</page>).*", bz2.decompress(sample.read_bytes()), re.S).groups()
    copies, end = -(-megabytes * 10**6 // len(pages)), b"\n</mediawiki>\n"
    paths = {kind: folder / f"{sample.stem}-{megabytes}-{kind}.bz2" for kind in ("one stream", "multistream")}
    if not paths["multistream"].exists():
        with bz2.open(paths["one stream"], "wb") as file:
            file.writelines([head, *[pages] * copies, end])
        each = re.findall(rb"<page>.*?</page>", pages, re.S)
        streams = b"".join(bz2.compress(b"".join(each[i : i + 100])) for i in range(0, len(each), 100))
        paths["multistream"].write_bytes(bz2.compress(head) + streams * copies + bz2.compress(end))
    return paths, copies * len(pages) / 1e6


def extract(route, path, workers):
    if route == "gensim":
        from gensim.corpora import WikiCorpus

        multiprocessing.set_start_method("fork", force=True)  # gensim needs it
    else:
        from fastw2v import WikiCorpus
        from fastw2v.corpus.sources import encode
    start = time.perf_counter()
    corpus = WikiCorpus(str(path), processes=workers, dictionary={})
    tokens = encode(corpus, workers).words if route == "ids" else sum(map(len, corpus.get_texts()))
    return time.perf_counter() - start, tokens, peak_mb()


def extraction(args, folder):
    print("\n| Dump | XML, MB | Route | Seconds | MB/s | Ratio | Tokens | Peak MB |\n" + "|---" * 8 + "|")
    paths, size = write_dumps(args.sample, folder, args.megabytes)
    for kind, path in paths.items():
        peer = float("nan")
        for route in ["gensim"] * bool(args.gensim_runs) + ["get_texts", "ids"]:
            repeats = args.gensim_runs if route == "gensim" else 3
            seconds, tokens, peak = map(
                median, zip(*(in_fresh_process(extract, route, path, 2) for _ in range(repeats)))
            )
            peer = seconds if route == "gensim" else peer
            cells = f"{seconds:.1f} | {size / seconds:.0f} | {peer / seconds:.1f}x | {tokens:,} | {peak:.0f}"
            print(f"| {kind} | {size:.0f} | {route} | {cells} |", flush=True)


def leftovers(dumps):
    from fastw2v import WikiCorpus

    print("\n| Dump | Tokens | Leftovers in 10,000 | Which |\n|---|---|---|---|")
    for path in dumps:
        counts = Counter(word for words in WikiCorpus(path).get_texts() for word in words)
        left = Counter({word: count for word, count in counts.items() if LEFTOVERS.fullmatch(word)})
        print(
            f"| {path.name} | {counts.total():,} | {1e4 * left.total() / counts.total():.2f} | {left.most_common(6)} |"
        )


def join(library, source, path):
    if library == "gensim":
        from gensim.models.phrases import Phrases
        from gensim.models.word2vec import LineSentence
    else:
        from fastw2v import LineSentence, Phrases
    corpus = LineSentence(path) if source == "file" else list(LineSentence(path))
    start = time.perf_counter()
    frozen = Phrases(corpus).freeze()
    tokens = sum(map(len, frozen[corpus]))
    return time.perf_counter() - start, (tokens, dict(frozen.phrasegrams))


def phrases(path):
    print("\n| Learn, freeze and apply | fastw2v, s | gensim, s | Ratio | Phrases | Same |\n" + "|---" * 6 + "|")
    for source in ("file", "lists"):
        runs = [[in_fresh_process(join, library, source, path) for library in ("fastw2v", "gensim")] for _ in range(3)]
        ours, theirs = (median(run[0] for run in side) for side in zip(*runs))
        (_, found), (_, expected) = runs[0]
        cells = f"{ours:.2f} | {theirs:.1f} | {theirs / ours:.1f}x | {len(found[1]):,} | {found == expected}"
        print(f"| From {source} | {cells} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=Path, help="a small .xml.bz2 dump, whose pages are repeated")
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--gensim-runs", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the large dumps")
    parser.add_argument("--leftovers", type=Path, nargs="+", metavar="DUMP")
    parser.add_argument("--phrases", metavar="CORPUS", help="text with one sentence a line")
    args = parser.parse_args()
    print(describe_machine())
    if args.sample:
        with tempfile.TemporaryDirectory() as folder:
            extraction(args, args.keep or Path(folder))
    if args.leftovers:
        leftovers(args.leftovers)
    if args.phrases:
        phrases(args.phrases)


if __name__ == "__main__":
    main()
