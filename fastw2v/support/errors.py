"""The errors that callers may want to tell apart."""


class FormatError(ValueError):
    """A file does not hold what it should. The message names the file."""


class CutShortError(FormatError, EOFError):
    """A vector file ends too soon. gensim's users catch that as EOFError."""


class DivergenceError(ValueError):
    """Training blew up, so the model's weights are useless."""
