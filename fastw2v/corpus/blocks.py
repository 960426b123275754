"""A text file as blocks of UTF-8 that can be split into words independently."""

import codecs
from collections.abc import Iterator, Sequence

from ..support import limits, tuning
from ..support.errors import FormatError
from ..support.files import Reader

SPACES = [chr(code).encode() for code in range(0x3001) if chr(code).isspace()]

# Bytes that another codec rejects become invalid UTF-8, so that one later check finds them, with their line.
codecs.register_error("fastw2v.invalid", lambda error: ("\ud800", getattr(error, "end", 0)))


def utf8_reads(reader: Reader, encoding: str, size: int | None = None) -> Iterator[bytes]:
    """Read a file as UTF-8. Bytes that are not text in its encoding come out as invalid UTF-8.

    Parameters
    ----------
    reader
        The open input.
    encoding
        The encoding of the text.
    size
        The bytes to read at once. The default suits a corpus.

    Yields
    ------
    bytes
        The parts, which may end anywhere, and last an empty one.
    """
    decoder = None if codecs.lookup(encoding).name == "utf-8" else codecs.getincrementaldecoder(encoding)
    decode = decoder("fastw2v.invalid").decode if decoder else None
    while True:
        data = reader.read(size or tuning.TEXT_BLOCK)
        text = decode(data, not data) if decode and isinstance(data, bytes) else data
        yield text.encode(errors="surrogatepass") if isinstance(text, str) else text
        if not data:
            return


def _last_gap(data: bytes, spaces: Sequence[bytes]) -> int:
    """Find the last place to cut that is in no word, and not between CR and LF. 0 means that there is none."""
    return max(data.rfind(b" "), data.rfind(b"\n")) + 1 or max(0, *(data.rfind(space) for space in spaces))


def text_blocks(
    reader: Reader, encoding: str, limit: int | None = None, spaces: Sequence[bytes] = SPACES
) -> Iterator[bytes]:
    """Read a file in blocks that cut no word. A last line without a line end gets one.

    Parameters
    ----------
    reader
        The open input.
    encoding
        The encoding of the text.
    limit
        The most lines to read.
    spaces
        What separates words.

    Yields
    ------
    bytes
        UTF-8 that is not yet validated.

    Raises
    ------
    FormatError
        If the file is damaged, or has a word that exceeds the limit.
    """
    rest, last_byte = b"", b"\n"
    for data in utf8_reads(reader, encoding):
        last_byte = data[-1:] or last_byte
        cut = _last_gap(data, spaces)
        if not cut:
            rest += data
            if len(rest) > limits.LONGEST_WORD:
                raise FormatError(
                    f"{reader.name} has {limits.LONGEST_WORD >> 20} MB without white space: is it split text?"
                )
            continue
        block, rest = b"".join((rest, memoryview(data)[:cut])), data[cut:]
        if limit is not None:
            lines = block.splitlines(keepends=True)
            ended = len(lines) - (not block.endswith((b"\n", b"\r")))
            if ended >= limit:
                yield b"".join(lines[:limit])
                return
            limit -= ended
        yield block
    rest += b"" if last_byte in b"\r\n" else b"\n"
    yield b"".join(rest.splitlines(keepends=True)[:limit])


def undecodable(name: str, encoding: str, lines_before: int, block: bytes) -> FormatError:
    """Describe a block that is not valid text.

    Parameters
    ----------
    name
        The file's name.
    encoding
        The encoding that was expected.
    lines_before
        The lines in the file before this block.
    block
        The block.

    Returns
    -------
    FormatError
        An error that names the line.
    """
    try:
        block.decode()
        offset = block.find(b"\0")
    except UnicodeDecodeError as error:
        offset = error.start
    line = lines_before + len((block[:offset] + b".").splitlines())
    return FormatError(
        f"{name}, line {line}: this is not {encoding} text. "
        "Name its encoding with encoding= (--encoding), such as 'cp1252' or 'utf-16'."
    )
