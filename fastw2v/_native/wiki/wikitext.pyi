from ...support.hints import Array

class Templates:
    def __init__(self, patterns: dict[bytes, bytes]) -> None: ...

def plain_texts(
    data: bytes, spans: Array, file_names: bytes, category_names: bytes, kept: Templates | None = None
) -> list[bytes | None]: ...
