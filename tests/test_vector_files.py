"""word2vec, fastText and GloVe files."""

import gzip
import io
import struct

import numpy as np
import pytest
from gensim.models import KeyedVectors as Gensim
from helpers import assert_same_vectors, damaged_copies

from fastw2v import FormatError, KeyedVectors, load_facebook_vectors

TEXT = "3 2\nthe 0.5 -1.25\nкот 1e-05 3.0\nnew\xa0york 0.0 7.0\n"
KEYS, VALUES = ["the", "кот", "new\xa0york"], np.array([[0.5, -1.25], [1e-5, 3], [0, 7]], np.float32)
BINARY = b"3 2\n" + b"".join(f"{key} ".encode() + row.tobytes() for key, row in zip(KEYS, VALUES))


@pytest.fixture(params=[16, 1 << 20])
def load(request, tmp_path, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.FILE_BLOCK", request.param)

    def load(data, **options):
        (tmp_path / "vectors").write_bytes(data if isinstance(data, bytes) else data.encode())
        return KeyedVectors.load_word2vec_format(tmp_path / "vectors", **options)

    return load


def vectors_of(keys, values):
    wv = KeyedVectors(np.shape(values)[1])
    wv.add_vectors(keys, values)
    return wv


def dumped(wv, **options):
    wv.save_word2vec_format(file := io.BytesIO(), **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (TEXT, {}),
        (TEXT.replace("\n", " \n"), {}),
        ("\ufeff" + TEXT.replace("\n", "\r\n") + "\r\n\r\n", {}),
        (TEXT.replace("\n", "\r"), {}),
        (TEXT.rstrip(), {}),
        (TEXT.replace("0.5", "+.500000000000000000000001").replace("1e-05", "0.1E-4").replace("3.0", "3"), {}),
        (TEXT.encode("utf-16"), {"encoding": "utf-16"}),
        (TEXT[4:], {"no_header": True}),
        ("\ufeff" + TEXT[4:] + "\n", {"no_header": True}),
        (BINARY, {"binary": True}),
        (BINARY.replace("кот".encode(), "\nкот".encode()).replace(b"new", b"\nnew") + b"\n", {"binary": True}),
    ],
)
def test_every_writers_dialect(load, data, options):
    assert_same_vectors(load(data, **options), vectors_of(KEYS, VALUES))
    assert_same_vectors(load(data, limit=2, **options), vectors_of(KEYS[:2], VALUES[:2]))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (TEXT.replace("3 2", "4 2"), {}, "line 5.*promises 4 rows"),
        (TEXT.replace("3 2", "2 2"), {}, "line 4.*more follow"),
        (TEXT.replace("3 2", "3 3"), {}, "line 2.*3 values"),
        (TEXT.replace("3 2", "3 1"), {}, "line 2.*more than 1 values"),
        (TEXT.replace("3.0", "3.0 0.25").replace("1e-05", "0.125"), {}, "line 3.*more than 2 values"),
        ("2 1\na 1.0 2.0\nb 3.0 4.0\n", {}, "every row"),
        (TEXT.replace("3 2", "999999999999 300"), {}, "line 1.*do not fit"),
        (TEXT[:-5], {}, "line 4"),
        (TEXT[:-2], {}, "line 4.*cut short"),
        (TEXT.replace("3.0", "nan"), {}, "line 3: 'nan'"),
        (TEXT.replace("3.0", "1e39"), {}, "line 3: '1e39'"),
        (TEXT.replace("3.0", "3,0"), {}, "line 3: '3,0'"),
        (TEXT.encode("cp1251"), {}, "line 3.*encoding="),
        (TEXT[4:], {}, "no_header=True"),
        (TEXT, {"no_header": True}, "line 1"),
        ("", {}, "is empty"),
        (TEXT, {"binary": True}, "binary=False"),
        ("2 2\na 0.1 0.2\nb 0.3 0.4\n", {"binary": True}, "binary=False"),
        (BINARY, {}, "binary=True"),
        (BINARY[:-1], {"binary": True}, "cut short"),
        (BINARY + b"x 12345678", {"binary": True}, "more data"),
        (BINARY[:-4] + np.float32("nan").tobytes(), {"binary": True}, "row 3.*NaN"),
    ],
)
def test_faults_name_the_file_and_the_place(load, data, options, message):
    with pytest.raises(FormatError, match=f"vectors.*{message}"):
        load(data, **options)


def test_a_huge_header_in_a_stream_allocates_nothing(serve):
    with serve(gzip.compress(TEXT.replace("3 2", "999999999999 2").encode())) as url:
        assert KeyedVectors.load_word2vec_format(f"{url}/v.txt.gz", limit=3).index_to_key == KEYS
        with pytest.raises(FormatError, match="cut short"):
            KeyedVectors.load_word2vec_format(f"{url}/v.txt.gz")


def test_first_duplicate_wins(load):
    with pytest.warns(UserWarning, match="repeats 1 keys, such as 'a'"):
        assert_same_vectors(load("3 1\na 1\na 2\nb 3\n"), vectors_of(["a", "b"], [[1], [3]]))


