# Inline templates, whose arguments are part of a sentence. corpus/inline_templates.py explains the patterns.

cdef enum:
    LONGEST_NAME = 80  # This many bytes hold the name of any template in the table, or of any argument in a pattern.
    DEEPEST = 12  # Each level moves its text once more, so markup nested deeper is not read. Real pages reach about 5.


cdef class Templates:
    """The pattern for each template's name. Names have underscores for spaces, and no ASCII capitals."""

    cdef Lexicon names
    cdef list texts  # This keeps alive the bytes that `patterns` points into.
    cdef size_t[::1] patterns

    def __cinit__(self, dict patterns):
        self.names, self.texts = Lexicon(), list(patterns.values())
        self.patterns = np.array([<size_t><const char*>text for text in self.texts] + [0], np.uintp)
        for name in patterns:
            padded = name + bytes(8)
            intern_key(&self.names.table, <bytes>padded, len(name))


cdef inline const char* pattern_for(Scanner* s, Text name, Py_ssize_t size) noexcept nogil:
    cdef int32_t found = probe(s.templates, name, size, hash_of(s.templates, name, size)).id
    return s.patterns[found] if found >= 0 else NULL


cdef Text open_template(Scanner* s, Text at) except NULL nogil:
    cdef uint8_t name[LONGEST_NAME + 8]
    cdef Py_ssize_t size = 0, family = 0
    cdef Text stop = at + 2
    cdef const char* pattern
    push(s, TEMPLATE)
    if not s.templates or s.depth[<int>TEMPLATE] > DEEPEST:
        return at + 2
    memset(name, 0, sizeof(name))
    while stop < s.end and size < LONGEST_NAME and stop[0] not in (b"|", b"}", b"{", b":"):
        if stop[0] > 32 or (size and name[size - 1] != b"_"):
            name[size] = folded(max(stop[0], 32))
            size += 1
            if not family and stop[0] in (b"-", b"/"):
                family = size
        stop += 1
    if has(stop, s.end, ":"):
        name[size], size, family = b":", size + 1, 0
    elif not (has(stop, s.end, "|") or has(stop, s.end, "}}")):
        return at + 2
    if size and name[size - 1] == b"_":
        size -= 1
    pattern = pattern_for(s, name, size)
    if not pattern and family:
        name[family] = b"*"
        pattern = pattern_for(s, name, family + 1)
    if not pattern:
        return at + 2
    top(s).pattern, top(s).source = pattern, at
    return next_argument(s, stop) if stop[0] != b"}" else stop


cdef Text next_argument(Scanner* s, Text at) noexcept nogil:
    """Mark where an argument starts and its name ends, since its value may come to hold | and = of its own."""
    cdef Text stop = at + 1
    emit(s, ARGUMENT)
    top(s).part = s.out
    while stop < s.end and stop - at < LONGEST_NAME and stop[0] not in (b"=", b"|", b"{", b"}", b"[", b"<"):
        stop += 1
    if not has(stop, s.end, "=") or has(stop - 1, s.end, "\n=="):
        return at + 1
    memcpy(s.out, at + 1, stop - at - 1)
    s.out += stop - at - 1
    emit(s, VALUE)
    top(s).part = s.out
    return stop + 1


cdef inline Span trimmed(Text start, Text stop) noexcept nogil:
    while start < stop and start[0] <= 32:
        start += 1
    while start < stop and (stop - 1)[0] <= 32:
        stop -= 1
    return Span(start, stop - start)


cdef inline int number_in(Span name) noexcept nogil:
    return name.start[0] - 48 if name.size == 1 and is_digit(name.start[0]) else 0


cdef void read_arguments(Text at, Text end, Arguments* found) noexcept nogil:
    cdef Text stop
    cdef Text mark
    cdef int place = 0, number
    memset(found.numbered, 0, sizeof(found.numbered))
    found.count = found.named = 0
    while at < end:
        stop = find(at + 1, end, ARGUMENT)
        mark = find(at + 1, stop, VALUE)
        if mark == stop:
            number = place = min(place + 1, MOST_ARGUMENTS)
            mark = at
        else:
            number = number_in(trimmed(at + 1, mark))
        if 0 < number < MOST_ARGUMENTS:
            found.numbered[number] = trimmed(mark + 1, stop)
            if found.numbered[number].size:
                found.count = max(found.count, number)
        elif not number and found.named < MOST_ARGUMENTS:
            found.names[found.named], found.values[found.named] = trimmed(at + 1, mark), trimmed(mark + 1, stop)
            found.named += 1
        at = stop


