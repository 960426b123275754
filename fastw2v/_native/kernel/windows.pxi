# From a sentence to the input rows of steps: skip-gram and CBOW, with or without subwords and document tags.

cdef enum:
    DRAIN_EVERY = 1024  # After this many windows, the tally is emptied before float32 runs out of digits.
    STRIP = 8  # This many vectors of a row are held in registers at once.


cdef inline RowList list_at(RowLists lists, Py_ssize_t i) noexcept nogil:
    return RowList(lists.rows + lists.starts[i], lists.starts[i + 1] - lists.starts[i])


cdef inline void skipgram(Job* job, Weights* matrix, RowList listed, int32_t target) noexcept nogil:
    """Train each listed row to predict the target by itself."""
    cdef Row x[MAX_INPUTS]
    cdef Row dx[MAX_INPUTS]
    cdef int n, i
    job.examples += listed.count
    while listed.count:
        n = <int>min(listed.count, job.tile)
        for i in range(n):
            x[i] = row_of(matrix, listed.rows[i])
        if matrix.frozen or matrix.locks or job.predictor.logits:
            for i in range(n):
                dx[i] = job.scratch + i * job.scratch_stride
            memset(job.scratch, 0, n * job.scratch_stride * sizeof(float))
            predict(&job.predictor, x, dx, n, target)
            for i in range(n):
                if lock_of(matrix, listed.rows[i]):
                    add_row(x[i], dx[i], lock_of(matrix, listed.rows[i]), job.predictor.width)
        else:
            predict(&job.predictor, x, x, n, target)
        listed = RowList(listed.rows + n, listed.count - n)


cdef inline void gather_strip(
    Weights* matrix, RowList listed, float factor, Row total, Py_ssize_t at, Py_ssize_t vectors, int part
) noexcept nogil:
    cdef vec sums[STRIP]
    cdef const float* row
    cdef Py_ssize_t i, j
    for j in range(STRIP):
        sums[j] = splat(0)
    for i in range(listed.count):
        row = row_of(matrix, listed.rows[i]) + at
        for j in range(STRIP):
            if j < vectors:
                sums[j] = vadd(sums[j], load(row + j * LANES, part))
    for j in range(STRIP):
        if j < vectors:
            vstore(total + at + j * LANES, vmul(sums[j], splat(factor)))


cdef inline void gather(Weights* matrix, RowList listed, float factor, Row total, Width width) noexcept nogil:
    """Write the sum of the listed rows, times `factor`, to the scratch row `total`."""
    cdef Py_ssize_t strips = width.vectors // STRIP, s
    for s in range(strips):
        gather_strip(matrix, listed, factor, total, s * STRIP * LANES, STRIP, 0)
    if width.vectors % STRIP:
        gather_strip(matrix, listed, factor, total, strips * STRIP * LANES, width.vectors % STRIP, 0)
    if width.rest:
        gather_strip(matrix, listed, factor, total, width.vectors * LANES, 1, width.rest)


cdef inline void scatter_strip(
    Weights* matrix, RowList listed, float factor, Row change, Py_ssize_t at, Py_ssize_t vectors, int part
) noexcept nogil:
    cdef vec changes[STRIP]
    cdef vec scale
    cdef Row row
    cdef Py_ssize_t i, j
    for j in range(STRIP):
        changes[j] = vload(change + at + j * LANES) if j < vectors else splat(0)
    for i in range(listed.count):
        if matrix.locks and matrix.locks[listed.rows[i]] == 0:
            continue
        row = row_of(matrix, listed.rows[i]) + at
        scale = splat(factor * matrix.locks[listed.rows[i]] if matrix.locks else factor)
        for j in range(STRIP):
            if j < vectors:
                store(row + j * LANES, vfma(changes[j], scale, load(row + j * LANES, part)), part)


cdef inline void scatter(Weights* matrix, RowList listed, float factor, Row change, Width width) noexcept nogil:
    """Add the scratch row `change`, times `factor` and each row's lock, to the listed rows."""
    cdef Weights local = matrix[0]  # No store can change a local copy, so it stays in registers.
    cdef Py_ssize_t strips = width.vectors // STRIP, s
    if not local.frozen:
        for s in range(strips):
            scatter_strip(&local, listed, factor, change, s * STRIP * LANES, STRIP, 0)
        if width.vectors % STRIP:
            scatter_strip(&local, listed, factor, change, strips * STRIP * LANES, width.vectors % STRIP, 0)
        if width.rest:
            scatter_strip(&local, listed, factor, change, width.vectors * LANES, 1, width.rest)


