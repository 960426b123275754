"""What the commands share: declaring themselves, printing, and being stopped."""

import argparse
import json
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from ..support.outputs import identity

Arguments = argparse.Namespace


class Parser(argparse.ArgumentParser):
    """An `ArgumentParser` that reports a mistake in one line."""

    def error(self, message: str) -> NoReturn:
        """Print argparse's `message`, and exit with status 2."""
        self.exit(2, f"{self.prog}: {printable(message)} (see --help)\n")


def add_command(commands: Any, run: Callable[[Arguments], None]) -> Parser:
    """Declare a command.

    Parameters
    ----------
    commands
        The result of `ArgumentParser.add_subparsers`.
    run
        Carries it out. Its name and its docstring's first line are the command's name and help.

    Returns
    -------
    Parser
        The command's parser, which already has ``--json``.
    """
    summary = (run.__doc__ or "").partition("\n")[0]
    name = run.__name__.replace("_", "-")
    parser: Parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.set_defaults(run=run)
    return parser


def printable(value: Any) -> str:
    """Escape control characters, since a word from a corpus may hold a tab or a terminal's escape code.

    Parameters
    ----------
    value
        Anything.

    Returns
    -------
    str
        Its text, on one line.
    """
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else repr(c)[1:-1] for c in str(value))


def notify(message: Any) -> None:
    """Tell the user something in one line on standard error.

    Parameters
    ----------
    message
        What to say.
    """
    print(f"fastw2v: {printable(message)}", file=sys.stderr)


def _without_nan(value: Any) -> Any:
    return json.loads(json.dumps(value), parse_constant=lambda name: None)


def report(args: Arguments, result: Any, rows: Iterable[Iterable[Any]]) -> None:
    """Print a command's result. It goes to standard error if the output file has taken standard output.

    Parameters
    ----------
    args
        The parsed command line.
    result
        What ``--json`` prints.
    rows
        What is printed otherwise, with tabs between the cells.
    """
    output = getattr(args, "output", None)
    file = sys.stderr if output and identity(output) == identity(sys.stdout) else sys.stdout
    if args.json:
        print(json.dumps(_without_nan(result)), file=file)
    else:
        for row in rows:
            print(*(f"{x:.4f}" if isinstance(x, float) else printable(x) for x in row), sep="\t", file=file)


class Terminated(KeyboardInterrupt):
    """SIGTERM, which stops a command as Ctrl-C does."""


def _terminate(*details: Any) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A second one must not cut the checkpoint short.
    raise Terminated


@contextmanager
def interruptible() -> Iterator[None]:
    """Raise `Terminated` in a block when SIGTERM comes. Only the main thread can get signals."""
    is_main = threading.current_thread() is threading.main_thread()
    before = signal.signal(signal.SIGTERM, _terminate) if is_main else None
    try:
        yield
    finally:
        if before is not None:
            signal.signal(signal.SIGTERM, before)
