"""A server on this machine's loopback, which stands in for the real ones and can misbehave."""

import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from biospere_lib.datasets import downloads, sources

BODY = b"dog Hund\n" * 1000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        body = self.server.files.get(self.path)
        if fault == "busy":
            self.send_response(429)
            self.send_header("Retry-After", "2")
            return self.end_headers()
        if body is None or isinstance(fault, int):
            return self.send_error(fault or 404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Type", "text/html" if fault == "portal" else "text/plain")
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body[:100])
            time.sleep(0.6 if fault in ("stall", "slow") else 0)
            if fault not in ("stall", "cut"):
                self.wfile.write(body[100:])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("BIOSPERE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(downloads, "RETRIES", 1)
    monkeypatch.setattr(downloads, "PATIENCE", 0.4)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.files, running.faults, running.requests = {"/f": BODY}, [], []
        running.url = f"http://127.0.0.1:{running.server_port}"
        for name in ("FASTTEXT_URL", "MUSE_URL", "SPACY_URL", "WORD2VEC_URL"):
            monkeypatch.setattr(sources, name, running.url)
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()
