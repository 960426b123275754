"""Finding phrases such as new_york, and joining their words."""

from .frozen import FrozenPhrases
from .learning import Phrases
from .scoring import ENGLISH_CONNECTOR_WORDS, npmi_scorer, original_scorer

Phraser = FrozenPhrases

__all__ = ["ENGLISH_CONNECTOR_WORDS", "FrozenPhrases", "Phraser", "Phrases", "npmi_scorer", "original_scorer"]
