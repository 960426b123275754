"""What fastw2v refuses, and why. Each limit lies above real use; docs/file-format.md lists them for users."""

# Corpora
LONGEST_WORD = 1 << 24  # Bytes without white space. More than that is not split text.
LONGEST_PAGE = 1 << 26  # Bytes. MediaWiki allows 2 MB for one revision.
HTTP_TIMEOUT = 60  # Seconds of silence after which a server counts as gone.

# Files
LONGEST_HEADER = 1 << 24  # Bytes. A damaged length must not make us read gigabytes.
LONGEST_ROW = 1 << 26  # Bytes in a row of a vector file. Real rows have a few thousand.

# Models
MOST_SOFTMAX_WORDS = 50_000  # The full softmax scores every word at every step.
DIVERGED_SCORE = 100.0  # The root mean square of sound scores stays under 20.
DIVERGED_GLOVE_LOSS = 1e4  # The mean loss starts under 100.
WIDEST_PANEL = 100_000  # Dimensions up to which sums of bytes are exact in 32 bits.
FARTHEST_WEIGHT = 1 << 16  # Neighbours beyond this distance weigh as much as one at it.

# Clusters
MOST_RAY_WORKERS = 256  # In each round, every worker sends a message to every other.
RAY_RETRIES = 5  # A worker that dies this often in one call ends the run.
