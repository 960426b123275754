"""Reading analogy questions, and word pairs that people rated for similarity."""

import math
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from ..corpus.blocks import text_blocks, undecodable
from ..support.errors import FormatError
from ..support.files import Reader, name_of
from ..support.hints import Source


def read_lines(source: Source, encoding: str) -> Iterator[tuple[int, str]]:
    """The numbered lines that are neither blank nor comments."""
    with Reader(source) as reader:
        data = b"".join(text_blocks(reader, encoding))
    try:
        lines = [line.decode("utf-8-sig").strip() for line in data.splitlines()]
    except UnicodeDecodeError:
        raise undecodable(reader.name, encoding, 0, data) from None
    return ((number, line) for number, line in enumerate(lines, 1) if line and not line.startswith("#"))


def _report_skipped(source: Source, numbers: list[int], expected: str, any_read: bool) -> None:
    if not any_read:
        raise FormatError(f"{name_of(source)}: no line holds {expected}")
    if numbers:
        where = f"{name_of(source)}, line {numbers[0]}"
        warnings.warn(f"{where}: expected {expected}. Lines skipped: {len(numbers)}", stacklevel=4)


def read_analogies(source: Source, encoding: str, fold: Callable[[str], str]) -> list[tuple[str, list[Any]]]:
    sections: list[tuple[str, list[Any]]] = []
    skipped = []
    for number, line in read_lines(source, encoding):
        if line.startswith(": "):
            sections.append((line[2:].strip(), []))
        elif not sections:
            raise FormatError(f"{name_of(source)}, line {number}: a ': section name' line must come first")
        elif len(words := fold(line).split()) == 4:
            sections[-1][1].append(tuple(words))
        else:
            skipped.append(number)
    _report_skipped(source, skipped, "four words", any(questions for _, questions in sections))
    return sections


def read_pairs(source: Source, delimiter: str, encoding: str) -> list[tuple[str, str, float]]:
    pairs, skipped = [], []
    for place, (number, line) in enumerate(read_lines(source, encoding)):
        try:
            a, b, score = (field.strip() for field in line.split(delimiter))
            if not (a and b and math.isfinite(float(score))):
                raise ValueError(score)
            pairs.append((a, b, float(score)))
        except ValueError:
            if place or line[-1].isdigit():  # the first line may name the columns
                skipped.append(number)
    _report_skipped(source, skipped, f"two words and a score, with {delimiter!r} between them", bool(pairs))
    return pairs
