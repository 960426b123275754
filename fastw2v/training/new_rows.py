"""Where the output rows of keys start that are added to a trained model."""

import numpy as np

from ..support import tuning
from ..support.rows import Rows


def start_new_rows(outputs: Rows) -> None:
    """Set the rows of zeros at the end to the mean of the others.

    Trained scores are mostly far below zero. From zero, a new item would rank near the top for everyone until it had
    been drawn as noise many times, which a short update never does.
    """
    values, trained = outputs.values, len(outputs.values)
    while trained and not values[trained - 1].any():
        start = max(trained - tuning.MEAN_ROWS, 0)
        trained = start + int(np.flatnonzero(values[start:trained].any(1)).max(initial=-1)) + 1
    if 0 < trained < len(values):
        outputs.write(slice(trained, None), values[: trained : trained // tuning.MEAN_ROWS + 1].mean(0))
