"""What each character is to the tokeniser, under each version of its rules.

Saved models rely on their version, so a change to what any text gives needs a new one. Version 2 adds to version 1 the
folding of decorations, and the clusters of four scripts that have no spaces.
"""

import re
import unicodedata

from .._native.text.words import FOLLOWS, KIND_SHIFT, LEADS, UNSURE, Kind

ONE_CHARACTER_WORDS = ("CJK UNIFIED", "CJK COMPATIBILITY", "HIRAGANA", "IDEOGRAPHIC", "HENTAIGANA")
BREAKS = "\n\r\f"

CLUSTERED = ("THAI", "LAO ", "KHMER", "MYANMAR")
LEADING = (
    "เแโใไເແໂໃໄ\u17d2\u1039"  # Vowels that are written before their consonant, and signs that stack two consonants.
)
FOLLOWING = "ะาำๅະາຳຽ"  # Vowels that Unicode counts as letters, though they cannot start a syllable.

# Strokes that stretch a word in Arabic, N'Ko and Mongolian, and the marks for chanting Hebrew.
ORNAMENTS = "\u0640\u07fa\u180a\u05bd" + "".join(map(chr, range(0x591, 0x5B0)))
# After NFC, the mark of a letter such as ѓ, ќ or ѝ is part of it. Two letters of Montenegrin have no such form.
STRESS = "(?<=[\u0400-\u052f])(?<![\u0441\u0437\u0421\u0417])[\u0300\u0301\u030f\u0311]+"
EXTRA_DOT = "(?<=i)\u0307"  # Unicode's lower case of İ is i with a second dot.
DECORATION = re.compile(f"{STRESS}|{EXTRA_DOT}")
# These are ligatures, Arabic letters in their joined shapes, and letters of full or half width.
SHAPES = {
    code: plain
    for code in (*range(0xFB00, 0xFB18), *range(0xFB50, 0xFDFC), *range(0xFE80, 0xFEFD), *range(0xFF10, 0xFFA0))
    if chr(code).isalnum() and {" ", "\u0640"}.isdisjoint(plain := unicodedata.normalize("NFKC", chr(code)))
}
HALF_WIDTH_MARKS = "\uff9e\uff9f"  # Unicode counts these as letters, but their plain forms are marks.
FOLDABLE = re.compile("[\u0300-\u0311\ufb00-\uff9f]")


def _kind(character: str, version: int) -> Kind:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in BREAKS:
        return Kind.BREAK
    if character in "_\u200c\u200d":
        return Kind.JOINER
    if (category == "Cf" and character != "\u200b") or "VARIATION SELECTOR" in name:
        return Kind.IGNORED
    if version > 1 and character in ORNAMENTS:
        return Kind.IGNORED
    if category in ("Mn", "Mc") or (version > 1 and character in HALF_WIDTH_MARKS):
        return Kind.MARK
    if category[0] != "L" and category not in ("Nd", "Nl"):
        return Kind.GAP
    if version > 1 and category[0] == "L" and name.startswith(CLUSTERED):
        return Kind.CLUSTER
    return (
        Kind.KATAKANA if "KATAKANA" in name else Kind.IDEOGRAPH if name.startswith(ONE_CHARACTER_WORDS) else Kind.LETTER
    )


def describe(code: int, version: int) -> int:
    """Make a character's entry in the native table: its lower case, its kind, and whether Python must check it."""
    character = chr(code)
    kind, lower = _kind(character, version), "i" if character == "İ" and version > 1 else character.lower()
    contextual = len(lower) > 1 or character == "Σ"
    composes = kind == Kind.MARK or 0x1160 <= code <= 0x11FF or not unicodedata.is_normalized("NFC", character + lower)
    unsure = contextual or composes or (version > 1 and code in SHAPES)
    flags = UNSURE * unsure | LEADS * (character in LEADING) | FOLLOWS * (character in FOLLOWING)
    return (code if contextual else ord(lower)) | kind << KIND_SHIFT | flags


def _folded(word: str) -> str:
    return unicodedata.normalize("NFC", DECORATION.sub("", unicodedata.normalize("NFC", word.translate(SHAPES))))


def normal_form(words: str, lower: bool, version: int) -> str:
    """Finish the words that the native table cannot. Each has a space after it, and none is lost or split."""
    words = unicodedata.normalize("NFC", words.lower() if lower else words)
    parts: list[str] = []
    done = 0
    # Few words need folding, and in a script with many marks a second pass over the others would be slow.
    while version > 1 and (found := FOLDABLE.search(words, done)):
        start, stop = words.rfind(" ", 0, found.start()) + 1, words.index(" ", found.start())
        parts += words[done:start], _folded(words[start:stop])
        done = stop
    return "".join([*parts, words[done:]])
