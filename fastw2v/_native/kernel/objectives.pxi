# An objective chooses the output rows and the labels that go with a target word.

cdef inline void sample_negatives(Predictor* predictor, Row* x, Row* dx, int n, int32_t target) noexcept nogil:
    """Negative sampling: the target is a true pair, and each noise word is a false one."""
    cdef Row o[MAX_OUTPUTS]
    cdef int _, m = 1, labels = 1
    cdef uint32_t word
    o[0] = row_of(&predictor.outputs, target)
    for _ in range(predictor.negative):
        if m == MAX_OUTPUTS:
            step(predictor, x, dx, n, o, m, labels)
            m = labels = 0
        word = next_noise(&predictor.noise, &predictor.outputs, predictor.width)
        if word != <uint32_t>target:
            o[m] = row_of(&predictor.outputs, word)
            m += 1
    step(predictor, x, dx, n, o, m, labels)
    predictor.scores += n * (<int64_t>predictor.negative + 1)


cdef inline void follow_tree(Predictor* predictor, Row* x, Row* dx, int n, int32_t target) noexcept nogil:
    """Hierarchical softmax: predict the branch at each node between the target and the root."""
    cdef Row o[MAX_OUTPUTS]
    cdef int m, labels
    cdef int64_t link = predictor.links[target]
    while link >= 0:
        m = labels = 0
        while link >= 0 and m < MAX_OUTPUTS:
            o[m] = row_of(&predictor.nodes, link >> 1)
            labels |= <int>(~link & 1) << m
            link = predictor.links[predictor.words + (link >> 1)]
            m += 1
        step(predictor, x, dx, n, o, m, labels)
        predictor.scores += n * m


cdef inline void fetch_target(Predictor* predictor, int32_t target) noexcept nogil:
    """Prefetch the output rows that predicting `target` will need."""
    cdef int64_t link
    cdef int _
    if predictor.negative:
        fetch_row(row_of(&predictor.outputs, target), predictor.width)
    if predictor.links:
        link = predictor.links[target]
        for _ in range(4):  # Nodes nearer the root are in the cache already.
            if link < 0:
                break
            fetch_row(row_of(&predictor.nodes, link >> 1), predictor.width)
            link = predictor.links[predictor.words + (link >> 1)]


cdef inline void word_group(Predictor* predictor, Py_ssize_t group, Row* o) noexcept nogil:
    """List the output rows of one group of words. The last word fills up the last group, with no gradient."""
    cdef int j
    for j in range(MAX_OUTPUTS):
        o[j] = row_of(&predictor.outputs, min(group * MAX_OUTPUTS + j, predictor.words - 1))


cdef inline Py_ssize_t logit_index(Py_ssize_t word) noexcept nogil:
    """Where a word's score for the first input row is. Each group of words has the layout of one step."""
    return word // MAX_OUTPUTS * MAX_INPUTS * SLOTS + word % MAX_OUTPUTS


cdef void full_softmax(Predictor* predictor, Row* x, Row* dx, int n, int32_t target) noexcept nogil:
    """Cross-entropy over all words. It needs every score before any update, so dx must not be x."""
    cdef Py_ssize_t groups = (predictor.words + MAX_OUTPUTS - 1) // MAX_OUTPUTS, group, word
    cdef Row o[MAX_OUTPUTS]
    cdef Row pair[2]
    cdef float* g
    cdef float top, value, factor
    cdef double total
    cdef int i
    for group in range(groups):
        word_group(predictor, group, o)
        for i in range((n + 1) // 2):
            pair[0], pair[1] = x[2 * i], x[min(2 * i + 1, n - 1)]
            score(pair, 2, o, MAX_OUTPUTS, predictor.width, predictor.logits + (group * MAX_INPUTS + 2 * i) * SLOTS)
    for i in range(n):
        g = predictor.logits + i * SLOTS
        top, total = g[0], 0
        for word in range(predictor.words):
            value = g[logit_index(word)]
            top = max(top, value)
            predictor.squares += value * value
        predictor.loss += top - g[logit_index(target)]
        for word in range(predictor.words):
            value = expf(max(g[logit_index(word)] - top, -40))  # The floor avoids subnormals, which are slow.
            g[logit_index(word)] = value
            total += value
        predictor.loss += log(total)
        factor = <float>(-predictor.alpha / total)
        for word in range(groups * MAX_OUTPUTS):
            g[logit_index(word)] *= factor if word < predictor.words else 0
        g[logit_index(target)] += predictor.alpha
    for group in range(groups):
        word_group(predictor, group, o)
        g = predictor.logits + group * MAX_INPUTS * SLOTS
        update(x, dx, n, o, MAX_OUTPUTS, g, predictor.outputs.frozen, predictor.width)
    predictor.scores += n * predictor.words


cdef inline void predict(Predictor* predictor, Row* x, Row* dx, int n, int32_t target) noexcept nogil:
    """Train n input rows to predict one word."""
    if predictor.logits:
        full_softmax(predictor, x, dx, n, target)
    if predictor.links:
        follow_tree(predictor, x, dx, n, target)
    if predictor.negative:
        sample_negatives(predictor, x, dx, n, target)
