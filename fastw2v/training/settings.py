"""The settings of Word2Vec and FastText."""

from dataclasses import dataclass

from ..support import limits
from ..support.checks import CommonSettings, reach
from ..support.machine import require_memory
from ..support.rows import padded_width


@dataclass(frozen=True, kw_only=True)
class Settings(CommonSettings):
    """`Word2Vec`'s docstring explains each. Users change them one at a time, so pairs are checked only on use."""

    alpha: float = 0.025
    window: int | tuple[int, int] | None = 5
    max_vocab_size: int | None = None
    sample: float = 1e-3
    min_alpha: float = 0.0001
    sg: int = 0
    hs: int = 0
    negative: int = 5
    ns_exponent: float = 0.75
    cbow_mean: int = 1
    epochs: int = 5
    null_word: int = 0
    sorted_vocab: int = 1
    batch_words: int = 10_000
    compute_loss: bool = False
    shrink_windows: bool = True
    per_pair: bool = False
    softmax: bool = False
    reread: bool = False
    shuffle: bool = True
    output_start: float = 0.3

    @property
    def reach(self) -> tuple[int, int]:
        """How far the context runs to the left and to the right of the predicted word."""
        return reach(self.window)

    @property
    def has_word_outputs(self) -> bool:
        """Whether an objective trains E'."""
        return bool(self.negative or self.softmax)

    def check_objectives(self, words: int, subwords: bool) -> None:
        if self.softmax and self.hs:
            raise ValueError("softmax=True and hs=1 are two ways to do one job: choose one")
        if not (self.has_word_outputs or self.hs):
            raise ValueError("negative=0 and hs=0 leave nothing to train: set negative above 0, or hs=1")
        if self.softmax and subwords:
            raise ValueError("FastText has no softmax=True: use negative sampling or hs=1")
        if self.softmax and words > limits.MOST_SOFTMAX_WORDS:
            raise ValueError(
                f"softmax=True scores every word at every step, and takes up to {limits.MOST_SOFTMAX_WORDS:,} words, "
                f"not {words:,}. Use negative sampling (negative=5) or hs=1, or set max_final_vocab."
            )

    def matrix_bytes(self, words: int, bucket: int | None) -> dict[str, int]:
        """The size of each matrix, under gensim's names. `bucket` is None for a model without n-grams."""
        rows = {"vectors": words, "syn1neg": words * self.has_word_outputs, "syn1": words * self.hs}
        rows |= {} if bucket is None else {"vectors_vocab": words, "vectors_ngrams": bucket}
        return {name: 4 * count * padded_width(self.vector_size) for name, count in rows.items() if count}

    def require_room(self, words: int, bucket: int | None) -> None:
        self.check_objectives(words, bucket is not None)
        what = f"{words:,} words {f'and {bucket:,} buckets ' if bucket else ''}by {self.vector_size:,} dimensions"
        advice = f"Raise min_count, set max_final_vocab, or lower {'bucket or ' if bucket else ''}vector_size."
        require_memory(sum(self.matrix_bytes(words, bucket).values()), f"the matrices of {what}", advice)
