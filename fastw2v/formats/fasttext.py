"""Facebook's fastText .bin files."""

import struct
from contextlib import nullcontext
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from ..support import tuning
from ..support.checks import checked
from ..support.errors import FormatError
from ..support.files import Reader, writing
from ..support.hints import Array, File
from ..support.machine import require_memory
from ..support.rows import row_blocks
from .native import Contents

MAGIC = struct.pack("<i", 793712314)
ARGUMENTS = (
    "dim",
    "ws",
    "epoch",
    "minCount",
    "neg",
    "wordNgrams",
    "loss",
    "model",
    "bucket",
    "minn",
    "maxn",
    "lrRate",
    "t",
)
SETTINGS = {
    "vector_size": "dim",
    "window": "ws",
    "epochs": "epoch",
    "min_count": "minCount",
    "negative": "neg",
    "bucket": "bucket",
    "min_n": "minn",
    "max_n": "maxn",
    "sample": "t",
}
HS, NEGATIVE_SAMPLING = 1, 2  # These are values of "loss".
CBOW, SKIPGRAM, SUPERVISED = 1, 2, 3  # These are values of "model".


@dataclass
class Model:
    """What a .bin file holds.

    Attributes
    ----------
    arguments
        The header's values, under the names in `ARGUMENTS`.
    words
        The vocabulary, without labels.
    counts
        How often each word occurred.
    tokens
        The length of the corpus.
    parts
        The n-grams' rows and then the words' own, which is the reverse of the file's order.
    outputs
        The output matrix, if it was read.
    """

    arguments: dict[str, Any]
    words: list[str]
    counts: Array
    tokens: int
    parts: Array
    outputs: Array | None


class _Input:
    """Reads one field after another."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.data, self.at = reader, b"", 0

    def damaged(self, why: str) -> FormatError:
        return FormatError(f"{self.reader.name} is not a whole fastText model: {why}")

    def more(self) -> None:
        if not (data := self.reader.read(tuning.FILE_BLOCK)):
            raise self.damaged("it is cut short")
        self.data, self.at = self.data[self.at :] + data, 0

    def take(self, size: int) -> bytes:
        while len(self.data) - self.at < size:
            self.more()
        self.at += size
        return self.data[self.at - size : self.at]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def word(self) -> bytes:
        while (end := self.data.find(b"\0", self.at)) < 0:
            if len(self.data) - self.at > 16 * tuning.FILE_BLOCK:
                raise self.damaged("a word has no end")
            self.more()
        return self.take(end + 1 - self.at)[:-1]

    def matrix(self, rows: int, columns: int, first: int = 0) -> Array:
        """Read a matrix, rotated so that the file's first row becomes row `first`."""
        quantized, *shape = self.unpack("<?qq")
        if quantized:
            raise FormatError(f"{self.reader.name} is quantised (.ftz), which is not read: use the .bin file")
        if shape != [rows, columns] or 4 * rows * columns > (self.reader.size or np.inf):
            raise self.damaged(f"a matrix of {shape} should be {[rows, columns]}, and fit in the file")
        require_memory(4 * rows * columns, f"the matrix in {self.reader.name}", "Use its .vec file with limit=.")
        matrix = np.empty((rows, columns), np.float32)
        for part in (matrix[first:], matrix[:first]):
            for block in row_blocks(part, tuning.FILE_BLOCK):
                part[block] = np.frombuffer(self.take(part[block].nbytes), "<f4").reshape(-1, columns)
                if not np.isfinite(part[block]).all():
                    raise self.damaged("it holds NaN or infinity")
        return matrix


def can_train_on(start: bytes) -> bool:
    """Whether a file's first bytes show an unsupervised model with one of our objectives."""
    given = dict(zip(ARGUMENTS, struct.unpack_from("<12id", start.ljust(64), 8)))
    return given["model"] in (CBOW, SKIPGRAM) and given["loss"] in (HS, NEGATIVE_SAMPLING)


