# The markup of wikis that have several scripts: -{text}-, -{flags|text}- and -{zh-hans:this;zh-hant:that}-.

cdef const char* CONVERTED = " zh sr kk ku tg uz iu gan shi crh ban sh wuu mni tly zgh "


cdef Text next_rule(Text at, Text end, Text* code) noexcept nogil:
    """The colon after the next variant's code, or `end`. The code's start goes to `code`."""
    cdef Text colon = find(at, end, b":")
    cdef Text start
    cdef Span before, name
    at = trimmed(at, colon).start  # Without this, each colon would cost a pass over the leading spaces.
    while colon < end:
        start = colon
        while start > at and (is_letter((start - 1)[0]) or (start - 1)[0] in (b"-", 32)):
            start -= 1
        before, name = trimmed(at, start), trimmed(start, colon)
        name.size = find(name.start, name.start + name.size, b"-") - name.start
        if (not before.size or before.start[before.size - 1] in (b";", b">")) and listed(
            CONVERTED, name.start, name.size
        ):
            code[0] = start
            break
        colon = find(colon + 1, end, b":")
    return colon


cdef Span first_form(Text start, Text end) noexcept nogil:
    """The text of the first rule, which is `variant:text` or `from=>variant:text`. Text without rules stays whole."""
    cdef Text stop = end
    cdef Text colon = next_rule(start, end, &stop)
    cdef Text at
    cdef Span form
    if colon == end:
        return Span(start, end - start)
    start, stop = colon + 1, end
    if next_rule(start, end, &stop) < end:
        stop -= 4 * (stop - start >= 5 and has(stop - 5, end, "=&gt;"))
        while stop > start and (stop - 1)[0] != b";":
            stop -= 1
    form = trimmed(start, stop)
    if form.size and form.start[form.size - 1] == b";":
        at = form.start + form.size - 1
        while at > form.start and (is_letter((at - 1)[0]) or is_digit((at - 1)[0]) or (at - 1)[0] == b"#"):
            at -= 1
        form.size -= at == form.start or (at - 1)[0] != b"&"  # The semicolon of an HTML entity stays.
    return form


cdef Span shown_text(Text start, Text end) noexcept nogil:
    cdef Text bar = start
    cdef Text stop
    cdef Span flag
    cdef bint hidden = False, title = False, added = False
    while bar < end and (is_letter(bar[0]) or bar[0] in (b";", b"-", 32)):
        bar += 1
    if not has(bar, end, "|"):
        return first_form(start, end)
    while start < bar:
        stop = find(start, bar, b";")
        flag, start = trimmed(start, stop), stop + 1
        if flag.size > 1 or listed(" r ", flag.start, flag.size):  # After R or a variant, there are no rules.
            return Span(bar + 1, end - bar - 1)
        hidden |= listed(" h n - ", flag.start, flag.size)
        title |= listed(" t ", flag.start, flag.size)
        added |= listed(" a ", flag.start, flag.size)
    return Span(end, 0) if hidden or (title and not added) else first_form(bar + 1, end)


cdef Text close_variants(Scanner* s, Text at) noexcept nogil:
    cdef uint8_t* start = pop(s).start
    cdef Span shown = shown_text(start, s.out)
    memmove(start, shown.start, shown.size)
    s.out = start + shown.size
    return at + 2
