"""A server on a loopback port that stands between a driver and its service, or in the service's place."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Heard(NamedTuple):
    path: str
    token: str
    body: bytes


@contextmanager
def listening(answer):
    """`answer(heard)` gives a status, a body and headers, or None to hang up. The server keeps what it has `heard`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.heard.append(heard := Heard(self.path, self.headers.get("Authorization"), body))
            if answered := answer(heard):
                status, content, headers = answered
                self.send_response(status)
                for name, value in ({"Content-Length": len(content)} | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_CONNECT = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *_: None  # a driver or a service has been killed
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def forwarded(served, heard):
    headers = {"Authorization": heard.token, "Content-Type": "application/json"}
    answer = served.http.post(heard.path, content=heard.body, headers=headers)
    return answer.status_code, answer.content, {}
