"""`fastw2v train` with word2vec.c's flags and defaults, so that its scripts run."""

import numpy as np

from ..corpus.text import LineSentence
from ..formats.word2vec import read_counts
from ..formats.word2vec_writer import write_counts
from ..models import KeyedVectors, Word2Vec
from ..support.files import writing
from ..support.rows import row_blocks, unit
from ..training.weights import randomize
from .common import Arguments, Parser
from .corpora import refuse_overwrite

SENTENCE_END = "</s>"
LONGEST_SENTENCE = 1000
NUMBERS = {"size": 100, "window": 5, "sample": 1e-3, "hs": 0, "negative": 5, "threads": -1, "iter": 5}
NUMBERS |= {"min-count": 5, "binary": 0, "cbow": 1, "debug": 2, "classes": 0}


def parser() -> Parser:
    result = Parser(prog="fastw2v train", allow_abbrev=False)
    for flag in ("train", "output", "save-vocab", "read-vocab"):
        result.add_argument(f"-{flag}", metavar="FILE")
    for flag, default in NUMBERS.items():
        result.add_argument(f"-{flag}", type=type(default), default=default)
    result.add_argument("-alpha", type=float, help="0.05 for CBOW and 0.025 for skip-gram, if not given")
    result.set_defaults(run=run)
    return result


def _write_classes(wv: KeyedVectors, classes: int, path: str) -> None:
    """Ten rounds of k-means by cosine, from words dealt to the classes in turn."""
    labels, vectors = np.arange(len(wv)) % classes, wv.vectors
    for _ in range(10):
        centres = np.zeros((classes, wv.vector_size), np.float32)
        np.add.at(centres, labels, vectors)
        centres = unit(centres)
        labels = np.concatenate([(vectors[block] @ centres.T).argmax(1) for block in row_blocks(vectors)])
    with writing(path) as file:
        file.write("".join(f"{key} {label}\n" for key, label in zip(wv.index_to_key, labels.tolist())).encode())


def run(args: Arguments) -> None:
    if not (args.output or args.save_vocab):
        raise ValueError("give -output FILE, or -save-vocab FILE")
    for path in filter(None, (args.output, args.save_vocab)):
        refuse_overwrite(path, [args.train])
    alpha = (0.05 if args.cbow else 0.025) if args.alpha is None else args.alpha
    model = Word2Vec(
        vector_size=args.size,
        window=args.window,
        sample=args.sample,
        hs=args.hs,
        negative=args.negative,
        workers=args.threads,
        epochs=args.iter,
        min_count=args.min_count,
        sg=int(not args.cbow),
        alpha=alpha,
        min_alpha=alpha * 1e-4,
        progress=None if args.debug > 1 else False,
    )
    corpus = LineSentence(args.train, LONGEST_SENTENCE)
    if args.read_vocab:
        counts = read_counts(args.read_vocab)
        model.build_vocab_from_freq(counts, corpus_count=counts.pop(SENTENCE_END, 0))
    else:
        model.build_vocab(corpus)
    model._require_vocabulary()
    if args.output:
        model.train(corpus)
    # word2vec.c's files start with a token for the end of a line, which it never trains. Scripts count on that row.
    untrained = np.empty((1, args.size), np.float32)
    randomize(untrained, 0)
    model.wv.add_vectors([SENTENCE_END], untrained, {"count": [model.corpus_count]})
    wv = model.wv.subset([SENTENCE_END, *model.wv.index_to_key])
    if args.save_vocab:
        write_counts(args.save_vocab, wv.index_to_key, wv.expandos["count"])
    if args.output and args.classes:
        _write_classes(wv, args.classes, args.output)
    elif args.output:
        wv.save_word2vec_format(args.output, binary=bool(args.binary))
