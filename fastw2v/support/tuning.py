"""Sizes and factors that were chosen for speed, memory or quality, each with its reason."""

# Reading corpora
SPOOL_WRITE = 1 << 16  # Bytes. Linux caches a larger write as one page, and a scattered read would map all of it.
REREAD_BYTES = 1 << 22  # A member can be opened again after this much was read, which is enough to tell its format.
FIRST_HTTP_WAIT = 1.0  # Seconds before the second try, doubled for each later one.
DATASET_BATCH = 1000  # Rows taken at once where their size is not known. Long documents must still fit in memory.
MOST_LISTED_COLUMNS = 30  # A message with more would hide its advice.
FILE_START = 1 << 16  # Bytes from which a file's kind is told. They hold many rows of most tables.
TITLE_ROWS = 10  # Rows among which a header is sought, since a spreadsheet may have a title above it.
ARROW_BATCH = 10_000  # Rows that become Python lists at once, so that a large column is never copied whole.
DUMP_START = 4096  # Bytes in which a dump's root element is sought. It comes within the first few hundred.
TEXT_BLOCK = 1 << 21  # Bytes that one thread splits at a time. They fit in its cache.
MOST_READERS = 6  # One thread merges their results, so more would only use memory.
PIECE_IDS = 1 << 19  # Ids encoded between two looks at the progress bar and Ctrl-C.
SCAN_IDS = 1 << 21  # Encoded ids in one NumPy call. This bounds its temporary arrays.
SPILL_BYTES = 128 << 20  # A larger encoded corpus goes to disk, to leave room for the model.
SEGMENT_IDS = 1 << 23  # Ids that are held in memory at a time under reread=True.
SPOOL_ROOM = 128 << 20  # Bytes reserved at once. Pages cost nothing until they are written.
DUMP_BATCH = 1 << 22  # Bytes of XML for one thread: enough pages to hide the Python around them.
MOST_DUMP_THREADS = 12  # Each holds a few batches in memory.

# Logs and graphs
SORT_MEMORY = 0.4  # The share of the machine's memory that sorting a log may take before it uses the disk.
EDGE_SAMPLE = 1000  # Rows of an edge file from which its delimiter and its header are told.
NODE_BYTES = 100  # About what a node takes as a key, before it has any edge or vector.
WALK_BATCH = 1 << 17  # Steps in one native call: some milliseconds. The walks do not depend on it.
SHUFFLED_ORIGINS = 1 << 16  # Starts of walks that are shuffled in one call, so that a small graph needs few calls.
WALK_IDS_PER_NODE = 32  # Ids of walks that are held at once. They repay the work that each part does for every node.

# Vector files
ROW_GROUP = 1 << 26  # Bytes of vectors in a row group. A reader holds one group at a time.
FEWEST_PRINTABLE = 32  # Bytes. Fewer than these of a binary file may all be printable by chance.
FEWEST_TO_COMPARE = 32  # Values that must all be longer than a file's last one before that counts as cut.
SAMPLE = 1 << 20  # Bytes from which a format is told. They hold several rows of the widest real vectors.
SAMPLE_ROWS = 20  # Enough rows that a few odd keys are outvoted.
PLAINLY_NUMBERED = 8  # A first row that counts up over this many columns is a header, and no vector.
FILE_BLOCK = 1 << 20  # Bytes read or written at a time. They stay in cache while they are parsed.
PRINTED_BLOCK = 1 << 19  # Bytes of vectors printed at a time. Their text is three times as long.
MOST_FILE_THREADS = 16  # One thread reads or writes for all of them.
PROGRESS_DELAY = 0.3  # Seconds before a bar appears, so that short calls print nothing.

# Phrases
ENTRIES_PER_LOOKUP = 100  # Scoring this many counted entries takes about as long as looking up one word.
LOOKUP_OVERHEAD = 20  # Making rules for one sentence has a fixed cost, about that of looking up this many words.
PHRASES_PER_LOOKUP = 2  # Indexing this many phrases takes about as long as looking up one word.

