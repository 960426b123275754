"""The quality of vectors. tests/test_evaluation.py holds these scores to gensim's, which take far longer."""

from itertools import pairwise
from statistics import mean


def add_options(parser):
    from gensim.test.utils import datapath  # not at the top, where it would count in each run's peak memory

    parser.add_argument("--analogies", nargs="*", default=[datapath("questions-words.txt")])
    parser.add_argument("--pairs", nargs="+", default=[datapath("wordsim353.tsv"), datapath("simlex999.txt")])
    parser.add_argument("--more-pairs", nargs="+", default=[], help="similarity sets beside the default two")


def quality(keys, vectors, args):
    """In percent: the analogies, the mean of the similarity sets, and the first of those alone."""
    from fastw2v import KeyedVectors

    wv = KeyedVectors(vectors.shape[1])
    wv.add_vectors(keys, vectors)
    analogies = [wv.evaluate_word_analogies(path, restrict_vocab=30_000)[0] for path in args.analogies]
    pairs = [wv.evaluate_word_pairs(path)[1][0] for path in args.pairs + args.more_pairs]
    return 100 * mean(analogies or [0]), 100 * mean(pairs), 100 * pairs[0]


def stability(runs):
    """The share of their ten nearest neighbours that the 10,000 most frequent words keep from one seed to the next."""
    from fastw2v import KeyedVectors

    neighbours = []
    for run in runs:
        wv = KeyedVectors(run.vectors.shape[1])
        wv.add_vectors(run.keys, run.vectors)
        neighbours.append([{run.keys[row] for row in rows} for rows in wv.most_similar_batch(runs[0].keys[:10_000])[0]])
    return mean(len(a & b) / 10 for first, second in pairwise(neighbours) for a, b in zip(first, second))
