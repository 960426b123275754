"""Commands that ask a model: `similar`, `analogy` and `evaluate`."""

import argparse
import re
from typing import Any

from ..formats.evaluation_sets import read_analogies, read_lines
from ..support.files import name_of
from ..support.hints import Key
from ..vectors.keyed import KeyedVectors
from ..vectors.splitting import Splitter
from .common import Arguments, Parser, add_command, report
from .vector_files import add_input, open_any, vectors_of


def _open(args: Arguments) -> KeyedVectors:
    return vectors_of(open_any(args, whole_model=False))


def keys_of(wv: KeyedVectors, typed: str) -> list[Key]:
    """Find the keys for what a user typed: King may be king, and New York may be new_york.

    Parameters
    ----------
    wv
        The vectors.
    typed
        A word or a phrase.

    Returns
    -------
    list[Key]
        One key, or the tokens of the text if it is no key. They need not be known.
    """
    if typed in wv.index_to_key:
        return [typed]
    if re.fullmatch(r"-?\d+", typed) and int(typed) in wv.key_to_index:
        return [int(typed)]
    # Most phrases are found without indexing all the rules.
    joined = "_".join(Splitter(wv.preprocessing | {"phrases": []}).split(typed, wv.table.vocabulary))
    return [joined] if joined in wv.index_to_key else [*wv.tokenize(typed)] or [typed]


def _answer(args: Arguments, pairs: list[tuple[Key, float]]) -> None:
    report(args, [{"key": key, "similarity": score} for key, score in pairs], pairs)


def similar(args: Arguments) -> None:
    """List the keys nearest to a word, or to the mean of several.

    Parameters
    ----------
    args
        The parsed command line.
    """
    wv = _open(args)
    keys = [key for word in args.words for key in keys_of(wv, word)]
    _answer(args, wv.most_similar(keys, topn=args.topn, restrict_vocab=args.restrict_vocab))


def analogy(args: Arguments) -> None:
    """A is to B as C is to what? For example: man king woman.

    Parameters
    ----------
    args
        The parsed command line.
    """
    wv = _open(args)
    terms = zip((keys_of(wv, word) for word in (args.b, args.c, args.a)), (1, 1, -1))
    weighted = [(key, sign / len(keys)) for keys, sign in terms for key in keys]
    _answer(args, wv.most_similar(weighted, topn=args.topn, restrict_vocab=args.restrict_vocab))


def holds_analogies(path: str) -> bool:
    """Tell an evaluation file's kind.

    Parameters
    ----------
    path
        A path or URL.

    Returns
    -------
    bool
        Whether it starts with a section of analogies. Otherwise it should hold word pairs.
    """
    return next((line for _, line in read_lines(path, "utf-8")), "").startswith(": ")


def _score_file(wv: KeyedVectors, path: str, args: Arguments) -> dict[str, Any]:
    options: dict[str, Any] = {"restrict_vocab": args.restrict_vocab, "case_insensitive": not args.keep_case}
    if holds_analogies(path):
        score, sections = wv.evaluate_word_analogies(path, similarity_function=args.method, **options)
        total = sum(len(questions) for _, questions in read_analogies(path, "utf-8", str))
        coverage = (len(sections[-1]["correct"]) + len(sections[-1]["incorrect"])) / total
        return {"file": name_of(path), "measure": "accuracy", "score": score, "coverage": coverage}
    _, spearman, unknown = wv.evaluate_word_pairs(path, args.delimiter, **options)
    return {"file": name_of(path), "measure": "spearman", "score": float(spearman[0]), "coverage": 1 - unknown / 100}


def evaluate(args: Arguments) -> None:
    """Score a model on analogy files and word-pair files. Coverage is the share whose words it knows.

    Parameters
    ----------
    args
        The parsed command line.
    """
    wv = _open(args)
    results = [_score_file(wv, path, args) for path in args.files]
    report(args, results, [results[0].keys(), *(result.values() for result in results)])


def _count(text: str) -> int:
    if not text.strip().isdecimal():  # A negative number would silently leave out the last keys.
        raise argparse.ArgumentTypeError(f"expected a number of keys, or 0 for all, not {text!r}")
    return int(text)


def add_restriction(parser: Parser, default: int = 0) -> None:
    """Add ``--restrict-vocab``.

    Parameters
    ----------
    parser
        The command's parser.
    default
        How many keys are used without it. 0 means all.
    """
    meaning = f"use only the first N keys, which are the most frequent (default: {default or 'all'})"
    parser.add_argument("--restrict-vocab", type=_count, default=default, metavar="N", help=meaning)


def add_scoring_options(parser: Parser) -> None:
    """Add the options that say how analogies and word pairs are scored.

    Parameters
    ----------
    parser
        The command's parser.
    """
    add_restriction(parser, 300_000)
    parser.add_argument("--method", choices=("3cosadd", "3cosmul"), default="3cosadd", type=str.lower)
    parser.add_argument("--delimiter", default="\t", help="of word-pair files (default: tab)")
    parser.add_argument("--keep-case", action="store_true", help="compare words with their case")


def add_commands(commands: Any) -> None:
    """Declare this module's commands.

    Parameters
    ----------
    commands
        The result of `ArgumentParser.add_subparsers`.
    """
    parsers = [add_command(commands, run) for run in (similar, analogy, evaluate)]
    for parser, words in zip(parsers, (None, True, True)):
        add_input(parser, words=words)
    for parser in parsers[:2]:
        parser.add_argument("-n", "--topn", type=int, default=10)
        add_restriction(parser)
    parsers[0].add_argument("words", nargs="+", metavar="word")
    for name in "abc":
        parsers[1].add_argument(name)
    parser = parsers[2]
    parser.add_argument(
        "files", nargs="+", metavar="file", help="`: section` and `a b c d` lines, or `a b score` lines"
    )
    add_scoring_options(parser)
