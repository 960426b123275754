# The stack of constructs that are open. No step writes more than GROWTH times what it has read.

cdef inline void emit(Scanner* s, uint8_t byte) noexcept nogil:
    s.out[0] = byte
    s.out += 1


cdef inline void break_paragraph(Scanner* s) noexcept nogil:
    emit(s, 10)
    emit(s, 10)


cdef inline Open* top(Scanner* s) noexcept nogil:
    return <Open*>(s.stack.data + s.stack.size) - 1


cdef inline Kind top_kind(Scanner* s) noexcept nogil:
    return top(s).kind if s.stack.size else NOTHING


cdef int push(Scanner* s, Kind kind) except -1 nogil:
    reserve(&s.stack, sizeof(Open))
    s.stack.size += sizeof(Open)
    top(s)[0] = Open(kind, 0, s.out, s.out, NULL, NULL)
    s.depth[<int>kind] += 1
    return 0


cdef inline Open pop(Scanner* s) noexcept nogil:
    cdef Open last = top(s)[0]
    s.stack.size -= sizeof(Open)
    s.depth[<int>last.kind] -= 1
    return last


cdef inline bint shows_text(Kind kind) noexcept nogil:
    """Whether a construct's text stays even if it never closes."""
    return kind in (LINK, EXTERNAL, VARIANTS)


cdef void drop_through(Scanner* s, Kind kind) noexcept nogil:
    """Drop the innermost construct of a kind, with whatever was left open inside it."""
    if s.depth[<int>kind]:
        while top_kind(s) != kind:
            pop(s)
        s.out = pop(s).start
    emit(s, SEAM)


cdef void abandon_all(Scanner* s) noexcept nogil:
    """Empty the stack. Each construct that would have been dropped is blanked to the end of its paragraph."""
    cdef Open* opened = <Open*>s.stack.data
    cdef uint8_t* done = s.first
    cdef Py_ssize_t i
    for i in range(s.stack.size // <Py_ssize_t>sizeof(Open)):
        if not shows_text(opened[i].kind) and opened[i].start >= done:
            done = <uint8_t*>paragraph_end(opened[i].start, s.out)
            memset(opened[i].start, 32, done - opened[i].start)
    for i in range(s.out - opened[0].start if s.stack.size else 0):
        if opened[0].start[i] in (ARGUMENT, VALUE):
            opened[0].start[i] = b"|" if opened[0].start[i] == ARGUMENT else b"="
    while s.stack.size:
        pop(s)
