"""The `fastw2v` command. Results go to stdout, progress to stderr, and a mistake gets one line."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from .. import __version__
from . import corpora, demo, plot, query, train, vector_files, word2vec_c
from .common import Parser, printable


def _parser() -> Parser:
    parser = Parser(prog="fastw2v", description="Train and query word vectors.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (demo, train, query, vector_files, corpora, plot):
        module.add_commands(commands)
    return parser


def _show_warning(message: Any, *where: Any, **more: Any) -> None:
    print(f"fastw2v: warning: {printable(message)}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows cannot otherwise take every word
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments[:1] == ["train"] and "-train" in arguments:
        args = word2vec_c.parser().parse_args(arguments[1:])
    else:
        args = _parser().parse_args(arguments or ["--help"])
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("fastw2v: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit would report it again
        return 141
    except (OSError, ValueError, TypeError, LookupError, RuntimeError, MemoryError, ImportError) as error:
        print(f"fastw2v: {printable(str(error) or type(error).__name__)}", file=sys.stderr)
        return 1
    return 0
