# Python's way into training. The caller makes sure that all row numbers are in range.

STEP_INPUTS, STEP_OUTPUTS = MAX_INPUTS, MAX_OUTPUTS  # Python chooses the shape of a step within these.


cdef Weights weights_of(rows, Py_ssize_t size, bint frozen, const float[::1] locks, copied) except *:
    cdef const float[:, ::1] view = rows
    cdef Weights matrix
    memset(&matrix, 0, sizeof(Weights))
    matrix.frozen = frozen
    if rows is not None:
        if view.shape[1] < size or not (frozen or rows.flags.writeable):
            raise ValueError(f"each matrix needs at least {size} columns, and must be writable unless it is frozen")
        matrix.bases[0], matrix.stride = <float*>&view[0, 0], view.shape[1]
        matrix.first_copied, matrix.copied = copied.start, 0 if frozen else len(copied)
    if locks is not None:
        matrix.locks = &locks[0]
    return matrix


cdef RowLists lists_of(const int64_t[::1] starts, const int32_t[::1] rows) noexcept:
    if rows is None or rows.shape[0] == 0:
        return RowLists(NULL, NULL)
    return RowLists(&starts[0], &rows[0])


cdef inline uint64_t noise_seed(uint64_t seed, uint64_t epoch, Py_ssize_t start) noexcept nogil:
    return random_at(random_at(seed + 3, epoch), start)


cdef inline Width width_within(Py_ssize_t size, strides):
    """Whole vectors are faster, and can be used if all matrices are padded to them."""
    cdef Py_ssize_t padded = (size + LANES - 1) // LANES * LANES
    return width_of(padded if min(filter(None, strides)) >= padded else size)


