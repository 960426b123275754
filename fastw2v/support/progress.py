"""A progress bar on a terminal or in a notebook, and silence elsewhere."""

import sys
from typing import Any, Self

from . import tuning


class Progress:
    """A progress bar on standard error, for a ``with`` block. ``Progress()`` shows nothing.

    Parameters
    ----------
    label
        The text before the bar. Without one there is no bar.
    unit
        What is counted.
    total
        The count at the end, if it is known.
    show
        Whether to show a progress bar. None shows one on a terminal or in a notebook.
    """

    def __init__(self, label: str = "", unit: str = "", total: int | None = None, show: bool | None = None) -> None:
        self._bar: Any = None
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        if label and (show or (show is None and watched)):
            from tqdm import tqdm

            self._bar = tqdm(
                desc=label, unit=unit, total=total, unit_scale=True, delay=0 if show else tuning.PROGRESS_DELAY
            )

    def expect(self, total: int | None, unit: str) -> None:
        """Change what the bar counts.

        Parameters
        ----------
        total
            The count at the end, if it is known.
        unit
            What is counted.
        """
        if self._bar is not None:
            self._bar.total, self._bar.unit = total, unit

    def advance(self, amount: int, note: str = "") -> None:
        """Move the bar on.

        Parameters
        ----------
        amount
            How much was done since the last call.
        note
            Text to show after the bar.
        """
        if self._bar is not None:
            self._bar.set_postfix_str(note, refresh=False)
            self._bar.update(amount)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.close()
