# An architecture chooses the input rows of a step: skip-gram and CBOW, with or without subwords and document tags.

cdef Mask EVERY_CENTRE[MAX_CENTRES + 1][MAX_INPUTS]  # The masks of input rows that predict all of so many centres.
for _count in range(MAX_CENTRES + 1):
    for _row in range(MAX_INPUTS):
        EVERY_CENTRE[_count][_row] = (1 << _count) - 1


cdef inline Targets one_target(const int32_t* word) noexcept nogil:
    return Targets(word, 1, &EVERY_CENTRE[1][0], 0)


cdef inline RowList list_at(RowLists lists, Py_ssize_t i) noexcept nogil:
    return RowList(lists.rows + lists.starts[i], lists.starts[i + 1] - lists.starts[i])


cdef inline void skipgram(Job* job, Weights* matrix, RowList listed, Targets targets) noexcept nogil:
    """Train each listed row by itself to predict the targets that its mask names."""
    cdef Row x[MAX_INPUTS]
    cdef Row dx[MAX_INPUTS]
    cdef int n, i
    while listed.count:
        n = <int>min(listed.count, job.tile)
        for i in range(n):
            x[i] = row_of(matrix, listed.rows[i])
        if matrix.frozen or matrix.locks or job.predictor.logits:
            for i in range(n):
                dx[i] = job.scratch + i * job.scratch_stride
            memset(job.scratch, 0, n * job.scratch_stride * sizeof(float))
            predict(&job.predictor, x, dx, n, targets)
            for i in range(n):
                if lock_of(matrix, listed.rows[i]):
                    add_row(x[i], dx[i], lock_of(matrix, listed.rows[i]), job.predictor.width)
        else:
            predict(&job.predictor, x, x, n, targets)
        listed = RowList(listed.rows + n, listed.count - n)
        job.examples += job.predictor.all_pairs if targets.layout else n
        if targets.layout:
            targets.masks, targets.layout = targets.masks + n, targets.layout + (1ULL << 32)


cdef void cbow(Job* job, RowList context, RowList tags, int32_t target) noexcept nogil:
    """Train the mean or the sum of the context's rows and the tags' rows to predict the target."""
    cdef Width width = job.predictor.width
    cdef Py_ssize_t bags = context.count if job.bags.starts else 0, rows = context.count - bags + tags.count, i
    cdef Row hidden = job.scratch, change = job.scratch + job.scratch_stride
    cdef RowList words = RowList(context.rows, context.count - bags)  # With bags, the words have no rows of their own.
    cdef float forward, backward
    for i in range(bags):
        rows += list_at(job.bags, context.rows[i]).count
    # As in gensim, it is the sum whose gradient is divided, not the mean. Learning rates depend on that.
    forward, backward = 1 / <float>rows if job.mean else 1, 1 if job.mean else 1 / <float>rows
    job.examples += 1
    gather(&job.inputs, words, forward, hidden, width)
    for i in range(bags):
        gather(&job.inputs, list_at(job.bags, context.rows[i]), forward, change, width)
        add_row(hidden, change, 1, whole_vectors(width))
    if tags.count:
        gather(&job.documents, tags, forward, change, width)
        add_row(hidden, change, 1, whole_vectors(width))
    for i in range(whole_vectors(width).vectors):
        vstore(change + i * LANES, splat(0))
    predict(&job.predictor, &hidden, &change, 1, one_target(&target))
    scatter(&job.inputs, words, backward, change, width)
    for i in range(bags):
        scatter(&job.inputs, list_at(job.bags, context.rows[i]), backward, change, width)
    if tags.count:
        scatter(&job.documents, tags, backward, change, width)


cdef void subword_skipgram(Job* job, RowList context, int32_t centre, int32_t next_centre) noexcept nogil:
    """As in fastText, the centre predicts its context, so its many rows are read and written once.

    Adding a change to each of them moves their mean by that change, so the mean stands in for them meanwhile.
    The rows of the next centre are prefetched, a few before each prediction.
    """
    cdef Width width = job.predictor.width
    cdef RowList bag = list_at(job.bags, centre)
    cdef RowList coming = list_at(job.bags, next_centre) if next_centre != END else RowList(NULL, 0)
    cdef Py_ssize_t fetched = 0, i
    cdef Row hidden = job.scratch, before = job.scratch + job.scratch_stride
    cdef Row moved = before if job.inputs.frozen else hidden  # Frozen rows keep their mean, so changes go elsewhere.
    job.examples += context.count
    gather(&job.inputs, bag, 1 / <float>bag.count, hidden, width)
    memcpy(before, hidden, job.scratch_stride * sizeof(float))
    for i in range(context.count):
        while fetched * context.count < coming.count * (i + 1):
            fetch_row_of(&job.inputs, coming.rows[fetched], width)
            fetched += 1
        predict(&job.predictor, &hidden, &moved, 1, one_target(context.rows + i))
    add_row(hidden, before, -1, whole_vectors(width))
    scatter(&job.inputs, bag, 1, hidden, width)