# Queries
KEY_SAMPLE = 1000  # Evenly spaced keys that tell what most keys look like.
SPLIT_CACHE = 1 << 16  # Unknown pieces of raw text whose words are remembered.
KEY_SCANS = 6  # A command makes fewer lookups than this, so it never waits for an index of the keys.
SPELLING_CANDIDATES = 200_000  # Only the first keys, which are the frequent ones, are suggested.
THREAD_WORK = 1 << 20  # This many products repay waking a thread.
ROUND_WORK = 1 << 33  # Products in one native call. Ctrl-C is answered between calls.
BATCH_QUERIES = 4096  # Queries searched together. More would fall out of the cache.
BATCH_HITS = 1 << 20  # Results that all threads hold at once, which bounds their memory.
SHORTLIST_FROM = 5  # This many queries repay rounding the rows to bytes first.
ANALOGY_CANDIDATES = 5  # Other spellings of a question's own words may come before the answer.
KEY_BLOCK = 1 << 16  # Keys of a column or a corpus that are Python objects at one time.
GATHER_COST = 16  # Copying a row out of a matrix takes about as long as searching it for this many queries.
SKIPPED_ROWS = 1 << 12  # A query's own `exclude` up to this size is cheaper to sort than a pass over the matrix.
BATCH_HISTORIES = 1 << 14  # Histories whose query vectors are held at once.
HISTORY_DECAY = 0.7  # An item's weight beside the next one's. This predicted second-last purchases best.

# Serving
PACKED_KEYS_FROM = 100_000  # Fewer keys take under 20 MB as a list and a dict, in which lookups are quicker.
SAVED_COMPACT_FROM = 1 << 27  # Bytes. The compact copy of a smaller matrix costs each process under 45 MB.
MAPPED_FROM = 1 << 20  # Bytes. A smaller column is read, since each map holds a file descriptor.

# Vectors for texts
FEW_TEXTS = 32  # Up to this many texts are split one by one, which is quicker than setting up the native passes.
FEW_CHARACTERS = 4000  # The same for their length in all.
ID_COST = 16  # A row's id waits as Python objects, which take far more memory than one encoded word.
HALF_WEIGHT = 3e-4  # A word with this share of the corpus counts half. It was the best on the dev split of STS-B.
WHITENING_POWER = 0.25  # Of a word's count, as its weight in the whitening. Large corpora do best lower, small higher.
LENGTH_POWER = 0.25  # Of a word's count, as a further weight on it where the usual lengths of vectors are fitted.
MOST_LENGTH_RATIO = 2  # A vector that is longer or shorter than usual by more was not trained with the others.
WHITENING_ROWS = 4096  # Rows that the whitening is estimated from. Each call of `embed` checks them for changes.
WORDS_PER_DIMENSION = 2  # With fewer words than this, their covariance is mostly chance, and the whitening fades out.
LEAST_SPREAD = 1e-3  # Of the mean variance. It is added in every direction, so that rounding errors are not blown up.
ZIPF_OFFSET = 2.7  # Mandelbrot's correction to the ranks, without which the first words would be too frequent.
RAREST_COUNT = 5  # The count that is assumed for the last key of a file without counts. It is the usual min_count.
FREQUENT_KEYS = 100_000  # Any word after these is so rare that its weight in a text is within 1% of full.
RANKS_SKEW = 3  # Ranks reach twice their mean. Real counts of more than a few words reach far higher.

# Comparing models
MOST_ANCHORS = 50_000  # The most frequent shared keys fix a rotation. Rarer ones would add only noise and time.
ALIGNMENT_ROUNDS = 4  # Each round gives less weight to the keys that the last one left far apart.
FEWEST_PEERS = 50  # Keys of like frequency whose moves tell the noise. With fewer, their median is itself noisy.
PEER_SHARE = 0.3  # Of a group's rank, as its size. Its counts then differ by about as much.
LEAST_NOISE = 1e-3  # A distance of unit vectors. Rounding to float16 moves them less, and any training moves them more.
RESAMPLES = 1000  # With more, the ends of a 95% interval would move by less than a twentieth of its width.
RESAMPLED_CELLS = 1 << 21  # Items times models times resamples that are held at once.

