# From the scanner's lines to paragraphs.

cdef inline bint is_wordy(uint8_t byte) noexcept nogil:
    return byte >= 128 or is_letter(byte) or is_digit(byte)


cdef inline bint would_fuse(uint8_t before, uint8_t after) noexcept nogil:
    cdef bint spaceless = 0xE3 <= after <= 0xE9 or after == 0xEF  # These bytes start Chinese and Japanese characters.
    return is_wordy(before) and is_wordy(after) and not spaceless


cdef uint8_t* paragraphs(Text at, Text end, uint8_t* out) noexcept nogil:
    """Join the lines of each paragraph, and end it with a newline. Headings and list items stand alone."""
    cdef uint8_t* start = out
    cdef Text stop
    cdef Text following
    cdef uint8_t gap
    cdef bint alone, heading
    while at < end:
        stop = find(at, end, 10)
        following = stop + 1
        while at < stop and is_blank(at[0]):
            at += 1
        heading = has(at, stop, "=")
        alone = heading or at == stop or is_list_item(at, stop) or has(at, stop, "----")
        if has(at, stop, "|") or has(at, stop, "!"):  # This is a row of a table that a template opened.
            at, alone = stop, True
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
