"""A log's column of times or positions as numbers that sort, and a gap in the same unit."""

import datetime
import re
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..support.checks import check_number
from ..support.hints import Array
from .engine import engine
from .scalars import NUMBER, Parts, as_arrow, as_text, holds_text, matches, with_decimal_point

type Gap = float | datetime.timedelta

MISSING = -(2**63)  # NumPy's NaT has the same bits.
NUMBERS, LOCAL, ZONED, DURATIONS = "numbers", "times without a zone", "times with a zone", "durations"
EITHER_ORDER = "dates that end in the year"
DAY = 86_400_000_000  # Microseconds.
UNITS = {
    "milliseconds": "ms|msecs?|milliseconds?",
    "seconds": "s|secs?|seconds?",
    "minutes": "m|mins?|minutes?",
    "hours": "h|hrs?|hours?",
    "days": "d|days?",
    "weeks": "w|weeks?",
}
# As seconds since 1970, these are the years 1973 and 2100. No count in another unit falls between them.
EPOCH_SECONDS = 1e8, 4.1e9
ZONE = r"\d:\d\d(:\d\d)?([.,]\d+)?\s*([-+]\d\d|Z$|[A-Z]{3}|[A-Z]\w+/)"
YEAR_LAST = (
    r"^(?P<first>\d\d?)(?P<sign>[-/.])(?P<second>\d\d?)[-/.](?P<year>\d{4})"
    r"(?:,? +(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))? ?(?P<half>[AaPp][Mm])?)?$"
)
# These forms have one reading each. DuckDB's own cast takes most of those that begin with the year.
DATES = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %H:%M:%S,%f", " %I:%M %p", " %I:%M:%S %p")
FORMATS = [date + clock for date in DATES for clock in CLOCKS]
FORMATS += ["%Y-%m-%d %H:%M:%S %z", "%Y-%m-%d %H:%M:%S.%f %z", "%d/%b/%Y:%H:%M:%S %z", "%a, %d %b %Y %H:%M:%S %z"]
FORMATS += ["%a, %d %b %Y %H:%M:%S GMT", "%a %b %d %H:%M:%S %z %Y"]
ADVICE = "Give its format with time_format= (--time-format), such as '%d/%m/%Y %H:%M'"


def checked_gap(gap: Any) -> Gap:
    """Turn a number, a string such as "1h30m", or any library's duration into a number or a timedelta."""
    if isinstance(gap, np.timedelta64):
        gap = gap.astype("m8[us]").item()
    if isinstance(gap, str) and re.match(NUMBER, gap):
        gap = int(gap) if gap.isdecimal() else float(gap)
    if isinstance(gap, str):
        text, rest, gap = gap, gap.strip(), datetime.timedelta()
        for unit, names in UNITS.items():
            # A capital M is a month in some libraries.
            if found := re.search(rf"(\d+\.?\d*|\.\d+) *(?!M\b)(?i:{names})(?![A-Za-z])", rest):
                gap, rest = gap + datetime.timedelta(**{unit: float(found[1])}), rest.replace(found[0], " ", 1)
        if rest.strip() or not text.strip():
            raise ValueError(f"gap must be a number or a duration such as '90s', '30m', '1h30m' or '7d', not {text!r}")
    if isinstance(gap, datetime.timedelta):
        check_number("gap", gap.total_seconds(), 0, np.inf, False)
        return gap
    if isinstance(gap, bool) or not isinstance(gap, Real):
        raise TypeError(f"gap must be a number, a timedelta or a string such as '30m', not {gap!r:.60}")
    number: float = check_number("gap", gap, 0, np.inf, False)
    return number


class TimeBlock(NamedTuple):
    """Some cells as 8-byte values, with MISSING, NaT or NaN where there is none. `kind` is None if all are so."""

    values: Array
    kind: str | None


def _year_last(text: Any, column: str) -> TimeBlock:
    """Read dates such as 1/2/2024, but leave open which number is the month: both are stored as digits to base 32."""
    import pyarrow.compute

    fields = pyarrow.compute.extract_regex(text, YEAR_LAST)

    def number(name: str) -> Array:
        digits = pyarrow.compute.utf8_lpad(fields.field(name), 1, "0")
        values: Array = digits.cast("float64" if name == "seconds" else "int64").to_numpy()
        return values

    first, second, hour = number("first"), number("second"), number("hour")
    half = fields.field("half")
    hour = np.where(matches(half, "."), hour % 12 + 12 * matches(half, "[Pp]"), hour)
    wrong = (np.minimum(first, second) < 1) | (np.maximum(first, second) > 31) | (hour > 23)
    if wrong.any():
        raise ValueError(f"{column} holds {text.filter(wrong)[0].as_py()!r}, which is no time")
    clock = (hour * 60 + number("minute")) * 60_000_000 + np.rint(number("seconds") * 1e6).astype(np.int64)
    values = ((number("year") * 32 + first) * 32 + second) * DAY + clock
    if matches(fields.field("sign"), r"\.").all():  # Wherever dates are written with dots, the day comes first.
        return TimeBlock(_in_calendar(values, True, column), LOCAL)
    return TimeBlock(values, EITHER_ORDER)


