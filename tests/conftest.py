import importlib
import signal
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import Request, urlopen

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
def s3(monkeypatch):
    """A client of a local S3 server, at which the environment points, with an empty bucket."""
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    for name in ("AWS_PROFILE", "AWS_ENDPOINT_URL_S3", "AWS_SESSION_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    variables = {"ACCESS_KEY_ID": "x", "SECRET_ACCESS_KEY": "x", "EC2_METADATA_DISABLED": "true"}
    for name, value in (variables | {"ENDPOINT_URL": endpoint, "DEFAULT_REGION": "us-east-1"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    boto3 = pytest.importorskip("boto3")
    monkeypatch.setattr(boto3, "DEFAULT_SESSION", None)
    client = boto3.client("s3", endpoint_url=endpoint)
    client.create_bucket(Bucket="bucket")
    yield client
    urlopen(Request(f"{endpoint}/moto-api/reset", method="POST")).close()  # Its buckets outlive the server.
    server.stop()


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


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_is_heard():
    """A shell's background jobs ignore SIGINT, and the tests of Ctrl-C would then train on for minutes."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