def vector_contents(saved: Model, encoding: str) -> Contents:
    """Describe a model's vectors. The words' vectors are left to be computed from the parts."""
    given = saved.arguments
    ngrams = {"min_n": given["minn"], "max_n": given["maxn"], "bucket": given["bucket"], "encoding": encoding}
    sections = {"keys": saved.words, "vectors": None, "parts": saved.parts, "attribute:count": saved.counts}
    meta = {"subwords": ngrams, "next_index": len(saved.words)}
    return Contents("FastText", meta, sections | {"locks": np.ones(1, np.float32)})


def read(source: File | Reader, encoding: str, with_outputs: bool) -> Model:
    """Read a .bin file of version 11 or 12.

    Parameters
    ----------
    source
        A path, a URL or an open file.
    encoding
        The encoding of the words.
    with_outputs
        Whether to read the output matrix too. That of a supervised model is never read.

    Returns
    -------
    Model
        Its contents.

    Raises
    ------
    FormatError
        If it is damaged, quantised or in another format.
    MemoryError
        If a matrix would not fit.
    """
    with nullcontext(source) if isinstance(source, Reader) else Reader(source) as reader:
        file = _Input(reader)
        if file.take(4) != MAGIC or (version := file.unpack("<i")[0]) not in (11, 12):
            raise file.damaged(
                "it is not in format 11 or 12. KeyedVectors.load opens word2vec's .bin and other vectors."
            )
        arguments = dict(zip(ARGUMENTS, file.unpack("<12id")))
        if (version, arguments["model"]) == (11, SUPERVISED):
            arguments["maxn"] = 0  # Such models were trained without n-grams, whatever their header says.
        size, count, _, tokens, pruned = file.unpack("<3i2q")
        dim, bucket = arguments["dim"], arguments["bucket"]
        try:
            for ours, theirs in SETTINGS.items():
                checked(ours, arguments[theirs])
        except ValueError as error:
            raise file.damaged(str(error)) from None
        if not 0 <= count <= size or (arguments["loss"] == NEGATIVE_SAMPLING and not arguments["neg"]):
            raise file.damaged("its header is not valid")
        entries = [(file.word(), file.unpack("<qb")[0]) for _ in range(size)][:count]  # Labels come last.
        file.take(8 * max(pruned, 0))
        # fastText keeps bytes, so a word may be cut inside a character. The escapes hash as those bytes do.
        words = [word.decode(encoding, "surrogateescape") for word, _ in entries]
        if len(set(words)) < count or any(seen < 0 for _, seen in entries):
            raise file.damaged("a word comes twice, or has a negative count")
        parts = file.matrix(count + bucket, dim, bucket)
        outputs = file.matrix(count, dim) if with_outputs and arguments["model"] in (CBOW, SKIPGRAM) else None
    return Model(arguments, words, np.array([n for _, n in entries], np.int64), tokens, parts, outputs)


def _write_matrix(file: IO[bytes], *parts: Array) -> None:
    file.write(struct.pack("<?qq", False, sum(map(len, parts)), parts[0].shape[1]))
    for part in parts:
        for block in row_blocks(part):
            file.write(part[block].astype("<f4").tobytes())


def write(target: File, model: Model, encoding: str) -> None:
    """Write a .bin file of version 12.

    Parameters
    ----------
    target
        A path, a URL or an open binary file.
    model
        The contents, with an output matrix.
    encoding
        The encoding of the words.

    Raises
    ------
    ValueError
        If a word holds a NUL.
    OSError
        If the file cannot be written.
    """
    assert model.outputs is not None
    if bad := [word for word in model.words if "\0" in word]:
        raise ValueError(f"the word {bad[0]!r} holds a NUL, which ends a word in fastText's format")
    count, bucket = len(model.words), model.arguments["bucket"]
    with writing(target) as file:
        file.write(MAGIC + struct.pack("<i12id", 12, *(model.arguments[name] for name in ARGUMENTS)))
        file.write(struct.pack("<3i2q", count, count, 0, model.tokens, -1))
        for word, seen in zip(model.words, model.counts.tolist()):
            file.write(word.encode(encoding, "surrogateescape") + struct.pack("<xqb", seen, 0))
        _write_matrix(file, model.parts[bucket:], model.parts[:bucket])
        _write_matrix(file, model.outputs)