def _in_calendar(values: Array, day_first: bool, column: str) -> Array:
    """Turn the values of `_year_last` into times."""
    present, result = values != MISSING, np.full(len(values), "NaT", "M8[us]")
    date, clock = np.divmod(values[present], DAY)
    year, first, second = date // 1024, date // 32 % 32, date % 32
    day, month = (first, second) if day_first else (second, first)
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1).astype("m8[D]")
    if (wrong := (month > 12) | (days.astype("M8[M]") != months)).any():
        at, order = wrong.argmax(), "day" if day_first else "month"
        raise ValueError(
            f"{column} holds {first[at]}/{second[at]}/{year[at]}, which is no date with the {order} first, "
            "as its other dates have it"
        )
    result[present] = days + clock.astype("m8[us]")
    return result


def _parsed(text: Any, column: str, time_format: str | None) -> TimeBlock:
    """Read distinct strings in any of the less common forms."""
    import duckdb
    import pyarrow

    if time_format is None and matches(text, YEAR_LAST).all():
        return _year_last(text, column)
    # DuckDB would take the 24 of 24/01/15 for a year.
    reading = """CASE WHEN regexp_matches(time, '\\d{4}') THEN coalesce(
        CASE WHEN regexp_matches(time, '^\\d{4}') THEN try_cast(time AS TIMESTAMPTZ) END,
        try_strptime(time, $format)::TIMESTAMPTZ) END"""
    with engine() as database:
        database.execute("SET TimeZone = 'UTC'")
        database.register("cells", pyarrow.table({"time": text}))
        query = f"SELECT epoch_us({'try_strptime(time, $format)' if time_format else reading}) FROM cells"
        try:
            found = database.sql(query, params={"format": time_format or FORMATS}).to_arrow_table()[0]
        except duckdb.InvalidInputException as error:
            raise ValueError(f"cannot read {column} with time_format={time_format!r}: {error}") from None
    if found.null_count:
        unread = text.filter(found.is_null())
        odd = unread.filter(~matches(unread, f"{YEAR_LAST}|{NUMBER}"))  # These are the likelier cause.
        value = f"{column} holds {(odd if len(odd) else unread)[0].as_py()!r:.60}"
        if time_format:
            raise ValueError(f"{value}, which does not fit time_format={time_format!r}")
        raise ValueError(f"{value}, which is not a time or a number of the same form as the others. {ADVICE}")
    zoned = np.zeros(1, bool) if time_format else matches(text, ZONE)
    if zoned.any() and not zoned.all():
        raise _mixed(column, LOCAL, ZONED)
    return TimeBlock(found.to_numpy().view("M8[us]"), ZONED if zoned.any() else LOCAL)


def _mixed(column: str, one: str, other: str) -> ValueError:
    return ValueError(f"{column} holds both {one} and {other}, which cannot be put in order. Convert them to one form")


def _from_text(text: Any, column: str, time_format: str | None) -> TimeBlock:
    import pyarrow

    kinds = [pyarrow.int64(), pyarrow.float64(), pyarrow.timestamp("us"), pyarrow.timestamp("us", "UTC")]
    for kind in [] if time_format else kinds:
        try:
            text[:100].cast(kind)  # A cast that fails is slow, since it words an error for every cell.
            return time_block(text.cast(kind), column, "", None)
        except pyarrow.ArrowInvalid:
            continue
    distinct = text.dictionary_encode()
    values, kind = _parsed(distinct.dictionary, column, time_format)
    with_missing = np.append(values.view(np.int64), MISSING).view(values.dtype)
    return TimeBlock(with_missing[distinct.indices.fill_null(len(values)).to_numpy()], kind)


