"""The `run` command, which runs a Python program with gensim patched."""

import argparse
import os
import runpy
import sys
from typing import Any

from ..patch import patch_gensim
from .common import Arguments, notify


def run(args: Arguments) -> int:
    """Run a Python script whose gensim imports give fastw2v's classes.

    Parameters
    ----------
    args
        The parsed command line.

    Returns
    -------
    int
        The exit status, unless the program exits or raises. Its errors keep their tracebacks.
    """
    try:
        if not args.module:
            os.stat(args.script)
        patch_gensim()
    except (OSError, ImportError) as error:
        notify(error)
        return 1
    # The program sees the arguments and the import path that `python` would give it.
    sys.argv[:] = [args.script, *args.arguments]
    sys.path.insert(0, os.getcwd() if args.module else os.path.dirname(os.path.realpath(args.script)))
    if args.module:
        runpy.run_module(args.script, run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(args.script, run_name="__main__")
    return 0


def add_commands(commands: Any) -> None:
    """Declare this module's command.

    Parameters
    ----------
    commands
        The subparsers of the program's parser.
    """
    summary = (run.__doc__ or "").partition("\n")[0]
    parser = commands.add_parser("run", help=summary, description=summary)
    parser.add_argument("-m", dest="module", action="store_true", help="run a module by its name, as python -m does")
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to the script")
    parser.set_defaults(run=run)