cdef void* allocate(Job* job, Py_ssize_t room, bint softmax) noexcept nogil:
    """Give a job its working memory, with room for that many subsampled rows. Returns what to free, or NULL."""
    cdef Predictor* predictor = &job.predictor
    cdef Py_ssize_t context = min(room, job.left + job.right) + MAX_CENTRES + 1
    cdef Py_ssize_t logits = (predictor.words // MAX_OUTPUTS + 1) * MAX_INPUTS * SLOTS * softmax
    cdef Py_ssize_t scratch = (MAX_INPUTS + 2) * job.scratch_stride
    scratch += copy_floats(&job.inputs) + copy_floats(&predictor.outputs) + copy_floats(&predictor.nodes)
    cdef void* memory = malloc(4 * (LINE + scratch + logits + room + 3 * context))
    if memory:
        job.scratch = <float*>next_line(memory)
        predictor.mean_noise = job.scratch + MAX_INPUTS * job.scratch_stride
        predictor.noise_excess = predictor.mean_noise + job.scratch_stride
        memset(predictor.mean_noise, 0, 2 * job.scratch_stride * sizeof(float))
        copies = place_copies(&job.inputs, predictor.noise_excess + job.scratch_stride)
        place_copies(&predictor.nodes, place_copies(&predictor.outputs, copies))
        predictor.logits = job.scratch + scratch if logits else NULL
        job.kept = <int32_t*>(job.scratch + scratch + logits)
        job.context, job.offsets = job.kept + room, job.kept + room + context
        job.masks = <Mask*>(job.offsets + context)
    return memory


cdef class Trainer:
    """The arrays and settings of one epoch. Any number of threads may call `train` at once.

    `size` is the number of dimensions, and records.py explains the other arguments. Raises ValueError if a matrix
    is too narrow, is not C-contiguous float32 or is read-only without being frozen, or if an objective lacks an array.
    """

    cdef Job job
    cdef object records  # They keep alive the arrays that `job` points into.
    cdef Shuffle shuffle
    cdef uint64_t epoch
    cdef bint softmax
    cdef uint8_t halted

    def __init__(self, Py_ssize_t size, inputs, objective, window, sharing=Sharing(), documents=None, order=Order()):
        cdef Job* job = &self.job
        cdef Predictor* predictor = &job.predictor
        cdef const int64_t[::1] links = objective.links
        cdef const uint32_t[:, ::1] noise = objective.noise
        cdef const int64_t[::1] starts, blocks = order.blocks
        self.records, self.softmax, self.epoch = (inputs, objective, documents, order), objective.softmax, order.epoch
        if blocks is not None:
            self.shuffle = Shuffle(order.cell, order.block, order.group * order.block // order.cell, &blocks[0])
        if (objective.negative and noise is None) or (objective.nodes is not None and links is None):
            raise ValueError("negative sampling needs a noise table, and hierarchical softmax needs links")
        if objective.outputs is None and (objective.negative or objective.softmax or objective.nodes is None):
            raise ValueError("the objective needs outputs, unless it is hierarchical softmax alone")
        copied = sharing.copied[0] if inputs.bags is None else range(0)  # With bags, the rows are not words.
        job.inputs = weights_of(inputs.rows, size, inputs.frozen, inputs.locks, copied)
        job.bags = lists_of(inputs.bag_starts, inputs.bags)
        if documents is not None:
            job.documents = weights_of(documents.rows, size, documents.frozen, documents.locks, range(0))
            job.tags, starts = lists_of(documents.tag_starts, documents.tags), documents.sentence_starts
            job.sentence_starts, job.sentences = &starts[0], starts.shape[0]
        job.left, job.right, job.shrink, job.skipgram, job.mean = window
        job.share, job.exchange_every = sharing.share, sharing.exchange_every
        job.size, job.padding = size, -1 if documents is None or documents.padding is None else documents.padding
        if job.padding >= 0:
            size *= documents.tag_starts[1] + job.left + job.right
        job.scratch_stride = (size + LINE - 1) // LINE * LINE
        predictor.outputs = weights_of(objective.outputs, size, objective.frozen, None, sharing.copied[1])
        predictor.nodes = weights_of(objective.nodes, size, objective.frozen, None, sharing.copied[2])
        strides = job.inputs.stride, job.documents.stride, predictor.outputs.stride, predictor.nodes.stride
        job.width = width_within(job.size, strides)
        predictor.width = job.width if job.padding < 0 else width_within(size, strides[2:])
        predictor.negative = objective.negative
        predictor.words = len(objective.outputs if objective.nodes is None else objective.nodes)
        if objective.nodes is not None:
            predictor.links = &links[0]
        if objective.negative:
            predictor.noise.table, predictor.noise.words = &noise[0, 0], noise.shape[0]

    def halt(self):
        """Make all calls of `train` return at their next word."""
        self.halted = True

    cdef Job shaped_job(self, shape):
        cdef Job job = self.job
        cdef Predictor* predictor = &job.predictor
        cdef bint plain = not (job.bags.starts or job.padding >= 0 or predictor.links or self.softmax)
        if shape.baseline and not plain:
            raise ValueError("only plain negative sampling can have a baseline")
        if not 1 <= shape.centres <= (MAX_CENTRES if plain and (job.skipgram or not job.inputs.locks) else 1):
            raise ValueError("only plain negative sampling can serve several centres in a step, and at most four")
        job.tile, predictor.centres = max(1, min(shape.inputs, MAX_INPUTS)), shape.centres
        predictor.noise_words = shape.noise_words or predictor.negative
        predictor.noise.length, predictor.noise.reuse = min(shape.ring | 1, MAX_RING), shape.reuse
        predictor.pulled = shape.baseline
        fill_patterns(predictor)
        return job

    def train(
        self, const int32_t[::1] ids, const uint32_t[:, ::1] lookup, Py_ssize_t start, Py_ssize_t stop,
        uint64_t seed, double alpha, double final_alpha, shape,
    ):
        """Train with each of ids[start:stop] as the centre. Windows reach past both ends of that range.

        With an order, the range counts within the shuffled corpus. lookup[id + 1] holds an id's row, and its chance
        out of 2 ** 31 to survive subsampling. The learning rate falls from `alpha` to `final_alpha`, and `shape`
        is a Shape. If every matrix is frozen, this only measures the loss.

        Returns the words trained, the examples, their summed loss and the root mean square of the scores.
        """
        cdef Job job = self.shaped_job(shape)
        cdef Predictor* predictor = &job.predictor
        cdef Text text = text_of(ids, lookup, seed, self.epoch)
        cdef Py_ssize_t cell = max(self.shuffle.cell, 1), first = (start + cell - 1) // cell, room = 1, i
        cdef Py_ssize_t count = (stop + cell - 1) // cell - first if self.shuffle.blocks else 1
        cdef Span* spans = <Span*>malloc((count + 1) * sizeof(Span))
        cdef void* memory
        cdef int64_t words = 0
        if not spans:
            raise MemoryError
        with nogil:
            spans[0].start, spans[0].stop = start, stop
            if self.shuffle.blocks:
                count = shuffled_spans(&self.shuffle, &text, first, count, spans)
            for i in range(count):
                spans[i] = span_of(&text, spans[i].start, spans[i].stop, job.left, job.right)
                room += spans[i].room
            memory = allocate(&job, room, self.softmax)
            if memory and count:
                for i in range(count):
                    fetch_lookups(&text, spans + min(i + 1, count - 1))
                    subsample(&text, spans + i, job.kept, spans[i - 1].end if i else 0)
                if predictor.negative:
                    start_noise(&predictor.noise, noise_seed(seed, self.epoch, start))
                words = slide(&job, spans, count, &text, alpha, final_alpha, &self.halted)
        free(spans)
        if not memory:
            raise MemoryError
        free(memory)
        return words, job.examples, predictor.loss, sqrt(predictor.squares / max(predictor.scores, 1))

    def infer(
        self, const int32_t[::1] ids, const uint32_t[:, ::1] lookup, Py_ssize_t first, Py_ssize_t stop,
        uint64_t seed, Py_ssize_t epochs, double alpha, double final_alpha, shape,
    ):
        """Train each of the sentences from `first` to `stop` through all epochs, as if it were the whole corpus.

        So with frozen inputs and a frozen objective, a sentence's tags depend on its words alone. The sentences'
        starts must be followed by the end of the last one, and the other arguments are those of `train`.
        """
        cdef Job fresh = self.shaped_job(shape._replace(baseline=0)), job
        cdef const int64_t* starts = fresh.sentence_starts
        cdef Text text = text_of(ids, lookup, seed, 0)
        cdef Py_ssize_t room = 0, sentence, epoch
        cdef double fall = (alpha - final_alpha) / max(epochs, 1)
        cdef Span span
        for sentence in range(first, stop):
            room = max(room, starts[sentence + 1] - starts[sentence])
        cdef void* memory = allocate(&fresh, room + 2, self.softmax)
        if not memory:
            raise MemoryError
        with nogil:
            if fresh.predictor.negative:
                start_noise(&fresh.predictor.noise, noise_seed(seed, 0, 0))
            for sentence in range(first, stop):
                job = fresh
                job.sentences, job.tags.starts = 1, fresh.tags.starts + sentence
                text.ids, text.length = &ids[0] + starts[sentence], starts[sentence + 1] - starts[sentence]
                for epoch in range(epochs if text.length else 0):
                    text.epoch = epoch
                    span = span_of(&text, 0, text.length, 0, 0)
                    subsample(&text, &span, job.kept, 0)
                    slide(&job, &span, 1, &text, alpha - fall * epoch, alpha - fall * (epoch + 1), &self.halted)
        free(memory)

    def draw_noise(self, uint32_t[::1] words, uint64_t seed, shape):
        """Fill `words` with the noise words that the first chunk would use. Tests need them to follow the kernel."""
        cdef Predictor predictor = self.shaped_job(shape).predictor
        cdef Py_ssize_t i
        start_noise(&predictor.noise, noise_seed(seed, self.epoch, 0))
        for i in range(words.shape[0]):
            words[i] = next_noise(&predictor.noise, &predictor.outputs, predictor.width)

    def visited(self, const int32_t[::1] ids, Py_ssize_t start, Py_ssize_t stop, uint64_t seed):
        """The ranges of the corpus that `train` visits under an order. This is for tests of the order alone."""
        cdef Text text = Text(&ids[0], ids.shape[0], NULL, seed, self.epoch)
        cdef Span span
        cdef Py_ssize_t place, cell = self.shuffle.cell
        places = range((start + cell - 1) // cell, (stop + cell - 1) // cell)
        return [(span.start, span.stop) for place in places if shuffled_spans(&self.shuffle, &text, place, 1, &span)]

    def step(self, input_rows, output_rows, weights, float alpha):
        """Take one gradient step on the given rows, and return its loss. `weights` has a row for each input row.

        This is for tests of the step alone. It raises ValueError for too many rows, or for rows that need more care.
        """
        cdef Predictor predictor = self.job.predictor
        cdef Weights* inputs = &self.job.inputs
        cdef Row x[MAX_INPUTS]
        cdef Row o[MAX_OUTPUTS]
        cdef int i, n = len(input_rows), m = len(output_rows)
        if n > MAX_INPUTS or m > MAX_OUTPUTS or inputs.frozen or inputs.locks or inputs.copied:
            raise ValueError("too many rows for one step, or input rows that are frozen, locked or copied")
        cdef const float[:, ::1] padded = np.pad(np.float32(weights), [(0, 1), (0, SLOTS - m)])
        for i in range(n):
            x[i] = row_of(inputs, input_rows[i])
        for i in range(m):
            o[i] = row_of(&predictor.outputs, output_rows[i])
        predictor.alpha = alpha
        step(&predictor, x, x, n, o, m, &padded[0, 0])
        drain_tally(&predictor)
        return predictor.loss
