"""`KeyedVectors`. Each method documents a job, and leaves the work to the table or to a plain function."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, ClassVar, Self, overload

import numpy as np

from ..corpus.encoded import EncodedCorpus
from ..corpus.selection import by_frequency
from ..formats import detect, exports, parquet, signatures, word2vec_writer
from ..formats.native import Contents
from ..formats.saved import Saved
from ..support.checks import whole
from ..support.errors import refuse_diverged
from ..support.extras import require
from ..support.hints import Array, File, Key, Path
from ..support.patching import gensims_own
from ..support.remote import using
from ..support.rows import Rows, unit
from . import alignment, comparisons, compression, evaluation, exchange, queries, rare, search
from .embedding import Embedder
from .filters import KeyFilter
from .queries import Neighbours, Scope, span_of
from .splitting import Segmenter, Splitter
from .table import Table
from .texts import embedding_matrix, encode_texts, mean_vectors, to_ids, tokens_of
from .vocabulary import KEY_TYPES, UnknownKeyError, Vocabulary, as_list, plain_keys


class KeyedVectors(Saved):
    """Vectors by key, with gensim's queries and file formats.

    Keys are strings or integers. Wherever a method takes several keys, any column of them works: a list, or a
    NumPy, pandas, polars or Arrow column. An unknown key is a `KeyError`, unless the method says that it skips them.

    Among words, gensim's methods take an integer as a row number. With integer keys it is only ever a key. Where
    most keys are strings that spell integers, it is ambiguous and raises `KeyTypeError`, as does any key whose
    type could make it pass for another.

    Parameters
    ----------
    vector_size : int
        The number of dimensions.
    count : int
        Rows to make now without a key, for `add_vector` to fill.
    dtype : numpy dtype
        The type of the values.
    mapfile_path : None
        Accepted for gensim's sake, and ignored.

    Attributes
    ----------
    preprocessing : dict
        The tokeniser and the phrases of the corpus, which `tokenize` applies to new text.
    """

    __slots__ = ("_embedder", "_splitter", "_table", "preprocessing")
    KIND = "KeyedVectors"
    SKIPPED = ("outputs", "nodes", "links", "raw_vocab", "model_attributes", "dv:keys", "dv:vectors", *rare.SECTIONS)
    WITH_BAGS: ClassVar[dict[type, type[KeyedVectors]]] = {}  # The subclass for each kind of bags registers itself.

    def __init__(self, vector_size: int, count: int = 0, dtype: Any = np.float32, mapfile_path: None = None) -> None:
        self._start(Table(Vocabulary([None] * count), Rows(np.zeros((count, vector_size), dtype))), {})
        self._table.next_index = 0

    def _start(self, table: Table, preprocessing: dict[str, Any]) -> None:
        self._table, self.preprocessing, self._splitter = table, preprocessing, Splitter({})
        self._embedder: Embedder | None = None

    @classmethod
    def from_table(cls, table: Table, preprocessing: dict[str, Any] | None = None) -> Self:
        """Wrap the data that a model or a reader has made.

        Parameters
        ----------
        table : Table
            It is taken over, and not copied.
        preprocessing : dict, optional
            The tokeniser and the phrases of the corpus.

        Returns
        -------
        KeyedVectors
            They are `FastTextKeyedVectors` if the table has n-grams.
        """
        needed = cls.WITH_BAGS.get(type(table.bags), KeyedVectors)
        kind: Any = cls if issubclass(cls, needed) else needed
        self: Self = kind.__new__(kind)
        self._start(table, preprocessing or {})
        return self

    # The data

    @property
    def table(self) -> Table:
        """The vocabulary, the matrix and the locks, for fastw2v's own layers. Its interface may change."""
        if (table := self._table).removed:
            with table.editing:
                if table is self._table:
                    self._table = table.rearranged(np.delete(np.arange(len(table.vocabulary)), list(table.removed)))
        return self._table

    @table.setter
    def table(self, table: Table) -> None:
        self._table = table

    @property
    def index_to_key(self) -> list[Any]:
        """The key of each row."""
        return self.table.vocabulary.keys

    @index_to_key.setter
    def index_to_key(self, keys: list[Any]) -> None:
        self.table.vocabulary.rename(keys)
        if self._table.bags:
            self._table.bags.forget_lists()

    @property
    def key_to_index(self) -> dict[Any, int]:
        """The row of each key."""
        return self.table.vocabulary.index

    @key_to_index.setter
    def key_to_index(self, index: dict[Any, int]) -> None:
        self.table.vocabulary.built_index = index

    @property
    def vectors(self) -> Array:
        """One row for each key, C-contiguous. Write into it or rebind it freely, since nothing is cached from it.

        An array taken from here is current in callbacks and after training. Only adding, removing or assigning
        rows replaces it, and so does a change to read-only vectors.
        """
        return self.table.rows.hand_out()

    @vectors.setter
    def vectors(self, array: Any) -> None:
        if array is not self.table.rows.values:  # `wv.vectors *= 2` assigns the same array back.
            self._table.rows, self._table.diverged = Rows(array, held=True), False

    @property
    def vector_size(self) -> int:
        """The number of dimensions. Assigning to it has an effect only while `vectors` is empty."""
        return self._table.size

    @vector_size.setter
    def vector_size(self, size: int) -> None:
        if not len(matrix := self.table.rows.values):
            self.vectors = np.zeros((0, size), matrix.dtype)

    @property
    def vectors_lockf(self) -> Array:
        """A factor on training's changes, for all keys or for each. A factor of 0 freezes a vector."""
        return self.table.locks

    @vectors_lockf.setter
    def vectors_lockf(self, locks: Array) -> None:
        self.table.locks = locks

    @property
    def expandos(self) -> dict[str, Array]:
        """Arrays with a value for each key, by name. Training reads "count"."""
        return self.table.vocabulary.attributes

    @expandos.setter
    def expandos(self, attributes: dict[str, Array]) -> None:
        self.table.vocabulary.attributes = attributes

    @property
    def next_index(self) -> int:
        """The row that `add_vector` fills next."""
        return self.table.next_index

    @next_index.setter
    def next_index(self, row: int) -> None:
        self.table.next_index = row

    @property
    def norms(self) -> Array:
        """The length of each row. It is computed on each access, so assigning to it has no effect."""
        matrix = self.table.matrix()
        lengths: Array = np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64)).astype(matrix.dtype)
        return lengths

    @norms.setter
    def norms(self, ignored: Any) -> None:
        """gensim's clients assign None to clear a cache, and there is none here."""

    def fill_norms(self, force: bool = False) -> None:
        """Do nothing, since lengths are never cached.

        Parameters
        ----------
        force : bool
            Ignored.
        """

    def __len__(self) -> int:
        return len(self._table.vocabulary) - len(self._table.removed)

    def __iter__(self) -> Iterator[Array]:
        """Iterate over the vectors, as in gensim. The keys are in `index_to_key`."""
        return iter(self.table.matrix())

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    # Looking up

    def _find(self, key: Any, default: int | None = None) -> tuple[Table, int]:
        """A table and the key's row in it. Removals that wait are carried out only if they bear on the answer."""
        table = self._table
        if table.removed and isinstance(key, KEY_TYPES):
            row = table.vocabulary.index.get(key)
            if row in table.removed:
                if default is None:
                    raise UnknownKeyError(key, [])
                return table, default
            table = self.table if row is None and not isinstance(key, str) and table.vocabulary.has_strings() else table
        return table, table.vocabulary.row(key, default, True)

    def get_index(self, key: Any, default: int | None = None) -> int:
        """Find the row of a key.

        Parameters
        ----------
        key : str or int
            The key, or among words a row number.
        default : int, optional
            What to return for an unknown key. Without it, an unknown key is a `KeyError`.

        Returns
        -------
        int
        """
        return self.table.vocabulary.row(key, default, True)

    def has_index_for(self, key: Any) -> bool:
        """Tell whether a key has a row of its own.

        Parameters
        ----------
        key : str or int
            The key. A missing value, which is None or NaN, has no row.

        Returns
        -------
        bool
        """
        return key is not None and not (isinstance(key, float) and key != key) and self._find(key, -1)[1] >= 0

    def __contains__(self, key: Any) -> bool:
        table = self._table
        index = table.vocabulary.built_index
        return (index is not None and type(key) is str and not table.removed and key in index) or self.has_index_for(
            key
        )

    def get_vector(self, key: Any, norm: bool = False) -> Array:
        """Look up one vector.

        Parameters
        ----------
        key : str or int
            The key, or among words a row number.
        norm : bool
            Scale the vector to length 1.

        Returns
        -------
        numpy.ndarray
            A read-only view of the row, or with `norm` a copy.
        """
        table = self._table
        index = table.vocabulary.built_index
        if index is None or type(key) is not str or table.removed or (row := index.get(key)) is None:
            table, row = self._find(key)
        rows = table.rows
        rows.held = True
        vector: Array = unit(rows.values[row]) if norm else rows.values[row]
        vector.setflags(False)  # type: ignore[call-arg]  # A keyword would make a lookup a third slower.
        return vector

    def __getitem__(self, key_or_keys: Any) -> Array:
        """One key gives its vector, and several give a matrix."""
        if type(key_or_keys) is str or isinstance(key_or_keys, KEY_TYPES):
            return self.get_vector(key_or_keys)
        if hasattr(key_or_keys, "as_py") and not hasattr(key_or_keys, "__len__"):  # It is one cell of an Arrow column.
            return self.get_vector(key_or_keys.as_py())
        return self.table.vectors(key_or_keys)

    def get_normed_vectors(self) -> Array:
        """Scale every vector to length 1.

        Returns
        -------
        numpy.ndarray
            A new matrix. A zero vector stays zero.
        """
        return unit(self.table.matrix())

    def get_mean_vector(
        self,
        keys: Iterable[Any],
        weights: Any = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Array:
        """Average some vectors.

        Parameters
        ----------
        keys : iterable of keys and arrays
            What to average.
        weights : sequence of float, optional
            One weight for each.
        pre_normalize : bool
            Scale each key's vector to length 1 first. Arrays stay as they are.
        post_normalize : bool
            Scale the result to length 1.
        ignore_missing : bool
            Skip unknown keys. The mean of no known key is zero.

        Returns
        -------
        numpy.ndarray

        Raises
        ------
        ValueError
            If there are no keys, or the weights do not fit them.
        """
        mean = queries.mean_vector(self.table, as_list(keys), weights, pre_normalize, ignore_missing)
        return (unit(mean) if post_normalize else mean).astype(np.result_type(self._table.rows.values, np.float32))

    def get_vecattr(self, key: Any, attr: str) -> Any:
        """Read one key's attribute.

        Parameters
        ----------
        key : str or int
            The key.
        attr : str
            The attribute's name, such as "count".

        Returns
        -------
        Its value.
        """
        table, row = self._find(key)
        return table.vocabulary.attributes[attr][row]

    # Changing

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        """Set one key's attribute. It is zero for the other keys until you set it.

        Parameters
        ----------
        key : str or int
            The key.
        attr : str
            The attribute's name.
        val : object
            Its value.
        """
        table, row = self._find(key)
        table.vocabulary.attribute(attr, np.asarray(val).dtype if np.isscalar(val) else np.dtype(object))[row] = val

    def allocate_vecattrs(self, attrs: Iterable[str] | None = None, types: Iterable[Any] | None = None) -> None:
        """Make each attribute's array as long as the keys.

        Parameters
        ----------
        attrs : iterable of str, optional
            Attributes to make as well.
        types : iterable of numpy dtypes, optional
            Their types.
        """
        vocabulary = self.table.vocabulary
        for name, dtype in zip(attrs or (), types or ()):
            vocabulary.attribute(name, np.dtype(dtype))
        vocabulary.fill_attributes(len(vocabulary))

    def add_vectors(
        self, keys: Any, weights: Any, extras: Mapping[str, Any] | None = None, replace: bool = False
    ) -> None:
        """Append keys with their vectors. This is safe while another thread trains.

        Parameters
        ----------
        keys : key or column of keys
            The keys. An integer is a key here, and never a row number.
        weights : array-like
            One vector for each key.
        extras : dict of arrays, optional
            Attributes, with one value for each key.
        replace : bool
            Let a key that is here already, or that comes twice, take the later vector.

        Raises
        ------
        ValueError
            If the shapes do not fit, or a value is NaN or infinite. Nothing has changed then.
        """
        self.table.put(keys, weights, extras or {}, replace)

    def __setitem__(self, keys: Any, weights: Any) -> None:
        """Set the vectors of one key or several, and append those that are new."""
        self.add_vectors(keys, weights, replace=True)

    def add_vector(self, key: Any, vector: Any) -> int:
        """Set one key's vector. A new key takes the next row that has no key, or else is appended.

        Parameters
        ----------
        key : str or int
            The key.
        vector : array-like
            Its vector, without NaN or infinity.

        Returns
        -------
        int
            The key's row.
        """
        return self.table.put_one(key, vector)

    def remove(self, keys: Any) -> None:
        """Delete keys. The other rows keep their order, and a model can train on afterwards.

        Parameters
        ----------
        keys : key or column of keys
            Known keys, and never row numbers.

        Raises
        ------
        RuntimeError
            If another thread is in the middle of an epoch.
        """
        with (table := self._table).editing:
            table.require_rest()
            rows = table.vocabulary.rows(keys).tolist()
            if gone := table.removed.intersection(rows):
                raise UnknownKeyError(table.vocabulary.keys[gone.pop()], [])
            table.removed.update(rows)

    def __delitem__(self, keys: Any) -> None:
        self.remove(keys)

    def sort_by_descending_frequency(self) -> None:
        """Reorder the rows by count, highest first. A model can train on afterwards."""
        with (table := self.table).editing:
            table.require_rest()
            self._table = table.rearranged(by_frequency(table.vocabulary.attributes["count"])) if len(self) else table

    def unit_normalize_all(self) -> None:
        """Scale every vector to length 1, in place."""
        self.table.rows.write(slice(None), self.get_normed_vectors())

    def make_read_only(self) -> None:
        """Move the vectors where nothing can write to them. Searches then keep a compact copy, and run faster."""
        self.table.make_read_only()

    # Copying

    def subset(self, keys: Any) -> Self:
        """Copy some keys with their vectors and attributes.

        Parameters
        ----------
        keys : column of keys
            Known keys in the wanted order, and never row numbers. Repeats are dropped.

        Returns
        -------
        KeyedVectors
        """
        rows = np.array(list(dict.fromkeys(self.table.vocabulary.rows(keys).tolist())), np.int64)
        result = self.from_table(self._table.take(rows), self.preprocessing)
        vars(result).update(vars(self))
        return result

    def compress(self, max_bytes: int | str) -> Self:
        """Make a read-only copy whose saved file fits a size. It answers every query from short codes.

        It takes the most exact codes that fit, drops rare n-grams to make room, and drops the rarest keys only last.
        What it did, and how many neighbours the keys kept, is logged at level INFO.

        Parameters
        ----------
        max_bytes : int or str
            The most bytes that `save` may write, as a number or as text such as "10MB".

        Returns
        -------
        KeyedVectors
            With n-grams or features, unseen keys still get vectors.

        Raises
        ------
        ValueError
            If not even one vector fits, or the vectors hold NaN or infinity.
        """
        return compression.compress(self, max_bytes)

    def vectors_for_all(self, keys: Any, allow_inference: bool = True, copy_vecattrs: bool = False) -> KeyedVectors:
        """Copy the vectors of those keys that have one.

        Parameters
        ----------
        keys : column of keys
            The keys in the wanted order. Unknown keys and repeats are skipped.
        allow_inference : bool
            Give FastText's unseen words a vector too.
        copy_vecattrs : bool
            Copy the keys' attributes. Otherwise the counts fall with the row.

        Returns
        -------
        KeyedVectors
            Plain vectors, without n-grams.
        """
        return KeyedVectors.from_table(
            exchange.vectors_for(self.table, keys, allow_inference, copy_vecattrs), self.preprocessing
        )

    def to_gensim(self) -> Any:
        """Copy the vectors into gensim's own class, for libraries that check types. This needs gensim.

        Returns
        -------
        gensim.models.KeyedVectors
            For FastText it is gensim's `FastTextKeyedVectors`, with the n-grams.
        """
        with gensims_own():
            theirs = exchange.to_gensim(self.table)
        for name in vars(self).keys() - vars(theirs).keys():
            setattr(theirs, name, getattr(self, name))
        return theirs

    # Searching

    @overload
    def most_similar(
        self,
        positive: Any = ...,
        negative: Any = ...,
        topn: int = ...,
        clip_start: int = ...,
        clip_end: int | None = ...,
        restrict_vocab: int | None = ...,
        indexer: Any = ...,
        *,
        include: Any = ...,
        exclude: Any = ...,
        metric: str = ...,
    ) -> Neighbours: ...
    @overload
    def most_similar(
        self,
        positive: Any = ...,
        negative: Any = ...,
        *,
        topn: None,
        clip_start: int = ...,
        clip_end: int | None = ...,
        restrict_vocab: int | None = ...,
        metric: str = ...,
    ) -> Array: ...
    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
        *,
        include: Any = None,
        exclude: Any = None,
        metric: str = "cosine",
    ) -> Neighbours | Array:
        """Find the keys nearest to the sum of some terms, by cosine.

        Parameters
        ----------
        positive, negative : term or list of terms
            What to add and what to subtract. A term is a key, an array, or a (term, weight) pair.
            A key counts with length 1, and is left out of the result.
        topn : int or None
            How many keys to return. None returns the cosine of every row.
        clip_start, clip_end : int
            Search only the rows in this range.
        restrict_vocab : int, optional
            Search only this many first rows, which are the most frequent keys.
        indexer : ApproximateIndex, optional
            Search this index, which is quicker but may miss keys.
        include, exclude : column of keys or KeyFilter, optional
            Search only these keys, or leave these out. Unknown keys are skipped.
        metric : {"cosine", "dot"}
            With "dot", each score is the dot product with the sum of the terms, and keys keep their own lengths.

        Returns
        -------
        list of (key, float), or numpy.ndarray
            The keys with their cosines, best first. With `topn=None`, the cosines alone.

        Raises
        ------
        ValueError
            If there is no term, or an array has the wrong length or holds NaN.
        """
        scope = Scope(span_of(self.table, restrict_vocab, clip_start, clip_end), include, exclude, indexer, metric)
        return queries.most_similar(self.table, positive, negative, topn, scope)

    def most_similar_batch(
        self,
        keys_or_vectors: Any,
        topn: int = 10,
        restrict_vocab: int | None = None,
        *,
        indexer: queries.Indexer | None = None,
        include: Any = None,
        exclude: Any = None,
        metric: str = "cosine",
    ) -> tuple[Array, Array]:
        """Answer many `most_similar` queries at once, far faster than a loop would.

        Parameters
        ----------
        keys_or_vectors : column of keys, or matrix
            One query for each key or row.
        topn : int
            How many answers each query gets.
        restrict_vocab, indexer, metric
            As in `most_similar`.
        include, exclude : column of keys, KeyFilter, or list of those, optional
            As in `most_similar`. A list of them has one for each query, with None for no filter.

        Returns
        -------
        rows, cosines : numpy.ndarray
            One line for each query, with up to `topn` columns. A query with fewer answers than the others has -1
            and -inf in its last places.
        """
        scope = Scope(span_of(self.table, restrict_vocab), include, exclude, indexer, metric)
        return queries.most_similar_batch(self.table, keys_or_vectors, topn, scope)

    def key_filter(self, keys: Any) -> KeyFilter:
        """Look keys up once, to pass them as `include` or `exclude` to many searches or recommendations.

        Parameters
        ----------
        keys : column of keys
            Unknown keys are skipped.

        Returns
        -------
        KeyFilter
            It serves these vectors and their model, until keys are added, removed or sorted.

        Raises
        ------
        KeyTypeError
            If the keys have another type than those of the vectors.
        """
        return KeyFilter(self.table.vocabulary, keys)

    def keys_at(self, rows: Any) -> Any:
        """Find the keys of the rows that a batch search or `recommend` gave.

        Unlike `index_to_key`, this leaves the other keys of a mapped file on disk.

        Parameters
        ----------
        rows : int or array of int
            Row numbers. The -1 of a spare place is dropped, and on its own gives None.

        Returns
        -------
        key or list
            One key, a list of keys, or for a matrix a list for each of its lines.

        Raises
        ------
        IndexError
            If there is no such row.
        """
        return queries.keys_at(self.table, rows)

    def similar_by_key(self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """Find the keys nearest to one key.

        Parameters
        ----------
        key : str or int
            The key.
        topn, restrict_vocab
            As in `most_similar`.

        Returns
        -------
        What `most_similar` returns.
        """
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """Find the keys nearest to one word.

        Parameters
        ----------
        word : str
            The word.
        topn, restrict_vocab
            As in `most_similar`.

        Returns
        -------
        What `most_similar` returns.
        """
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(self, vector: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """Find the keys nearest to a vector.

        Parameters
        ----------
        vector : array-like
            The vector.
        topn, restrict_vocab
            As in `most_similar`.

        Returns
        -------
        What `most_similar` returns.
        """
        term: Any = vector if isinstance(vector, KEY_TYPES) else np.asarray(vector)
        return self.similar_by_key(term, topn, restrict_vocab)

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """Search by 3CosMul (Levy and Goldberg 2014), which multiplies the cosines that `most_similar` adds.

        Parameters
        ----------
        positive, negative : key, array, or list of those
            What the answer should be like, and unlike.
        topn, restrict_vocab
            As in `most_similar`.

        Returns
        -------
        What `most_similar` returns, with these scores.
        """
        return queries.most_similar_cosmul(self.table, positive, negative, topn, span_of(self.table, restrict_vocab))

    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        """List the keys that are closer to one key than another is.

        Parameters
        ----------
        key1, key2 : str or int
            The key at the centre, and the key that sets the distance.

        Returns
        -------
        list of keys
            In the order of their rows.
        """
        distances, own = self.distances(key1), self.get_index(key1)
        rows = np.flatnonzero(distances < distances[self.get_index(key2)]).tolist()
        return self.table.vocabulary.keys_at(row for row in rows if row != own)

    def rank(self, key1: Key, key2: Key) -> int:
        """Find the place of one key among another's neighbours.

        Parameters
        ----------
        key1, key2 : str or int
            The key at the centre, and the neighbour.

        Returns
        -------
        int
            It is 1 for the nearest key.
        """
        return len(self.closer_than(key1, key2)) + 1

    # Comparing

    def similarity(self, w1: Key, w2: Key) -> np.float32:
        """Compute the cosine of two keys' vectors.

        Parameters
        ----------
        w1, w2 : str or int
            The keys.

        Returns
        -------
        numpy.float32
            From -1 to 1. It is 0 if either vector is zero.
        """
        table = self.table
        return comparisons.cosine(table.vector(w1), table.vector(w2))

    def distance(self, w1: Key, w2: Key) -> np.float32:
        """Compute 1 minus the cosine of two keys' vectors.

        Parameters
        ----------
        w1, w2 : str or int
            The keys.

        Returns
        -------
        numpy.float32
            From 0 to 2.
        """
        return 1 - self.similarity(w1, w2)

    def distances(self, word_or_vector: Any, other_words: Any = ()) -> Array:
        """Compute 1 minus the cosine with many keys.

        Parameters
        ----------
        word_or_vector : key or array
            What to measure from.
        other_words : column of keys
            What to measure to. If it is empty, that is every key.

        Returns
        -------
        numpy.ndarray
        """
        keys = [] if other_words is None else plain_keys(other_words)
        others = self.table.vectors(keys) if keys else self.table.matrix()
        return 1 - self.cosine_similarities(queries.vector_of(self.table, word_or_vector), others)

    def n_similarity(self, ws1: Any, ws2: Any) -> np.float32:
        """Compute the cosine of the mean vectors of two lists of keys.

        Parameters
        ----------
        ws1, ws2 : column of keys
            Unknown keys are skipped.

        Returns
        -------
        numpy.float32

        Raises
        ------
        ZeroDivisionError
            If a list is empty, as in gensim.
        """
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("At least one of the passed list is empty.")
        return comparisons.cosine(*(self.get_mean_vector(keys, pre_normalize=False) for keys in (ws1, ws2)))

    @staticmethod
    def cosine_similarities(vector_1: Any, vectors_all: Any) -> Array:
        """Compute the cosine of one vector with each row of a matrix.

        Parameters
        ----------
        vector_1, vectors_all : array-like
            The vector and the matrix.

        Returns
        -------
        numpy.ndarray

        Raises
        ------
        ValueError
            If their shapes do not fit.
        """
        vector, matrix = np.asarray(vector_1, np.float64), np.asarray(vectors_all)
        if matrix.ndim != 2 or vector.shape != matrix.shape[1:]:
            raise ValueError(f"a vector of shape {vector.shape} cannot be compared with rows of {matrix.shape}")
        return search.cosines(matrix, unit(vector))

    def most_similar_to_given(self, key1: Key, keys_list: Any) -> Key:
        """Pick the nearest of some keys.

        Parameters
        ----------
        key1 : str or int
            The key to compare with.
        keys_list : column of keys
            The candidates.

        Returns
        -------
        The nearest candidate.
        """
        return max(plain_keys(keys_list), key=lambda key: float(self.similarity(key1, key)))

    def rank_by_centrality(self, words: Any, use_norm: bool = True) -> list[tuple[float, Key]]:
        """Order keys by how near they are to their mean.

        Parameters
        ----------
        words : column of keys
            Unknown keys are skipped, with a warning.
        use_norm : bool
            Scale each vector to length 1 first.

        Returns
        -------
        list of (float, key)
            The most central key comes first.

        Raises
        ------
        ValueError
            If no key is known.
        """
        return comparisons.rank_by_centrality(self.table, words, use_norm)

    def doesnt_match(self, words: Any) -> Key:
        """Pick the odd one out.

        Parameters
        ----------
        words : column of keys
            As in `rank_by_centrality`.

        Returns
        -------
        The key that is farthest from their mean.
        """
        return self.rank_by_centrality(words)[-1][1]

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """Divide the cosine of two keys by the summed cosines of the first key's neighbours.

        Parameters
        ----------
        wa, wb : str or int
            The keys.
        topn : int
            How many neighbours count.

        Returns
        -------
        float

        Raises
        ------
        ValueError
            If the first key has no neighbours.
        """
        if not (total := sum(score for _, score in self.most_similar([wa], topn=topn))):
            raise ValueError("Cannot calculate relative cosine similarity without any similar words.")
        return float(self.similarity(wa, wb)) / total

    def wmdistance(self, document1: Any, document2: Any, norm: bool = True) -> float:
        """Compute the Word Mover's Distance (Kusner et al. 2015).

        Parameters
        ----------
        document1, document2 : list of keys, or str
            Unknown words are skipped. A string is split by `tokenize`.
        norm : bool
            Scale each vector to length 1 first.

        Returns
        -------
        float
            It is infinite if a document has no known word.
        """
        first, second = (tokens_of(document, self.tokenize) for document in (document1, document2))
        return comparisons.word_movers_distance(self.table, first, second, norm)

    # Texts

    def tokenize(self, text: str, segmenter: Segmenter | None = None) -> list[str]:
        """Split raw text into words as the corpus was split, and join its phrases.

        If the corpus came already split, whatever stands between spaces and is a key stays as it is. The rest
        loses its punctuation and, unless the keys have them, its capitals.

        Parameters
        ----------
        text : str
            The text.
        segmenter : callable, optional
            The corpus's segmenter, such as `jieba.lcut`, if it had one.

        Returns
        -------
        list of str
            Unknown words are included.
        """
        return self._current_splitter().split(text, self.table.vocabulary, segmenter)

    def _current_splitter(self) -> Splitter:
        if self._splitter.preprocessing is not self.preprocessing:
            self._splitter = Splitter(self.preprocessing)
        return self._splitter

    def encoded(self, texts: Any, segmenter: Segmenter | None = None) -> EncodedCorpus:
        """Split and number many texts, for fastw2v's own layers. Its interface may change.

        Parameters
        ----------
        texts, segmenter
            As in `embed`.

        Returns
        -------
        EncodedCorpus
            One sentence for each text.
        """
        return encode_texts(texts, self._current_splitter(), self.table.vocabulary, segmenter)

    def embed(self, texts: Any, normalize: bool = True, segmenter: Segmenter | None = None) -> Array:
        """Turn texts into vectors for search or clustering. Their cosines are far better than those of plain means.

        The word vectors are centred and whitened, and frequent words count for little. Without counts, the rows are
        taken to be in order of frequency. A text's vector does not depend on the other texts. It lies in a space of its
        own, so compare it with other results of `embed`, and not with word vectors.

        Parameters
        ----------
        texts : iterable, column or str
            Each text is a list of keys, or a string for `tokenize`. Unknown words are skipped. A string is one text.
        normalize : bool
            Scale each result to length 1, so that dot products are cosines.
        segmenter : callable, optional
            As in `tokenize`.

        Returns
        -------
        numpy.ndarray
            One float32 row for each text, or one vector for a string. It is zero for a text that is missing or has
            no known word.

        Raises
        ------
        TypeError
            If `texts` is a table, or a text is neither a string nor a list of keys.
        ValueError
            If the vectors hold NaN or infinity, or a count is negative.
        """
        corpus, table = self.encoded([texts] if isinstance(texts, str) else texts, segmenter), self.table
        if (embedder := self._embedder) is None or not embedder.fits(table):
            embedder = self._embedder = Embedder(table)
        [vectors] = embedder.blocks(table, corpus, normalize)
        return vectors[0] if isinstance(texts, str) else vectors

    def get_mean_vectors(self, texts: Any, pre_normalize: bool = True, post_normalize: bool = False) -> Array:
        """Average the word vectors of each of many texts.

        Parameters
        ----------
        texts : iterable or column
            Each text is a list of keys, or a string for `tokenize`. Unknown words are skipped.
        pre_normalize, post_normalize : bool
            Scale each word's vector, or each result, to length 1.

        Returns
        -------
        numpy.ndarray
            One row for each text. It is zero for a text that is missing or has no known word.
        """
        return mean_vectors(self.table, self.encoded(texts), pre_normalize, post_normalize)

    def to_ids(self, texts: Any, length: int | None = None, unknown: bool = False) -> Array:
        """Turn texts into rows of ids for an embedding layer.

        Parameters
        ----------
        texts : iterable or column
            As in `get_mean_vectors`.
        length : int, optional
            Cut each text to this many ids. The default is the longest text's length.
        unknown : bool
            Give unknown words the id ``len(wv) + 1``. Otherwise they are left out.

        Returns
        -------
        numpy.ndarray
            One int64 row for each text, filled up with ``len(wv)``.
        """
        return to_ids(self.table, self.encoded(texts), length, unknown)

    def embedding_matrix(self, padding: bool = False, unknown: bool = False) -> Array:
        """Copy the vectors for an embedding layer.

        Parameters
        ----------
        padding : bool
            Add a row of zeros, with the id ``len(wv)``.
        unknown : bool
            Add that row, and after it the mean vector, for unknown words.

        Returns
        -------
        numpy.ndarray
            A float32 matrix.
        """
        return embedding_matrix(self.table, padding, unknown)

    def to_torch(self, freeze: bool = True, padding: bool = False, unknown: bool = False) -> Any:
        """Copy the vectors into a PyTorch layer. This needs the `torch` extra.

        Parameters
        ----------
        freeze : bool
            Keep the layer from being trained. The padding row never is.
        padding, unknown : bool
            As in `embedding_matrix`.

        Returns
        -------
        torch.nn.Embedding
        """
        torch = require("torch", "torch")
        weights = torch.from_numpy(self.embedding_matrix(padding, unknown))
        return torch.nn.Embedding.from_pretrained(weights, freeze, len(self) if padding or unknown else None)

    # Comparing models

    @staticmethod
    def _table_of(other: Any) -> Table:
        if not isinstance(vectors := getattr(other, "wv", other), KeyedVectors):
            raise TypeError(f"expected fastw2v's vectors or model, not {other!r:.60}: fastw2v.load opens a file")
        return vectors.table

    def align_to(self, other: Any, pairs: Any = None) -> Self:
        """Copy the vectors, rotated into another model's space. Their cosines among themselves stay the same.

        Frequent keys decide the rotation most, and keys that fit badly least. Vectors with more dimensions than the
        other's are also projected, which does change their cosines.

        Parameters
        ----------
        other : KeyedVectors or model
            The vectors to match. They are not changed.
        pairs : iterable of (key, other key), dict, or table of two columns, optional
            The keys that mean the same, as from a dictionary of two languages. Pairs with an unknown key are skipped.
            The default is every key that both have.

        Returns
        -------
        KeyedVectors
            All keys, with the other's `vector_size`. FastText's n-grams are rotated too.

        Raises
        ------
        ValueError
            If fewer keys match than there are dimensions, unless those are all the keys, or a value is not finite.
        TypeError
            If `other` holds no vectors, or `pairs` is a path or has keys of the wrong type.
        """
        result = self.from_table(alignment.aligned(self.table, self._table_of(other), pairs), self.preprocessing)
        vars(result).update(vars(self))
        return result

    def changes_from(self, other: Any, topn: int | None = 20) -> Neighbours:
        """List the shared keys whose meaning differs most from that in another model. No alignment is needed first.

        Rare keys move far by chance, so each key is compared with the keys that are about as frequent. Without
        counts, the rows are taken to be in order of frequency.

        Parameters
        ----------
        other : KeyedVectors or model
            The earlier vectors.
        topn : int or None
            How many keys to return. None returns all.

        Returns
        -------
        list of (key, float)
            The keys with their scores, highest first. A score says by how many standard deviations the key has
            moved farther than those others.

        Raises
        ------
        ValueError, TypeError
            As in `align_to`, or if `topn` is negative.
        """
        return alignment.changes(self.table, self._table_of(other), topn)

    # Evaluating

    def evaluate_word_analogies(
        self,
        analogies: File,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
        *,
        encoding: str = "utf-8",
    ) -> tuple[float, list[dict[str, Any]]]:
        """Score the vectors on questions of the form "a is to b as c is to d".

        Parameters
        ----------
        analogies : str, path or file
            Lines of four words, under lines of the form ``: section name``.
        restrict_vocab : int or None
            Use only this many first keys.
        case_insensitive : bool
            Compare words without their case. The first of several such keys stands for all.
        dummy4unknown : bool
            Count a question with an unknown word as wrong. Otherwise it is skipped.
        similarity_function : {"3CosAdd", "3CosMul", "most_similar", "most_similar_cosmul"}
            How the answer is searched.
        encoding : str
            The file's encoding.

        Returns
        -------
        score : float
            The share of right answers.
        sections : list of dict
            Each section's name with its correct and incorrect questions, and last the total.

        Raises
        ------
        FormatError
            If the file does not hold such questions.
        """
        words = evaluation.Words(span_of(self.table, restrict_vocab), case_insensitive, dummy4unknown)
        return evaluation.analogies(self.table, analogies, encoding, words, similarity_function)

    def evaluate_word_pairs(
        self,
        pairs: File,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Correlate the vectors' cosines with people's ratings of word pairs.

        Parameters
        ----------
        pairs : str, path or file
            Lines of two words and a rating.
        delimiter : str
            What stands between them.
        encoding, restrict_vocab, case_insensitive
            As in `evaluate_word_analogies`.
        dummy4unknown : bool
            Give a pair with an unknown word the cosine 0. Otherwise it is skipped.

        Returns
        -------
        pearson, spearman : SciPy results
            Each is a correlation and its p-value.
        unknown : float
            The percentage of pairs with an unknown word.

        Raises
        ------
        ValueError
            If the file does not hold such lines, or fewer than two pairs are known.
        """
        words = evaluation.Words(span_of(self.table, restrict_vocab), case_insensitive, dummy4unknown)
        return evaluation.word_pairs(self.table, pairs, encoding, words, delimiter)

    # Files

    def to_contents(self) -> Contents:
        contents = self.table.to_contents()
        if self.preprocessing:
            contents.sections["preprocessing"] = [self.preprocessing]
        return contents

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        return cls.from_table(Table.from_contents(contents), contents.sections.get("preprocessing", [{}])[0])

    @classmethod
    def load(  # type: ignore[override]
        cls,
        fname: File,
        mmap: str | None = None,
        *,
        verify: bool = True,
        member: str | None = None,
        key_column: str | None = None,
        header: bool | None = None,
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        key_type: Callable[[Any], Key] | None = None,
        transport_params: Mapping[str, Any] | None = None,
    ) -> Self:
        """Open the vectors of any file that fastw2v reads. Its content tells the format, and no code in it is run.

        The formats are fastw2v's and gensim's models and vectors, word2vec's text and binary, GloVe's text,
        fastText's .vec and .bin, CSV, TSV, Parquet, and model2vec folders of whole words.

        Parameters
        ----------
        fname : str, path or file
            A path or URL, compressed or not; a folder, a zip or a tar; or a published name such as
            "glove-wiki-gigaword-100" or "hf://owner/repo", which is downloaded once and then mapped.
        mmap : {None, "r", "c"}
            For a file that `save` wrote. With "r" the matrices stay on disk, where processes share them, until a
            change needs a copy. With "c" only the pages that change are copied.
        verify : bool
            False skips the checksums of mapped matrices, which would read them once.
        member : str, optional
            The file to open, if a folder, an archive or a repository has several.
        key_column : str, optional
            The column of a table that holds the keys, if several could.
        header : bool, optional
            Whether the first row of a CSV or TSV file names the columns, if it could also be a vector.
        encoding : str
            The keys' encoding, in formats that do not fix it.
        unicode_errors : {"strict", "replace", "ignore"}
            What to do with keys that word2vec.c cut inside a character.
        limit : int, optional
            Take only this many first rows.
        key_type : callable, optional
            Applied to each key. Without it, keys are strings unless the file itself types them as integers.
        transport_params : dict, optional
            smart_open's options for a URL, such as an S3 client.

        Returns
        -------
        KeyedVectors
            They are `FastTextKeyedVectors` if the file has n-grams.

        Raises
        ------
        FormatError
            If the file is damaged or holds no vectors, or if there is a choice of members or columns.
        OSError
            If it cannot be opened, downloaded or mapped.
        """
        options = detect.Options(mmap, verify, member, key_column, header, encoding, unicode_errors, limit)
        with using(transport_params):
            self = detect.load(fname, cls.wanted(), options)
        if options.limit and options.limit < len(self):
            self.table = self.table.take(np.arange(options.limit))
        if key_type is not None and self.table.subwords:
            raise ValueError("key_type cannot change the keys of vectors with n-grams")
        if key_type is not None:
            exchange.retype_keys(self.table.vocabulary, key_type)
        return self

    @classmethod
    def wanted(cls) -> detect.Wanted[Self]:
        """Describe how these vectors are made from a file, for fastw2v's own layers. Its interface may change.

        Returns
        -------
        Wanted
        """
        return detect.Wanted(cls.from_file, cls.SKIPPED, signatures.FORMATS)

    def _exported(self) -> Array:
        refuse_diverged(self.table.diverged)
        if None in self.index_to_key:
            raise ValueError("some preallocated rows have no key yet")
        return self.table.matrix()

    def save_word2vec_format(
        self,
        fname: File,
        fvocab: File | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
        *,
        transport_params: Mapping[str, Any] | None = None,
    ) -> None:
        """Write word2vec's text or binary format. The rows keep their order, and read back exactly as float32.

        Parameters
        ----------
        fname : str, path or binary file
            Where to write. A name that ends in .gz, .bz2, .xz or .zst is compressed.
        fvocab : str, path or binary file, optional
            Where to write each key with its count.
        binary : bool
            Write the binary format, in which a key cannot hold a space.
        total_vec : int, optional
            The count for the header, if more rows will be appended.
        write_header : bool
            False leaves the first line out, as in GloVe's format.
        prefix : str
            Text to put before each key.
        append : bool
            Add to the end of the file.
        sort_attr : str
            The attribute that `fvocab` gets.
        transport_params : dict, optional
            smart_open's options for a URL, such as an S3 client.

        Raises
        ------
        ValueError
            If a key or a value could not be read back as it is, or training diverged.
        """
        if fvocab is not None and sort_attr not in self.expandos:
            raise ValueError(f"fvocab needs the attribute {sort_attr!r}, which these vectors do not have")
        with using(transport_params):
            word2vec_writer.save(
                fname,
                self.index_to_key,
                self._exported(),
                binary=binary,
                total=(len(self) if total_vec is None else whole("total_vec", total_vec)) if write_header else None,
                prefix=prefix,
                append=append,
                counts_target=fvocab,
                counts=self.expandos.get(sort_attr),
            )

    @classmethod
    def load_word2vec_format(
        cls,
        fname: File,
        fvocab: File | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: Any = np.float32,
        no_header: bool = False,
        *,
        key_type: Callable[[str], Key] = str,
        transport_params: Mapping[str, Any] | None = None,
    ) -> Self:
        """Read word2vec's text or binary format, fastText's .vec, or GloVe's text.

        Parameters
        ----------
        fname : str, path or file
            A path or URL, compressed or not.
        fvocab : str, path or file, optional
            Lines of a key and its count. Without it, the counts fall with the row, as in gensim.
        binary : bool
            The file has the binary format.
        encoding : str
            The keys' encoding.
        unicode_errors : {"strict", "replace", "ignore"}
            What to do with keys that word2vec.c cut inside a character.
        limit : int, optional
            Read only this many rows.
        datatype : numpy dtype
            The type of the values.
        no_header : bool
            The file has no first line with its counts, as in GloVe's format.
        key_type : callable
            Applied to each key. Pass `int` for integer ids.
        transport_params : dict, optional
            smart_open's options for a URL, such as an S3 client.

        Returns
        -------
        KeyedVectors

        Raises
        ------
        FormatError
            If the file is damaged, cut short or of another format. The message names the line.
        """
        with using(transport_params):
            keys, vectors, index = detect.read_word2vec(fname, binary, encoding, unicode_errors, limit, no_header)
            table = exchange.table_of(keys, vectors.astype(datatype, copy=False), index, key_type)
            if fvocab is not None:
                table.vocabulary.attributes["count"] = exchange.counts_from(fvocab, keys, encoding, unicode_errors)
        return cls.from_table(table)

    def intersect_word2vec_format(
        self,
        fname: File,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take a file's vectors for the keys that are here.

        Parameters
        ----------
        fname, binary, encoding, unicode_errors
            As in `load_word2vec_format`.
        lockf : float
            A factor on later training of those keys. 0 freezes them, and 1 lets them train freely.

        Raises
        ------
        ValueError
            If the file is damaged, or its vectors have another size.
        """
        keys, vectors, _ = detect.read_word2vec(fname, binary, encoding, unicode_errors, None, False)
        exchange.intersect(self.table, fname, keys, vectors, lockf)

    def to_arrow(self) -> Any:
        """Copy the vectors into a table, from which pandas, polars and DuckDB take them.

        Returns
        -------
        pyarrow.Table
            One row for each key, with the columns "key", "vector" (a list of fixed size) and, if known, "count".

        Raises
        ------
        ValueError
            If the keys mix strings and integers, or training diverged.
        """
        return parquet.to_arrow(self.index_to_key, self._exported(), self.expandos.get("count"))

    def save_parquet(self, fname: File, *, transport_params: Mapping[str, Any] | None = None) -> None:
        """Write the table of `to_arrow` as Parquet, which `load` reads back. Integer keys stay integers.

        Parameters
        ----------
        fname : str, path or binary file
            A path or URL. The old file stays whole until the new one is.
        transport_params : dict, optional
            smart_open's options for a URL, such as an S3 client.

        Raises
        ------
        ValueError
            If the keys mix strings and integers, a value is NaN or infinite, or training diverged.
        """
        with using(transport_params):
            parquet.write(fname, self.index_to_key, self._exported(), self.expandos.get("count"))

    def save_model2vec(self, folder: Path) -> None:
        """Write a folder that `model2vec.StaticModel.from_pretrained` loads. This needs the `model2vec` extra.

        Parameters
        ----------
        folder : str or path
            A local folder. Its tokeniser splits as the corpus was split, but joins no phrases.
        """
        exports.write_model2vec(folder, self.index_to_key, self._exported(), self.preprocessing.get("tokenizer"))

    def save_projector(self, folder: Path, limit: int | None = 100_000) -> None:
        """Write vectors and labels for ``tensorboard --logdir FOLDER``.

        Parameters
        ----------
        folder : str or path
            A local folder.
        limit : int or None
            Write only this many first rows. TensorBoard shows no more than the default.
        """
        exports.write_projector(folder, self.index_to_key[:limit], self._exported()[:limit])
