import importlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from helpers import topic_sentences

from fastw2v import KeyedVectors, Word2Vec
from fastw2v._native.kernel import supported
from fastw2v.distributed.cluster import connected


@pytest.fixture(params=supported())
def kernel(request, monkeypatch):
    """Each build that this processor can run, also as the one that the library uses."""
    build = importlib.import_module(f"fastw2v._native.kernel.{request.param}")
    monkeypatch.setattr("fastw2v._native.kernel.build", build)
    monkeypatch.setattr("reference.Model.slots", build.STEP_OUTPUTS)
    return build


@pytest.fixture(scope="module")
def ray():
    pytest.importorskip("ray")
    with connected("local") as started:
        yield started


@pytest.fixture(scope="session")
def sentences():
    return topic_sentences()


@pytest.fixture
def corpus_file(tmp_path, sentences):
    path = tmp_path / "corpus.txt"
    path.write_text("".join(" ".join(sentence) + "\n" for sentence in sentences))
    return path


@pytest.fixture
def model(sentences):
    return Word2Vec(sentences, vector_size=20, sg=1, epochs=2, workers=1)


@pytest.fixture
def wv():
    rng = np.random.default_rng(0)
    vectors = KeyedVectors(37)
    vectors.add_vectors([f"w{i}" for i in range(700)], rng.normal(size=(700, 37)) * rng.uniform(0.1, 9, (700, 1)))
    return vectors


@pytest.fixture
def serve(monkeypatch):
    """A local web server for one body. It can promise more bytes than it sends, or stall after them."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    @contextmanager
    def serving(body, promised=None, stall=False, status=200):
        finished = threading.Event()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(status)
                self.send_header("Content-Length", str(promised or len(body)))
                self.end_headers()
                self.wfile.write(body)
                finished.wait(20 if stall else 0)

            def log_message(self, *args):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}"
            finally:
                finished.set()
                server.shutdown()

    return serving
