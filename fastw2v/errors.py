"""The errors that callers may want to tell apart."""


class FormatError(ValueError):
    """A file does not hold what it should. The message names the file."""


class DivergenceError(ValueError):
    """Training blew up, so the model's weights are useless."""
