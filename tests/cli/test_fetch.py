import gzip
import hashlib
import os
import resource
import signal
import ssl
import struct
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest

# From the publisher's README.
FASHION_MD5 = {
    "train-images-idx3-ubyte.gz": "8d4fb7e6c68d591d4c3dfef9ec88bf0d",
    "train-labels-idx1-ubyte.gz": "25c81989df183df01b3e8a0aad5dffbe",
    "t10k-images-idx3-ubyte.gz": "bef4ecab320f06d8554ea6380940ec79",
    "t10k-labels-idx1-ubyte.gz": "bb300cfdad3c16e7a12a480ee83cd310",
}
FIRST_OF_NORB = "smallnorb-5x46789x9x18x6x2x96x96-training-cat.mat.gz"


def md5_sums(folder):
    return {path.name: hashlib.md5(path.read_bytes()).hexdigest() for path in Path(folder).iterdir()}


def test_fetches_the_publishers_files_once(cda, fashion_mirror):
    result = cda.json("fetch fashion-mnist --force")
    assert result == {"folder": str(Path("data/fashion-mnist").resolve()), "downloaded_bytes": 30_878_645}
    assert md5_sums("data/fashion-mnist") == FASHION_MD5
    assert cda("fetch Fashion-MNIST").stdout == f"Fashion-MNIST is already in {result['folder']}\n"
    assert sorted(fashion_mirror.requests) == sorted(FASHION_MD5)


def test_goes_to_the_cache_and_follows_the_flag_and_redirects(cda, fashion_mirror, monkeypatch):
    def redirect(reply, name):
        if name.startswith("moved/"):
            return reply.send(fashion_mirror.files[name.removeprefix("moved/")])
        reply.send_response(302)
        reply.send_header("Location", f"/sets/moved/{name}")
        reply.end_headers()

    fashion_mirror.answer = redirect
    monkeypatch.delenv("CDA_DATA")
    monkeypatch.setenv("CDA_MIRROR", "none")
    assert "30.9 MB" in cda(f"fetch fashion-mnist --force --mirror {fashion_mirror.address}/").stderr
    assert md5_sums("cache/cda/fashion-mnist") == FASHION_MD5


def test_a_full_disk_leaves_whole_files_and_the_next_fetch_takes_the_rest(cda, fashion_mirror):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert "make room" in cda("fetch fashion-mnist --force", status=1, preexec_fn=limit_files).stderr
    assert list(md5_sums("data/fashion-mnist")) == ["train-labels-idx1-ubyte.gz"]
    cda("fetch fashion-mnist")
    assert md5_sums("data/fashion-mnist") == FASHION_MD5
    assert fashion_mirror.requests.count("train-labels-idx1-ubyte.gz") == 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda reply, _: reply.send(bytes(349)), "longer than the published 348 bytes"),
        (lambda reply, _: reply.send(bytes(348)), "checksum"),
        (lambda reply, _: reply.send_error(404), "404"),
        (lambda reply, _: reply.send_error(403), "403"),
    ],
)
def test_a_lasting_fault_is_not_retried_and_leaves_nothing(cda, mirror, answer, cause):
    mirror.answer = answer
    cda.refuses("fetch norb", f"{mirror.address}/{FIRST_OF_NORB}", cause, status=1)
    assert mirror.requests == [FIRST_OF_NORB]
    assert list(Path("data").iterdir()) == []


def test_a_download_that_breaks_off_is_started_again(cda, fashion_mirror):
    def break_the_first(reply, name):
        whole = fashion_mirror.files[name]
        reply.send(whole[:100] if len(fashion_mirror.requests) == 1 else whole, size=len(whole))

    fashion_mirror.answer = break_the_first
    assert "after 100 of 29515 bytes. Trying again" in cda("fetch fashion-mnist --force").stderr
    assert md5_sums("data/fashion-mnist") == FASHION_MD5


def test_trusts_the_certificates_that_the_environment_names(cda, mirror, monkeypatch):
    Path("trusted").mkdir()
    for line in [
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out trusted/own.pem"
        " -subj /CN=mirror -addext subjectAltName=IP:127.0.0.1",
        "rehash trusted",
    ]:
        subprocess.run(["openssl", *line.split()], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("trusted/own.pem", "key.pem")
    mirror.socket = tls.wrap_socket(mirror.socket, server_side=True)
    monkeypatch.setenv("CDA_MIRROR", mirror.address.replace("http:", "https:"))
    files = ["CURL_CA_BUNDLE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"]
    for name in [*files, "SSL_CERT_DIR"]:
        monkeypatch.setenv(name, "")

    def gets_through(**variables):
        return "error: 404" in cda("fetch norb", status=1, env=os.environ | variables).stderr

    cda.refuses("fetch norb", "certificate", "Set CURL_CA_BUNDLE", status=1)
    assert all(gets_through(**{name: "trusted/own.pem"}) for name in files)
    assert gets_through(SSL_CERT_DIR="trusted")
    assert gets_through(REQUESTS_CA_BUNDLE="trusted")
    assert gets_through(CURL_CA_BUNDLE="trusted/own.pem", SSL_CERT_FILE="absent.pem")


def test_ctrl_c_ends_a_stalled_download_and_leaves_nothing(cda, mirror):
    started = threading.Event()

    def stall(reply, _):
        reply.send(bytes(1000), size=170_052_171)
        started.set()
        mirror.closing.wait()

    mirror.answer = stall
    with cda.start("fetch cifar10") as process:
        assert started.wait(60)
        cda.refuses("fetch cifar10", "another process is writing it")
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.communicate()[1]
    assert process.returncode == 130
    assert mirror.requests == ["cifar-10-binary.tar.gz"]
    assert list(Path("data").iterdir()) == []


def test_bad_usage_is_refused_before_any_request(cda, mirror, monkeypatch):
    cda.refuses("fetch cifar-10", "Did you mean 'cifar10'?", "norb")
    cda.refuses("fetch norb --mirror datasets", "'datasets'", "https://")
    cda.refuses("train norb:train -o model", "Run 'cda fetch norb'")
    Path("data").write_text("a file")
    cda.refuses("fetch norb", "cannot write in", "CDA_DATA")
    for name in ["CDA_DATA", "XDG_CACHE_HOME", "HOME"]:
        monkeypatch.delenv(name, raising=False)
    cda.refuses("fetch norb", "Set CDA_DATA")
    assert mirror.requests == []


def test_demo_fetches_what_is_missing(cda, fashion_mirror):
    folder = Path("data/fashion-mnist")
    folder.mkdir(parents=True)
    for name, shape in [("train-images-idx3-ubyte", (100, 28, 28)), ("train-labels-idx1-ubyte", (100,))]:
        values = gzip.decompress(fashion_mirror.files[f"{name}.gz"])[4 + 4 * len(shape) :][: np.prod(shape)]
        (folder / name).write_bytes(struct.pack(f">{len(shape) + 1}I", 0x800 + len(shape), *shape) + values)
    assert "on 10,000 images" in cda("demo").stdout
    assert fashion_mirror.requests == ["t10k-labels-idx1-ubyte.gz", "t10k-images-idx3-ubyte.gz"]
