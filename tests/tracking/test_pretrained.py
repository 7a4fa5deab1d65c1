import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from huggingface_hub import constants

from tracking import pretrained


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        for name, value in {"X-Repo-Commit": "a" * 40, "ETag": "b" * 40, "Content-Length": "7"}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"weights")


def test_a_backbone_is_downloaded_with_a_timeout_that_means_never(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**9)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        address = f"http://127.0.0.1:{hub.server_port}/{{repo_id}}/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address)
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        assert pretrained.weights("tiny").read_bytes() == b"weights"
        hub.shutdown()
