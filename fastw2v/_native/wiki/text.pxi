# Small tests on bytes, and XML's escapes.

cdef inline bint has(Text at, Text end, const char* start) noexcept nogil:
    """Whether the text from `at` to `end` begins with `start`."""
    cdef Py_ssize_t size = strlen(start)
    return end - at >= size and memcmp(at, start, size) == 0


cdef inline Text find(Text at, Text end, uint8_t byte) noexcept nogil:
    """The first place of `byte`, or `end` if there is none."""
    cdef Text found = <Text>memchr(at, byte, end - at) if at < end else NULL
    return found if found else end


cdef inline bint is_letter(uint8_t byte) noexcept nogil:
    return b"a" <= (byte | 32) <= b"z"


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return b"0" <= byte <= b"9"


cdef inline bint is_blank(uint8_t byte) noexcept nogil:
    return byte == 32 or byte == 9 or byte == SEAM


cdef inline uint8_t folded(uint8_t byte) noexcept nogil:
    return byte | 32 if is_letter(byte) else b"_" if byte == 32 else byte


cdef bint listed(const char* names, Text name, Py_ssize_t size) noexcept nogil:
    """Whether a name is in a list that has a space before and after each. ASCII case is ignored."""
    cdef Py_ssize_t i
    while size and names[1]:
        i = 0
        while i < size and <uint8_t>names[1 + i] == folded(name[i]):
            i += 1
        if i == size and names[1 + i] == 32:
            return True
        names = strchr(names + 1, 32)
    return False


cdef inline bint is_list_item(Text line, Text end) noexcept nogil:
    return line < end and line[0] in (b"*", b"#", b":", b";")


cdef bint ends_paragraph(Text newline, Text end) noexcept nogil:
    cdef Text at = newline + 1
    if is_list_item(at, end) or has(at, end, "=="):
        return True
    while at < end and at[0] in (32, 9):
        at += 1
    return at == end or at[0] == 10


cdef Text paragraph_end(Text at, Text end) noexcept nogil:
    at = find(at, end, 10)
    while at < end and not ends_paragraph(at, end):
        at = find(at + 1, end, 10)
    return at


cdef Py_ssize_t unescape(Text at, Py_ssize_t size, uint8_t* out) noexcept nogil:
    """Undo XML's escapes, and return the new size, or -1 for text that XML forbids.

    Numbered characters other than the apostrophe are left to the later HTML pass.
    """
    cdef Text end = at + size
    cdef uint8_t* first = out
    cdef uint8_t byte
    cdef int step
    while at < end:
        byte, step = at[0], 1
        if byte == b"&":
            if has(at, end, "&lt;") or has(at, end, "&gt;"):
                byte, step = b"<" if at[1] == b"l" else b">", 4
            elif has(at, end, "&quot;"):
                byte, step = 34, 6
            elif has(at, end, "&#39;"):
                byte, step = 39, 5
            elif has(at, end, "&apos;") or has(at, end, "&#039;") or has(at, end, "&#x27;"):
                byte, step = 39, 6
            elif has(at, end, "&amp;"):
                step = 5
            elif not has(at, end, "&#"):
                return -1
        elif byte < 32:
            if byte not in (9, 10, 13):
                return -1
            if byte == 13:
                byte, step = 10, 1 + has(at, end, "\r\n")
        out[0] = byte
        out += 1
        at += step
    return out - first
