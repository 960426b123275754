# Sliding windows over the sentences of a chunk, a few neighbouring centres at a time.

cdef enum:
    DRAIN_EVERY = 256  # After this many windows, the tally is emptied before float32 runs out of digits.
    RADIUS_RUN = 64  # At most this many neighbouring centres have one radius.


cdef void exchange_copies(Job* job, float share) noexcept nogil:
    exchange(&job.inputs, job.predictor.width, share)
    exchange(&job.predictor.outputs, job.predictor.width, share)
    exchange(&job.predictor.nodes, job.predictor.width, share)


cdef inline void fetch_word(Job* job, int32_t word) noexcept nogil:
    """Prefetch the rows that a word will need, as context and as a target."""
    cdef Py_ssize_t i
    if not job.bags.starts:
        if job.left or job.right:
            fetch_row(row_of(&job.inputs, word), job.predictor.width)
    elif not job.skipgram:
        for i in range(job.bags.starts[word], job.bags.starts[word + 1]):
            fetch_row(row_of(&job.inputs, job.bags.rows[i]), job.predictor.width)
    fetch_target(&job.predictor, word)


cdef inline void train_windows(
    Job* job, const int32_t* centres, int count, Py_ssize_t before, Py_ssize_t after, RowList tags, uint64_t draw
) noexcept nogil:
    """Train `count` centres with one radius. Their sentence has `before` words before the first, and `after` after it."""
    cdef Py_ssize_t widest = max(job.left, job.right), left = widest, right = widest, n = 0, d
    cdef int32_t* rows = job.context
    cdef Mask* masks = job.masks
    cdef int sizes[MAX_CENTRES]
    cdef unsigned mask
    if job.shrink:
        left = 1 + below(draw, <uint32_t>widest)
        # Skip-gram pairs a long left side with a short right one, which keeps steps small. Each is still uniform.
        right = widest + 1 - left if job.skipgram else left
    left, right = min(left, job.left), min(right, job.right)
    for d in range(-min(left, before), min(count - 1 + right, after) + 1):
        # The word at d is in the windows of the centres from d - right to d + left, but not in its own.
        mask = (2U << min(d + left, count - 1)) - (1U << max(d - right, 0))
        mask &= ~(<unsigned>(<size_t>d < MAX_CENTRES) << (d & 7))
        rows[n], masks[n] = centres[d], mask
        n += mask != 0
    if job.skipgram and tags.count:
        predict_from_tags(job, tags, centres[0])
    if job.skipgram and not job.bags.starts:
        skipgram(job, &job.inputs, RowList(rows, n), Targets(centres, count, masks))
    elif job.skipgram and n:
        subword_skipgram(job, RowList(rows, n), centres[0], centres[1])
    elif job.predictor.centres > 1 and n:
        for d in range(MAX_CENTRES):
            sizes[d] = min(left, before + d) + min(right, after - d) if d < count else 0
        cbow_windows(job, RowList(rows, n), Targets(centres, count, masks), sizes)
    elif not job.skipgram and n + tags.count:
        cbow(job, RowList(rows, n), tags, centres[0])


cdef Py_ssize_t sentence_at(Job* job, Py_ssize_t position) noexcept nogil:
    """The number of the sentence that holds a position of the corpus."""
    cdef Py_ssize_t low = 0, high = job.sentences, middle
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if job.sentence_starts[middle] <= position else (low, middle)
    return low


cdef int64_t slide(
    Job* job, const Span* spans, Py_ssize_t count, const int32_t* kept, Text* text,
    double alpha, double final_alpha, const volatile uint8_t* halt,
) noexcept nogil:
    """Train on the window around each centre of some subsampled spans. Returns how many words that was."""
    cdef Py_ssize_t length = spans[count - 1].end, lead = min(job.right, 16) + job.lead, fetched = 0
    cdef Py_ssize_t period = length // (length // job.exchange_every + 1) + 1, due = period, drained = 0
    cdef Py_ssize_t number, sentence = 0, begin, centre, end, last
    cdef double decay = (alpha - final_alpha) / max(spans[count - 1].last - spans[0].first, 1)
    cdef int64_t words = 0
    cdef int centres
    cdef uint64_t key, draw
    cdef RowList tags = RowList(NULL, 0)
    exchange_copies(job, 0)
    for number in range(count):
        begin, centre, key = spans[number].begin, spans[number].first, 0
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
                # A radius holds for a stretch of a sentence, which gets very different ones in successive epochs.
                draw = spread_at(text.seed + 2, (spans[number].start << 12) + key + (centre - begin) // RADIUS_RUN, text.epoch)
                train_windows(job, kept + centre, centres, centre - begin, end - centre - 1, tags, draw)
                centre += centres
            begin = centre = end + 1
            sentence += 1
            key += 1ULL << 44
    exchange_copies(job, job.share)
    drain_tally(&job.predictor)
    return words
