"""A Wikipedia dump as a corpus."""

import html
import os
import re
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .._native.text.encode import encode_text, tidy_lines
from .._native.wiki.wikitext import plain_texts
from ..support import tuning
from ..support.hints import File
from ..support.machine import usable_cpus
from ..support.paths import local_size
from ..support.progress import Progress
from ..support.threads import ordered_map
from .cells import encode_tags
from .dump import Batch, Page, batches, damaged, pages_of
from .encoded import Piece
from .inline_templates import templates_of
from .source import Source
from .tokenizer import Tokenizer

ENTITY = re.compile(rb"&#?\w{1,30};")


class Article(NamedTuple):
    """One article of a dump.

    Attributes
    ----------
    id
        Its page's number, as text.
    title
        Its title.
    text
        Its prose, with a line for each paragraph.
    """

    id: str
    title: str
    text: str


@lru_cache(4096)
def _character(entity: bytes) -> bytes:
    text = html.unescape(entity.decode())
    return b" " if text.isspace() else text.encode()


def _without_entities(text: bytes) -> bytes:
    return ENTITY.sub(lambda found: _character(found[0]), text) if b"&" in text else text


class WikiCorpus(Source):
    """The articles of a MediaWiki XML dump, from a path, a URL, a directory or a list of shards.

    It iterates as paragraphs of tokens. `get_texts` gives whole articles, and `articles` plain text.

    Parameters
    ----------
    fname
        The dump or its shards, compressed or not.
    processes
        The number of threads. The default is the model's `workers`, or every usable CPU.
    lemmatize
        Not supported. It is here for gensim's order of arguments.
    dictionary
        Ignored, since no dictionary is built.
    metadata
        Whether `get_texts` also gives each page's id and title.
    filter_namespaces
        The namespaces whose pages are read. None reads all.
    tokenizer_func
        Replaces the tokeniser. It is called as ``tokenizer_func(text, min_len, max_len, lower)`` for each paragraph.
    article_min_tokens
        Shorter articles are skipped.
    token_min_len
        The fewest characters in a word that is kept.
    token_max_len
        The most characters in a word that is kept. None keeps all.
    lower
        Whether to put words in lower case.
    filter_articles
        Called with a page's XML element and gensim's keyword arguments, such as ``title`` and ``text``. The page is
        kept if it returns the element or something true.
    segmenter
        Splits a line of a language without spaces into words, as ``jieba.lcut`` does.
    tokenizer_version
        The version of the `Tokenizer`'s rules, for adding to a model that was trained under an earlier one.
    progress
        Whether `get_texts` and `articles` show a progress bar. None shows one on a terminal or in a notebook.
    transport_params
        smart_open's options for URLs, as in `storage_options`.

    Raises
    ------
    FileNotFoundError
        If a local file is missing.
    ValueError
        If `lemmatize` is set, or there is no such `tokenizer_version`.
    FormatError
        While reading, if a file is no dump, or is cut short or damaged.
    """

    _files_attribute = "fname"

    def __init__(
        self,
        fname: File | Sequence[File],
        processes: int | None = None,
        lemmatize: None = None,
        dictionary: Any = None,
        metadata: bool = False,
        filter_namespaces: Collection[str | int] | None = ("0",),
        tokenizer_func: Callable[[str, int, int, bool], Iterable[str]] | None = None,
        article_min_tokens: int = 0,
        token_min_len: int = 1,
        token_max_len: int | None = None,
        lower: bool = True,
        filter_articles: Callable[..., Any] | None = None,
        *,
        segmenter: Callable[[str], Iterable[str]] | None = None,
        tokenizer_version: int = Tokenizer.version,
        progress: bool | None = None,
        transport_params: Mapping[str, Any] | None = None,
    ) -> None:
        if lemmatize:
            raise ValueError("lemmatize is not supported: do it in tokenizer_func")
        self.fname, self.processes, self.metadata, self.progress = fname, processes, metadata, progress
        self.filter_namespaces, self.filter_articles = filter_namespaces, filter_articles
        self.tokenizer_func, self.article_min_tokens = tokenizer_func, article_min_tokens
        self.tokenizer = Tokenizer(lower, segmenter, token_min_len, token_max_len, tokenizer_version)
        self.transport_params = transport_params
        _ = self.input_files  # A missing file fails now.

    def preprocessing(self) -> dict[str, Any]:
        return {} if self.tokenizer_func else {"tokenizer": self.tokenizer.settings()}

    def stamp(self) -> Any:
        if self.one_shot:
            return super().stamp()
        # Extracting is slow, so an encoding is kept for as long as the files and the settings stay the same.
        files = [os.stat(str(file)) if local_size(file) else file for file in self.input_files]
        versions = [(f.st_ino, f.st_size, f.st_mtime_ns) if isinstance(f, os.stat_result) else f for f in files]
        return versions, dict(vars(self))

    def _batches(self, threads: int, progress: Progress) -> Generator[Batch]:
        with closing(self._readers(threads, progress)) as readers:
            for reader in readers:
                for batch in batches(reader):
                    progress.advance(reader.newly_read())
                    yield batch

    def _map[Result](self, function: Callable[[Batch], Result], workers: int, bar: Progress) -> Generator[Result]:
        def guarded(batch: Batch) -> Result:
            try:
                return function(batch)
            except UnicodeDecodeError:
                raise damaged(batch.name, "a page is not UTF-8") from None

        threads = min(self.processes or workers, tuning.MOST_DUMP_THREADS)
        # The user's own functions need not be thread-safe, and would hold the GIL anyway.
        own_code = self.tokenizer_func or self.tokenizer.segmenter or self.filter_articles
        with closing(self._batches(threads, bar)) as source:
            yield from ordered_map(guarded, source, 1 if own_code else threads)

    def _stream[Result](self, function: Callable[[Batch], list[Result]]) -> Iterator[Result]:
        with (
            Progress("Extracting", "B", show=self.progress) as bar,
            closing(self._map(function, usable_cpus(), bar)) as results,
        ):
            for result in results:
                yield from result

    def _wanted(self, page: Page, data: bytes) -> bool:
        if self.filter_namespaces and page.namespace not in map(str, self.filter_namespaces):
            return False
        if not self.filter_articles:
            return True
        text = page.element.findall("revision/text")[-1].text = html.unescape(data[slice(*page.span)].decode())
        paths = {"text_path": "./revision/text", "title_path": "./title", "ns_path": "./ns", "pageid_path": "./id"}
        verdict = self.filter_articles(
            page.element, namespace="", title=page.title, text=text, page_tag="page", **paths
        )
        return verdict is page.element or bool(verdict)

    def _prose(self, batch: Batch) -> list[tuple[Page, bytes]]:
        pages, data = pages_of(batch)
        pages = [page for page in pages if self._wanted(page, data)]
        spans = np.array([page.span for page in pages], np.int64).reshape(-1, 2)
        result = []
        texts = plain_texts(data, spans, batch.file_names, batch.category_names, templates_of(batch.language))
        for page, text in zip(pages, texts):
            if text is None:
                raise damaged(batch.name, f"the text of {page.title!r} is not valid XML")
            if text:
                result.append((page, _without_entities(text)))
        return result

    def _custom_words(self, text: bytes) -> list[list[str]]:
        assert self.tokenizer_func
        limits = self.tokenizer.min_len, self.tokenizer.max_len or len(text), self.tokenizer.lower
        return [list(self.tokenizer_func(line, *limits)) for line in text.decode().split("\n")[:-1]]

    def _tokenized(self, batch: Batch) -> list[tuple[Page, bytes]]:
        """Each article's words between spaces, with a line for each paragraph."""
        prose, least = self._prose(batch), max(self.article_min_tokens, 1)
        if self.tokenizer_func:
            # A token's own spaces would split it later.
            texts = [
                "".join(
                    " ".join("_".join(w.split()) for w in words) + "\n" for words in self._custom_words(text)
                ).encode()
                for _, text in prose
            ]
        else:
            texts = self.tokenizer.spaced(b"\f".join(text for _, text in prose)).split(b"\f")
        return [(page, text) for (page, _), text in zip(prose, texts) if len(text.split(None, least)) >= least]

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
        def encode(batch: Batch) -> Piece:
            lexicon, ids = encode_text(b"".join(text for _, text in self._tokenized(batch)))
            return lexicon, tidy_lines(ids, 0, len(ids) + 1, False)[0]

        return self._map(encode, workers, progress)

    def tagged_pieces(self, workers: int, progress: Progress) -> Generator[tuple[Piece, Piece | None]]:
        def encode(batch: Batch) -> tuple[Piece, Piece | None]:
            articles = self._tokenized(batch)
            words = encode_text(b"".join(text.replace(b"\n", b" ") + b"\n" for _, text in articles))
            return words, encode_tags([[page.title for page, _ in articles]])

        return self._map(encode, workers, progress)

    def get_texts(self) -> Iterator[Any]:
        """Read whole articles as tokens.

        Yields
        ------
        object
            Each article's tokens, or with `metadata` set, ``(tokens, (page id, title))``.

        Raises
        ------
        FormatError
            If a file is no dump, or is cut short or damaged.
        """
        for page, text in self._stream(self._tokenized):
            tokens = text.decode().split()
            yield (tokens, (page.id, page.title)) if self.metadata else tokens

    def articles(self, tokenized: bool = False) -> Iterator[Article]:
        """Read whole articles as text.

        Parameters
        ----------
        tokenized
            Whether the text is words between spaces, and not plain prose.

        Returns
        -------
        Iterator[Article]
            The articles, in the dump's order.

        Raises
        ------
        FormatError
            If a file is no dump, or is cut short or damaged.
        """

        def convert(batch: Batch) -> list[Article]:
            texts = self._tokenized(batch) if tokenized else self._prose(batch)
            return [Article(page.id, page.title, text.decode()) for page, text in texts]

        return self._stream(convert)
