"""The arguments of `Trainer`.

Every matrix is a C-contiguous float32 array with at least `size` columns, and any further columns hold zeros.
Training is fastest when all matrices have a multiple of 16 columns, and gives the same bits at any width.
The kernel trusts that every row number in these records is in range.
"""

from typing import NamedTuple

from ...support.hints import Array


class Inputs(NamedTuple):
    """The input side: the rows that make predictions.

    Attributes
    ----------
    rows : matrix
        A row for each word or, with `bags`, for each part of a word, such as an n-gram.
    locks : float32 array, optional
        A factor on the changes of each row. A row whose factor is 0 is never stored to.
    bag_starts : int64 array, optional
        Word i is made of the rows ``bags[bag_starts[i]:bag_starts[i + 1]]``, of which there is at least one.
    bags : int32 array, optional
        The rows of all words, one word after another.
    frozen : bool
        Never store to `rows`, which may then be read-only.
    """

    rows: Array
    locks: Array | None = None
    bag_starts: Array | None = None
    bags: Array | None = None
    frozen: bool = False


class Objective(NamedTuple):
    """The output side: the rows that input rows are scored against. The losses of all objectives in use add up.

    Attributes
    ----------
    outputs : matrix, optional
        A row for each word. Negative sampling and the full softmax need it.
    nodes : matrix, optional
        The inner nodes of the Huffman tree, with as many rows as words. Giving it turns on hierarchical softmax.
    links : int64 array, optional
        The tree. For each word and then each node it holds ``2 * parent + branch``, or -1 at the root.
    noise : uint32 array of shape (words, 2), optional
        The alias table that noise words are drawn from.
    negative : int
        The noise words for each prediction. 0 turns off negative sampling.
    softmax : bool
        Use the full softmax over all words.
    frozen : bool
        Never store to `outputs` or `nodes`, which may then be read-only.
    """

    outputs: Array | None = None
    nodes: Array | None = None
    links: Array | None = None
    noise: Array | None = None
    negative: int = 0
    softmax: bool = False
    frozen: bool = False


class Window(NamedTuple):
    """Which words are the context of a centre word, and how they predict it.

    Attributes
    ----------
    left, right : int
        The most context words on each side. A window never crosses the end of a sentence.
    shrink : bool
        Draw a smaller radius for each centre, as word2vec does, so that near words count more.
    skipgram : bool
        Each context word predicts the centre alone; with bags, the centre predicts each context word.
        If false, the context's rows are combined into one prediction (CBOW).
    mean : bool
        CBOW combines the rows by their mean. If false, it takes their sum.
    """

    left: int
    right: int
    shrink: bool
    skipgram: bool
    mean: bool


class Sharing(NamedTuple):
    """The busiest rows, of which each thread trains its own copy.

    Attributes
    ----------
    copied : three ranges
        The copied rows of the inputs, the outputs and the nodes. Frozen matrices and bags are never copied.
    share : float
        The part of a copy's change that is added to the shared row.
    exchange_every : int
        The most windows after which a thread adds its changes and copies the rows again.
    """

    copied: tuple[range, range, range] = (range(0),) * 3
    share: float = 1.0
    exchange_every: int = 1 << 30


class Documents(NamedTuple):
    """A second input matrix, whose rows stand for the tags of sentences (Doc2Vec).

    With `Window.skipgram`, each tag predicts every word of its sentence (PV-DBOW). The words train as well,
    unless the window's `left` and `right` are both 0. Otherwise the tags join each word's context (PV-DM).

    Attributes
    ----------
    rows : matrix
        A row for each tag. Freezing the inputs and the objective leaves these rows training, which is inference.
    sentence_starts : int64 array
        The position at which each sentence starts in the `ids` given to `Trainer.train`. Empty sentences count.
    tag_starts : int64 array
        Sentence i has the rows ``tags[tag_starts[i]:tag_starts[i + 1]]``, which may be none.
    tags : int32 array
        The rows of all sentences, one sentence after another.
    locks : float32 array, optional
        A factor on the changes of each row. A row whose factor is 0 is never stored to.
    frozen : bool
        Never store to `rows`, which may then be read-only.
    padding : int, optional
        Giving it makes PV-DM lay the rows of the tags and of the whole window side by side. This input row stands in
        for the words beyond a sentence's ends. All sentences must have equally many tags, and the objective's rows
        must be as wide as all those rows together.
    """

    rows: Array
    sentence_starts: Array
    tag_starts: Array
    tags: Array
    locks: Array | None = None
    frozen: bool = False
    padding: int | None = None


class Order(NamedTuple):
    """The order in which sentences are visited. The default is that of the corpus.

    The corpus is cut into blocks, which are dealt into groups. One group is visited after another, and within a
    group all sentences are shuffled. So a corpus on disk is read in whole blocks, from many places at once.

    Attributes
    ----------
    epoch : int
        Under one seed, each epoch has another order, and subsampling and radii even out over the epochs.
    blocks : int64 array, optional
        The number of each block, in the order of the groups. A last block that is short must stay last.
    block : int
        The ids in a block. It is a multiple of `cell`.
    group : int
        The blocks in a group.
    cell : int
        Sentences that start within the same so many ids stay together.
    """

    epoch: int = 0
    blocks: Array | None = None
    block: int = 0
    group: int = 0
    cell: int = 0


class Shape(NamedTuple):
    """How pairs are packed into steps. Each call of `Trainer.train` may have its own.

    Attributes
    ----------
    inputs : int
        The most input rows in one step of skip-gram.
    centres : int
        How many neighbouring windows share a step, from 1 to 4. More than one needs negative sampling alone,
        without bags or concatenation, and for CBOW without locked inputs.
    noise_words : int
        How many noise words stand in for the `negative` of each pair. 0 means `negative` itself.
    ring : int
        How many noise words are drawn ahead, so that their rows reach the cache in time.
    reuse : int
        How often each noise word is used. It must be a power of two.
    baseline : float
        The share of the noise words' mean slope that is taken as a baseline. See variance.pxi. It needs negative
        sampling alone, without bags or concatenation.
    """

    inputs: int = 16
    centres: int = 1
    noise_words: int = 0
    ring: int = 30
    reuse: int = 1
    baseline: float = 0