# Training
SHUFFLE_BLOCK = 1 << 16  # Ids of a corpus on disk that are read in one piece: 256 KB, which repays a seek.
SHUFFLE_GROUP = 128  # Blocks from all over that corpus whose sentences are mixed. They take 32 MB of memory.
PAD_FROM = 4  # Ids for each row of a matrix. A run this long repays copying the rows into a padded matrix.
POOL_FROM = 8  # Words for each noise word that a run needs. Drawing so few is quicker than building an alias table.
HOST_CANDIDATES = 256  # Old words that are considered as the neighbour of each new word in the Huffman tree.
MEAN_ROWS = 1024  # Evenly spaced output rows that give their mean closely enough to start new rows from.
INTERRUPT_GRACE = 0.5  # Seconds that running chunks get after Ctrl-C, so that the run can be resumed exactly.
CHUNK_COST = 1 << 30  # Multiplications in the scores of one chunk: some tens of milliseconds.
LARGEST_CHUNK = 1 << 18  # Ids. Larger chunks would leave threads idle at the end of an epoch.
SMALLEST_CHUNK = 1 << 12  # Ids. Smaller chunks would spend their time in Python.
STEP_LOAD = 0.6  # The learning rate times the pairs in a step. With few keys, training diverged from about 0.8.
SHARED_LOAD = 1.5  # The same for a noise word that serves several windows. Its slope is lower than a true pair's.
SHARED_REPEATS = 0.05  # The part of that load which falls on repeated words. Above it, windows share no step.
CBOW_LOAD = 6  # One window of CBOW moves the rows about as far as this many pairs of skip-gram do.
SUBWORD_LOAD = 4  # The same for one pair of skip-gram with subwords, whose noise words return within a few windows.
BASELINE = 0.75  # Of the noise words' mean slope. Neighbours were the most stable between seeds near this share.
NOISE_PAIRS = 80  # Pairs that one noise word serves while its row is in cache. More make its row jump about.
TAG_NOISE_WEIGHT = 2.5  # Noise words that one stands for in PV-DBOW. At 5, a classifier on the vectors lost a point.
TAG_LOAD = (
    20  # A noise word serves four times in PV-DBOW, as if a tag's step had this many pairs. More gained no speed.
)
DOCUMENT_RING_FLOATS = 30_000  # In the rows of the noise words that wait in Doc2Vec. They stay in a core's own cache.
INFERENCE_RING = 24  # Noise words that are fetched ahead where none is reused. More would only wait in the cache.
SHARE_FROM = 2_000_000  # Ids in all epochs. A smaller job is quick anyway, so its windows share no noise words.
COPY_VISITS = 60_000  # Copying slows the learning of a row, so it needs this many visits.
MOST_COPIES = 2048  # Copied rows of one matrix. Rarer rows seldom meet in two caches.
MOST_COPIED_FLOATS = 1 << 19  # A worker's copies must stay near its core's cache.
WINDOWS_PER_COPY = 16  # Windows between two exchanges for each copied row, to repay them.
HELD_RATE_IDS = 10_000  # Ids between two falls of the learning rate. Small jobs were tuned under gensim's 10,000.
INFERRED_IDS = 1 << 18  # Ids in all epochs that one thread infers at a time: some tens of milliseconds.
FULL_BAGS = 0.9  # The bags of at least this share of the items have one size. A higher one would slow training.
LARGEST_BAG = 64  # No bag is filled up beyond this size, since each place costs time.
FITTED_ITEMS = 50_000  # Trained items from which the output rows of new items are fitted. More would change little.
FIT_RIDGE = 1e-3  # Of the vectors' mean variance. It keeps that fit solvable with fewer items than dimensions.
CHECKPOINT_SECONDS = 600.0  # A crash loses this much at most, and saving stays a small share.

