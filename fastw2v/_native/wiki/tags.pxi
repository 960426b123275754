# Comments, HTML tags and the tags of MediaWiki's extensions.

cdef const char* OPAQUE = (
    " ref math references gallery nowiki chem ce timeline score syntaxhighlight source pre hiero imagemap graph"
    " mapframe maplink templatedata inputbox categorytree charinsert indicator includeonly style script rt rp "
)
cdef const char* INLINE = (
    " sub span small big b i u s em strong code tt abbr font var samp kbd cite q bdi bdo del ins strike dfn mark"
    " time data ruby rb wbr noinclude onlyinclude "
)
cdef const char* BLOCK = " div p blockquote center poem li ul ol dl dd dt hr tr td th caption h1 h2 h3 h4 h5 h6 "


cdef Text comment(Scanner* s, Text at) noexcept nogil:
    cdef Text stop = at + 4
    while True:
        stop = find(stop, s.end, b"-")
        if has(stop, s.end, "-->"):
            return stop + 3
        if stop == s.end or (stop >= at + 6 and has(stop - 2, s.end, "<!--")):
            return paragraph_end(at, stop if stop == s.end else stop - 2)
        stop += 1


cdef inline Text tag_end(Text at, Text end) noexcept nogil:
    """The > of the tag whose name ends at `at`, or NULL."""
    cdef Text start = at
    if at == end or not (at[0] <= 32 or at[0] in (b">", b"/")):
        return NULL
    while at < end and at[0] not in (b"<", b">") and not has(at, end, "\n\n"):
        at += 1
    return at if at < end and at[0] == b">" and at - start < 2000 else NULL


cdef inline bint same_name(Text at, Text end, Text name, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t i
    if end - at <= size:
        return False
    for i in range(size):
        if at[i] | 32 != name[i] | 32:
            return False
    return True


cdef Text skip_element(Scanner* s, Text name, Py_ssize_t size, Text content) noexcept nogil:
    """Drop an element such as <ref> with its content, and return where to go on. Plain <nowiki> text is kept."""
    cdef Text at = find(content, s.end, b"<")
    cdef Text stop
    cdef bint closing, named
    while at < s.end:
        closing = has(at, s.end, "</")
        named = same_name(at + 1 + closing, s.end, name, size)
        stop = tag_end(at + 1 + closing + size, s.end) if named else NULL
        if stop and closing:
            if listed(" nowiki ", name, size) and is_plain(content, at):
                memcpy(s.out, content, at - content)
                s.out += at - content
            else:
                emit(s, SEAM)
            return stop + 1
        if named and not closing and ((stop - 1)[0] != b"/" if stop else at[1 + size] == 32):
            break  # Another such element opens, so this one was never closed.
        at = find(at + 1, s.end, b"<")
    emit(s, SEAM)
    return paragraph_end(content, at)


cdef bint is_plain(Text at, Text end) noexcept nogil:
    """Longer nowiki text that holds markup characters is nearly always an example of markup."""
    cdef Py_ssize_t i
    for i in range(end - at if end - at > 3 else 0):
        if at[i] in (b"{", b"[", b"<", b"/", b"|", 10):
            return False
    return True


cdef Text tag(Scanner* s, Text at) except? NULL nogil:
    cdef bint closing = has(at, s.end, "</"), empty, bare
    cdef Text name = at + 1 + closing
    cdef Text rest = name
    cdef Text stop
    cdef Py_ssize_t size
    while rest < s.end and rest - name < 20 and (is_letter(rest[0]) or (rest > name and is_digit(rest[0]))):
        rest += 1
    size = rest - name
    stop = tag_end(rest, s.end) if size else NULL
    if not stop:
        if not closing and has(rest, s.end, " ") and listed(" ref ", name, size):  # This <ref lacks its >.
            return skip_element(s, name, size, rest)
        return NULL
    empty = (stop - 1)[0] == b"/"
    bare = not (closing or empty) and find(rest, stop, b"=") == stop
    if listed(OPAQUE, name, size):
        if not (closing or empty):
            return skip_element(s, name, size, stop + 1)
        emit(s, SEAM)
    elif listed(" table ", name, size):
        if closing:
            drop_through(s, HTML_TABLE)
        else:
            push(s, HTML_TABLE)
    elif listed(" br ", name, size):
        emit(s, 32)
    elif bare and stop - rest > 1:
        return NULL  # This is prose, as in "a<b and c>d".
    elif listed(BLOCK, name, size):
        break_paragraph(s)
    elif not listed(INLINE, name, size):
        if bare and not listed(" sup ", name, size):
            return NULL
        emit(s, SEAM)
    return stop + 1
