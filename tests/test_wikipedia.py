"""Dumps, from the file to the model."""

import bz2
import html
import json

import indexed_bzip2
import numpy as np
import pytest
from gensim.corpora import WikiCorpus as Gensim
from gensim.test.utils import datapath
from helpers import damaged_copies, decoded

from fastw2v import FormatError, WikiCorpus, Word2Vec
from fastw2v.cli import main

HEAD = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<siteinfo><namespaces><namespace key="14">Luokka</namespace></namespaces></siteinfo>\n"""


def page(number, text, namespace=0, more=""):
    body = f'<text bytes="1">{html.escape(text)}</text>' if text else '<text bytes="0" />'
    head = f"<title>T&amp;{number}</title><ns>{namespace}</ns><id>{number}</id>"
    return f"<page>{head}{more}<revision><id>9</id>{body}</revision></page>\n"


PAGES = [
    page(1, "The '''King''' of [[New York]].\n\nA&nbsp;caf&eacute;&#12;[[luokka:X|y]]19th"),
    page(2, "#REDIRECT [[King]]", more='<redirect title="King" />'),
    page(3, "Talk", namespace=1),
    page(4, ""),
    page(5, "Newer", more="<revision><text>Older</text></revision>").replace("Newer", "<![CDATA[New<br>er]]>"),
]
XML = (HEAD + "".join(PAGES) + "</mediawiki>\n").encode()
SENTENCES = [["the", "king", "of", "new", "york"], ["a", "café", "19th"], ["new", "er"]]
STREAMS = [bz2.compress(part.encode()) for part in (HEAD, *PAGES, "</mediawiki>\n")]


@pytest.fixture
def dump(tmp_path):
    def write(data, name="dump.xml.bz2"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return write


def test_every_form_of_a_dump(dump, serve):
    windows = b'\xef\xbb\xbf<?xml version="1.0"?>\r\n' + XML.replace(b"\n", b"\r\n")
    paths = [dump(bz2.compress(XML)), dump(b"".join(STREAMS), "multi.bz2"), dump(XML, "a.xml"), dump(windows, "b.xml")]
    for path in paths:
        assert list(WikiCorpus(path)) == SENTENCES
    assert decoded(WikiCorpus(paths)) == SENTENCES * 4
    with serve(b"".join(STREAMS)) as url:
        assert list(WikiCorpus(f"{url}/dump.xml.bz2")) == SENTENCES


def test_batches_may_end_anywhere(dump, monkeypatch):
    monkeypatch.setattr("fastw2v.support.tuning.DUMP_BATCH", 333)
    assert list(WikiCorpus(dump((HEAD + "".join(PAGES) * 150 + "</mediawiki>").encode(), "a.xml"))) == SENTENCES * 150


def test_gensims_arguments(dump):
    path, first = dump(XML, "a.xml"), SENTENCES[0] + SENTENCES[1]

    def texts(**options):
        return list(WikiCorpus(path, **options).get_texts())

    assert texts(metadata=True) == [(first, ("1", "T&1")), (["new", "er"], ("5", "T&5"))]
    assert texts(article_min_tokens=3) == [first]
    assert texts(filter_namespaces=("1",), lower=False) == [["Talk"]]
    assert texts(token_min_len=4, token_max_len=4) == [["king", "york", "café", "19th"]]
    assert texts(filter_articles=lambda element, text, **rest: element if "King" in text else None) == [first]
    assert texts(tokenizer_func=lambda text, *limits: [text[:5]]) == [["The_K", "A_caf"], ["New_e"]]


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"".join(STREAMS[:3]), "between-streams.bz2"),
        (b"".join(STREAMS)[:-20], "in-a-stream.bz2"),
        (b"".join([*STREAMS[:1], b"XX", STREAMS[1][2:], *STREAMS[2:]]), "bad-stream.bz2"),
        (b"", "empty.bz2"),
        (XML[:400], "cut.xml"),
        (XML.replace(b"King", b"\0\0\0\0"), "zeros.xml"),
        (XML.replace(b"York", b"\xff"), "bytes.xml"),
        (XML.replace(b"</revision>", b"", 1), "unbalanced.xml"),
        (XML + XML, "twice.xml"),
        (b"<html>Not found</html>", "page.xml"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_dump_is_named(dump, data, name):
    with pytest.raises(FormatError, match=name):
        Word2Vec(WikiCorpus([dump(XML, "good.xml"), dump(data, name)]), min_count=1)


def test_no_damage_to_a_compressed_dump_goes_unseen(dump):
    for data in damaged_copies(b"".join(STREAMS), np.random.default_rng(0), 150):
        try:
            found = list(WikiCorpus(dump(data)))
        except FormatError:
            continue
        assert found == SENTENCES  # a changed bit of padding


def test_a_block_with_a_damaged_marker_is_not_skipped(dump):
    text = np.random.default_rng(0).integers(97, 123, (30_000, 9), np.uint8)
    text[:, -1] = 32
    data = bz2.compress(text.tobytes(), 1)
    assert sum(map(len, decoded(dump(data + bz2.compress(b""))))) == 30_000
    with indexed_bzip2.open(str(dump(data))) as file:
        at = sorted(file.block_offsets())[1] // 8 + 2
    with pytest.raises(FormatError, match="damaged"):
        decoded(dump(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]))


def test_a_dropped_connection_is_an_error(serve):
    data = b"".join(STREAMS)
    with serve(b"".join(STREAMS[:3]), len(data)) as url, pytest.raises(FormatError, match=r"dump\.bz2"):
        list(WikiCorpus(f"{url}/dump.bz2"))


def test_a_dump_is_extracted_once_unless_it_changes(dump):
    seen = []
    corpus = WikiCorpus(dump(XML, "a.xml"), filter_articles=lambda element, title, **rest: seen.append(title) or True)
    model = Word2Vec(min_count=1, sample=0)
    for changed in (False, True):
        model.build_vocab(corpus)
        if changed:
            dump(XML.replace(b"19th", b"19th 19th"), "a.xml")
        assert model.train(corpus, epochs=2)[1] == 20 + 2 * changed
    assert seen.count("T&1") == 3


def test_a_real_dump_has_gensims_articles(monkeypatch):
    monkeypatch.setattr("gensim.utils.chunkize", lambda pages, **options: [list(pages)])  # gensim's own needs fork.
    path = datapath("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2")
    ours = {title: set(words) for words, (_, title) in WikiCorpus(path, metadata=True).get_texts()}
    theirs = list(Gensim(path, dictionary={}, metadata=True, processes=1).get_texts())
    assert np.mean([word in ours[title] for words, (_, title) in theirs for word in words]) > 0.95
    assert sum(bool(words & {"px", "jpg", "http", "nbsp", "infobox"}) for words in ours.values()) <= 2


def test_commands(dump, tmp_path, capfd):
    def run(*words):
        assert main([str(word) for word in words]) == 0
        return capfd.readouterr().out

    path = dump(XML, "a.xml")
    assert run("extract", path) == "The King of New York.\nA café 19th\n\nNew er\n\n"
    first = json.loads(run("extract", path, "--json", "--tokenize").splitlines()[0])
    assert first == {"id": "1", "title": "T&1", "text": "the king of new york\na café 19th\n"}
    pages = [page(i, f"King w{i} of x{i} New York y{i}") for i in range(40)]
    path, model = dump(bz2.compress((HEAD + "".join(pages) + "</mediawiki>").encode())), tmp_path / "model"
    assert run("phrases", path, "--phrase-threshold", 2).split()[::2] == ["new_york"]
    run("train", path, "-o", model, "--phrases", "--phrase-threshold", 2)
    assert run("similar", model, "King", "New York").split()[::2] == ["of"]
    assert Word2Vec.load(model).tokenize("The King of New York!") == ["the", "king", "of", "new_york"]
