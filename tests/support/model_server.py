"""A loopback server that speaks as OpenAI or Anthropic does, and fails as it is told to."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Seen(NamedTuple):
    path: str
    headers: dict
    body: dict


def says(text, *, cut_off=False, declined=False):
    """A step that answers with `text`, in the shape that the request's path calls for."""

    def step(handler):
        if handler.path.endswith("/messages"):
            reason = "refusal" if declined else "max_tokens" if cut_off else "end_turn"
            body = {
                "type": "message",
                "role": "assistant",
                "content": [
                    {"type": "thinking", "thinking": "{hmm}", "signature": "s"},
                    {"type": "text", "text": text},
                ],
                "stop_reason": reason,
                "usage": {"input_tokens": 1, "output_tokens": 1},
            }
        else:
            message = {"role": "assistant", "refusal" if declined else "content": text}
            reason = "length" if cut_off else "stop"
            choice = {"index": 0, "message": message, "finish_reason": reason}
            body = {"object": "chat.completion", "created": 1, "choices": [choice]}
        handler.reply(200, {"id": "1", "model": "tiny", **body})

    return step


def fails(status, body="", **headers):
    return lambda handler: handler.reply(status, body, **headers)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        self.body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        with server.lock:
            headers = {name.lower(): value for name, value in self.headers.items()}
            server.seen.append(Seen(self.path, headers, self.body))
            step = server.steps.pop(0) if len(server.steps) > 1 else server.steps[0]
        with contextlib.suppress(ConnectionError):  # the client may have given up
            step(self)

    def reply(self, status, body, **headers):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response_only(status)
        headers = {"content_type": "application/json", "content_length": len(data), **headers}
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)


class ModelServer(ThreadingHTTPServer):
    """Each request takes the next of `steps`, and the last step repeats."""

    request_queue_size = 64

    def __init__(self, *steps):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.steps, self.seen = list(steps), []
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


SCHEMA = {
    "type": "object",
    "properties": {"value": {"type": "string"}},
    "required": ["value"],
    "additionalProperties": False,
}
ANSWER = {"value": "café"}
GOOD = says(json.dumps(ANSWER))


def error(message, kind="invalid_request_error", **more):
    """The shape that both providers' errors share."""
    return {"type": "error", "error": {"type": kind, "message": message, **more}}
