# From a sentence to the input rows of steps: skip-gram and CBOW, with or without subwords.

cdef enum:
    DRAIN_EVERY = 1024  # windows
    STRIP = 8  # vectors of a row that are held in registers at once

cdef struct Job:
    Weights inputs
    const float* locks  # a factor on each input row's changes, or NULL
    const int64_t* bag_starts  # with subwords: where each word's input rows are listed in `bags`; else NULL
    const int32_t* bags
    Py_ssize_t left, right
    bint shrink, skipgram, mean
    int tile  # the most pairs in one step
    float share  # of its copies' changes that a thread hands in
    Py_ssize_t exchange_every  # windows
    int32_t* context
    float* scratch  # MAX_INPUTS rows
    int64_t examples
    Objectives objectives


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
            x[i] = row_of(&job.inputs, context[i])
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


cdef inline void gather(Job* job, const int32_t* rows, Py_ssize_t size, float factor, float* total) noexcept nogil:
    """The sum of some input rows, times `factor`."""
    cdef vec sums[STRIP]
    cdef const float* row
    cdef Py_ssize_t v = 0, i, j, left
    while v < job.objectives.vectors:
        left = job.objectives.vectors - v
        for j in range(STRIP):
            sums[j] = splat(0)
        for i in range(size):
            row = row_of(&job.inputs, rows[i]) + v * LANES
            for j in range(STRIP):
                if j < left:
                    sums[j] = vadd(sums[j], vload(row + j * LANES))
        for j in range(STRIP):
            if j < left:
                vstore(total + (v + j) * LANES, vmul(sums[j], splat(factor)))
        v += STRIP


cdef inline void scatter(Job* job, const int32_t* rows, Py_ssize_t size, float factor, float* change) noexcept nogil:
    """Add `change` times `factor` to some input rows."""
    cdef vec parts[STRIP]
    cdef vec scale
    cdef float* row
    cdef Weights inputs = job.inputs
    cdef const float* locks = job.locks
    cdef Py_ssize_t vectors = job.objectives.vectors, v = 0, i, j
    while v < vectors:
        for j in range(STRIP):
            parts[j] = splat(0)
            if j < vectors - v:
                parts[j] = vload(change + (v + j) * LANES)
        for i in range(size):
            row = row_of(&inputs, rows[i]) + v * LANES
            scale = splat(factor * locks[rows[i]] if locks else factor)
            for j in range(STRIP):
                if j < vectors - v:
                    vstore(row + j * LANES, vfma(parts[j], scale, vload(row + j * LANES)))
        v += STRIP


cdef inline Py_ssize_t bag_size(Job* job, int32_t word) noexcept nogil:
    return job.bag_starts[word + 1] - job.bag_starts[word]


cdef inline const int32_t* bag(Job* job, int32_t word) noexcept nogil:
    return job.bags + job.bag_starts[word]


cdef inline void cbow(Job* job, Py_ssize_t size, int32_t target) noexcept nogil:
    cdef Py_ssize_t vectors = job.objectives.vectors, rows = 0 if job.bags else size, i
    cdef Row hidden = job.scratch
    cdef Row change = job.scratch + job.objectives.stride
    cdef float share
    for i in range(size if job.bags else 0):
        rows += bag_size(job, job.context[i])
    share = 1 / <float>rows
    job.examples += 1
    if job.bags:
        zero_row(hidden, vectors)
        for i in range(size):
            gather(job, bag(job, job.context[i]), bag_size(job, job.context[i]), share if job.mean else 1, change)
            add_row(hidden, change, 1, vectors)
    else:
        gather(job, job.context, size, share if job.mean else 1, hidden)
    zero_row(change, vectors)
    predict(&job.objectives, &hidden, &change, 1, target)
    # As in gensim, it is the sum whose gradient is divided, not the mean. Learning rates depend on that.
    share = 1 if job.mean else share
    if job.bags:
        for i in range(size):
            scatter(job, bag(job, job.context[i]), bag_size(job, job.context[i]), share, change)
    else:
        scatter(job, job.context, size, share, change)


