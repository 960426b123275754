"""Raw text to words."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._native.text.words import VERSIONS, split_words
from ..support.pickling import reduce_portably
from .characters import BREAKS, describe, normal_form


@dataclass(frozen=True)
class Tokenizer:
    """Words are runs of letters, digits and combining marks, in NFC.

    What only decorates a word, such as a Cyrillic stress mark, is dropped. Each Chinese character and each hiragana is
    a word, and so is a run of katakana or a cluster of Thai, Lao, Khmer or Burmese, unless a `segmenter` such as
    `jieba.lcut` splits each line first.

    Parameters
    ----------
    lower
        Whether to put words in lower case.
    segmenter
        Splits a line of a language without spaces into words, as ``jieba.lcut`` does.
    min_len
        The fewest characters in a word that is kept.
    max_len
        The most characters in a word that is kept. None keeps all.
    version
        The version of the rules, which a model keeps. Version 1 drops no decorations and finds no clusters.

    Raises
    ------
    ValueError
        If there is no such version.
    """

    lower: bool = True
    segmenter: Callable[[str], Iterable[str]] | None = None
    min_len: int = 1
    max_len: int | None = None
    version: int = int(VERSIONS)

    __reduce__ = reduce_portably

    def __post_init__(self) -> None:
        if self.version not in range(1, VERSIONS + 1):
            raise ValueError(
                f"the tokeniser's rules have versions 1 to {VERSIONS:d}, not {self.version!r}. "
                "A model that uses later ones needs a later fastw2v"
            )

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"version": 1} | state)

    @classmethod
    def from_settings(cls, settings: dict[str, Any], segmenter: Callable[[str], Iterable[str]] | None = None) -> Self:
        """Rebuild the tokeniser that a model was trained with.

        Parameters
        ----------
        settings
            What `settings` returned, in this release or an earlier one.
        segmenter
            The segmenter, which settings cannot hold. If there was one and none is given, white space stands in for it.

        Returns
        -------
        Tokenizer
            It follows the rules of that time.

        Raises
        ------
        ValueError
            If the settings come from a later release, with rules that this one lacks.
        """
        segmenter = segmenter or (str.split if settings["segmenter"] else None)
        arguments: dict[str, Any] = {"version": 1, **settings, "segmenter": segmenter}
        return cls(**arguments)

    def spaced(self, text: bytes) -> bytes:
        """Split much text at once.

        Parameters
        ----------
        text
            UTF-8.

        Returns
        -------
        bytes
            Its words between spaces, line for line.

        Raises
        ------
        UnicodeDecodeError
            If it is not UTF-8.
        """
        if segmenter := self.segmenter:
            lines = unicodedata.normalize("NFC", text.decode())
            if segmenter is not str.split:  # White space ends a word anyway.
                lines = re.sub(f"[^{BREAKS}]+", lambda line: " ".join(segmenter(line[0])), lines)
            text = lines.encode()
        least, most = self.min_len, self.max_len or sys.maxsize
        result = split_words(text, describe, self.version, self.lower, not segmenter, least, most)
        if result is None:
            raise UnicodeDecodeError("utf-8", b"", 0, 0, "the text is not UTF-8")
        words, unsure, places = result
        normal = normal_form(unsure.decode(), self.lower, self.version).encode()
        limited = self.version > 1 and (least > 1 or self.max_len)
        if normal == unsure and not limited:
            return words
        # Put the normal form in the place of each use of a word that has changed.
        old, new = unsure.split(), normal.split()
        if limited:
            new = [word if least <= len(word.decode()) <= most else b"" for word in new]
        parts: list[bytes] = []
        done = 0
        for start, word in places[np.array([a != b for a, b in zip(old, new)], bool)[places[:, 1]]].tolist():
            parts += words[done:start], new[word]
            done = start + len(old[word])
            if not new[word]:  # Its space goes with it. A last word leaves one, or two line ends might become a CRLF.
                parts[-1], done = (b"", done + 1) if words[done : done + 1] == b" " else (b" ", done)
        return b"".join([*parts, words[done:]])

    def __call__(self, text: str) -> list[str]:
        """Split a text.

        Parameters
        ----------
        text
            Raw text.

        Returns
        -------
        list[str]
            Its words.
        """
        return self.spaced(text.encode(errors="replace")).decode().split()

    def settings(self) -> dict[str, Any]:
        """Describe this tokeniser for a model to save.

        Returns
        -------
        dict[str, Any]
            The arguments. A segmenter is code, so only its name is kept. Version 1 goes without saying.
        """
        name = getattr(self.segmenter, "__qualname__", "a callable") if self.segmenter else None
        settings = {"lower": self.lower, "segmenter": name, "min_len": self.min_len, "max_len": self.max_len}
        return settings | ({"version": self.version} if self.version > 1 else {})


def check_same_rules(model: dict[str, Any], corpus: dict[str, Any]) -> None:
    """Refuse to train a model on text that another version of the rules has split. Both are `preprocessing`."""
    if "tokenizer" in model and "tokenizer" in corpus:
        ours, theirs = (each["tokenizer"].get("version", 1) for each in (model, corpus))
        if ours != theirs:
            raise ValueError(
                f"the model's words follow version {ours} of the tokeniser's rules and this corpus version {theirs}, "
                f"so one word could get two keys: pass tokenize=Tokenizer(version={ours}) to the corpus, "
                f"or tokenizer_version={ours} to WikiCorpus"
            )


def tokenize(text: str, lower: bool = True, segmenter: Callable[[str], Iterable[str]] | None = None) -> list[str]:
    """Split a text as `Tokenizer` does.

    Parameters
    ----------
    text
        Raw text.
    lower
        Whether to put words in lower case.
    segmenter
        Splits a line of a language without spaces into words, as ``jieba.lcut`` does.

    Returns
    -------
    list[str]
        Its words.
    """
    return Tokenizer(lower, segmenter)(text)


def simple_preprocess(doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15) -> list[str]:
    """Split a text as gensim does. That drops digits and cuts words at combining marks, so prefer `tokenize`.

    Parameters
    ----------
    doc
        Raw text, or UTF-8 whose invalid bytes are dropped.
    deacc
        Whether to remove accents.
    min_len
        The fewest characters in a word that is kept.
    max_len
        The most characters in a word that is kept.

    Returns
    -------
    list[str]
        Its words, in lower case.
    """
    text = (doc if isinstance(doc, str) else doc.decode(errors="ignore")).lower()
    if deacc:
        bare = (c for c in unicodedata.normalize("NFD", text) if unicodedata.category(c) != "Mn")
        text = unicodedata.normalize("NFC", "".join(bare))
    return [word for word in re.findall(r"[^\W\d]+", text) if min_len <= len(word) <= max_len and word[0] != "_"]
