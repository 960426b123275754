"""Inputs for the commands that read a corpus, and the commands `extract` and `phrases`."""

import argparse
import json
import pkgutil
import sys
from typing import Any

from ..corpus.source import Source
from ..corpus.sources import encode, open_corpus
from ..corpus.tables import TextColumn
from ..corpus.tokenizer import Tokenizer
from ..corpus.wikipedia import WikiCorpus
from ..phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases
from ..support.files import writing
from ..support.hints import File
from ..support.machine import usable_cpus
from ..support.outputs import check_outputs
from ..support.paths import walk
from .common import Arguments, Parser, add_command, report
from .runs import rescuing


def column_name(name: str) -> str | int:
    """Read a column as it was typed: its name, or its number."""
    return int(name) if name.isdecimal() else name


def add_inputs(parser: Parser, dumps_only: bool = False) -> None:
    """Add the inputs, and the options that say how to read them.

    Parameters
    ----------
    parser
        The command's parser.
    dumps_only
        Whether the command reads nothing but Wikipedia dumps.
    """
    what = "Wikipedia dumps" if dumps_only else "text files, tables or Wikipedia dumps"
    where = "paths, directories, archives or URLs; - is stdin"
    parser.add_argument("inputs", nargs="+", metavar="input", help=f"{what}: {where}")
    split = "split raw text into lower-case words" + ("" if dumps_only else " (default: for tables and dumps)")
    parser.add_argument("--tokenize", action=argparse.BooleanOptionalAction, help=split)
    if not dumps_only:
        parser.add_argument(
            "--column",
            type=column_name,
            help="the table's column of text or tokens: its name, or its number from 0 if there is no header",
        )
    parser.add_argument("--keep-case", action="store_true", help="do not lower the case when tokenising")
    parser.add_argument("--segmenter", metavar="FUNCTION", help="splits text that has no spaces, such as jieba.lcut")
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")


def add_phrase_options(parser: Parser) -> None:
    """Add the options that say what counts as a phrase.

    Parameters
    ----------
    parser
        The command's parser.
    """
    parser.add_argument("--phrase-min-count", type=int, default=5, metavar="N", help="(default: 5)")
    parser.add_argument("--phrase-threshold", type=float, metavar="X", help="(default: 10, or 0.5 for npmi)")
    parser.add_argument("--phrase-scoring", choices=("default", "npmi"), default="default")
    parser.add_argument("--connectors", default="", metavar="WORDS", help="'english', or words between commas")


def show_progress(args: Arguments) -> bool | None:
    """Whether the command shows progress bars.

    Parameters
    ----------
    args
        The parsed command line.

    Returns
    -------
    bool | None
        False with ``--quiet``, and otherwise None, which shows them on a terminal.
    """
    return False if args.quiet else None


def inputs_of(args: Arguments) -> list[File]:
    """List a command's inputs, with standard input in the place of ``-``.

    Parameters
    ----------
    args
        The parsed command line.

    Returns
    -------
    list[File]
        Paths, URLs and open files.

    Raises
    ------
    FileNotFoundError
        If the first one is missing.
    """
    inputs: list[File] = [sys.stdin.buffer if path == "-" else path for path in args.inputs]
    next(walk(inputs))  # `open_corpus` would take a missing first file for a sentence.
    return inputs


def segmenter_of(args: Arguments) -> Any:
    """The function that ``--segmenter`` names, or None. One that cannot be imported is a ValueError."""
    try:
        return pkgutil.resolve_name(args.segmenter) if args.segmenter else None
    except (AttributeError, ImportError) as error:
        raise ValueError(f"cannot import the segmenter {args.segmenter}: {error}") from None


def _tokenizer(args: Arguments) -> Tokenizer:
    return Tokenizer(not args.keep_case, segmenter_of(args))


