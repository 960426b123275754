"""What the commands share: declaring themselves, and printing."""

import argparse
import json
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

Arguments = argparse.Namespace


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)} (see --help)\n")


def add_command(commands: Any, run: Callable[[Arguments], None]) -> Parser:
    """The function gives the command its name and its help."""
    parser: Parser = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__, allow_abbrev=False)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.set_defaults(run=run)
    return parser


def printable(value: Any) -> str:
    """A word from a corpus may hold a tab or a terminal's escape code."""
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else repr(c)[1:-1] for c in str(value))


def _without_nan(value: Any) -> Any:
    return json.loads(json.dumps(value), parse_constant=lambda name: None)


def report(args: Arguments, result: Any, rows: Iterable[Iterable[Any]]) -> None:
    """Print `result` as JSON, or else `rows` with tabs between their cells."""
    if args.json:
        print(json.dumps(_without_nan(result)))
    else:
        for row in rows:
            print(*(f"{cell:.4f}" if isinstance(cell, float) else printable(cell) for cell in row), sep="\t")
