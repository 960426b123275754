"""URLs on a local web server that misbehaves, and on a local S3 server."""

import io
import pickle
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import assert_same_vectors, decoded

from fastw2v import (
    FormatError,
    LineSentence,
    Text8Corpus,
    TextColumn,
    WikiCorpus,
    Word2Vec,
    __version__,
    storage_options,
)
from fastw2v.cli import main
from fastw2v.distributed.shards import list_shards
from fastw2v.support.outputs import check_outputs

SENTENCES = [[f"w{n}", "and", f"w{n % 7}"] for n in range(9000)]
TEXT = "".join(" ".join(words) + "\n" for words in SENTENCES).encode()


@pytest.fixture
def web(monkeypatch):
    """A server whose attributes say how it behaves. Pauses are recorded, and not waited for."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    site = SimpleNamespace(body=TEXT, most=None, ranges=True, changes=False, statuses=[], requests=[], pauses=[])
    monkeypatch.setattr("fastw2v.support.http.time", SimpleNamespace(sleep=site.pauses.append))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests.append(self.headers)
            start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * site.ranges
            status, headers = site.statuses.pop(0) if site.statuses else (206 if start else 200, {})
            headers = {"ETag": len(site.requests) * site.changes, "Content-Length": len(site.body) - start} | headers
            if site.ranges:
                headers["Accept-Ranges"] = "bytes"
            if start:
                headers["Content-Range"] = f"bytes {start}-{len(site.body) - 1}/{len(site.body)}"
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(site.body[start:][: site.most])

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *args: None  # A reader may hang up after the first bytes.
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        site.url = f"http://127.0.0.1:{server.server_port}/corpus"
        yield site
        server.shutdown()


def test_a_dropped_download_resumes(web):
    web.most = 5001
    assert decoded(web.url) == SENTENCES
    assert not any(web.pauses)
    assert {headers["User-Agent"].split()[0] for headers in web.requests} == {f"fastw2v/{__version__}"}


@pytest.mark.parametrize(
    ("fault", "message"),
    [({"ranges": False}, "cannot resume"), ({"changes": True}, "has changed"), ({"most": 0}, "failed 7 times")],
)
def test_a_short_body_is_an_error(web, fault, message):
    vars(web).update({"most": 5001} | fault)
    with pytest.raises(FormatError, match=f"corpus is cut short.*{message}") as error:
        decoded(web.url + "?token=secret")
    assert "secret" not in str(error.value)


def test_a_busy_server_is_waited_for(web):
    past = {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}
    web.statuses = [(429, {}), (429, {}), (429, {"Retry-After": 17}), (503, {"Retry-After": 5}), (429, past)]
    assert decoded(web.url) == SENTENCES
    assert web.pauses[:5] == [1, 2, 17, 5, 0]
    for web.statuses in ([(429, {})] * 7, [(429, {"Retry-After": 9999})]):
        with pytest.raises(OSError, match="429"):
            decoded(web.url)


@pytest.mark.parametrize("ranges", [True, False])
def test_formats_that_seek(web, ranges):
    web.ranges, web.body = ranges, pd.DataFrame({"text": SENTENCES, "id": np.arange(9000.0)}).to_parquet()
    assert decoded(web.url) == SENTENCES
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", TEXT)
    web.body = file.getvalue()
    assert decoded(web.url + ".zip?x=1") == SENTENCES


def test_options_reach_their_own_urls_only(web):
    def keys_sent(corpus):
        web.requests.clear()
        decoded(corpus)
        return {headers["Key"] for headers in web.requests}

    own = {"headers": {"Key": "own"}}
    with storage_options(headers={"Key": "block"}):
        assert keys_sent(web.url) == {"block"}
        assert keys_sent(Text8Corpus(web.url, transport_params=own)) == {"own"}
        shards = pickle.dumps(list_shards(web.url, "utf-8"))
    assert keys_sent(pickle.loads(shards)[0].source) == {"block"}
    begun = iter(LineSentence(web.url, transport_params=own))
    next(begun)
    assert keys_sent(web.url) == {None}
    begun.close()


def test_a_prefix_is_a_folder(s3):
    for key in ("c/a/2", "c/a.txt", "c/b", "c/.hidden/x", "c/empty/", "c2/x"):
        s3.put_object(Bucket="bucket", Key=key, Body=key.encode())
    assert decoded("s3://bucket/c") == decoded("s3://bucket/c/") == [["c/a/2"], ["c/a.txt"], ["c/b"]]
    assert decoded(["s3://bucket/c/b", "s3://bucket/c2"]) == [["c/b"], ["c2/x"]]
    assert len(list_shards("s3://bucket", "utf-8")) == 4
    with pytest.raises(FileNotFoundError, match="s3://bucket/d"):
        decoded("s3://bucket/d")
    with pytest.raises(ValueError, match="in the input folder"):
        check_outputs(["s3://bucket/c/model"], ["s3://bucket/c"])
    check_outputs(["s3://bucket/c.model"], ["s3://bucket/c"])


def test_a_dump_takes_transport_params(web):
    web.body = b"<mediawiki><page><title>T</title><ns>0</ns><revision><text>A b.</text></revision></page></mediawiki>"
    assert list(WikiCorpus(web.url, transport_params={"headers": {"Key": "own"}})) == [["a", "b"]]
    assert {headers["Key"] for headers in web.requests} == {"own"}


def test_credentials(s3, monkeypatch, tmp_path, capsys):
    s3.put_object(Bucket="bucket", Key="t/_SUCCESS", Body=b"")
    s3.put_object(Bucket="bucket", Key="t/part.parquet", Body=pd.DataFrame({"text": SENTENCES}).to_parquet())
    for name in (
        "ACCESS_KEY_ID",
        "SECRET_ACCESS_KEY",
        "CONTAINER_CREDENTIALS_RELATIVE_URI",
        "CONTAINER_CREDENTIALS_FULL_URI",
        "WEB_IDENTITY_TOKEN_FILE",
    ):
        monkeypatch.delenv(f"AWS_{name}", raising=False)
    for name in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    monkeypatch.setattr("boto3.DEFAULT_SESSION", None)
    for line in (f"train s3://bucket/t -o {tmp_path}/m", "info s3://bucket/m"):
        assert main(line.split()) == 1
        (message,) = capsys.readouterr().err.splitlines()
        assert "no AWS credentials were found" in message

    login = {"S3.Client": {"aws_access_key_id": "x", "aws_secret_access_key": "x"}}
    corpus = TextColumn("s3://bucket/t", transport_params={"client_kwargs": login})
    assert list(pickle.loads(pickle.dumps(corpus.shards()))[0]) == SENTENCES
    Word2Vec(corpus, epochs=1, checkpoint=tmp_path / "c")
    with storage_options(client=s3):
        model = Word2Vec("s3://bucket/t", epochs=1, checkpoint="s3://bucket/c", checkpoint_every=0, reread=True)
        model.save("s3://bucket/m")
        assert_same_vectors(Word2Vec.load("s3://bucket/m").wv, model.wv)
