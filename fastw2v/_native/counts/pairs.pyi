from ...support.hints import Array

class Stretch:
    starts: Array
    def __init__(
        self, ids: Array, lookup: Array, start: int, stop: int, words: int, left: int, right: int, seed: int
    ) -> None: ...
    def count(self, first: int, stop: int, weights: Array, room: int) -> tuple[Array, Array, Array]: ...
