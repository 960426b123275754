import numpy as np
import pytest

from fastw2v import FormatError


@pytest.fixture
def questions(wv, tmp_path):
    """Half of them have the answer that 3CosAdd finds."""
    rng = np.random.default_rng(0)
    wv["W5"] = wv["w5"] + 0.01
    lines = []
    for i in range(300):
        a, b, c, d = (f"w{n}" for n in rng.choice(40, 4, replace=False))
        answer = wv.most_similar([b, c], [a])[0][0] if i % 2 else d if i % 10 else "unknown"
        lines += [f": part {i}"] * (i % 100 == 0) + [f"{a.upper() if i % 7 == 0 else a} {b} {c} {answer}"]
    (tmp_path / "questions").write_text("\n".join(lines))
    return str(tmp_path / "questions")


@pytest.fixture
def pairs(tmp_path):
    rng = np.random.default_rng(0)
    lines = [f"{'wW'[a % 2]}{a}\tw{b}\t{rng.random():.2f}\n" for a, b in rng.integers(800, size=(200, 2))]
    (tmp_path / "pairs").write_text("# a comment\n" + "".join(lines))
    return tmp_path / "pairs"


OPTIONS = [{}, {"restrict_vocab": 300}, {"case_insensitive": False}, {"dummy4unknown": True}]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_scores_are_gensims(wv, questions, pairs, options):
    theirs = wv.to_gensim()
    score, sections = wv.evaluate_word_analogies(questions, **options)
    assert (score, sections) == theirs.evaluate_word_analogies(questions, **options)
    assert 0.1 < score < 0.7
    ours, expected = (each.evaluate_word_pairs(str(pairs), **options) for each in (wv, theirs))
    assert np.hstack(ours) == pytest.approx(np.hstack(expected), abs=1e-4)


def test_3cosmul(kernel, wv, questions):
    theirs = wv.to_gensim()
    total = wv.evaluate_word_analogies(questions, case_insensitive=False, similarity_function="3CosMul")[1][-1]
    for side in ("correct", "incorrect"):
        assert total[side]
        for a, b, c, d in total[side]:
            assert (theirs.most_similar_cosmul([b, c], [a])[0][0] == d) == (side == "correct")


def test_files_from_windows_and_wrong_files(wv, pairs):
    expected = np.hstack(wv.evaluate_word_pairs(pairs))
    pairs.write_bytes(b"\xef\xbb\xbfword 1\tword 2\tscore\r\n" + pairs.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert np.hstack(wv.evaluate_word_pairs(pairs)).tolist() == expected.tolist()
    with pytest.raises(FormatError, match="pairs: no line holds"):
        wv.evaluate_word_pairs(pairs, delimiter=",")
    with pytest.raises(FormatError, match="pairs, line 1"):
        wv.evaluate_word_analogies(pairs)
    pairs.write_bytes(pairs.read_bytes() + b"w1\tw2\thigh\n")
    with pytest.raises(FormatError, match="line 404"):
        wv.evaluate_word_pairs(pairs)