def corpus_of(args: Arguments) -> Source:
    """Open a command's inputs as its options say.

    Parameters
    ----------
    args
        The parsed command line.

    Returns
    -------
    Source
        The corpus.

    Raises
    ------
    ValueError
        If the segmenter cannot be imported, or the inputs are of several kinds.
    """
    encoding, tokenize = getattr(args, "encoding", "utf-8"), True if args.segmenter else args.tokenize
    if tags := getattr(args, "tags", None):
        return TextColumn(
            inputs_of(args), args.column, tags, tokenize is not False and _tokenizer(args), encoding=encoding
        )
    return open_corpus(inputs_of(args), encoding, column=args.column, tokenize=tokenize, tokenizer=_tokenizer(args))


def _learn_phrases(args: Arguments, corpus: Any) -> FrozenPhrases:
    usual = 0.5 if args.phrase_scoring == "npmi" else 10
    return Phrases(
        corpus,
        min_count=args.phrase_min_count,
        threshold=usual if args.phrase_threshold is None else args.phrase_threshold,
        scoring=args.phrase_scoring,
        connector_words=ENGLISH_CONNECTOR_WORDS
        if args.connectors == "english"
        else args.connectors.replace(",", " ").split(),
        progress=show_progress(args),
    ).freeze()


def with_phrases(args: Arguments, corpus: Any, passes: int, read_again: bool = False) -> Any:
    """Learn a corpus's phrases, and join them.

    Parameters
    ----------
    args
        The parsed command line.
    corpus
        Anything that `open_corpus` takes.
    passes
        How often to do so. Each pass finds longer phrases.
    read_again
        Read the corpus for each pass. Otherwise it is encoded once, which loses its tags and its blank rows.

    Returns
    -------
    object
        The corpus with its phrases joined.

    Raises
    ------
    ValueError
        If it must be read again, and cannot be.
    """
    if passes and read_again and corpus.one_shot:
        raise ValueError("--phrases reads this input several times, so it must be a file and not a pipe")
    if passes and not read_again:
        corpus = encode(corpus, usable_cpus(), show=show_progress(args))  # A dump is then extracted only once.
    for _ in range(passes):
        corpus = _learn_phrases(args, corpus)[corpus]
    return corpus


def extract(args: Arguments) -> None:
    """Write the prose of Wikipedia dumps, a paragraph a line, with a blank line after each article.

    Parameters
    ----------
    args
        The parsed command line.
    """
    output, inputs, tokenizer = args.output or sys.stdout.buffer, inputs_of(args), _tokenizer(args)
    check_outputs([output], inputs)
    dumps = WikiCorpus(inputs, lower=tokenizer.lower, segmenter=tokenizer.segmenter, progress=show_progress(args))
    with writing(output) as file:
        for article in dumps.articles(args.tokenize or bool(args.segmenter)):
            text = json.dumps(article._asdict(), ensure_ascii=False) if args.json else article.text
            file.write(text.encode() + b"\n")


def phrases(args: Arguments) -> None:
    """List the phrases of a corpus with their scores, highest first.

    Parameters
    ----------
    args
        The parsed command line.
    """
    check_outputs([args.output], inputs_of(args))
    frozen = _learn_phrases(args, corpus_of(args))
    if args.output:
        with rescuing(frozen, args.output, inputs_of(args)):
            frozen.save(args.output)
    found = list(frozen.phrasegrams.items())[: args.topn]
    report(args, [{"phrase": phrase, "score": score} for phrase, score in found], found)


def add_commands(commands: Any) -> None:
    """Declare this module's commands.

    Parameters
    ----------
    commands
        The result of `ArgumentParser.add_subparsers`.
    """
    parser = add_command(commands, extract)
    add_inputs(parser, dumps_only=True)
    parser.add_argument("-o", "--output", help="(default: standard output)")
    parser = add_command(commands, phrases)
    add_inputs(parser)
    add_phrase_options(parser)
    parser.add_argument("--encoding", default="utf-8")
    parser.add_argument("-n", "--topn", type=int, help="list only this many")
    parser.add_argument("-o", "--output", help="also save them, for FrozenPhrases.load")
