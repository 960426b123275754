"""The tokeniser's rules in the terms of Hugging Face's tokenizer.json, whose patterns are Oniguruma's."""

from typing import Any

from .characters import EXTRA_DOT, FOLLOWING, LEADING, ORNAMENTS, SHAPES, STRESS
from .tokenizer import Tokenizer

CLUSTERED = r"[\p{L}&&[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
FINAL = rf"{CLUSTERED}(?=\x{{1037}}?[\x{{1039}}\x{{103a}}])"  # This Burmese consonant has no vowel.
CLUSTER = rf"{CLUSTERED}(?:\p{{M}}|[{FOLLOWING}]|(?<=[{LEADING}]){CLUSTERED}|{FINAL})*"
INVISIBLE = r"[\p{Cf}&&[^\x{200b}-\x{200d}]]|[\x{fe00}-\x{fe0f}\x{e0100}-\x{e01ef}]"


def _word(version: int, split_scripts: bool) -> str:
    apart = r"\p{Han}\p{Hiragana}\p{Katakana}ー" + CLUSTERED * (version > 1)
    letters = rf"[\p{{L}}\p{{Nd}}\p{{Nl}}\p{{M}}{f'&&[^{apart}]' * split_scripts}]+"
    scripts = [r"[\p{Han}\p{Hiragana}]\p{M}*", r"[\p{Katakana}ー]+", *[CLUSTER] * (version > 1)]
    return "|".join([*scripts * split_scripts, rf"{letters}(?:[_\x{{200c}}\x{{200d}}]+{letters})*"])


def _replace(pattern: str, content: str = "") -> dict[str, Any]:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}


def splitting_steps(settings: dict[str, Any] | None) -> dict[str, Any]:
    """The `normalizer` and the `pre_tokenizer` for a tokeniser's settings. Without any, white space splits."""
    if not settings:
        return {"normalizer": None, "pre_tokenizer": {"type": "WhitespaceSplit"}}
    tokenizer = Tokenizer.from_settings(settings)
    folds = tokenizer.version > 1
    steps = [_replace(INVISIBLE + f"|[{ORNAMENTS}]" * folds)]
    if tokenizer.lower:
        steps += _replace(r"(?<=\p{L})Σ(?!\p{L})", "ς"), {"type": "Lowercase"}
    if folds:
        # Each shape needs a step of its own, and NFKC would change too much else. So only the Latin ones are folded.
        latin = {chr(code): plain for code, plain in SHAPES.items() if plain.isascii()}
        steps += [_replace(old, new) for old, new in latin.items() if not (tokenizer.lower and old.isupper())]
        steps += {"type": "NFC"}, _replace(f"{STRESS}|{EXTRA_DOT}")
    word = {"Regex": _word(tokenizer.version, not tokenizer.segmenter)}
    return {
        "normalizer": {"type": "Sequence", "normalizers": [*steps, {"type": "NFC"}]},
        "pre_tokenizer": {"type": "Split", "pattern": word, "behavior": "Removed", "invert": True},
    }
