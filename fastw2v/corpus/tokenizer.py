"""Raw text to words."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._native.text.words import KIND_SHIFT, UNSURE, Kind, split_words
from ..support.pickling import reduce_portably

ONE_CHARACTER_WORDS = ("CJK UNIFIED", "CJK COMPATIBILITY", "HIRAGANA", "IDEOGRAPHIC", "HENTAIGANA")
BREAKS = "\n\r\f"


def _kind(character: str) -> Kind:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in BREAKS:
        return Kind.BREAK
    if character in "_\u200c\u200d":
        return Kind.JOINER
    if (category == "Cf" and character != "\u200b") or "VARIATION SELECTOR" in name:
        return Kind.IGNORED
    if category in ("Mn", "Mc"):
        return Kind.MARK
    if category[0] != "L" and category not in ("Nd", "Nl"):
        return Kind.GAP
    return (
        Kind.KATAKANA if "KATAKANA" in name else Kind.IDEOGRAPH if name.startswith(ONE_CHARACTER_WORDS) else Kind.LETTER
    )


def _describe(code: int) -> int:
    """Make a character's entry in the native table: its lower case, its kind, and whether Python must check it."""
    character = chr(code)
    kind, lower = _kind(character), character.lower()
    contextual = len(lower) > 1 or character == "Σ"
    composes = kind == Kind.MARK or 0x1160 <= code <= 0x11FF or not unicodedata.is_normalized("NFC", character + lower)
    return (code if contextual else ord(lower)) | kind << KIND_SHIFT | UNSURE * (contextual or composes)


@dataclass(frozen=True)
class Tokenizer:
    """Words are runs of letters, digits and combining marks, in NFC.

    Each Chinese character and each hiragana is a word, and so is a run of katakana, unless a `segmenter`
    such as `jieba.lcut` splits each line first.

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
    """

    lower: bool = True
    segmenter: Callable[[str], Iterable[str]] | None = None
    min_len: int = 1
    max_len: int | None = None

    __reduce__ = reduce_portably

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
            text = re.sub(f"[^{BREAKS}]+", lambda line: " ".join(segmenter(line[0])), lines).encode()
        result = split_words(text, _describe, self.lower, not segmenter, self.min_len, self.max_len or sys.maxsize)
        if result is None:
            raise UnicodeDecodeError("utf-8", b"", 0, 0, "the text is not UTF-8")
        words, unsure, places = result
        distinct = unsure.decode()
        normal = unicodedata.normalize("NFC", distinct.lower() if self.lower else distinct).encode()
        if normal == unsure:
            return words
        # Put the normal form in the place of each use of a word that has changed.
        old, new = unsure.split(), normal.split()
        parts: list[bytes] = []
        done = 0
        for start, word in places[np.array([a != b for a, b in zip(old, new)])[places[:, 1]]].tolist():
            parts += words[done:start], new[word]
            done = start + len(old[word])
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
            The arguments. A segmenter is code, so only its name is kept.
        """
        name = getattr(self.segmenter, "__qualname__", "a callable") if self.segmenter else None
        return {"lower": self.lower, "segmenter": name, "min_len": self.min_len, "max_len": self.max_len}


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
