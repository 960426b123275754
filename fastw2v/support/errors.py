"""The errors that callers may want to tell apart."""


class FormatError(ValueError):
    """A file does not hold what it should. The message names the file."""


class CutShortError(FormatError, EOFError):
    """A vector file ends too soon. gensim's users catch that as EOFError."""


class DivergenceError(ValueError):
    """Training blew up, so the model's weights are useless."""


class KeyTypeError(KeyError, TypeError):
    """A key has a type under which it could be taken for another key, or could never be found."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the sentence in quotes.


def refuse_diverged(diverged: bool) -> None:
    """Every writer calls this, so that useless weights never replace a good file."""
    if diverged:
        raise DivergenceError("training diverged, so these weights are useless and are not saved: lower alpha")
