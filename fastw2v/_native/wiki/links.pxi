# [[Links]], [[File:names|options|captions]] and web addresses.

cdef const char* MEDIA = " jpg jpeg png gif svg tif tiff webp xcf pdf djvu ogg ogv oga opus webm mp3 wav flac mid stl "
cdef const char* SLASHLESS = " mailto news tel sms sip sips urn xmpp geo magnet bitcoin matrix "
cdef const char* PLACES = " thumb thumbnail left right center centre frame frameless none border upright "


cdef bint names_media(Text start, Text stop) noexcept nogil:
    cdef Py_ssize_t size
    while stop > start and (stop - 1)[0] == 32:
        stop -= 1
    for size in range(3, 5):
        if stop - start > size and (stop - size - 1)[0] == b"." and listed(MEDIA, stop - size, size):
            return True
    return False


cdef Kind link_kind(Scanner* s, Text start, bint shown) noexcept nogil:
    """Dumps do not list their namespaces' aliases, so an unknown prefix is judged by its shape."""
    cdef Text stop = start
    cdef Text colon
    cdef Py_ssize_t size, i, lower = 0
    while stop < s.end and stop - start < 400 and stop[0] not in (b"|", b"]", b"[", b"{", b"<", 10):
        stop += 1
    colon = find(start, stop, b":")
    if colon == stop:
        return LINK
    size = colon - start
    while size and start[size - 1] == 32:
        size -= 1
    if listed(s.file_names, start, size) or names_media(colon, stop):
        return PREFIXED if shown else FILE
    if listed(s.category_names, start, size):
        return PREFIXED if shown else HIDDEN
    for i in range(size):
        if not (start[i] >= 128 or is_letter(start[i]) or start[i] == b"-"):
            return LINK  # The colon is part of a title, such as "3:10 to Yuma".
        lower += b"a" <= start[i] <= b"z"
    if size == lower == 2 and not (shown or listed(" mw wp ", start, 2)):
        return HIDDEN  # It links to the same page in another language.
    return LINK if has(colon, stop, ": ") and lower < size else PREFIXED  # A title has a space after its colon.


cdef Text open_link(Scanner* s, Text at) except NULL nogil:
    cdef Text start = at + 2
    cdef bint shown
    while start < s.end and start[0] == 32:
        start += 1
    shown = has(start, s.end, ":")
    push(s, link_kind(s, start + shown, shown))
    return start + shown


cdef bint is_caption(Text start, Text stop, bint last) noexcept nogil:
    """Tell a caption from an option such as `thumb`. In every language, options are short or look like name=value."""
    cdef Py_ssize_t words = 0, wide = 0, digits = 0, i
    stop = min(stop, start + 120)
    while start < stop and start[0] <= 32:
        start += 1
    for i in range(stop - start):
        if start[i] == b"=" and words <= 2:
            return False
        words += start[i] > 32 and (i == 0 or start[i - 1] <= 32)
        wide += 0xE3 <= start[i] <= 0xE9  # These bytes start Chinese and Japanese characters.
        digits += is_digit(start[i])
    if words > 2 or wide > 7:
        return True
    if not (last and words) or is_digit(start[0]) or listed(PLACES, start, min(stop - start, 20)):
        return False
    return b"A" <= start[0] <= b"Z" or (words == 2 and not digits)


cdef void end_part(Scanner* s, Open* link, bint closing) noexcept nogil:
    """Keep or drop the piece of a file link that has just ended."""
    if link.pipes and is_caption(link.part, s.out, closing and link.pipes > 1):
        emit(s, 10)
        if closing:
            emit(s, 10)
    else:
        s.out = link.part
        if not link.pipes and not closing:
            break_paragraph(s)  # A caption is its own paragraph. The two dropped brackets left room for this.
        elif closing and s.out == link.start + 2:
            s.out = link.start
        elif closing and link.pipes:
            emit(s, 10)


