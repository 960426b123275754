"""Logs of users, items and times, against sorting in plain Python."""

import _thread
import datetime as dt
import io
import json
import logging
import pickle
import signal
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fastw2v import Sequences, Word2Vec
from fastw2v.corpus import engine
from fastw2v.support import tuning


def reference(rows, gap=None):
    """The users and the sentences of (user, item, time) rows."""
    users, sentences, last = [], [], None
    for user, item, time in sorted((row for row in rows if None not in row), key=lambda row: (row[0], row[2])):
        if not users or user != users[-1] or (gap is not None and time - last > gap):
            users.append(user)
            sentences.append([])
        sentences[-1].append(item)
        last = time
    return users, sentences


def result(sequences):
    assert len(sequences) == len(sequences.users)
    return sequences.users.tolist(), list(sequences)


def csv(text, **options):
    return Sequences(io.BytesIO(text.encode()), **options)


@pytest.fixture
def small_blocks(monkeypatch):
    for name, size in {"TEXT_BLOCK": 700, "FILE_BLOCK": 700, "PIECE_IDS": 64, "SPILL_BYTES": 1000}.items():
        monkeypatch.setattr(tuning, name, size)


@pytest.mark.parametrize("seed", range(4))
def test_every_kind_of_table_matches_the_reference(seed, tmp_path, small_blocks):
    rng = np.random.default_rng(seed)
    spell = [int, lambda n: f"é{n}", lambda n: int(n) * 2**40 - 2**44, lambda n: f"{n:03}"][seed]
    rows = [(spell(u), spell(i), int(t)) for u, i, t in rng.integers(0, [25, 20, 30], (400, 3))]
    rows = [tuple(None if rng.random() < 0.03 else cell for cell in row) for row in rows]
    dicts = [dict(zip(("user", "item", "time"), row)) for row in rows]
    table = pa.Table.from_pylist(dicts)
    pq.write_table(table, tmp_path / "log.parquet", row_group_size=70)
    pq.write_table(table[:150], tmp_path / "first.parquet")
    table.to_pandas().to_csv(tmp_path / "log.csv.gz")  # It spells integers as 7.0, because of the nulls.
    pl.from_arrow(table[150:]).write_csv(tmp_path / "rest.tsv", separator="\t", null_value="NULL")
    (tmp_path / "log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in dicts))
    frame = table.to_pandas()
    tables = [table, frame, frame.astype(object), frame.astype("category"), frame.convert_dtypes(), dicts, iter(dicts)]
    tables += [pl.from_arrow(table), pl.from_arrow(table).lazy(), table.to_pydict()]
    tables += [tmp_path / name for name in ("log.parquet", "log.csv.gz", "log.jsonl")]
    tables += [[tmp_path / "first.parquet", tmp_path / "rest.tsv"]]
    for number, given in enumerate(tables):
        gap = [None, 2, 0][(number + seed) % 3]
        sequences = Sequences(given, order="time", gap=gap, workers=1 + number % 3)
        assert result(sequences) == reference(rows, gap), number
        assert sequences.skipped == sum(None in row for row in rows)
    assert result(pickle.loads(pickle.dumps(sequences))) == result(sequences)


def test_rows_keep_their_order_without_times(caplog):
    with caplog.at_level(logging.INFO):
        sequences = Sequences({"basket": ["b", "a", "b", None, "b"], "item": [3, 2, 1, 9, 2]}, by="basket")
    assert result(sequences) == (["a", "b"], [[2], [3, 1, 2]])
    assert "skipped 1 of 5 rows" in caplog.text


START = dt.datetime(2024, 1, 12, 23, 20)
MOMENTS = [START + dt.timedelta(minutes=minutes) for minutes in (61, 0, 30, 30 * 24 * 60, 790)]
UTC = [moment.replace(tzinfo=dt.UTC) for moment in MOMENTS]
ZONED = [moment.astimezone(dt.timezone(dt.timedelta(hours=5 - 3 * i))) for i, moment in enumerate(UTC)]
SESSIONS = [[1, 2], [0], [4], [3]]
FORMS = ["%Y-%m-%d %H:%M", "%Y/%m/%d %H:%M:%S", "%m/%d/%Y %H:%M", "%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p"]
FORMS += ["%d.%m.%Y %H:%M", "%d %b %Y %H:%M", "%B %d, %Y %I:%M %p", " %Y-%m-%dT%H:%M:%S.%f000Z "]
ZONED_FORMS = ["%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%d %H:%M:%S %z", "%d/%b/%Y:%H:%M:%S %z", "%a, %d %b %Y %H:%M:%S %z"]
TIMES = [
    *(MOMENTS, ZONED, np.array(MOMENTS, "M8[ns]"), np.array(MOMENTS, "M8[s]"), [m - START for m in MOMENTS]),
    pd.Series(UTC).dt.tz_convert("Asia/Kolkata"),
    *([moment.strftime(form) for moment in MOMENTS] for form in FORMS),
    *([moment.strftime(form) for moment in ZONED] for form in ZONED_FORMS),
    *([int(moment.timestamp()) * scale for moment in UTC] for scale in (1, 10**3, 10**6, 10**9)),
    *([kind(moment.timestamp() + 0.5) for moment in UTC] for kind in (float, str, Decimal)),
]


@pytest.mark.parametrize("times", TIMES, ids=lambda times: str(times[0]))
def test_forms_of_time(times):
    assert list(Sequences({"user": [1] * 5, "item": range(5), "t": times}, order="t", gap="30m")) == SESSIONS


@pytest.mark.parametrize("gap", [1800, "1800", "0.5h", "29min 60s", pd.Timedelta("30min"), np.timedelta64(30, "m")])
def test_forms_of_gap(gap):
    assert list(Sequences({"user": [1] * 5, "item": range(5), "t": MOMENTS}, order="t", gap=gap)) == SESSIONS


def test_a_late_row_decides_the_type_and_the_date_order(small_blocks):
    rows = "".join(f"1,{day},{day}/{13 - day}/2024\n" for day in range(1, 13))
    text = "user,item,t\n" + rows + "2,7,1/1/2024\n" * 300
    assert next(iter(csv(text + "2,07,13/1/2024\n", order="t"))) == [str(day) for day in range(12, 0, -1)]
    assert next(iter(csv(text + "2,7,1/13/2024\n", order="t"))) == list(range(1, 13))
    assert next(iter(csv(text, order="t", time_format="%m/%d/%Y"))) == list(range(1, 13))
    with pytest.raises(ValueError, match="whether the day or the month"):
        csv(text, order="t")
    with pytest.raises(ValueError, match="no date with the day first"):
        csv(text + "2,7,1/13/2024\n2,7,13/1/2024\n", order="t")


def test_files_with_different_units_of_time(tmp_path):
    for unit, rows in (("s", slice(2)), ("ns", slice(2, 5))):
        table = pa.table({"user": [1] * 5, "item": range(5), "t": pa.array(MOMENTS, pa.timestamp(unit))})
        pq.write_table(table[rows], tmp_path / f"{unit}.parquet")
    assert list(Sequences(tmp_path, order="t", gap="30m")) == SESSIONS


def test_a_spreadsheet():
    text = "\ufeffClicks;;\r\n\r\n User ;ITEM;Time\r\n1; 007 ;2,5\r\n1;7;2,25\r\n;;\r\n#N/A;8;1\r\nTotal;2 items;\r\n"
    assert result(csv(text, order="time")) == ([1], [["7", "007"]])
    assert result(csv("5\t2\t9\n5\t3\t8\n", by=0, item=1, order=2)) == ([5], [[3, 2]])


def test_unusual_ids():
    ids = [uuid.UUID(int=2), uuid.UUID(int=1)]
    assert result(Sequences({"user": ids, "item": [2**64 - 1, -(2**63)]})) == (
        [str(ids[1]), str(ids[0])],
        [[-(2**63)], [2**64 - 1]],
    )
    assert list(Sequences({"user": [1] * 5, "item": [7, "7", "a", 8.0, float("nan")]})) == [[7, 7, "a", 8]]
    assert list(csv(f"user,item\n1,{2**64 - 1}\n1,-1\n")) == [[2**64 - 1, -1]]
    assert list(csv("user,item\n1,1e+05\n1,1.200000000000000000e+01\n1,3\n")) == [[100000, 12, 3]]
    assert list(csv(f"user,item\n1,{2**64}\n1,1\n")) == [[str(2**64), "1"]]
    assert result(csv("user,item,t\n", order="t", gap="1h")) == ([], [])
    assert result(csv("user,item,t\n1,2,\n", order="t", gap="1h")) == ([], [])


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"item": [1.5, 2]}, {}, "holds 1.5"),
        ({"item": [2.0**60, 2]}, {}, "too large to be exact"),
        ({"item": np.float32([2**25, 2])}, {}, "too large to be exact"),
        ({"item": [True, False]}, {}, "holds bool"),
        ({"item": [[1], [2]]}, {}, "holds list"),
        ({}, {"by": "who"}, "no column named 'who'"),
        ({}, {"by": ["user", "item"]}, "one column"),
        ({}, {"gap": 5}, "name it with order"),
        ({"t": [1, 2]}, {"order": "t", "gap": "30m"}, "column's own unit"),
        ({"t": [1.7e9, 1.7e12]}, {"order": "t", "gap": "30m"}, "column's own unit"),
        ({"t": [1, 2]}, {"order": "t", "gap": "1M"}, "gap must be"),
        ({"t": [1, 2]}, {"order": "t", "gap": "-5m"}, "gap must be"),
        ({"t": [1, 2]}, {"order": "t", "gap": -1}, "gap must be"),
        ({"t": ["2024-01-01", "soon"]}, {"order": "t"}, "holds 'soon'"),
        ({"t": ["24/01/15", "24/01/16"]}, {"order": "t"}, "time_format"),
        ({"t": ["2024-01-01 10:00Z", "2024-01-01 11:00"]}, {"order": "t"}, "with a zone"),
        ({"t": [UTC[0], MOMENTS[0]]}, {"order": "t"}, "with a zone"),
        ({"t": [MOMENTS[0], 5]}, {"order": "t"}, "holds '5'"),
        ({"t": ["1", "2"]}, {"order": "t", "time_format": "%Y-'%m"}, "does not fit"),
        ({"t": ["1", "2"]}, {"order": "t", "time_format": "%Q"}, "time_format"),
    ],
)
def test_mistakes_are_named(columns, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Sequences({"user": [1, 1], "item": [1, 2]} | columns, **options)


def test_ids_that_a_spreadsheet_rounded():
    with pytest.raises(ValueError, match="has rounded"):
        csv("user,item\n1,4.00638E+12\n")


@pytest.mark.parametrize(
    ("first", "key_type", "second", "keys"),
    [("a", None, 8, {"7", "a", "8"}), (8, str, "a", {"7", "8", "a"}), (8, None, 9, {7, 8, 9})],
)
def test_an_update_keeps_the_type_of_the_ids(first, key_type, second, keys, tmp_path):
    Word2Vec(csv(f"user,item\n1,7\n1,{first}\n", key_type=key_type), min_count=1, sample=0).save(tmp_path / "model")
    model = Word2Vec.load(tmp_path / "model")
    for _ in range(2):
        model.train(csv(f"user,item\n1,7\n1,{second}\n"), update=True)
        assert set(model.wv.index_to_key) == keys


def test_a_sort_that_exceeds_memory_leaves_no_files(tmp_path, monkeypatch):
    (here := tmp_path / "here").mkdir()
    (spill := tmp_path / "spill").mkdir()
    monkeypatch.chdir(here)
    monkeypatch.setattr("tempfile.tempdir", str(spill))
    monkeypatch.setattr(engine, "memory_limit", lambda: 40e6 / tuning.SORT_MEMORY)
    values = np.random.default_rng(0).permutation(2_000_000)
    parts = ({"a": part, "b": part, "c": part} for part in np.split(values, 40))
    batches = engine.sorted_rows(parts, dict.fromkeys("abc", np.int64), ["a"], 1)
    first = next(batches)
    assert any(path.is_file() for path in spill.rglob("*"))
    assert np.array_equal(np.concatenate([batch["a"] for batch in (first, *batches)]), np.arange(len(values)))
    assert not [*here.iterdir(), *spill.iterdir()]


def test_the_engine_loads_nothing():
    with engine.engine() as database:
        names = "autoinstall_known_extensions", "autoload_known_extensions", "enable_external_access"
        assert [database.execute("SELECT current_setting(?)", [name]).fetchone() for name in names] == [(False,)] * 3


def test_ctrl_c_stops_the_sort():
    def parts():
        for number in range(10**4):
            if number == 3:
                _thread.interrupt_main()
            yield {"a": np.arange(100)}

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            list(engine.sorted_rows(parts(), {"a": np.int64}, ["a"], 2))
    finally:
        signal.signal(signal.SIGINT, before)
