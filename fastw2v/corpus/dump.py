"""A MediaWiki XML export as batches of pages.

An XML library checks and reads the structure. The wikitext, which is nearly all the bytes, is cut out
first and goes to native code, because the library would hold the GIL while it read that.
"""

import codecs
import html
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from ..support import limits, tuning
from ..support.errors import FormatError
from ..support.files import Reader

FILE_NAMES = ("File", "Image", "Media")
# These serve dumps without <siteinfo>, and aliases, which no dump lists. Other names are told by their links' shape.
CATEGORY_NAMES = (
    "Category",
    "Kategorie",
    "Catégorie",
    "Categoría",
    "Categoria",
    "Categorie",
    "Kategoria",
    "Kategori",
    "Категория",
    "Категорія",
    "カテゴリ",
    "分类",
    "分類",
    "분류",
    "تصنيف",
    "Thể loại",
)


class Batch(NamedTuple):
    """Some pages of a dump, not yet parsed.

    Attributes
    ----------
    name
        The dump's name, for messages.
    xml
        Whole ``<page>`` elements.
    file_names
        The wiki's names for the namespace of files, between spaces.
    category_names
        Its names for the namespace of categories.
    language
        Its language's code, or "" if the dump does not say.
    """

    name: str
    xml: bytes
    file_names: bytes
    category_names: bytes
    language: str


class Page(NamedTuple):
    """One page of a dump.

    Attributes
    ----------
    id
        Its number, as text.
    title
        Its title.
    namespace
        Its namespace's number, as text.
    element
        Its XML, without the wikitext.
    span
        Where its escaped wikitext starts and stops in the bytes that `pages_of` returns.
    """

    id: str
    title: str
    namespace: str
    element: ElementTree.Element
    span: tuple[int, int]


def damaged(name: str, why: object) -> FormatError:
    """Describe a damaged dump.

    Parameters
    ----------
    name
        The dump's name.
    why
        What is wrong.

    Returns
    -------
    FormatError
        The error to raise.
    """
    return FormatError(f"{name} is cut short or damaged: {why}")


def _parse(name: str, xml: bytes) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(b"<pages>" + xml + b"</pages>")
    except ElementTree.ParseError as error:
        raise damaged(name, str(error).partition(": line")[0]) from None


def _name_list(header: ElementTree.Element, key: int, known: tuple[str, ...]) -> bytes:
    local = [element.text for element in header.iter("namespace") if element.get("key") == str(key) and element.text]
    forms = {form for name in (*local, *known) for form in (name, name.lower(), name.upper())}
    return b" %s " % b" ".join({form.replace(" ", "_").encode().lower() for form in forms})


def looks_like_dump(start: bytes) -> re.Match[bytes] | None:
    """Find the root element of a MediaWiki export.

    Parameters
    ----------
    start
        The first bytes of a file.

    Returns
    -------
    re.Match[bytes] | None
        The match up to the end of that tag, or None if the file is something else.
    """
    return re.match(
        rb"(?:%s)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*<mediawiki\b[^>]*>" % codecs.BOM_UTF8, start, re.S
    )


def batches(reader: Reader) -> Iterator[Batch]:
    """Cut a dump between its pages.

    Parameters
    ----------
    reader
        The open input.

    Yields
    ------
    Batch
        The pages, in order.

    Raises
    ------
    FormatError
        If it is no dump, is cut short, or has a page that exceeds the limit.
    """
    name, rest = reader.name, reader.read(1 << 16)
    if not (root := looks_like_dump(rest)):
        raise FormatError(f"{name} is not a MediaWiki XML export in UTF-8: it starts with {rest[:30]!r}")
    rest, names = rest[root.end() :], None
    language = re.search(rb"""xml:lang=["']([a-z]+)""", root[0])
    while True:
        data = reader.read(tuning.DUMP_BATCH)
        rest += data
        if (cut := rest.rfind(b"</page>")) >= 0:
            xml, rest = rest[: cut + len(b"</page>")], rest[cut + len(b"</page>") :]
            if names is None:
                header = _parse(name, xml[: max(xml.find(b"<page>"), 0)])
                names = _name_list(header, 6, FILE_NAMES), _name_list(header, 14, CATEGORY_NAMES)
            yield Batch(name, xml, *names, language[1].decode() if language else "")
        if len(rest) > limits.LONGEST_PAGE:
            raise FormatError(
                f"{name} has a page of over {limits.LONGEST_PAGE >> 20} MB: use a dump without page histories"
            )
        if not data:
            break
    # A multistream file that is cut between two streams is still valid bz2.
    before, end, after = rest.rpartition(b"</mediawiki>")
    if not end or after.strip():
        raise damaged(name, "it does not end with </mediawiki>")
    _parse(name, before)


def _without_texts(xml: bytes) -> bytes:
    """Each <text> element loses its content, and gains a `span` attribute that says where that was."""
    parts: list[bytes] = []
    done = at = 0
    while (at := xml.find(b"<text", at)) >= 0:
        start = xml.find(b">", at) + 1
        stop = xml.find(b"<", start)
        if xml[at + 5] in b" >" and start and xml[start - 2] != ord("/") and xml.startswith(b"</text>", stop):
            parts += xml[done : start - 1], b' span="%d %d">' % (start, stop)
            done = stop
        at = max(at + 1, stop)
    return b"".join([*parts, xml[done:]])


def pages_of(batch: Batch) -> tuple[list[Page], bytes]:
    """Find the last revision of each wikitext page that is not a redirect.

    Parameters
    ----------
    batch
        The pages' XML.

    Returns
    -------
    tuple[list[Page], bytes]
        The pages, and the bytes that their spans index.

    Raises
    ------
    FormatError
        If the XML is damaged.
    """
    pages, extra = [], bytearray()
    for element in _parse(batch.name, _without_texts(batch.xml)):
        if element.tag == "siteinfo":
            continue
        title, namespace = element.findtext("title"), element.findtext("ns")
        if element.tag != "page" or title is None or namespace is None:
            raise damaged(batch.name, f"it has a <{element.tag}> that is not a page with <title> and <ns>")
        revision = (element.findall("revision") or [element])[-1]
        text = revision.find("text")
        if text is None or element.find("redirect") is not None or revision.findtext("model", "wikitext") != "wikitext":
            continue
        if text.text:  # It held CDATA or a comment, so the library has read it.
            start = len(batch.xml) + len(extra)
            extra += html.escape(text.text, quote=False).encode()
            text.set("span", f"{start} {len(batch.xml) + len(extra)}")
        start, stop = map(int, text.attrib.pop("span", "0 0").split())
        pages.append(Page(element.findtext("id", ""), title, namespace, element, (start, stop)))
    return pages, batch.xml + extra if extra else batch.xml
