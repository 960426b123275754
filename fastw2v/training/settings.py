"""The settings of Word2Vec, FastText and Doc2Vec."""

from dataclasses import dataclass
from typing import Any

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
    def output_size(self) -> int:
        """The number of dimensions of an output row."""
        return self.vector_size * (self.tag_places + sum(self.reach) if self.tag_places else 1)

    @property
    def tag_places(self) -> int:
        """How many tags are laid side by side with the words of a window. It is 0 if rows are not concatenated."""
        return 0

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
            raise ValueError("n-grams and features rule out softmax=True: use negative sampling or hs=1")
        if self.softmax and words > limits.MOST_SOFTMAX_WORDS:
            raise ValueError(
                f"softmax=True scores every word at every step, and takes up to {limits.MOST_SOFTMAX_WORDS:,} words, "
                f"not {words:,}. Use negative sampling (negative=5) or hs=1, or set max_final_vocab."
            )

    def require_word_contexts(self) -> None:
        if self.tag_places or not any(self.reach):
            raise RuntimeError(
                "this model does not predict from words alone: train with dbow_words=1, or dm=1 without dm_concat"
            )

    def matrix_bytes(self, words: int, bucket: int | None) -> dict[str, int]:
        """The size of each matrix, under gensim's names. `bucket` is None for a model without n-grams."""
        rows = {"vectors": words, "syn1neg": words * self.has_word_outputs, "syn1": words * self.hs}
        rows |= {} if bucket is None else {"vectors_vocab": words, "vectors_ngrams": bucket}
        sizes = {name: self.output_size if name.startswith("syn1") else self.vector_size for name in rows}
        return {name: 4 * count * padded_width(sizes[name]) for name, count in rows.items() if count}

    def require_room(self, words: int, bucket: int | None) -> None:
        self.check_objectives(words, bucket is not None)
        what = f"{words:,} words {f'and {bucket:,} buckets ' if bucket else ''}by {self.vector_size:,} dimensions"
        advice = f"Raise min_count, set max_final_vocab, or lower {'bucket or ' if bucket else ''}vector_size."
        require_memory(sum(self.matrix_bytes(words, bucket).values()), f"the matrices of {what}", advice)


@dataclass(frozen=True, kw_only=True)
class DocumentSettings(Settings):
    """`Doc2Vec`'s docstring explains the further ones. As in gensim, `sg` stands for PV-DBOW."""

    dbow_words: int = 0
    dm_concat: int = 0
    dm_tag_count: int = 1

    def _checked(self, name: str, value: Any) -> Any:
        # The tags predict the words even where the window is empty.
        return 0 if name == "window" and value == 0 else super()._checked(name, value)

    @property
    def reach(self) -> tuple[int, int]:
        return (0, 0) if self.sg and not self.dbow_words else super().reach

    @property
    def tag_places(self) -> int:
        return self.dm_tag_count if self.dm_concat and not self.sg else 0

    def check_objectives(self, words: int, subwords: bool) -> None:
        super().check_objectives(words, subwords)
        if self.reread:
            raise ValueError("Doc2Vec has no reread=True, since its documents must stay the same")
        if self.output_size > limits.WIDEST_CONCATENATION:
            raise ValueError(
                f"dm_concat=1 lays a whole window side by side, in up to {limits.WIDEST_CONCATENATION:,} dimensions: "
                "lower window or vector_size"
            )
