from collections.abc import Sequence

from ...support.hints import Array
from .records import Documents, Inputs, Objective, Order, Shape, Sharing, Window

STEP_INPUTS: int
STEP_OUTPUTS: int

class Trainer:
    def __init__(
        self,
        size: int,
        inputs: Inputs,
        objective: Objective,
        window: Window,
        sharing: Sharing = ...,
        documents: Documents | None = None,
        order: Order = ...,
    ) -> None: ...
    def halt(self) -> None: ...
    def train(
        self,
        ids: Array,
        lookup: Array,
        start: int,
        stop: int,
        seed: int,
        alpha: float,
        final_alpha: float,
        shape: Shape,
    ) -> tuple[int, int, float, float]: ...
    def infer(
        self,
        ids: Array,
        lookup: Array,
        first: int,
        stop: int,
        seed: int,
        epochs: int,
        alpha: float,
        final_alpha: float,
        shape: Shape,
    ) -> None: ...
    def draw_noise(self, words: Array, seed: int, shape: Shape) -> None: ...
    def visited(self, ids: Array, start: int, stop: int, seed: int) -> list[tuple[int, int]]: ...
    def step(self, input_rows: Sequence[int], output_rows: Sequence[int], weights: Array, alpha: float) -> float: ...

class Search:
    def __init__(
        self, queries: Array, topn: int, starts: Array, skipped: Array, allowed: Array | None = None, raw: bool = False
    ) -> None: ...
    def scan(self, matrix: Array, first: int) -> None: ...
    def shortlist(self, matrix: Array, first: int, bands: Array | None, lengths: Array | None) -> None: ...
    def scan_products(self, terms: Array, picks: Array, first: int, count: int) -> None: ...
    def results(self) -> tuple[Array, Array]: ...

def fill_cosines(matrix: Array, query: Array, out: Array, raw: bool = False) -> None: ...
def band_shape(size: int) -> tuple[int, int]: ...
def fill_bands(matrix: Array, bands: Array, lengths: Array) -> None: ...
def fill_sums(matrix: Array, starts: Array, rows: Array, weights: Array | None, mean: bool, out: Array) -> None: ...
def fit_tiles(
    weights: Array, biases: Array, size: int, cells: Array, tiles: Array, blocks: int, alpha: float
) -> float: ...
