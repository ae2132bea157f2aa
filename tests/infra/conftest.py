import http.server
import threading
import time

import pytest

EVENTS = b"data: one\r\n\r\ndata: \x1b]0;title\x07two \xff\r\n\r\n"


class _SimulatedProvider(http.server.BaseHTTPRequestHandler):
    """/refuse answers 429, /stall and /cut stop halfway, and any other path streams EVENTS."""

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.headers, body))
        path = self.path.partition("?")[0]
        content = b"slow down" if path == "/refuse" else EVENTS
        self.send_response(429 if path == "/refuse" else 200)
        self.send_header("Content-Type", "text/plain" if path == "/refuse" else "text/event-stream")
        self.send_header("Content-Length", len(content) + (path in ("/stall", "/cut")))
        self.end_headers()
        self.wfile.write(content)
        if path == "/stall":
            time.sleep(5)

    do_GET = do_POST = do_PUT = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def provider():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _SimulatedProvider) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.events = [], EVENTS
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
