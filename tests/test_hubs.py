"""Published vectors by name, against a server on loopback that stands in for both hosts."""

import gzip
import hashlib
import io
import json
import os
import socket
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from helpers import assert_same_vectors
from huggingface_hub import constants

import fastw2v
from fastw2v import FastText, FormatError, KeyedVectors
from fastw2v.cli import main
from fastw2v.formats import hubs

NAME = "glove-wiki-gigaword-100"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        if path.startswith(("/api/models/owner/repo", "/api/datasets/owner/repo")):
            files = [{"rfilename": name} for name in hub.files]
            body = json.dumps({"id": "owner/repo", "sha": hub.commit, "siblings": files}).encode()
        else:
            name = path.partition(f"/resolve/{hub.commit}/")[2] or path[1:]
            body = hub.files.get(name)
            hub.sent += [name] * (self.command == "GET" and body is not None)
        self.send_response(503 if hub.down else 404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("X-Repo-Commit", hub.commit)
        self.send_header("ETag", hashlib.sha1(body or b"").hexdigest())
        self.end_headers()
        self.wfile.write(body if body and self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    resolve = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        assert host == "127.0.0.1"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.sent, server.commit, server.down = {}, [], "a" * 40, False
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("FASTW2V_GENSIM_DATA_URL", url)
        monkeypatch.setenv("FASTW2V_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("GENSIM_DATA_DIR", str(tmp_path / "gensim-data"))
        settings = {
            "ENDPOINT": url,
            "HUGGINGFACE_CO_URL_TEMPLATE": url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hf"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_ETAG_TIMEOUT": 10,
            "HF_HUB_DOWNLOAD_TIMEOUT": 10,
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def text_of(wv, **options):
    wv.save_word2vec_format(file := io.BytesIO(), **options)
    return file.getvalue()


@pytest.fixture
def release(hub, wv, monkeypatch):
    hub.files[f"{NAME}/{NAME}.gz"] = data = gzip.compress(text_of(wv, binary=True))
    monkeypatch.setitem(hubs.GENSIM_DATA, NAME, hubs.Release(len(data), hashlib.md5(data).hexdigest()))
    return data


def test_a_name_is_downloaded_once_and_then_mapped(hub, release, wv, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setattr("fastw2v.support.tuning.PROGRESS_DELAY", 0)
    assert len(KeyedVectors.load(NAME, limit=5)) == 5
    assert f"{NAME}: 100%" in capsys.readouterr().err
    fastw2v.load(NAME).vectors[:] = 0
    assert_same_vectors(mapped := fastw2v.load(NAME, mmap="r"), wv)
    assert not mapped.vectors.flags.writeable
    assert main(["similar", NAME, "w1"]) == 0
    assert hub.sent == [f"{NAME}/{NAME}.gz"]
    assert not list(Path("cache").rglob("*.gz"))


def test_callers_at_once_share_a_download(hub, release):
    with ThreadPoolExecutor(3) as pool:
        assert list(map(len, pool.map(fastw2v.load, [NAME] * 3))) == [700] * 3
    assert len(hub.sent) == 1


def test_a_wrong_checksum_leaves_nothing(hub, release, wv):
    hub.files[f"{NAME}/{NAME}.gz"] = gzip.compress(b"1 1\na 1\n")
    with pytest.raises(OSError, match="checksum"):
        fastw2v.load(NAME)
    assert {path.name for path in Path("cache").glob("*/*")} <= {"lock"}
    hub.files[f"{NAME}/{NAME}.gz"] = release
    assert_same_vectors(fastw2v.load(NAME), wv)


def test_local_files_come_first(hub, release, wv):
    (theirs := Path("gensim-data", NAME)).mkdir(parents=True)
    (theirs / f"{NAME}.gz").write_bytes(release)
    assert_same_vectors(fastw2v.load(NAME), wv)
    assert (hub.sent, (theirs / f"{NAME}.gz").exists()) == ([], True)
    Path(NAME).write_text("mine 1 2\n")
    assert fastw2v.load(NAME).index_to_key == ["mine"]
    with pytest.raises(FileNotFoundError, match="glove-twitter-25"):
        fastw2v.load("glove-twiter-25")


def test_a_repository_with_gensims_files(hub, wv):
    wv.to_gensim().save("v.model", separately=["vectors"])
    needed = {name: Path(name).read_bytes() for name in ("v.model", "v.model.vectors.npy")}
    hub.files = needed | {"README.md": b"x", ".gitattributes": b"x", "__init__.py": b"raise SystemExit"}
    for _ in range(2):
        assert_same_vectors(fastw2v.load("hf://owner/repo"), wv)
    assert hub.sent == list(needed)
    pinned = f"hf://owner/repo@{hub.commit}"
    fastw2v.load(pinned)
    hub.files, hub.commit = {"v.txt": b"new 1 2\n"}, "b" * 40
    assert fastw2v.load("hf://owner/repo").index_to_key == ["new"]
    assert_same_vectors(fastw2v.load(pinned), wv)
    hub.down = True
    assert fastw2v.load("hf://owner/repo").index_to_key == ["new"]
    with pytest.raises(ConnectionError, match="503"):
        fastw2v.load("hf://owner/repo/other")


def test_a_repository_with_a_model(hub, sentences):
    model = FastText(sentences, vector_size=4, bucket=50, epochs=1)
    fastw2v.save_facebook_model(model, file := io.BytesIO())
    hub.files = {"model.bin": file.getvalue()}
    assert KeyedVectors.load("hf://owner/repo")["unseen"] == pytest.approx(model.wv["unseen"])
    assert fastw2v.load("hf://owner/repo").syn1neg.tolist() == model.syn1neg.tolist()
    assert len(list(Path("cache").glob("*/a*"))) == len(hub.sent) == 1


def test_choices_in_a_repository(hub, wv):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("small.txt", "a 1 2\n")
        archive.writestr("large.txt", text_of(wv, write_header=False))
    wv.save_model2vec("m")
    hub.files = {"glove.zip": file.getvalue()} | {path.as_posix(): path.read_bytes() for path in Path("m").iterdir()}
    with pytest.raises(FormatError, match=r"'glove.zip', 'm/model.safetensors'"):
        fastw2v.load("hf://owner/repo")
    assert not hub.sent
    with pytest.raises(FormatError, match=r"'large.txt', 'small.txt'"):
        fastw2v.load("hf://owner/repo/glove.zip")
    assert len(fastw2v.load("hf://owner/repo/glove.zip", member="small.txt")) == 1
    assert_same_vectors(fastw2v.load("hf://owner/repo/glove.zip", member="large.txt"), wv)
    assert_same_vectors(fastw2v.load("hf://datasets/owner/repo@main/m"), wv)
    with pytest.raises(FileNotFoundError, match="hf://owner/missing"):
        fastw2v.load("hf://owner/missing")
    with pytest.raises(ValueError, match="OWNER/REPO"):
        fastw2v.load("hf://repo")
