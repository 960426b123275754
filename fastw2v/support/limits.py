"""What fastw2v refuses, and why. Each limit lies above real use; docs/file-format.md lists them for users."""

import math

# Corpora
MOST_CONNECTOR_RUNS = 256  # With connectors such as a and a_a, the ways to split a long run grow exponentially.
LONGEST_WORD = 1 << 24  # Bytes without white space. More than that is not split text.
LONGEST_PAGE = 1 << 26  # Bytes. MediaWiki allows 2 MB for one revision.
LONGEST_WALK = 1_000_000  # Nodes in one random walk, which is held in memory whole. Usual walks have 80.
MOST_WALKS = 10**9  # Walks from each node in one epoch. Usual numbers are 10 to 100.
MOST_NODES = 2**31 - 2  # Nodes are numbered in 32 bits, as all keys are.
MOST_WALK_BIAS = 1e12  # node2vec's p and q, and their inverses. Their products with weights must not overflow.
LIGHTEST_EDGE = 1e-250  # Of the heaviest edge's weight. Times a bias, it must still be a normal float.
HTTP_TIMEOUT = 60  # Seconds of silence after which a server counts as gone.

# Files
FREE_EXPANSION = 1 << 28  # Bytes that any archive may unpack to, however small it is.
MOST_EXPANSION = 1000  # Unpacked bytes for each stored one. Text reaches about 5, and repetitive logs about 100.
LONGEST_HTTP_WAIT = 600  # Seconds. A server that asks for a longer pause is better tried again by the user.
HTTP_RETRIES = 6  # Tries in a row that bring no data. Their pauses add up to a minute.
LONGEST_HEADER = 1 << 24  # Bytes. A damaged length must not make us read gigabytes.
LONGEST_ROW = 1 << 26  # Bytes in a row of a vector file. Real rows have a few thousand.

# Models
MOST_RARE_KEYS = 1_000_000  # Keys under min_count whose counts wait for an update. They take some 10 MB.
MOST_SOFTMAX_WORDS = 50_000  # The full softmax scores every word at every step.
WIDEST_CONCATENATION = 100_000  # Dimensions. A window of 10 at 1,000 dimensions has 21,000.
DIVERGED_SCORE = 100.0  # The root mean square of sound scores stays under 20.
DIVERGED_GLOVE_LOSS = 1e4  # The mean loss starts under 100.
WIDEST_PANEL = 100_000  # Dimensions up to which sums of bytes are exact in 32 bits.
FARTHEST_WEIGHT = 1 << 16  # Neighbours beyond this distance weigh as much as one at it.

# Clusters
MOST_RAY_WORKERS = 256  # In each round, every worker sends a message to every other.
RAY_RETRIES = 5  # A worker that dies this often in one call ends the run.

# Settings
WHOLE_SENTENCE = 2**31 - 1  # No sentence reaches a window of this radius.

# The least and the greatest value of each setting. The greatest catch a mistyped or damaged number.
WHOLE_NUMBERS = {
    "vector_size": (1, 100_000),
    "negative": (0, 10_000),
    "epochs": (0, 10**9),
    "workers": (1, 4096),
    "seed": (0, 2**128),
    "dm_tag_count": (1, 1000),
    "min_n": (0, 1000),
    "max_n": (0, 1000),
    "bucket": (0, 2**30),
    "max_vocab_size": (1, math.inf),
    "max_final_vocab": (1, math.inf),
}
NUMBERS = {
    "alpha": (0, 1e30),
    "min_alpha": (0, 1e30),
    "sample": (0, 1e30),
    "min_count": (0, 1e30),
    "ns_exponent": (-100, 100),
    "output_start": (0, 10),
    "smoothing": (0, 1),
    "shift": (1e-30, 1e30),
    "power": (0, 10),
    "x_max": (1e-30, 1e30),
    "memory": (1 << 16, 1e30),
}
SWITCHES = (
    "sg",
    "hs",
    "cbow_mean",
    "sorted_vocab",
    "null_word",
    "shrink_windows",
    "per_pair",
    "softmax",
    "reread",
    "shuffle",
    "dm",
    "dbow_words",
    "dm_concat",
)
