# From encoded text to training examples: subsampling, windows, skip-gram and CBOW.

cdef enum:
    END = -1  # follows each sentence
    STRIP = 8  # vectors of a row that are held in registers at once

cdef struct Text:
    const int32_t* ids
    Py_ssize_t length
    const uint32_t* lookup  # for each id, END included: its row, and its chance to stay out of 2 ** 31
    uint64_t seed

cdef struct Job:
    float* inputs
    const float* locks  # a factor on each input row's changes, or NULL
    Py_ssize_t left, right
    bint shrink, skipgram, mean
    int tile  # the most pairs in one step
    int32_t* context
    float* scratch  # MAX_INPUTS rows
    int64_t examples
    Objectives objectives


cdef inline bint stays(Text* text, Py_ssize_t position) noexcept nogil:
    # The draw depends on the position alone, so neighbouring chunks agree on the words they share.
    return (random_at(text.seed, position) >> 33) < text.lookup[2 * <Py_ssize_t>text.ids[position] + 1]


cdef Py_ssize_t reach(Text* text, Py_ssize_t position, int direction, Py_ssize_t words) noexcept nogil:
    """How many ids from `position` on hold that many surviving words of one sentence."""
    cdef Py_ssize_t at = position
    while words and 0 <= at < text.length and text.ids[at] != END:
        words -= stays(text, at)
        at += direction
    return (at - position) * direction


cdef Py_ssize_t subsample(Text* text, Py_ssize_t start, Py_ssize_t stop, int32_t* kept) noexcept nogil:
    cdef Py_ssize_t position, count = 0
    for position in range(start, stop):
        kept[count] = <int32_t>text.lookup[2 * <Py_ssize_t>text.ids[position]]
        count += stays(text, position)
    return count


cdef inline void skipgram(Job* job, Py_ssize_t size, int32_t target) noexcept nogil:
    cdef Objectives* objectives = &job.objectives
    cdef Row x[MAX_INPUTS]
    cdef Row dx[MAX_INPUTS]
    cdef const int32_t* context = job.context
    cdef int n, i
    job.examples += size
    while size:
        n = <int>min(size, job.tile)
        for i in range(n):
            x[i] = job.inputs + context[i] * objectives.stride
        if job.locks or objectives.logits:
            for i in range(n):
                dx[i] = job.scratch + i * objectives.stride
            memset(job.scratch, 0, n * objectives.stride * sizeof(float))
            predict(objectives, x, dx, n, target)
            for i in range(n):
                add_row(x[i], dx[i], job.locks[context[i]] if job.locks else 1, objectives.vectors)
        else:
            predict(objectives, x, x, n, target)
        context += n
        size -= n


cdef inline void gather(Job* job, Py_ssize_t size, float factor, float* total) noexcept nogil:
    """The sum of the context's rows, times `factor`."""
    cdef vec sums[STRIP]
    cdef const float* row
    cdef Py_ssize_t v = 0, i, j, left
    while v < job.objectives.vectors:
        left = job.objectives.vectors - v
        for j in range(STRIP):
            sums[j] = splat(0)
        for i in range(size):
            row = job.inputs + job.context[i] * job.objectives.stride + v * LANES
            for j in range(STRIP):
                if j < left:
                    sums[j] = vadd(sums[j], vload(row + j * LANES))
        for j in range(STRIP):
            if j < left:
                vstore(total + (v + j) * LANES, vmul(sums[j], splat(factor)))
        v += STRIP


cdef inline void scatter(Job* job, Py_ssize_t size, float factor, float* change) noexcept nogil:
    """Add `change` times `factor` to each of the context's rows, and zero it."""
    cdef vec parts[STRIP]
    cdef vec scale
    cdef float* row
    cdef float* inputs = job.inputs
    cdef const float* locks = job.locks
    cdef const int32_t* context = job.context
    cdef Py_ssize_t stride = job.objectives.stride, vectors = job.objectives.vectors, v = 0, i, j
    while v < vectors:
        for j in range(STRIP):
            parts[j] = splat(0)
            if j < vectors - v:
                parts[j] = vload(change + (v + j) * LANES)
                vstore(change + (v + j) * LANES, splat(0))
        for i in range(size):
            row = inputs + context[i] * stride + v * LANES
            scale = splat(factor * locks[context[i]] if locks else factor)
            for j in range(STRIP):
                if j < vectors - v:
                    vstore(row + j * LANES, vfma(parts[j], scale, vload(row + j * LANES)))
        v += STRIP


cdef inline void cbow(Job* job, Py_ssize_t size, int32_t target) noexcept nogil:
    cdef Row hidden = job.scratch
    cdef Row change = job.scratch + job.objectives.stride
    cdef float share = 1 / <float>size
    job.examples += 1
    gather(job, size, share if job.mean else 1, hidden)
    predict(&job.objectives, &hidden, &change, 1, target)
    # As in gensim, it is the sum whose gradient is divided, not the mean. Learning rates depend on that.
    scatter(job, size, 1 if job.mean else share, change)


cdef int64_t slide(
    Job* job, const int32_t* kept, Py_ssize_t length, Py_ssize_t first, Py_ssize_t last,
    uint64_t seed, double alpha, double final_alpha, const volatile uint8_t* halt,
) noexcept nogil:
    """Train on the window around each of kept[first:last]. Returns how many words that was."""
    cdef Objectives* objectives = &job.objectives
    cdef Py_ssize_t centre, start = 0, stop = -1, radius = max(job.left, job.right), low, high, i
    cdef Py_ssize_t widest = radius
    cdef double decay = (alpha - final_alpha) / max(last - first, 1)
    cdef int64_t words = 0
    for centre in range(first, last):
        if halt[0]:
            break
        if centre + job.right + 2 < length and kept[centre + job.right + 2] != END:
            fetch_row(job.inputs + kept[centre + job.right + 2] * objectives.stride, objectives.vectors)
        if centre + 2 < length and kept[centre + 2] != END:
            fetch_target(objectives, kept[centre + 2])
        if kept[centre] == END:
            start = centre + 1
            continue
        if stop < centre:
            stop = centre
            while stop < length and kept[stop] != END:
                stop += 1
        if job.shrink:
            radius = 1 + below(random_at(seed, centre), <uint32_t>widest)
        low = max(start, centre - min(radius, job.left))
        high = min(stop - 1, centre + min(radius, job.right))
        for i in range(low, high):
            job.context[i - low] = kept[i + (i >= centre)]
        words += 1
        if high == low:
            continue
        objectives.alpha = <float>(alpha - decay * (centre - first))
        if job.skipgram:
            skipgram(job, high - low, kept[centre])
        else:
            cbow(job, high - low, kept[centre])
        if words % 256 == 0:
            objectives.loss += drain(&objectives.tally, &objectives.squares)
    objectives.loss += drain(&objectives.tally, &objectives.squares)
    return words
