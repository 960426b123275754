"""The `fastw2v` command. Results go to stdout, progress to stderr, and a mistake gets one line."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from .. import __version__
from . import compare, corpora, demo, embed, plot, query, recommend, run, train, vector_files, word2vec_c
from .common import Arguments, Parser, Terminated, interruptible, notify


def _parser() -> Parser:
    parser = Parser(prog="fastw2v", description="Train and query word vectors.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (demo, train, query, recommend, compare, embed, vector_files, corpora, plot, run):
        module.add_commands(commands)
    return parser


def _parse(arguments: list[str]) -> Arguments:
    if arguments[:1] != ["train"]:
        return _parser().parse_args(arguments or ["--help"])
    if "-train" in arguments:
        return word2vec_c.parser().parse_args(arguments[1:])
    return _parser().parse_args(train.with_switch_values(arguments))


def _show_warning(message: Any, *where: Any, **more: Any) -> None:
    notify(f"warning: {message}")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command.

    Parameters
    ----------
    argv
        The arguments after the program's name. The default is those of this process.

    Returns
    -------
    int
        The exit status: 0, 1 for an error, 130 after Ctrl-C, 141 for a closed pipe, or 143 after SIGTERM.

    Raises
    ------
    SystemExit
        For ``--help``, ``--version`` and arguments that cannot be parsed.
    """
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments[:1] == ["run"]:  # The user's program keeps its own errors, warnings and signals.
        return run.run(_parse(arguments))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A pipe on Windows cannot otherwise take every word.
    try:
        args = _parse(arguments)
        with warnings.catch_warnings(), interruptible():
            warnings.showwarning = _show_warning
            args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt as stop:
        notify("interrupted")
        return 143 if isinstance(stop, Terminated) else 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Otherwise the exit would report it again.
        return 141
    except (OSError, ValueError, TypeError, LookupError, RuntimeError, MemoryError, ImportError) as error:
        notify(str(error) or type(error).__name__)
        return 1
    return 0