cdef Text pipe(Scanner* s, Text at) noexcept nogil:
    """Deal with a |, which ends a template's argument, a link's target or one of a file's options."""
    cdef Open* link
    if top_kind(s) == TEMPLATE and top(s).pattern:
        return next_argument(s, at)
    if top_kind(s) == EXTERNAL and s.depth[<int>FILE]:
        pop(s)
    if not LINK <= top_kind(s) <= FILE:
        return NULL
    link = top(s)
    if link.kind == FILE:
        end_part(s, link, False)
    elif link.pipes:
        return NULL
    elif link.kind != LINK or not has(at, s.end, "|]]"):
        s.out = link.start
    link.pipes, link.part = min(link.pipes + 1, 9), s.out
    return at + 1


cdef Text close_link(Scanner* s, Text at) noexcept nogil:
    cdef Open link
    cdef bint alone
    while top_kind(s) == VARIANTS and has(at, s.end, "]]"):
        pop(s)
    if top_kind(s) == EXTERNAL:
        pop(s)
        return at + 1
    if not has(at, s.end, "]]"):
        return NULL
    if top_kind(s) < LINK:
        emit(s, SEAM)
        return at + 2
    link = pop(s)
    alone = (link.start == s.first or (link.start - 1)[0] == 10) and (at + 2 == s.end or at[2] == 10)
    if link.kind == FILE:
        end_part(s, &link, True)
    elif link.kind == HIDDEN or (link.kind == PREFIXED and (alone or not link.pipes)):
        s.out = link.start
    if s.out == link.start:
        emit(s, SEAM)
    return at + 2


cdef void abandon_link(Scanner* s) noexcept nogil:
    cdef Open link = pop(s)
    if link.kind == FILE:
        end_part(s, &link, True)
    elif link.kind in (HIDDEN, PREFIXED):
        s.out = link.start


cdef inline bint follows_www(Scanner* s) noexcept nogil:
    return s.out - s.first >= 3 and has(s.out - 3, s.out, "www")


cdef uint8_t* scheme_before(Scanner* s, Text at, uint8_t* floor) noexcept nogil:
    """Where the address starts in the output, if the colon or the dot at `at` belongs to one. Otherwise NULL."""
    cdef uint8_t* start = s.out
    cdef Py_ssize_t size
    if at[0] == b".":
        return s.out - 3 if s.out - floor >= 3 else NULL
    while start > floor and s.out - start < 20 and (is_letter((start - 1)[0]) or is_digit((start - 1)[0])):
        start -= 1
    if has(at, s.end, "://"):
        for size in range(4, 6):  # A missing space must not cost the word before the address.
            if s.out - start > size and listed(" http https ", s.out - size, size):
                return s.out - size
        return start if start < s.out else NULL
    if start == s.out or not listed(SLASHLESS, start, s.out - start):
        return NULL
    if start > floor and (start - 1)[0] == b"[":
        return start
    # Without a bracket, "News:Today" and [[urn:nbn]] are titles.
    return start if start[0] >= b"a" and at[1] < 128 and not LINK <= top_kind(s) <= HIDDEN else NULL


cdef Text address(Scanner* s, Text at, Text rest) except? NULL nogil:
    """Drop a web address, whose scheme is already in the output. The label of [address label] stays."""
    cdef uint8_t* start
    cdef uint8_t* floor = top(s).part if s.stack.size else s.first
    cdef bint bracketed = at[0] == b"["
    if not bracketed:
        start = scheme_before(s, at, floor)
        if not start:
            return NULL
        bracketed = start > floor and (start - 1)[0] == b"["
        s.out = start - bracketed
    while rest < s.end and rest[0] > 32 and rest[0] not in (b"<", b">", b"[", b"]", b"{", b"}", 34):
        if rest[0] == b"|" and (s.stack.size and not bracketed):
            break
        if has(rest, s.end, b"\xe3\x80") or has(rest, s.end, b"\xef\xbc"):  # This is Chinese or Japanese punctuation.
            break
        rest += 1
    emit(s, SEAM)
    if bracketed:
        push(s, EXTERNAL)
    return rest