def test_keys_with_spaces_and_cut_characters(load):
    wv = vectors_of(["windows 95", "new york", ". . .", "", " ", "web 2.0", "7"], np.arange(14).reshape(7, 2) / 8)
    assert_same_vectors(load(dumped(wv)), wv)
    assert_same_vectors(load(dumped(wv, write_header=False), no_header=True), wv)
    assert load(b"1 1\nab\xd0 1\n", unicode_errors="ignore").index_to_key == ["ab"]
    assert load(dumped(vectors_of([5, -2], [[1], [2]])), key_type=int).index_to_key == [5, -2]


@pytest.mark.parametrize(
    ("keys", "binary"), [(["a b"], True), (["a\nb"], False), (["a 0.125"], False), ([1, "1"], False)]
)
def test_keys_that_would_not_read_back_are_refused(tmp_path, keys, binary):
    with pytest.raises(ValueError, match="cannot be written"):
        vectors_of(keys, np.ones((len(keys), 2))).save_word2vec_format(tmp_path / "v", binary=binary)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("name", ["v", "v.gz"])
def test_gensim_reads_ours_and_we_read_gensims(model, tmp_path, binary, name):
    path, counts = str(tmp_path / name), str(tmp_path / "counts")
    for writer, reader in [(model.wv, Gensim), (model.wv.to_gensim(), KeyedVectors)]:
        writer.save_word2vec_format(path, counts, binary=binary)
        loaded = reader.load_word2vec_format(path, counts, binary=binary)
        assert_same_vectors(loaded, model.wv)
        assert loaded.expandos["count"].tolist() == model.wv.expandos["count"].tolist()


@pytest.mark.parametrize(("version", "expected"), [(11, 6), (12, 2)])
def test_a_supervised_fasttext_file_of_version_11_has_no_ngrams(version, expected):
    """The word "ab" has two 3-grams, which both fall in the one bucket."""
    data = struct.pack("<14id3i2q", 793712314, version, 1, 5, 5, 1, 5, 1, 3, 3, 1, 3, 3, 100, 1e-4, 1, 1, 0, 9, -1)
    data += b"ab" + struct.pack("<xqb?qq2f", 9, 0, False, 2, 1, 6, 0)
    assert load_facebook_vectors(io.BytesIO(data))["ab"].tolist() == [expected]


def test_append_with_a_prefix(tmp_path):
    wv = vectors_of(KEYS, VALUES)
    wv.save_word2vec_format(tmp_path / "v.gz", total_vec=6)
    wv.save_word2vec_format(tmp_path / "v.gz", append=True, write_header=False, prefix="*")
    assert KeyedVectors.load_word2vec_format(tmp_path / "v.gz").index_to_key == KEYS + [f"*{key}" for key in KEYS]


@pytest.mark.parametrize("seed", range(4))
def test_any_float32_survives_text_and_binary(seed):
    rng = np.random.default_rng(seed)
    powers = np.concatenate([2.0 ** np.arange(-149, 128), 10.0 ** np.arange(-45, 39), [0]]).astype(np.float32)
    edges = np.concatenate(
        [powers.view(np.uint32) + np.uint32(1), powers.view(np.uint32), powers[:-1].view(np.uint32) - 1]
    )
    values = np.concatenate([edges, rng.integers(2**32, size=200_000, dtype=np.uint32)]).view(np.float32)
    values = values[np.isfinite(values)][:180_000].reshape(-1, [1, 3, 50, 300][seed])
    wv = vectors_of([f"k{i}" for i in range(len(values))], values)
    for binary in (False, True):
        loaded = KeyedVectors.load_word2vec_format(io.BytesIO(dumped(wv, binary=binary)), binary=binary)
        assert loaded.vectors.tobytes() == values.tobytes()
    assert (
        np.array(dumped(wv).split()[2:]).reshape(len(values), -1)[:, 1:].astype(np.float32).tobytes()
        == values.tobytes()
    )


def test_numbers_are_written_short_and_read_as_python_reads_them():
    rng = np.random.default_rng(0)
    values = np.append([0.1, 100, 1e-5, 0.0001234, -2.5, 0], rng.normal(size=2000)).astype(np.float32)
    assert dumped(vectors_of(["k"], [values])).decode().split()[3:] == [str(value) for value in values]
    ties = (values.astype(np.float64) + np.nextafter(values, np.float32(9e9))) / 2
    texts = [form % value for value in ties for form in ("%.17g", "%.25f", "%.5g", "%e", "%.12f")]
    loaded = KeyedVectors.load_word2vec_format(io.StringIO(f"1 {len(texts)}\nk {' '.join(texts)}\n"))
    assert loaded["k"].tolist() == np.array([float(text) for text in texts], np.float32).tolist()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("binary", [False, True])
def test_damage_gives_an_error_or_valid_data(wv, binary):
    data = dumped(wv.subset(["w1", "w2", "w3"]), binary=binary)
    refused = 0
    for damaged in damaged_copies(data, np.random.default_rng(0), 1000):
        try:
            loaded = KeyedVectors.load_word2vec_format(io.BytesIO(damaged), binary=binary)
        except FormatError:
            refused += 1
        else:
            assert np.isfinite(loaded.vectors).all()
            assert len(loaded) == len(loaded.vectors)
            if len(damaged) < len(data):
                np.testing.assert_allclose(loaded.vectors, wv[["w1", "w2", "w3"]], atol=1e-5)
    assert refused > 990
