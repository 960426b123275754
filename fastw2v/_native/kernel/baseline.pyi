from collections.abc import Sequence

from ...support.hints import Array

class Trainer:
    def __init__(
        self,
        *,
        inputs: Array,
        outputs: Array | None,
        nodes: Array | None,
        locks: Array | None,
        noise: Array | None,
        links: Array | None,
        size: int,
        left: int,
        right: int,
        shrink: bool,
        skipgram: bool,
        mean: bool,
        softmax: bool,
        negative: int,
        ring: int,
        reuse: int,
        bag_starts: Array | None = None,
        bags: Array | None = None,
        copied: Sequence[range] = ...,
        share: float = 1,
        exchange_every: int = ...,
    ) -> None: ...
    def halt(self) -> None: ...
    def train(
        self, ids: Array, lookup: Array, start: int, stop: int, seed: int, alpha: float, final_alpha: float, tile: int
    ) -> tuple[int, int, float, float]: ...
    def draw_noise(self, words: Array, seed: int) -> None: ...
    def step(self, input_rows: Sequence[int], output_rows: Sequence[int], labels: int, alpha: float) -> float: ...

class Search:
    def __init__(self, queries: Array, topn: int, skipped: Array, banned: Array | None) -> None: ...
    def scan(self, matrix: Array, first: int) -> None: ...
    def shortlist(self, matrix: Array, first: int, panels: Array | None) -> None: ...
    def scan_products(self, terms: Array, picks: Array, first: int, count: int) -> None: ...
    def results(self) -> tuple[Array, Array]: ...

def fill_cosines(matrix: Array, query: Array, out: Array) -> None: ...
def panel_shape(size: int) -> tuple[int, int]: ...
def fill_panels(matrix: Array, panels: Array, first: int, last: int) -> None: ...
def fill_sums(matrix: Array, starts: Array, rows: Array, weights: Array | None, mean: bool, out: Array) -> None: ...
def fit_tiles(
    weights: Array, biases: Array, size: int, cells: Array, tiles: Array, blocks: int, alpha: float
) -> float: ...