cdef inline void cbow(Job* job, RowList context, RowList tags, int32_t target) noexcept nogil:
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
    predict(&job.predictor, &hidden, &change, 1, target)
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
            fetch_row(row_of(&job.inputs, coming.rows[fetched]), width)
            fetched += 1
        predict(&job.predictor, &hidden, &moved, 1, context.rows[i])
    add_row(hidden, before, -1, whole_vectors(width))
    scatter(&job.inputs, bag, 1, hidden, width)


cdef void predict_from_tags(Job* job, RowList tags, int32_t target) noexcept nogil:
    """PV-DBOW. It is a function of its own so that the loop over words stays small."""
    skipgram(job, &job.documents, tags, target)


cdef void exchange_copies(Job* job, float share) noexcept nogil:
    exchange(&job.inputs, job.predictor.width, share)
    exchange(&job.predictor.outputs, job.predictor.width, share)
    exchange(&job.predictor.nodes, job.predictor.width, share)


cdef int64_t slide(
    Job* job, Chunk* chunk, const int32_t* kept, double alpha, double final_alpha, const volatile uint8_t* halt
) noexcept nogil:
    """Train on the window around each centre of a subsampled chunk. Returns how many words that was."""
    cdef Predictor* predictor = &job.predictor
    cdef Py_ssize_t first = chunk.first, last = chunk.last, length = chunk.length, centre, low, high, i
    cdef Py_ssize_t sentence_start = 0, sentence_stop = -1
    cdef Py_ssize_t widest = max(job.left, job.right), left = widest, right = widest
    cdef Py_ssize_t period = (last - first) // ((last - first) // job.exchange_every + 1) + 1, due = first + period
    cdef double decay = (alpha - final_alpha) / max(last - first, 1)
    cdef uint64_t seed = random_at(~chunk.seed, 2 * chunk.start)
    cdef int64_t words = 0
    cdef int32_t entering, target
    cdef RowList context, tags = RowList(NULL, 0)
    exchange_copies(job, 0)
    for centre in range(first, last):
        if halt[0]:
            break
        if centre == due:
            exchange_copies(job, job.share)
            due += period
        # Prefetch the rows that will be needed two windows from now.
        entering = kept[centre + job.right + 2] if centre + job.right + 2 < length else END
        if entering != END and widest and not job.bags.starts:
            fetch_row(row_of(&job.inputs, entering), predictor.width)
        elif entering != END and job.bags.starts and not job.skipgram:
            for i in range(job.bags.starts[entering], job.bags.starts[entering + 1]):
                fetch_row(row_of(&job.inputs, job.bags.rows[i]), predictor.width)
        target = entering if job.bags.starts and job.skipgram else kept[centre + 2] if centre + 2 < length else END
        if target != END:
            fetch_target(predictor, target)
        if kept[centre] == END:
            sentence_start = centre + 1
            job.sentence += 1
            continue
        if sentence_stop < centre:
            sentence_stop = centre
            while sentence_stop < length and kept[sentence_stop] != END:
                sentence_stop += 1
            if job.tags.starts:
                tags = list_at(job.tags, job.sentence)
        if job.shrink:
            left = 1 + below(random_at(seed, centre), <uint32_t>widest)
            # Skip-gram pairs a long left side with a short right one, which keeps steps small. Each is still uniform.
            right = widest + 1 - left if job.skipgram else left
        low = max(sentence_start, centre - min(left, job.left))
        high = min(sentence_stop - 1, centre + min(right, job.right))
        for i in range(low, high):
            job.context[i - low] = kept[i + (i >= centre)]
        context = RowList(job.context, high - low)
        words += 1
        if words % DRAIN_EVERY == 0:
            drain_tally(predictor)
        predictor.alpha = <float>(alpha - decay * (centre - first))
        if job.skipgram and tags.count:
            predict_from_tags(job, tags, kept[centre])
        if job.skipgram and not job.bags.starts:
            skipgram(job, &job.inputs, context, kept[centre])
        elif job.skipgram and context.count:
            subword_skipgram(job, context, kept[centre], kept[centre + 1] if centre + 1 < length else END)
        elif not job.skipgram and context.count + tags.count:
            cbow(job, context, tags, kept[centre])
    exchange_copies(job, job.share)
    drain_tally(predictor)
    return words
