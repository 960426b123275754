"""`fastw2v train` with word2vec.c's flags and defaults, so that its scripts run."""

from contextlib import ExitStack, nullcontext
from typing import Any

import numpy as np

from ..corpus.sources import open_corpus
from ..corpus.text import PlainText, Word2VecCText
from ..formats import word2vec_writer
from ..formats.word2vec import read_counts
from ..models import KeyedVectors, Word2Vec
from ..support.hints import Array
from ..support.outputs import check_outputs
from ..support.rows import randomize, row_blocks, unit
from .common import Arguments, Parser
from .runs import add_checkpoint_options, checkpointing, rescuing, resumed

SENTENCE_END = "</s>"
LONGEST_SENTENCE = 1000
NUMBERS = {"size": 100, "window": 5, "sample": 1e-3, "hs": 0, "negative": 5, "threads": -1, "iter": 5}
NUMBERS |= {"min-count": 5, "binary": 0, "cbow": 1, "debug": 2, "classes": 0}


def parser() -> Parser:
    """Declare word2vec.c's flags.

    Returns
    -------
    Parser
        The parser, which sets ``run``.
    """
    result = Parser(prog="fastw2v train", allow_abbrev=False)
    for flag in ("train", "output", "save-vocab", "read-vocab"):
        result.add_argument(f"-{flag}", metavar="FILE")
    for flag, default in NUMBERS.items():
        result.add_argument(f"-{flag}", type=type(default), default=default)
    result.add_argument("-alpha", type=float, help="0.05 for CBOW and 0.025 for skip-gram, if not given")
    add_checkpoint_options(result)
    result.set_defaults(run=run)
    return result


def _classes(wv: KeyedVectors, classes: int) -> Array:
    """Run ten rounds of k-means by cosine, starting from words dealt to the classes in turn."""
    labels, vectors = np.arange(len(wv)) % classes, wv.vectors
    for _ in range(10):
        centres = np.zeros((classes, wv.vector_size), np.float32)
        np.add.at(centres, labels, vectors)
        centres = unit(centres)
        labels = np.concatenate([(vectors[block] @ centres.T).argmax(1) for block in row_blocks(vectors)])
    return labels


def _trained(args: Arguments, checkpoint: str | None) -> Any:
    alpha = (0.05 if args.cbow else 0.025) if args.alpha is None else args.alpha
    settings = {
        "vector_size": args.size,
        "window": args.window,
        "sample": args.sample,
        "hs": args.hs,
        "negative": args.negative,
        "workers": args.threads,
        "epochs": args.iter,
        "min_count": args.min_count,
        "sg": int(not args.cbow),
        "alpha": alpha,
        "min_alpha": alpha * 1e-4,
        "progress": None if args.debug > 1 else False,
    }
    saving: dict[str, Any] = {"checkpoint": checkpoint, "checkpoint_every": args.checkpoint_every}
    corpus = open_corpus(args.train)
    if isinstance(corpus, PlainText):
        corpus = Word2VecCText(args.train, LONGEST_SENTENCE)
    if (model := resumed(Word2Vec, args, checkpoint, settings)) is not None:
        model.resume(corpus, **saving)
        return model
    model = Word2Vec(**settings)
    if args.read_vocab:
        counts = read_counts(args.read_vocab, errors="backslashreplace")
        model.build_vocab_from_freq(counts, corpus_count=counts.pop(SENTENCE_END, 0))
    else:
        model.build_vocab(corpus)
    if not len(model.wv):
        raise RuntimeError(f"the vocabulary is empty: no word reaches -min-count {args.min_count}")
    if args.output:
        model.train(corpus, **saving)
    return model


def _write(args: Arguments, model: Word2Vec) -> None:
    # word2vec.c's files start with a token for the end of a line, which it never trains. Scripts count on that row.
    untrained = np.empty((1, args.size), np.float32)
    randomize(untrained, 0)
    model.wv.add_vectors([SENTENCE_END], untrained, {"count": [model.corpus_count]})
    wv = model.wv.subset([SENTENCE_END, *model.wv.index_to_key])
    names = word2vec_writer.key_names(wv.index_to_key, "", bool(args.binary))
    with ExitStack() as commit:
        if args.save_vocab:
            word2vec_writer.write_counts(args.save_vocab, names, wv.expandos["count"], commit=commit)
        if args.output and args.classes:
            word2vec_writer.write_counts(args.output, names, _classes(wv, args.classes), commit=commit)
        elif args.output:
            binary = bool(args.binary)
            word2vec_writer.write(args.output, names, wv.vectors, binary, len(wv), False, like_c=True, commit=commit)


def run(args: Arguments) -> None:
    """Train, and write what word2vec.c would.

    Parameters
    ----------
    args
        The parsed command line.

    Raises
    ------
    ValueError
        If there is no output, or one clashes with an input or with the other.
    """
    outputs, inputs = [*filter(None, (args.output, args.save_vocab))], [*filter(None, (args.train, args.read_vocab))]
    if not outputs:
        raise ValueError("give -output FILE, or -save-vocab FILE")
    if args.classes < 0:
        raise ValueError(f"-classes must not be negative, not {args.classes}")
    check_outputs(outputs, inputs)
    with checkpointing(args, outputs, inputs) if args.output else nullcontext() as checkpoint:
        model = _trained(args, checkpoint)
        with rescuing(model, outputs[0], inputs):
            _write(args, model)
