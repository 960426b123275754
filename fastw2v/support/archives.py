"""The files in a zip or a tar, read in place. Nothing is unpacked under a name that the archive gives."""

import re
from collections.abc import Generator
from contextlib import closing
from functools import partial
from typing import Any

from . import tuning
from .errors import FormatError
from .files import Member, Reader, check_expansion
from .hints import File
from .paths import COMPRESSED, name_of

__all__ = ["Member", "is_archive", "members"]

ARCHIVE = re.compile(rf"\.(zip|tgz|tbz2|txz|tar({'|'.join(map(re.escape, COMPRESSED))})?)$", re.IGNORECASE)


def is_archive(file: File) -> bool:
    """Whether a file has the name of a zip or a tar, compressed or not."""
    return bool(ARCHIVE.search(name_of(file)))


def _is_hidden(name: str) -> bool:
    return any(part == "__MACOSX" or re.match(r"\.+[^.]", part) for part in re.split(r"[/\\]", name))


def _zip_members(reader: Reader) -> Generator[Member]:
    import zipfile

    with reader.seekable() as file, zipfile.ZipFile(file) as archive:
        entries = sorted(archive.infolist(), key=lambda entry: entry.filename.split("/"))
        size = file.seek(0, 2)
        check_expansion(reader.name, sum(entry.file_size for entry in entries), size)
        # zipfile may stop early in a damaged list of members, so their number is checked against the last record.
        file.seek(max(size - len(archive.comment) - 22, 0))
        end = file.read(12)
        if end.startswith(b"PK\5\6") and int.from_bytes(end[10:], "little") not in (len(entries) & 0xFFFF, 0xFFFF):
            raise zipfile.BadZipFile("some members are missing from its list")
        for entry in entries:
            is_link = entry.external_attr >> 28 == 0o12
            if not (entry.filename.endswith(("/", "\\")) or is_link):
                yield Member(reader.name, entry.filename, entry.file_size, partial(archive.open, entry))


def _tar_members(reader: Reader) -> Generator[Member]:
    import tarfile

    class Checked(tarfile.TarInfo):
        """tarfile takes a cut or damaged header for the end of the archive, and would drop the rest in silence."""

        @classmethod
        def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
            try:
                return super().fromtarfile(archive)
            except tarfile.HeaderError as error:
                if type(error).__name__ == "EOFHeaderError":
                    raise
                raise tarfile.ReadError(str(error)) from None

    unpacked = 0
    with tarfile.open(fileobj=reader, mode="r|*", tarinfo=Checked) as archive:  # type: ignore[call-overload]
        while entry := archive.next():
            archive.members.clear()  # The list would grow with the archive.
            unpacked += entry.size
            check_expansion(reader.name, unpacked, reader.stored_size)
            if entry.isfile():
                name = entry.name.removeprefix("./")
                yield Member(reader.name, name, entry.size, partial(archive.extractfile, entry))
    while reader.read(tuning.FILE_BLOCK):  # The compression's checksum comes last.
        pass


def members(file: File) -> Generator[Member]:
    """Go through the regular files of a zip in order of name, or of a tar in its own order, but for hidden ones.

    A member can be passed to `Reader` until the next one is taken. A damaged archive raises FormatError.
    """
    import tarfile
    import zipfile

    with Reader(file) as reader:
        listing = _zip_members if reader.name.lower().endswith(".zip") else _tar_members
        try:
            with closing(listing(reader)) as found:
                for member in found:
                    if not _is_hidden(member.name):
                        with member:
                            yield member
        except (tarfile.TarError, zipfile.BadZipFile, EOFError, NotImplementedError, UnicodeError) as error:
            raise FormatError(f"{reader.name} is cut short or damaged, or is no archive: {error}") from error
