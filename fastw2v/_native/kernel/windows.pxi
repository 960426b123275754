# Sliding windows over the sentences of a chunk, a few neighbouring centres at a time.

cdef enum:
    DRAIN_EVERY = 256  # After this many windows, the tally is emptied before float32 runs out of digits.
    LEAD = 3  # Rows are prefetched this many words before a window reaches them.
    RADIUS_RUN = 64  # About this many neighbouring centres have one radius.


cdef void exchange_copies(Job* job, float share) noexcept nogil:
    exchange(&job.inputs, job.width, share)
    exchange(&job.predictor.outputs, job.predictor.width, share)
    exchange(&job.predictor.nodes, job.predictor.width, share)


cdef inline void fetch_word(Job* job, int32_t word) noexcept nogil:
    """Prefetch the rows that a word will need, as context and as a target."""
    cdef Py_ssize_t i
    if not job.bags.starts:
        if job.left or job.right:
            fetch_row_of(&job.inputs, word, job.width)
    elif not job.skipgram:
        for i in range(job.bags.starts[word], job.bags.starts[word + 1]):
            fetch_row_of(&job.inputs, job.bags.rows[i], job.predictor.width)
    fetch_target(&job.predictor, word)


cdef void lay_out(
    Job* job, Py_ssize_t left, Py_ssize_t right, Py_ssize_t low, Py_ssize_t high, int count
) noexcept nogil:
    """List the words from offset `low` to `high` that are in the window of any of `count` centres, with their masks."""
    cdef Py_ssize_t n = 0, d
    cdef unsigned mask
    for d in range(low, high + 1):
        # The word at d is in the windows of the centres from d - right to d + left, but not in its own.
        mask = (2U << min(d + left, count - 1)) - (1U << max(d - right, 0))
        mask &= ~(<unsigned>(<size_t>d < MAX_CENTRES) << (d & 7))
        job.offsets[n], job.masks[n] = <int32_t>d, mask
        n += mask != 0
    job.layout[:] = [left, right, low, high, count]
    job.context_size, job.layouts = n, job.layouts + 1


cdef inline void train_windows(
    Job* job, const int32_t* centres, int count, Py_ssize_t before, Py_ssize_t after, RowList tags, Py_ssize_t radius
) noexcept nogil:
    """Train `count` neighbouring centres. Their sentence has `before` words before the first, and `after` after it."""
    # Skip-gram pairs a long left side with a short right one, which keeps steps small. Each is still uniform.
    cdef Py_ssize_t other = max(job.left, job.right) + 1 - radius if job.skipgram and job.shrink else radius
    cdef Py_ssize_t left = min(radius, job.left), right = min(other, job.right), i
    cdef Py_ssize_t low = -min(left, before), high = min(count - 1 + right, after)
    cdef const Py_ssize_t* last = job.layout
    cdef int32_t* rows = job.context
    cdef int sizes[MAX_CENTRES]
    if (last[0] ^ left) | (last[1] ^ right) | (last[2] ^ low) | (last[3] ^ high) | (last[4] ^ count):
        lay_out(job, left, right, low, high, count)
    cdef RowList context = RowList(rows, job.context_size)
    cdef Targets targets = Targets(centres, count, job.masks, job.layouts)
    if job.predictor.centres == 1:
        targets = one_target(centres)
    for i in range(context.count):
        rows[i] = centres[job.offsets[i]]
    if job.skipgram and tags.count:
        predict_from_tags(job, tags, centres, count)
    if job.padding >= 0:
        concatenation(job, tags, centres, before, after)
    elif job.skipgram and not job.bags.starts:
        skipgram(job, &job.inputs, context, targets)
    elif job.skipgram and context.count:
        subword_skipgram(job, context, centres[0], centres[1])
    elif job.predictor.centres > 1 and context.count + tags.count:
        for i in range(MAX_CENTRES):
            sizes[i] = min(left, before + i) + min(right, after - i) + tags.count if i < count else 0
        cbow_windows(job, context, tags, targets, sizes)
    elif not job.skipgram and context.count + tags.count:
        cbow(job, context, tags, centres[0])


cdef Py_ssize_t sentence_at(Job* job, Py_ssize_t position) noexcept nogil:
    """The number of the sentence that holds a position of the corpus."""
    cdef Py_ssize_t low = 0, high = job.sentences, middle
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if job.sentence_starts[middle] <= position else (low, middle)
    return low


cdef int64_t slide(
    Job* job, const Span* spans, Py_ssize_t count, Text* text,
    double alpha, double final_alpha, const volatile uint8_t* halt,
) noexcept nogil:
    """Train on the window around each centre of some subsampled spans. Returns how many words that was."""
    cdef const int32_t* kept = job.kept
    cdef Py_ssize_t length = spans[count - 1].end, lead = min(job.right, 16) + LEAD, fetched = 0
    cdef Py_ssize_t period = length // (length // job.exchange_every + 1) + 1, due = period, drained = 0
    cdef Py_ssize_t number, sentence = 0, begin, centre, end, last
    cdef double decay = (alpha - final_alpha) / max(spans[count - 1].last - spans[0].first, 1)
    cdef int64_t words = 0
    cdef int centres
    cdef uint64_t key
    cdef Py_ssize_t radius = max(job.left, job.right), redrawn = 0
    cdef RowList tags = RowList(NULL, 0)
    exchange_copies(job, 0)
    for number in range(count):
        begin, centre, key = spans[number].begin, spans[number].first, random_at(0, spans[number].start)
        if job.tags.starts:
            sentence = sentence_at(job, spans[number].start)
        while centre < spans[number].last and not halt[0]:
            end = centre
            while kept[end] != END:
                end += 1
            last = min(end, spans[number].last)
            if job.tags.starts:
                tags = list_at(job.tags, sentence)
            words += last - centre
            while centre < last and not halt[0]:
                centres = <int>min(job.predictor.centres, last - centre)
                if centre >= drained:
                    drain_tally(&job.predictor)
                    drained = centre + DRAIN_EVERY
                if centre >= due:
                    exchange_copies(job, job.share)
                    due += period
                while fetched < min(centre + centres + lead, length):
                    fetch_word(job, max(kept[fetched], 0))
                    fetched += 1
                job.predictor.alpha = <float>(alpha - decay * (centre - spans[0].first))
                if job.shrink and centre >= redrawn:
                    # A radius holds for a stretch of a sentence, which gets very different ones in successive epochs.
                    key, redrawn = key + 1, centre + RADIUS_RUN
                    radius = 1 + below(spread_at(text.seed + 2, key, text.epoch), <uint32_t>max(job.left, job.right))
                train_windows(job, kept + centre, centres, centre - begin, end - centre - 1, tags, radius)
                centre += centres
            begin = centre = end + 1
            sentence += 1
            key, redrawn = (key | 0xFFFFFF) + 1, 0
    exchange_copies(job, job.share)
    drain_tally(&job.predictor)
    return words
