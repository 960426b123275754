"""Choosing the file to load among those of a folder, an archive or a repository."""

import posixpath
import re

from ..support.archives import is_archive
from ..support.errors import FormatError
from .exports import FILES

# What comes with published vectors, and holds none. gensim's arrays are read through the file that they belong to.
PAPERWORK = re.compile(
    r"(^|/)(\.[^./]|__MACOSX/|__pycache__/|(_SUCCESS|(read_?me|licen[cs]e|copying|notice|citation)(\.[\w.]+)?)$)"
    r"|\.(md|rst|json|ya?ml|pbtxt|py|ipynb|sh|html?|pdf|png|jpe?g|svg|log|md5|sha256|np[yz])$",
    re.IGNORECASE,
)
MODEL2VEC, TOKENIZER, CONFIG = FILES["model2vec"]


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names[:20])) + (f" and {len(names) - 20} more" if len(names) > 20 else "")


def is_named(name: str, member: str | None) -> bool:
    """Whether `member` is this file's path, or the end of that path."""
    return member is not None and f"/{name}".endswith(f"/{member}")


def choose(names: list[str], member: str | None, container: str) -> list[str]:
    """Give the file to load, and after it the files that it needs beside it."""
    usable = [name for name in names if not PAPERWORK.search(name)]
    if any(is_named(name, MODEL2VEC) for name in usable):  # Such a folder holds other files of the tokeniser too.
        usable = [name for name in usable if not name.endswith(("vocab.txt", ".onnx"))]
    chosen = usable if member is None else [name for name in names if is_named(name, member)]
    if member in chosen:
        chosen = [member]
    elif not chosen and len(usable) == 1 and is_archive(usable[0]):  # The member may lie in there.
        chosen = usable
    if len(chosen) > 1:
        raise FormatError(f"{container} holds several files. Choose one with member= (--member): {_listed(chosen)}.")
    if not chosen:
        wanted = "file of vectors" if member is None else f"member {member!r}"
        raise FormatError(f"{container} has no {wanted}. It holds {_listed(usable or names) or 'nothing'}.")
    main = chosen[0]
    if is_named(main, MODEL2VEC):
        beside = [posixpath.join(posixpath.dirname(main), name) for name in (TOKENIZER, CONFIG)]
        return [main, *(name for name in beside if name in names)]
    return [main, *(name for name in names if re.fullmatch(re.escape(main) + r"\.[\w.]+\.np[yz]", name))]
