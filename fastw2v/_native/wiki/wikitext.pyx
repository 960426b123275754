"""Wikitext to plain paragraphs, in time linear in the input.

One pass copies the text out and keeps a stack of open constructs. Closing one that is to be dropped
just winds the output back to where it opened. One that never closes is blanked to its paragraph's end.
An inline template or a choice of variants is rewritten in the output when it closes, down to a fixed depth.
Every look ahead is bounded, or stops at the next construct of its own kind. A second pass sorts out lines.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memchr, memcmp, memcpy, memmove, memset, strchr, strlen

from ..shared.buffer cimport reserve
from ..text.lexicon cimport Lexicon, hash_of, intern_key, probe
from .structs cimport *

include "lines.pxi"
include "links.pxi"
include "stack.pxi"
include "tags.pxi"
include "templates.pxi"
include "text.pxi"
include "variants.pxi"

# MediaWiki reads these switches in any case. Others are told by their shape, as they have no small ASCII letters.
cdef const char* SWITCHES = (
    " notoc toc forcetoc noeditsection nogallery notitleconvert notc nocontentconvert nocc"
    " noindex index hiddencat disambig newsectionlink nonewsectionlink staticredirect"
    " kein_inhaltsverzeichnis keininhaltsverzeichnis inhaltsverzeichnis inhaltsverzeichnis_erzwingen"
    " abschnitte_nicht_bearbeiten keine_galerie keinegalerie aucunsommaire aucunetdm sommaire tdm forcersommaire"
    " forcertdm aucunegalerie sectionnoneditable sin_tdc notdc tdc forzar_tdc forzartdc no_editar_seccion semtdc"
    " geeninhoud inhoud bezspisu spis "
)

cdef uint8_t SPECIAL[256]
for byte in bytearray(b"{}[]|<'_:\n.-"):
    SPECIAL[byte] = True


cdef inline bint starts_line(Scanner* s) noexcept nogil:
    cdef uint8_t* back = s.out
    while back > s.first and s.out - back < 16 and (back - 1)[0] in (b" ", b"\t", b":", SEAM):
        back -= 1
    return back == s.first or (back - 1)[0] == 10


cdef Text magic_word(Scanner* s, Text at) noexcept nogil:
    """The end of a switch such as __NOTOC__, or NULL. A name such as __init__ is prose."""
    cdef Text name = at + 2
    cdef Text stop = name
    cdef bint small = False, foreign = False
    while stop < s.end and stop - at < 160 and (stop[0] >= 128 or is_letter(stop[0]) or stop[0] == b"_"):
        if has(stop, s.end, "__"):
            return stop + 2 if stop > name and (foreign or not small or listed(SWITCHES, name, stop - name)) else NULL
        small |= b"a" <= stop[0] <= b"z"
        foreign |= stop[0] >= 128
        stop += 1
    return NULL


cdef Text new_line(Scanner* s, Text at) noexcept nogil:
    cdef Text stop
    if top_kind(s) == EXTERNAL:
        pop(s)
    if s.stack.size and ends_paragraph(at, s.end):
        while top_kind(s) >= LINK and not (top_kind(s) == FILE and is_list_item(at + 1, s.end)):
            abandon_link(s)
        if has(at, s.end, "\n=="):
            stop = find(at + 1, s.end, 10)
            if (stop - 1)[0] == b"=" or (stop - 2)[0] == b"=":
                abandon_all(s)  # A heading closes everything, so two typos cannot swallow the sections between them.
    emit(s, 10)
    return at + 1


cdef Text markup(Scanner* s, Text at) except? NULL nogil:
    """Deal with the special character at `at`. Returns where to go on, or NULL if it is only text."""
    cdef uint8_t this = at[0], after = at[1] if at + 1 < s.end else 0
    cdef Text stop = at
    cdef bint ends_template
    if this == 10:
        return new_line(s, at)
    if this == b"{" and after == b"{":
        return open_template(s, at)
    if this == b"{" and after == b"|" and starts_line(s):
        push(s, TABLE)
        return at + 2
    if this == b"}" and after == b"}":
        return close_template(s, at)
    if this == b"}" and after == b"-" and top_kind(s) == VARIANTS:
        return close_variants(s, at)
    if this == b"|":
        ends_template = has(at, s.end, "|}}") and s.depth[<int>TEMPLATE] > 0
        if after == b"}" and s.depth[<int>TABLE] and starts_line(s) and not ends_template:
            drop_through(s, TABLE)
            return at + 2
        return pipe(s, at)
    if this == b"[":
        return open_link(s, at) if after == b"[" else address(s, at, at + 1) if has(at, s.end, "[//") else NULL
    if this == b"]":
        return close_link(s, at)
    if this == b"<":
        return comment(s, at) if has(at, s.end, "<!--") else tag(s, at)
    if this == b"'" and after == b"'":
        while stop < s.end and stop[0] == b"'":
            stop += 1
        if stop - at == 4:
            emit(s, b"'")
        return stop
    if this == b"_" and after == b"_":
        return magic_word(s, at)
    if this == b"-" and after == b"{" and not has(at, s.end, "-{{") and s.depth[<int>VARIANTS] < DEEPEST:
        push(s, VARIANTS)
        return at + 2
    if after > 32 and (this == b":" or (this == b"." and follows_www(s))):
        return address(s, at, at)
    return NULL


cdef int scan(Scanner* s, Text at) except -1 nogil:
    cdef uint8_t* out
    cdef Text stop
    while at < s.end:
        out, stop = s.out, s.end
        while at < stop and not SPECIAL[at[0]]:
            out[0] = at[0]
            out += 1
            at += 1
        s.out = out
        if at == stop:
            break
        stop = markup(s, at)
        if not stop:
            emit(s, at[0])
        at = stop if stop else at + 1
    abandon_all(s)
    return 0


def plain_texts(
    const uint8_t[::1] data, const int64_t[:, ::1] spans, bytes file_names, bytes category_names, Templates kept=None
):
    """The prose of the pages whose XML-escaped wikitext is data[start:stop], with a line for each paragraph.

    A page that is not valid XML character data gives None. The names are lower case, with a space around each.
    Templates are dropped, but for those in `kept`.
    """
    cdef Py_ssize_t i, size, longest = 0, total = 0
    for i in range(spans.shape[0]):
        if not 0 <= spans[i, 0] <= spans[i, 1] <= data.shape[0]:
            raise IndexError("a span lies outside the data")
        longest = max(longest, spans[i, 1] - spans[i, 0])
        total += GROWTH * (spans[i, 1] - spans[i, 0]) + 1
    cdef uint8_t[:, ::1] work = np.empty((3, GROWTH * longest + 8), np.uint8)
    cdef uint8_t[::1] result = np.empty(total + 8, np.uint8)
    cdef int64_t[:, ::1] found = np.zeros((spans.shape[0], 2), np.int64)
    cdef Scanner s
    memset(&s, 0, sizeof(s))
    s.file_names, s.category_names, total = file_names, category_names, 0
    s.spare = &work[2, 0]
    if kept is not None:
        s.templates, s.patterns = &kept.names.table, <const char**>&kept.patterns[0]
    try:
        with nogil:
            for i in range(spans.shape[0]):
                size = spans[i, 1] - spans[i, 0]
                size = unescape(&data[spans[i, 0]], size, &work[0, 0]) if size else 0
                found[i, 0] = total if size >= 0 else -1
                if size > 0:
                    s.first = s.out = &work[1, 0]
                    s.end = &work[0, 0] + size
                    scan(&s, &work[0, 0])
                    total = paragraphs(s.first, s.out, &result[total]) - &result[0]
                found[i, 1] = total
    finally:
        free(s.stack.data)
    return [(&result[0])[found[i, 0]:found[i, 1]] if found[i, 0] >= 0 else None for i in range(spans.shape[0])]