# Small files
TOUCHED_SAMPLE = 1024  # Evenly spaced n-gram rows that tell how many of them training touched.
MOST_TOUCHED = 0.9  # Above this share, all rows are stored. Picking them out would copy more than it saves.
WORDS_SHARE = 0.55  # Of the bytes for codes. N-grams get the rest, since most queries are for known words.
LEAST_BITS = 1  # For each value of a key. Keys are dropped before codes get shorter than this.
LEAST_BITS_WITH_NGRAMS = 2  # A dropped word still gets a vector from its n-grams, so longer codes scored better.
FINE_BITS = 4  # For each value of the most useful n-grams. Two tiers gave unseen words better neighbours than one.
COARSE_BITS = 1.5  # For each value of the other n-grams that are kept.
FEWEST_FINE = 256  # Fewer rows do not repay centroids of their own.
WORDS_PER_NGRAM = 2  # At least one n-gram is kept for this many words. Fewer gave unseen words much worse vectors.
UNUSED_WEIGHT = 0.02  # An n-gram that no key has, as in a subset, counts like one of a single long word.
DROPPED_WEIGHT = 0.01  # Of the mean n-gram. It stands for dropped ones, only so that no word is left with zeros.
KMEANS_ROWS = 1 << 14  # A thousand rows for each centroid are plenty.
KMEANS_ROUNDS = 20  # With 16 centroids, k-means has nearly settled by then.
CODED_VALUES = 1 << 20  # Values that one thread codes at a time, which bounds its temporary arrays.
CHECKED_KEYS = 500  # Keys whose neighbours are compared for the log. That tells the mean within a tenth.
MOST_SCANS = 48  # Queries that each scan the codes. For more, decoding each row once is quicker.
SCANNED_BYTES = 1 << 22  # Scanning this many bytes of codes repays waking a thread.

# Models from counts
BAND_CELLS = 1 << 22  # A band's float64 copy then takes about 50 MB.
COUNT_MEMORY = 2 << 30  # Bytes of counts that are held before the disk is used. A laptop has them.
DENSE_CELLS = 1 << 18  # Up to this size, a dense SVD is the quickest.
EXACT_CELLS = 1 << 20  # Stored cells up to which SciPy's exact SVD takes only seconds.
SVD_ROUNDS = 8  # The singular values of text fall slowly, so the usual two rounds are too few.
TILE_BYTES = 1 << 19  # The rows that one tile of GloVe touches fit in a core's cache.
MOST_BLOCKS = 512  # Tiles along one side. With more, most tiles would be nearly empty.
GLOVE_TASK_WORK = 1 << 26  # Cells times dimensions in one native call: some tens of milliseconds.

# Clusters
SAMPLED_SLOPE = 0.65  # The sigmoid's usual slope, summed over the scores of one example.
NODE_SLOPE = 0.2  # The sigmoid's usual slope at one node of the Huffman tree.
CBOW_SLOPE = 0.5  # A factor on both slopes, since CBOW's predictions are surer.
MOMENT_ROWS = 8192  # The busiest rows decide the curvature, so only these are read.
NEGLIGIBLE_CURVATURE = 0.25  # Below this, the plain sum of the replicas' changes is right.
HIGHEST_REPLICA_ALPHA = 0.075  # A replica's raised learning rate stays where steps are stable.
MOST_GAIN = 3  # Replicas that agree move a row at most this many times as far as one did.
SAMPLED_IDS = 1 << 19  # This many ids of a round are enough to tell its frequent words.
ROUNDS_PER_WORKER = 6  # More replicas drift further apart, so they merge more often.
MOST_ROUNDS = 64  # Each round sends the whole model to every worker.
FIRST_ROUND = 1 << 18  # Ids for each worker. Untrained replicas would soon go different ways.
ROUND_GROWTH = 0.5  # A round is at most this share of the training before it, for the same reason.
LONGEST_ROUND = 1 << 29  # Ids for each thread: about a minute, which is what a dead worker loses.
SHARD_SLACK = 1.05  # A worker may get this much more than its share before a shard is cut.
CUT_SEARCH = 10_000  # Ids that are searched for the end of a sentence where a shard is cut.
