"""Inputs for the commands that read a corpus, and the commands `extract` and `phrases`."""

import json
import os
import pkgutil
import sys
from typing import Any

from ..corpus.dump import looks_like_dump
from ..corpus.sources import encode
from ..corpus.text import WholeLines, list_files
from ..corpus.tokenizer import Tokenizer
from ..corpus.wikipedia import WikiCorpus
from ..phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases
from ..support.files import Reader, check_writable, is_url, local_size, writing
from ..support.hints import Source
from ..support.machine import usable_cpus
from .common import Arguments, Parser, add_command, report


def refuse_overwrite(output: str, inputs: list[str]) -> None:
    check_writable(output)
    if os.path.isfile(output) and any(os.path.exists(path) and os.path.samefile(path, output) for path in inputs):
        raise ValueError(f"{output} is also an input, and would be lost")


def add_inputs(parser: Parser, what: str = "text files or Wikipedia dumps") -> None:
    parser.add_argument("inputs", nargs="+", metavar="input", help=f"{what}: paths, directories or URLs; - is stdin")
    parser.add_argument("--tokenize", action="store_true", help="split raw text into lower-case words")
    parser.add_argument("--keep-case", action="store_true", help="do not lower the case when tokenising")
    parser.add_argument("--segmenter", metavar="FUNCTION", help="splits text that has no spaces, such as jieba.lcut")
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")


def add_phrase_options(parser: Parser) -> None:
    parser.add_argument("--phrase-min-count", type=int, default=5, metavar="N", help="(default: 5)")
    parser.add_argument("--phrase-threshold", type=float, metavar="X", help="(default: 10, or 0.5 for npmi)")
    parser.add_argument("--phrase-scoring", choices=("default", "npmi"), default="default")
    parser.add_argument("--connectors", default="", metavar="WORDS", help="'english', or words between commas")


def show_progress(args: Arguments) -> bool | None:
    return False if args.quiet else None


def _files(args: Arguments) -> list[Source]:
    return list_files([sys.stdin.buffer if path == "-" else path for path in args.inputs])


def _is_dump(file: Source) -> bool:
    if local_size(file) is None and not is_url(file):  # a pipe can be read only once
        return hasattr(file, "peek") and bool(looks_like_dump(file.peek(4096)))
    with Reader(file) as reader:
        return bool(looks_like_dump(reader.read(4096)))


def _tokenizer(args: Arguments) -> Tokenizer:
    try:
        return Tokenizer(not args.keep_case, pkgutil.resolve_name(args.segmenter) if args.segmenter else None)
    except (AttributeError, ImportError) as error:
        raise ValueError(f"cannot import the segmenter {args.segmenter}: {error}") from None


def _dumps(args: Arguments, files: list[Source]) -> WikiCorpus:
    tokenizer = _tokenizer(args)
    return WikiCorpus(files, lower=tokenizer.lower, segmenter=tokenizer.segmenter, progress=show_progress(args))


def open_corpus(args: Arguments) -> Any:
    files = _files(args)
    kinds = {_is_dump(file) for file in files}
    if len(kinds) > 1:
        raise ValueError("the inputs mix dumps and text: turn the dumps into text first, with fastw2v extract")
    if True in kinds:
        return _dumps(args, files)
    tokenizer = _tokenizer(args) if args.tokenize or args.segmenter else False
    return WholeLines(files, getattr(args, "encoding", "utf-8"), tokenizer)


def learn_phrases(args: Arguments, corpus: Any) -> FrozenPhrases:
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


def with_phrases(args: Arguments, corpus: Any, passes: int) -> Any:
    if passes and not getattr(args, "reread", False):
        corpus = encode(corpus, usable_cpus(), show=show_progress(args))  # so that a dump is extracted once
    for _ in range(passes):
        corpus = learn_phrases(args, corpus)[corpus]
    return corpus


def extract(args: Arguments) -> None:
    """Write the prose of Wikipedia dumps, a paragraph a line, with a blank line after each article."""
    if args.output:
        refuse_overwrite(args.output, args.inputs)
    articles = _dumps(args, _files(args)).articles(args.tokenize or bool(args.segmenter))
    with writing(args.output or sys.stdout.buffer) as file:
        for article in articles:
            text = json.dumps(article._asdict(), ensure_ascii=False) if args.json else article.text
            file.write(text.encode() + b"\n")


def phrases(args: Arguments) -> None:
    """List the phrases of a corpus with their scores, highest first."""
    if args.output:
        refuse_overwrite(args.output, args.inputs)
    frozen = learn_phrases(args, open_corpus(args))
    if args.output:
        frozen.save(args.output)
    found = list(frozen.phrasegrams.items())[: args.topn]
    report(args, [{"phrase": phrase, "score": score} for phrase, score in found], found)


def add_commands(commands: Any) -> None:
    parser = add_command(commands, extract)
    add_inputs(parser, "Wikipedia dumps")
    parser.add_argument("-o", "--output", help="(default: standard output)")
    parser = add_command(commands, phrases)
    add_inputs(parser)
    add_phrase_options(parser)
    parser.add_argument("--encoding", default="utf-8")
    parser.add_argument("-n", "--topn", type=int, help="list only this many")
    parser.add_argument("-o", "--output", help="also save them, for FrozenPhrases.load")
