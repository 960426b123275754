# From the scanner's lines to paragraphs.

cdef inline bint is_wordy(uint8_t byte) noexcept nogil:
    return byte >= 128 or is_letter(byte) or is_digit(byte)


cdef inline bint would_fuse(uint8_t before, uint8_t after) noexcept nogil:
    cdef bint spaceless = 0xE3 <= after <= 0xE9 or after == 0xEF  # These bytes start Chinese and Japanese characters.
    return is_wordy(before) and is_wordy(after) and not spaceless


cdef inline bint looks_like_row(Text line, Text end) noexcept nogil:
    return line < end and line[0] in (b"|", b"!")


cdef bint has_table_syntax(Text line, Text end) noexcept nogil:
    """Whether a line that starts with | or ! goes on as only a table or a template does."""
    if line[0] == b"|":
        if line + 1 == end or line[1] in (b"-", b"+", b"}") or find(line, end, b"=") < end:
            return True
    while line < end and line[0] == b"!":
        line += 1
    if find(line + 1, end, b"|") < end:
        return True
    while line < end and not has(line, end, "!!"):
        line += 1
    return line < end


cdef bint is_table(Text at, Text end, bint after_template, Text* block_end) noexcept nogil:
    """Whether the lines up to the next empty one are part of a table that a template opened.

    Prose too may start with | or !, so it takes more of a table's syntax, or several such lines after a template.
    """
    cdef Text stop
    cdef Py_ssize_t rows = 0
    cdef bint sure = False
    while at < end and at[0] != 10:
        stop = find(at, end, 10)
        while at < stop and is_blank(at[0]):
            at += 1
        if looks_like_row(at, stop):
            rows += 1
            sure = sure or has_table_syntax(at, stop)
        at = stop + 1
    block_end[0] = at
    return sure or (after_template and rows > 1)


cdef uint8_t* paragraphs(Text at, Text end, uint8_t* out) noexcept nogil:
    """Join the lines of each paragraph, and end it with a newline. Headings and list items stand alone."""
    cdef uint8_t* start = out
    cdef Text stop
    cdef Text following
    cdef Text block_end = at
    cdef uint8_t gap
    cdef bint alone, heading, table = False, after_template = False
    while at < end:
        stop = find(at, end, 10)
        following = stop + 1
        while at < stop and is_blank(at[0]):
            after_template |= at[0] == SEAM
            at += 1
        heading = has(at, stop, "=")
        alone = heading or at == stop or is_list_item(at, stop) or has(at, stop, "----")
        if looks_like_row(at, stop):
            if at >= block_end:
                table = is_table(at, end, after_template, &block_end)
            if table:
                at, alone = stop, True
        after_template &= at == stop
        while alone and at < stop and (
            is_blank(at[0]) or at[0] == b"=" or is_list_item(at, stop) or has(at, stop, "--")
        ):
            at += 1 + has(at, stop, "--")
        while heading and stop > at and (is_blank((stop - 1)[0]) or (stop - 1)[0] == b"="):
            stop -= 1
        if alone and out > start:
            out[0] = 10
            out = start = out + 1
        gap = 32
        while at < stop:
            if is_blank(at[0]):
                gap = max(gap, SEAM if at[0] == SEAM else 32)
            else:
                if gap and out > start and (gap == 32 or would_fuse((out - 1)[0], at[0])):
                    out[0] = 32
                    out += 1
                out[0], gap = at[0], 0
                out += 1
            at += 1
        at = following
        if (alone or at >= end) and out > start:
            out[0] = 10
            out = start = out + 1
    return out
