# An objective chooses the output rows and the labels that go with a target word.

cdef struct Objectives:
    Py_ssize_t stride, vectors  # floats from one row to the next; vectors that hold a row's values
    float alpha
    Weights outputs  # a row for each word
    int negative
    Weights nodes  # a row for each inner node of the Huffman tree
    const int64_t* links  # for each word and then each node: 2 * parent + branch, or -1 at the root. Or NULL.
    Py_ssize_t words
    float* logits  # room for the full softmax, or NULL
    double loss, squares
    int64_t scores
    Tally tally
    Noise noise


cdef inline void sample_negatives(Objectives* job, Row* x, Row* dx, int n, int32_t target) noexcept nogil:
    cdef Row o[MAX_OUTPUTS]
    cdef int _, m = 1, labels = 1
    cdef uint32_t word
    o[0] = row_of(&job.outputs, target)
    for _ in range(job.negative):
        if m == MAX_OUTPUTS:
            step(x, dx, n, o, m, labels, job.vectors, job.alpha, &job.tally)
            m = labels = 0
        word = next_noise(&job.noise, &job.outputs, job.vectors)
        if word != <uint32_t>target:
            o[m] = row_of(&job.outputs, word)
            m += 1
    step(x, dx, n, o, m, labels, job.vectors, job.alpha, &job.tally)
    job.scores += n * (<int64_t>job.negative + 1)


cdef inline void follow_tree(Objectives* job, Row* x, Row* dx, int n, int32_t target) noexcept nogil:
    cdef Row o[MAX_OUTPUTS]
    cdef int m, labels
    cdef int64_t link = job.links[target]
    while link >= 0:
        m = labels = 0
        while link >= 0 and m < MAX_OUTPUTS:
            o[m] = row_of(&job.nodes, link >> 1)
            labels |= <int>(~link & 1) << m
            link = job.links[job.words + (link >> 1)]
            m += 1
        step(x, dx, n, o, m, labels, job.vectors, job.alpha, &job.tally)
        job.scores += n * m


cdef inline void fetch_target(Objectives* job, int32_t target) noexcept nogil:
    cdef int64_t link
    cdef int _
    if job.negative:
        fetch_row(row_of(&job.outputs, target), job.vectors)
    if job.links:
        link = job.links[target]
        for _ in range(4):  # nodes nearer the root are in cache
            if link < 0:
                break
            fetch_row(row_of(&job.nodes, link >> 1), job.vectors)
            link = job.links[job.words + (link >> 1)]


cdef inline void word_group(Objectives* job, Py_ssize_t group, Row* o) noexcept nogil:
    # The last group repeats the last word, whose spare slots get no gradient.
    cdef int j
    for j in range(MAX_OUTPUTS):
        o[j] = row_of(&job.outputs, min(group * MAX_OUTPUTS + j, job.words - 1))


cdef inline Py_ssize_t logit_index(Py_ssize_t word) noexcept nogil:
    return word // MAX_OUTPUTS * MAX_INPUTS * SLOTS + word % MAX_OUTPUTS


cdef void full_softmax(Objectives* job, Row* x, Row* dx, int n, int32_t target) noexcept nogil:
    """Cross-entropy over all words. It needs every score before any update, so dx must not be x."""
    cdef Py_ssize_t groups = (job.words + MAX_OUTPUTS - 1) // MAX_OUTPUTS, group, word
    cdef Row o[MAX_OUTPUTS]
    cdef Row pair[2]
    cdef float* g
    cdef float top, value, factor
    cdef double total
    cdef int i
    for group in range(groups):
        word_group(job, group, o)
        for i in range((n + 1) // 2):
            pair[0], pair[1] = x[2 * i], x[min(2 * i + 1, n - 1)]
            score(pair, 2, o, MAX_OUTPUTS, job.vectors, job.logits + (group * MAX_INPUTS + 2 * i) * SLOTS)
    for i in range(n):
        g = job.logits + i * SLOTS
        top, total = g[0], 0
        for word in range(job.words):
            value = g[logit_index(word)]
            top = max(top, value)
            job.squares += value * value
        job.loss += top - g[logit_index(target)]
        for word in range(job.words):
            value = expf(max(g[logit_index(word)] - top, -40))  # the floor keeps subnormals out
            g[logit_index(word)] = value
            total += value
        job.loss += log(total)
        factor = <float>(-job.alpha / total)
        for word in range(groups * MAX_OUTPUTS):
            g[logit_index(word)] *= factor if word < job.words else 0
        g[logit_index(target)] += job.alpha
    for group in range(groups):
        word_group(job, group, o)
        update(x, dx, n, o, MAX_OUTPUTS, job.vectors, job.logits + group * MAX_INPUTS * SLOTS)
    job.scores += n * job.words


cdef inline void predict(Objectives* job, Row* x, Row* dx, int n, int32_t target) noexcept nogil:
    """Train n input rows to predict one word."""
    if job.logits:
        full_softmax(job, x, dx, n, target)
    if job.links:
        follow_tree(job, x, dx, n, target)
    if job.negative:
        sample_negatives(job, x, dx, n, target)