cdef void predict_from_tags(Job* job, RowList tags, const int32_t* words, int count) noexcept nogil:
    """PV-DBOW: each tag predicts all of `count` words. No window's layout reaches the number that these masks get."""
    cdef Targets targets = Targets(words, count, &EVERY_CENTRE[count][0], (1ULL << 56) + count)
    cdef Py_ssize_t n
    if job.predictor.centres == 1:
        targets = one_target(words)
    while tags.count:
        n = min(tags.count, job.tile)
        skipgram(job, &job.documents, RowList(tags.rows, n), targets)
        tags = RowList(tags.rows + n, tags.count - n)


cdef void concatenation(
    Job* job, RowList tags, const int32_t* centre, Py_ssize_t before, Py_ssize_t after
) noexcept nogil:
    """PV-DM with rows side by side: first the tags, and then each place of the window."""
    cdef Row hidden = job.scratch, change = job.scratch + job.scratch_stride
    cdef Py_ssize_t places = tags.count + job.left + job.right, i, offset, row
    cdef Weights* matrix
    cdef int back
    job.examples += 1
    memset(hidden + places * job.size, 0, (2 * job.scratch_stride - places * job.size) * sizeof(float))
    for back in range(2):
        if back:
            predict(&job.predictor, &hidden, &change, 1, one_target(centre))
        for i in range(places):
            offset = i - tags.count - job.left
            offset += offset >= 0
            matrix = &job.documents if i < tags.count else &job.inputs
            row = tags.rows[i] if i < tags.count else centre[offset] if -before <= offset <= after else job.padding
            if not back:
                memcpy(hidden + i * job.size, row_of(matrix, row), job.size * sizeof(float))
            elif lock_of(matrix, row):
                add_row(row_of(matrix, row), change + i * job.size, lock_of(matrix, row), width_of(job.size))


cdef void mix_tags(Job* job, RowList tags, Row* hidden, int count, const float* factors, bint back) noexcept nogil:
    """`mix` for the tags, which are in all of `count` windows."""
    cdef Width width = job.width
    cdef Py_ssize_t i, p
    cdef Row row
    cdef float factor
    for i in range(tags.count):
        row, factor = row_of(&job.documents, tags.rows[i]), lock_of(&job.documents, tags.rows[i])
        for p in range(count):
            if not back:
                add_row(hidden[p], row, factors[p], width)
            elif factor:
                add_row(row, hidden[p], factor * factors[p], width)


cdef inline void cbow_windows(
    Job* job, RowList context, RowList tags, Targets centres, const int* sizes
) noexcept nogil:
    """CBOW for several neighbouring windows, which have `sizes` words and tags. Their hidden rows share one step."""
    cdef Row hidden[MAX_CENTRES]
    cdef Row changes[MAX_CENTRES]
    cdef float forward[MAX_CENTRES]
    cdef float backward[MAX_CENTRES]
    cdef Mask masks[MAX_CENTRES]
    cdef Py_ssize_t p, v
    cdef Row change
    for p in range(min(job.predictor.centres, MAX_CENTRES)):
        hidden[p], changes[p] = job.scratch + 2 * p * job.scratch_stride, job.scratch + (2 * p + 1) * job.scratch_stride
        forward[p], backward[p] = 1 / <float>max(sizes[p], 1), 1
        if not job.mean:
            forward[p], backward[p] = 1, forward[p]
        masks[p] = (sizes[p] > 0) << p
        job.examples += sizes[p] > 0
        change = changes[p]
        for v in range(whole_vectors(job.predictor.width).vectors):
            vstore(change + v * LANES, splat(0))
    mix(job, context, hidden, forward, False)
    if tags.count:
        mix_tags(job, tags, hidden, centres.count, forward, False)
    centres.masks = &masks[0]
    predict(&job.predictor, hidden, changes, centres.count, centres)
    if not job.inputs.frozen:
        mix(job, context, changes, backward, True)
    if tags.count:
        mix_tags(job, tags, changes, centres.count, backward, True)
