"""Wikitext to plain paragraphs, in time linear in the input.

One pass copies the text out and keeps a stack of open constructs. Closing one that is to be dropped
just winds the output back to where it opened. One that never closes is blanked to its paragraph's end.
Every look ahead is bounded, or stops at the next construct of its own kind. A second pass sorts out lines.
"""

import numpy as np

from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memchr, memcmp, memcpy, memset, strchr, strlen

from ..shared.buffer cimport reserve
from .structs cimport *

include "lines.pxi"
include "links.pxi"
include "stack.pxi"
include "tags.pxi"
include "text.pxi"

cdef uint8_t SPECIAL[256]
for byte in bytearray(b"{}[]|<'_:\n.-"):
    SPECIAL[byte] = True


cdef inline bint starts_line(Scanner* s) noexcept nogil:
    cdef uint8_t* back = s.out
    while back > s.first and s.out - back < 16 and (back - 1)[0] in (b" ", b"\t", b":", SEAM):
        back -= 1
    return back == s.first or (back - 1)[0] == 10


cdef Text variants(Scanner* s, Text at) noexcept nogil:
    """Chinese wikis write -{zh-hans:this;zh-hant:that}-. The first form is kept."""
    cdef Text start = at + 2
    cdef Text stop = start
    cdef Text mark
    while stop < s.end and stop - at < 600 and not (has(stop, s.end, "}-") or has(stop, s.end, "-{")):
        stop += 1
    if not has(stop, s.end, "}-"):
        return start
    if stop - start >= 2 and start[1] == b"|":
        if start[0] in (b"H", b"T", b"-"):
            return stop + 2
        start += 2
    s.leave, s.rejoin = stop, stop + 2
    mark = find(start, stop, b":")
    if mark < stop and find(start, mark, b"z") < mark and mark - start < 12:
        start = mark + 1
        s.leave = find(start, stop, b";")
    return start


cdef Text magic_word(Scanner* s, Text at) noexcept nogil:
    """The end of a switch such as __NOTOC__, or NULL."""
    cdef Text stop = at + 2
    while stop < s.end and stop - at < 80 and (stop[0] >= 128 or b"A" <= stop[0] <= b"Z" or stop[0] == b"_"):
        if has(stop, s.end, "__"):
            return stop + 2 if stop > at + 2 else NULL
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
    if this == b"{" and (after == b"{" or (after == b"|" and starts_line(s))):
        push(s, TEMPLATE if after == b"{" else TABLE)
        return at + 2
    if this == b"}" and after == b"}":
        drop_through(s, TEMPLATE)
        return at + 2 + (has(at, s.end, "}}}") and not s.depth[<int>TEMPLATE])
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
    if this == b"-" and after == b"{" and not has(at, s.end, "-{{"):
        return variants(s, at)
    if (this == b":" and has(at, s.end, "://")) or (this == b"." and after > 32 and follows_www(s)):
        return address(s, at, at)
    return NULL


cdef int scan(Scanner* s, Text at) except -1 nogil:
    cdef uint8_t* out
    cdef Text stop
    while at < s.end:
        out, stop = s.out, s.leave if s.leave else s.end
        while at < stop and not SPECIAL[at[0]]:
            out[0] = at[0]
            out += 1
            at += 1
        s.out = out
        if at >= stop:
            if s.leave:
                at, s.leave = max(at, s.rejoin), NULL
            continue
        stop = markup(s, at)
        if not stop:
            emit(s, at[0])
        at = stop if stop else at + 1
    abandon_all(s)
    return 0


def plain_texts(const uint8_t[::1] data, const int64_t[:, ::1] spans, bytes file_names, bytes category_names):
    """The prose of the pages whose XML-escaped wikitext is data[start:stop], with a line for each paragraph.

    A page that is not valid XML character data gives None. The names are lower case, with a space around each.
    """
    cdef Py_ssize_t i, size, longest = 0, total = 0
    for i in range(spans.shape[0]):
        if not 0 <= spans[i, 0] <= spans[i, 1] <= data.shape[0]:
            raise IndexError("a span lies outside the data")
        longest = max(longest, spans[i, 1] - spans[i, 0])
        total += spans[i, 1] - spans[i, 0] + 1
    cdef uint8_t[:, ::1] work = np.empty((2, longest + 8), np.uint8)
    cdef uint8_t[::1] result = np.empty(total + 8, np.uint8)
    cdef int64_t[:, ::1] found = np.zeros((spans.shape[0], 2), np.int64)
    cdef Scanner s
    memset(&s, 0, sizeof(s))
    s.file_names, s.category_names, total = file_names, category_names, 0
    try:
        with nogil:
            for i in range(spans.shape[0]):
                size = spans[i, 1] - spans[i, 0]
                size = unescape(&data[spans[i, 0]], size, &work[0, 0]) if size else 0
                found[i, 0] = total if size >= 0 else -1
                if size > 0:
                    s.first = s.out = &work[1, 0]
                    s.end, s.leave = &work[0, 0] + size, NULL
                    scan(&s, &work[0, 0])
                    total = paragraphs(s.first, s.out, &result[total]) - &result[0]
                found[i, 1] = total
    finally:
        free(s.stack.data)
    return [(&result[0])[found[i, 0]:found[i, 1]] if found[i, 0] >= 0 else None for i in range(spans.shape[0])]
