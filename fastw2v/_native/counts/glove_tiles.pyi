from ...support.hints import Array

CELL_BYTES: int

def tile_rows(
    starts: Array, columns: Array, counts: Array, block: int, blocks: int, x_max: float, power: float, seed: int
) -> tuple[Array, Array]: ...
