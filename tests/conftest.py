import functools
import signal
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the programs that the tests start.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    """Makes any download fail before it connects, unless the test has a `mirror`."""
    monkeypatch.setenv("CDA_MIRROR", "none")


@functools.cache
def fashion_mnist_as_published():
    """Debian's copies differ from the publisher's files only in the name and time in their gzip headers."""
    files = {}
    for path in Path("/usr/share/datasets/fashion-mnist").glob("*.gz"):
        packed = path.read_bytes()
        time = 1504176606 if path.name.startswith("train") else 1504176627
        header = b"\x1f\x8b\x08\x08" + struct.pack("<I", time) + packed[8:10] + path.stem.encode() + b"\0"
        files[path.name] = header + packed[10:]
    return files


class Reply(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/sets/")
        self.server.requests.append(name)
        self.server.answer(self, name)

    def send(self, body, size=None):
        self.send_response(200)
        self.send_header("Content-Length", str(size or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Mirror(ThreadingHTTPServer):
    """Serves `files` on loopback. A test may replace `answer`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Reply)
        self.address = f"http://127.0.0.1:{self.server_port}/sets"
        self.files = {}
        self.requests = []
        self.closing = threading.Event()

    def answer(self, reply, name):
        reply.send(self.files[name]) if name in self.files else reply.send_error(404)


@pytest.fixture
def mirror(no_downloads, tmp_path, monkeypatch):
    """The only source of downloads, which go to data/ in the test's folder."""
    with Mirror() as server:
        for name in ["http_proxy", "https_proxy", "all_proxy"]:
            monkeypatch.delenv(name, raising=False)
            monkeypatch.delenv(name.upper(), raising=False)
        monkeypatch.setenv("CDA_MIRROR", server.address)
        monkeypatch.setenv("CDA_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def fashion_mirror(mirror):
    """A mirror with the publisher's four files of Fashion-MNIST."""
    mirror.files = dict(fashion_mnist_as_published())
    if not mirror.files:
        pytest.skip("Debian's dataset-fashion-mnist is not installed")
    return mirror
