"""Keeping the work of a training run through an interrupt, a kill or a failed save."""

import os
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from typing import Any

from xxhash import xxh32_hexdigest

from ..support import tuning
from ..support.files import may_exist
from ..support.hints import File
from ..support.outputs import check_outputs, identity
from ..support.paths import is_url, local_path, name_of, replaceable_path
from .common import Arguments, Parser, notify


def add_checkpoint_options(parser: Parser) -> None:
    """Add --checkpoint, --checkpoint-every and --resume.

    Parameters
    ----------
    parser
        The command's parser.
    """
    parser.add_argument("--checkpoint", help="where to keep it (default: OUTPUT.checkpoint, removed at the end)")
    parser.add_argument("--checkpoint-every", type=float, default=tuning.CHECKPOINT_SECONDS, metavar="SECONDS")
    parser.add_argument("--resume", action="store_true", help="go on from the checkpoint, if there is one")


def _default_checkpoint(args: Arguments, inputs: Sequence[File]) -> str | None:
    if is_url(args.output):  # Not every server lets us delete a file, so this one is kept in the current folder.
        url = name_of(args.output)
        stem = f"{url.rpartition('/')[2]}.{xxh32_hexdigest(url.encode())}"
    else:
        stem = local_path(args.output) or ""
        if os.path.isdir(stem) or stem.endswith(("/", os.sep)):
            stem = os.path.abspath(stem)
        elif not replaceable_path(stem):
            return None
    path = usual = f"{stem}.checkpoint"
    if os.path.lexists(usual) and not args.resume:
        path = next(name for n in count(2) if not os.path.lexists(name := f"{stem}.{n}.checkpoint"))
        notify(f"{usual} is of an earlier run, and stays. To resume this run, add --checkpoint {path} to --resume")
    try:
        check_outputs([path], inputs)
    except (OSError, ValueError) as error:
        warnings.warn(f"this run has no checkpoint unless you pass --checkpoint: {error}", stacklevel=2)
        return None
    return path


@contextmanager
def checkpointing(args: Arguments, outputs: Sequence[File], inputs: Sequence[File]) -> Iterator[str | None]:
    """Choose a run's checkpoint, say where it is after an interrupt, and remove the default one after success.

    Parameters
    ----------
    args
        The parsed command line.
    outputs
        The files that the run writes at its end.
    inputs
        The paths, folders, URLs and open files that the job reads.

    Yields
    ------
    str | None
        The checkpoint's path or URL, or None if the run has none.

    Raises
    ------
    ValueError
        If ``--checkpoint`` clashes with an input or an output.
    OSError
        If ``--checkpoint`` cannot be written.
    """
    path = args.checkpoint or _default_checkpoint(args, inputs)
    check_outputs([args.checkpoint], inputs)
    if path and identity(path) in {identity(output) for output in (args.output, *outputs)}:
        raise ValueError(f"two outputs are one file: {name_of(path)} is also the checkpoint")
    if args.resume and not (path and may_exist(path)):
        notify("there is no checkpoint to resume, so training starts at the beginning")
    try:
        yield path
    except KeyboardInterrupt:
        with suppress(OSError):
            if path and may_exist(path):
                notify(f"the checkpoint is {name_of(path)}. To go on, repeat the command with --resume")
        raise
    if path and not args.checkpoint:  # This run either created the file or resumed from it.
        with suppress(FileNotFoundError):
            os.remove(path)


def resumed(kind: Any, args: Arguments, checkpoint: str | None, settings: dict[str, Any]) -> Any:
    """Load the model that --resume asks for.

    Parameters
    ----------
    kind
        The model's class.
    args
        The parsed command line.
    checkpoint
        The checkpoint's path or URL, if the run has one.
    settings
        The settings that the command line gives.

    Returns
    -------
    object
        The model, or None if the run starts at the beginning.

    Raises
    ------
    ValueError
        If the checkpoint is of a run with other settings.
    """
    return kind.from_checkpoint(checkpoint, **settings) if args.resume and checkpoint else None


def _rescue(model: Any, output: str, inputs: Sequence[File]) -> str | None:
    beside = replaceable_path(output)
    for folder in [*([os.path.dirname(beside)] if beside else []), ".", tempfile.gettempdir()]:
        with suppress(OSError, ValueError), ExitStack() as undo:
            check_outputs([os.path.join(folder, "rescued")], inputs)
            handle, path = tempfile.mkstemp(".model", "rescued-", folder)  # Only its owner can read it.
            os.close(handle)
            undo.callback(os.remove, path)
            model.save(path)
            undo.pop_all()
            return path
    return None


@contextmanager
def rescuing(model: Any, output: str, inputs: Sequence[File]) -> Iterator[None]:
    """If the block fails, save the model beside the output, in the current folder or in TMPDIR, and say where.

    Parameters
    ----------
    model
        Anything with a ``save`` method.
    output
        What the block writes.
    inputs
        What the run has read. The model is not put where it would later be read as corpus.
    """
    try:
        yield
    except BaseException:
        path = _rescue(model, output, inputs)
        notify(f"the model is kept in {path}, in fastw2v's format" if path else "the model could not be kept elsewhere")
        raise