def time_block(cells: Any, column: str, delimiter: str, time_format: str | None) -> TimeBlock:
    """Read some cells, on any thread. `column` is what errors call them, and `delimiter` is that of their file."""
    import pyarrow
    from pyarrow import types

    cells = as_arrow(cells)
    if isinstance(cells, list) or holds_text(cells):
        cells = with_decimal_point(as_text(cells), delimiter)
    elif time_format and types.is_integer(cells.type):
        cells = cells.cast(pyarrow.large_string())
    kind = cells.type
    if cells.null_count == len(cells):
        return TimeBlock(np.full(len(cells), MISSING), None)
    if holds_text(cells):
        return _from_text(cells, column, time_format)
    if types.is_integer(kind) or (types.is_decimal(kind) and not kind.scale):
        return TimeBlock(cells.cast(pyarrow.int64()).fill_null(MISSING).to_numpy(), NUMBERS)
    if types.is_floating(kind) or types.is_decimal(kind):
        values = cells.cast(pyarrow.float64()).to_numpy(zero_copy_only=False)
        if np.isinf(values).any():
            raise ValueError(f"{column} holds an infinite number, which is no time")
        return TimeBlock(values, None if np.isnan(values).all() else NUMBERS)
    if types.is_date(kind):
        return TimeBlock(cells.cast(pyarrow.timestamp("ms")).to_numpy(zero_copy_only=False), LOCAL)
    if types.is_timestamp(kind):
        return TimeBlock(cells.to_numpy(zero_copy_only=False), ZONED if kind.tz else LOCAL)
    if types.is_duration(kind):
        return TimeBlock(cells.to_numpy(zero_copy_only=False), DURATIONS)
    raise TypeError(f"{column} holds {kind}, and neither dates, times nor numbers")


def are_present(values: Array) -> Array:
    """Which values of a `TimeBlock` are not missing."""
    present: Array = ~np.isnan(values) if values.dtype.kind == "f" else values.view(np.int64) != MISSING
    return present


class TimeColumn:
    """Collects the blocks of a column. Only all of them together show its unit, and where its dates have the month.

    Parameters
    ----------
    name
        What errors call the column.
    """

    def __init__(self, name: str) -> None:
        self._name, self._parts = name, Parts()
        self._kind: str | None = None
        self._type: np.dtype[Any] | None = None  # It is the finest type of any block.
        self._day_first = False
        self._dates: set[int] = set()  # These are the distinct dates of the kind EITHER_ORDER.
        self._open: set[int] = set()  # These are the blocks of that kind.
        self._lowest, self._highest = np.inf, 0.0  # These bound the positive numbers.

    def add(self, block: TimeBlock) -> None:
        values, kind, dtype = *block, block.values.dtype
        if kind == EITHER_ORDER:
            self._dates.update(np.unique(values[values != MISSING] // DAY).tolist())
            self._open.add(len(self._parts))
            kind, dtype = LOCAL, np.dtype("M8[us]")
        if kind and self._kind not in (None, kind):
            raise _mixed(self._name, str(self._kind), kind)
        if kind:
            self._kind, self._type = kind, dtype if self._type is None else np.result_type(self._type, dtype)
        if kind == NUMBERS and len(positive := values[values > 0]):
            self._lowest, self._highest = min(self._lowest, positive.min()), max(self._highest, positive.max())
        self._parts.append(values)

    def finish(self) -> None:
        """Decide whether day or month comes first, once all blocks are in."""
        dates = np.array(sorted(self._dates), np.int64)
        first, second = dates // 32 % 32, dates % 32
        self._day_first = bool((first > 12).any())
        matters = len(dates) > 1 or len(self._open) < len(self._parts)
        if matters and (first != second).any() and max(first.max(), second.max()) <= 12:
            at = (first != second).argmax()
            raise ValueError(
                f"{self._name} holds dates such as {first[at]}/{second[at]}/{dates[at] // 1024}, and none of them "
                f"shows whether the day or the month comes first. {ADVICE}"
            )
        _in_calendar(dates * DAY, self._day_first, self._name)

    @property
    def dtype(self) -> type:
        """The type of the numbers that it gives."""
        return np.float64 if self._type is not None and self._type.kind == "f" else np.int64

    def __getitem__(self, block: int) -> tuple[Array, Array]:
        """After `finish`, a block's values in the unit of the whole column, and which of them are not missing."""
        values = self._parts[block]
        if block in self._open:
            values = _in_calendar(values, self._day_first, self._name)
        if not (present := are_present(values)).any():
            return np.zeros(len(values), self.dtype), present
        return values.astype(self._type, copy=False).view(self.dtype), present

    def _per_second(self) -> int:
        if self._type is not None and self._type.kind in "Mm":
            return int(np.timedelta64(1, "s") // np.ones((), self._type.str.replace("M", "m")))
        for scale in (1, 10**3, 10**6, 10**9):
            if EPOCH_SECONDS[0] * scale <= self._lowest and self._highest <= EPOCH_SECONDS[1] * scale:
                return scale
        raise ValueError(
            f"{self._name} holds numbers from {self._lowest:.15g} to {self._highest:.15g}, which are not all seconds, "
            "milliseconds, microseconds or nanoseconds since 1970. Give gap as a number in the column's own unit, "
            "or give time_format= (--time-format) for dates such as 20240131"
        )

    def in_units(self, gap: Gap) -> float:
        """Express a gap in the unit of the values. Among times, a plain number means seconds."""
        if isinstance(gap, datetime.timedelta):
            return gap // datetime.timedelta(microseconds=1) * self._per_second() / 10**6
        return gap if self._kind in (None, NUMBERS) else gap * self._per_second()