cdef void subword_skipgram(Job* job, Py_ssize_t size, int32_t centre, int32_t coming) noexcept nogil:
    """As in fastText, the centre predicts its context, so its many rows are read and written once.

    Adding a change to each of them moves their mean by that change, so the mean stands in for them meanwhile.
    """
    cdef Py_ssize_t stride = job.objectives.stride, vectors = job.objectives.vectors, rows = bag_size(job, centre)
    cdef Py_ssize_t ahead = bag_size(job, coming) if coming != END else 0, fetched = 0, i
    cdef Row hidden = job.scratch
    cdef Row before = job.scratch + stride
    job.examples += size
    gather(job, bag(job, centre), rows, 1 / <float>rows, hidden)
    memcpy(before, hidden, vectors * LANES * sizeof(float))
    for i in range(size):
        while fetched * size < ahead * (i + 1):
            fetch_row(row_of(&job.inputs, bag(job, coming)[fetched]), vectors)
            fetched += 1
        predict(&job.objectives, &hidden, &hidden, 1, job.context[i])
    add_row(hidden, before, -1, vectors)
    scatter(job, bag(job, centre), rows, 1, hidden)


cdef void exchange_copies(Job* job, float share) noexcept nogil:
    exchange(&job.inputs, share)
    exchange(&job.objectives.outputs, share)
    exchange(&job.objectives.nodes, share)


cdef int64_t slide(
    Job* job, const int32_t* kept, Py_ssize_t length, Py_ssize_t first, Py_ssize_t last,
    uint64_t seed, double alpha, double final_alpha, const volatile uint8_t* halt,
) noexcept nogil:
    """Train on the window around each of kept[first:last]. Returns how many words that was."""
    cdef Objectives* objectives = &job.objectives
    cdef Py_ssize_t centre, start = 0, stop = -1, widest = max(job.left, job.right), low, high, i
    cdef Py_ssize_t left = widest, right = widest
    cdef Py_ssize_t period = (last - first) // ((last - first) // job.exchange_every + 1) + 1, due = first + period
    cdef double decay = (alpha - final_alpha) / max(last - first, 1)
    cdef int64_t words = 0
    cdef int32_t entering, target
    exchange_copies(job, 0)
    for centre in range(first, last):
        if halt[0]:
            break
        if centre == due:
            exchange_copies(job, job.share)
            due += period
        entering = kept[centre + job.right + 2] if centre + job.right + 2 < length else END
        if entering != END and not job.bags:
            fetch_row(row_of(&job.inputs, entering), objectives.vectors)
        target = entering if job.bags and job.skipgram else kept[centre + 2] if centre + 2 < length else END
        if target != END:
            fetch_target(objectives, target)
        if kept[centre] == END:
            start = centre + 1
            continue
        if stop < centre:
            stop = centre
            while stop < length and kept[stop] != END:
                stop += 1
        if job.shrink:
            left = 1 + below(random_at(seed, centre), <uint32_t>widest)
            # Either radius is uniform, so each pair keeps its chance. Yet no step is twice the usual size.
            right = widest + 1 - left if job.skipgram else left
        low = max(start, centre - min(left, job.left))
        high = min(stop - 1, centre + min(right, job.right))
        for i in range(low, high):
            job.context[i - low] = kept[i + (i >= centre)]
        words += 1
        if words % DRAIN_EVERY == 0:
            objectives.loss += drain(&objectives.tally, &objectives.squares)
        if high == low:
            continue
        objectives.alpha = <float>(alpha - decay * (centre - first))
        if job.skipgram and job.bags:
            subword_skipgram(job, high - low, kept[centre], kept[centre + 1] if centre + 1 < length else END)
        elif job.skipgram:
            skipgram(job, high - low, kept[centre])
        else:
            cbow(job, high - low, kept[centre])
    exchange_copies(job, job.share)
    objectives.loss += drain(&objectives.tally, &objectives.squares)
    return words