cdef inline bint append(Draft* draft, Span text) noexcept nogil:
    """Add text to a draft. Returns False if the text is empty, or does not fit."""
    if not 0 < text.size <= draft.room - draft.size:
        return False
    memcpy(draft.text + draft.size, text.start, text.size)
    draft.size += text.size
    return True


cdef inline bint append_byte(Draft* draft, uint8_t byte) noexcept nogil:
    return append(draft, Span(&byte, 1))


cdef inline bint append_word(Draft* draft, Span text) noexcept nogil:
    return text.size > 0 and append_byte(draft, 32) and append(draft, text)


cdef bint append_argument(Draft* draft, Span text) noexcept nogil:
    """Add an unnamed argument. A space that was trimmed from it still parts it from a word beside the template."""
    if text.size and (text.start - 1)[0] == 32:
        append_byte(draft, SEAM)
    if not append(draft, text):
        return False
    if text.start[text.size] == 32:
        append_byte(draft, SEAM)
    return True


cdef bint append_measure(Draft* draft, Arguments* found) noexcept nogil:
    """Add numbers and units in turn, as in 6|ft|2|in or 1|to|2|km, up to the unit to convert to or the precision."""
    cdef Span number, unit
    cdef int i
    if not append(draft, found.numbered[1]):
        return False
    for i in range(1, found.count, 2):
        number, unit = found.numbered[i], found.numbered[i + 1]
        if not (number.size and unit.size) or is_digit(unit.start[0]):
            break
        if i > 1 and is_letter(number.start[0]):
            break
        unit.size = find(unit.start, unit.start + unit.size, b"(") - unit.start  # A range may be written "to(-)".
        if not ((i == 1 or append_word(draft, number)) and append_word(draft, unit)):
            break
    return True


cdef bint append_field(Draft* draft, Span field, Arguments* found) noexcept nogil:
    """Add what a pattern's field stands for. Returns False if the template lacks it."""
    cdef Py_ssize_t before = draft.size
    cdef int i
    if number_in(field):
        return append_argument(draft, found.numbered[number_in(field)])
    if field.start[0] == b"#":
        return append_measure(draft, found)
    if field.start[0] in (b"*", b"+"):
        for i in range(1, found.count + 1):
            if field.start[0] == b"*" and draft.size > before:
                append_word(draft, found.numbered[i])
            else:
                append(draft, found.numbered[i])
        return draft.size > before
    for i in range(found.named):
        if found.names[i].size == field.size and memcmp(found.names[i].start, field.start, field.size) == 0:
            return append(draft, found.values[i])
    return False


cdef void fill(Draft* draft, Text at, Arguments* found) noexcept nogil:
    """Write the first of a pattern's forms whose fields are all there, or nothing."""
    cdef Text end = at + strlen(<const char*>at)
    cdef Text stop
    cdef bint done
    while at < end and at[0] != b"|":
        if at[0] == b"{":
            stop = find(at, end, b"}")
            done = append_field(draft, Span(at + 1, stop - at - 1), found)
        else:
            stop, done = at, append_byte(draft, at[0])
        if not done:
            stop, draft.size = find(at, end, b"|"), 0
        at = stop + 1


cdef Text close_template(Scanner* s, Text at) noexcept nogil:
    """Put an inline template's text in the place of its arguments. Drop any other template."""
    cdef Open template
    cdef Arguments found
    cdef Draft draft = Draft(s.spare, 0, 0)
    if s.depth[<int>TEMPLATE]:
        template = pop(s)
        while template.kind != TEMPLATE:
            if not shows_text(template.kind):
                s.out = template.start
            template = pop(s)
        if template.pattern:
            s.out[0] = ARGUMENT  # The last argument ends as the others do.
            read_arguments(template.start, s.out, &found)
            draft.room = GROWTH * (at + 2 - template.source)
            fill(&draft, <Text>template.pattern, &found)
        memcpy(template.start, draft.text, draft.size)
        s.out = template.start + draft.size
    if not draft.size:
        emit(s, SEAM)
    return at + 2 + (has(at, s.end, "}}}") and not s.depth[<int>TEMPLATE] and top_kind(s) != VARIANTS)
