"""Splitting new text as a model's corpus was split."""

from collections.abc import Callable, Iterable
from typing import Any

from .corpus.tokenizer import Tokenizer
from .phrases.joining import Rules


def tokens_of(text: str, preprocessing: dict[str, Any], segmenter: Callable[[str], Iterable[str]] | None) -> list[str]:
    """Without a segmenter, text for a model that had one must come with spaces between its words."""
    if settings := preprocessing.get("tokenizer"):
        segmenter = segmenter or (str.split if settings["segmenter"] else None)
        tokens = Tokenizer(**settings | {"segmenter": segmenter})(text)
    else:
        tokens = text.split()
    for level in preprocessing.get("phrases", ()):
        present = set(tokens)
        rules = Rules.from_settings(level | {"rules": [rule for rule in level["rules"] if rule[0] in present]})
        tokens = rules.joiner.join_words(tokens, rules.names)
    return tokens
