"""A web server on loopback that can misbehave in the ways that real ones do, and archives for it to serve."""

import gzip
import hashlib
import io
import tarfile
import threading
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TIME = 1_600_000_000
"""Of every member of these archives."""


def zipped(files, compression=zipfile.ZIP_STORED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2020, 9, 13, 12, 26, 40)), content, compression)
    return data.getvalue()


def tarred(files, compression=""):
    """A file's value is its content, or the attributes of a member that has none."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.mtime = TIME
            for key, value in (content if isinstance(content, dict) else {"size": len(content)}).items():
                setattr(info, key, value)
            archive.addfile(info, io.BytesIO(content) if info.size else None)
    return data.getvalue()


@dataclass
class Reply:
    """An answer in place of a file."""

    status: int
    headers: dict = field(default_factory=dict)
    body: bytes = b""


@dataclass
class Request:
    path: str
    headers: dict
    """With names in lower case."""
    sent: int = 0
    """Bytes of the body."""


class Server:
    """Use it as a context manager. Its attributes may be changed between requests."""

    def __init__(self):
        self.files = {}
        """By path, with a query or for any: bytes, a Reply, or a list that is used up but for its last."""
        self.requests = []
        self.drop_after = None
        """Bytes of each body after which the connection is dropped."""
        self.stalls = False
        """Whether it falls silent there instead."""
        self.ranges = True
        self.if_range = True
        self.lengths = True
        self.validator = "ETag"
        """Or Last-Modified, or None."""
        self.compresses = False
        self.headers = {}
        self.closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def put(self, path, content):
        """Returns the URL."""
        self.files[path] = content
        return f"{self.url}/{path}"

    @property
    def sent(self):
        return sum(request.sent for request in self.requests)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        server = self.server.owner
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(unquote(urlsplit(self.path).path)[1:], headers)
        server.requests.append(request)
        content = server.files.get(self.path[1:], server.files.get(request.path, Reply(404)))
        if isinstance(content, list):
            content = content.pop(0) if len(content) > 1 else content[0]
        with suppress(ConnectionError):
            if isinstance(content, Reply):
                self._begin(content.status, content.headers | {"Content-Length": len(content.body)})
                self.wfile.write(content.body)
            else:
                self._send(server, request, content)

    def _send(self, server, request, content):
        status, headers = 200, dict(server.headers)
        digest = hashlib.sha256(content).digest()
        date = self.date_time_string(TIME + int.from_bytes(digest[:3]))
        version = f'"{digest.hex()}"' if server.validator == "ETag" else date
        if server.validator:
            headers[server.validator] = version
        unchanged = not server.if_range or request.headers.get("if-range", version) == version
        if server.compresses:
            content, headers["Content-Encoding"] = gzip.compress(content), "gzip"
        elif server.ranges and unchanged and "range" in request.headers:
            first, last = request.headers["range"].removeprefix("bytes=").split("-")
            start, end = int(first), min(int(last or len(content)) + 1, len(content))
            if start >= len(content):
                return self._begin(416, {"Content-Range": f"bytes */{len(content)}", "Content-Length": 0})
            headers["Content-Range"] = f"bytes {start}-{end - 1}/{len(content)}"
            status, content = 206, content[start:end]
        if server.lengths:
            headers["Content-Length"] = len(content)
        body = content[: server.drop_after]
        request.sent = len(body)
        self._begin(status, headers)
        self.wfile.write(body)
        if server.stalls and len(body) < len(content):
            server.closing.wait()
        return None

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
