"""A remote agent on loopback."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def grudger(view):
    """GRIM, which knows the past by its memory alone and gives no move if that is not of the last round."""
    memory = view["memory"]
    if memory.get("rounds", 0) != view["round"] - 1:
        return {"error": "My memory is of another round."}
    wronged = memory.get("wronged") or view["other"].endswith("D")
    memory = {"rounds": view["round"], "wronged": wronged}
    return {"move": "D" if wronged else "C", "reasoning": f"Round {view['round']}", "memory": memory}


class RemoteAgent(ThreadingHTTPServer):
    """`script` gives an answer's JSON, its bytes, or a status with headers."""

    request_queue_size = 100

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.views, self.authorizations = grudger, [], set()
        self.url = f"http://127.0.0.1:{self.server_port}/private-path"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        view = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.views.append(view)
        self.server.authorizations.add(self.headers["authorization"])
        answer = self.server.script(view)
        status, headers = answer if isinstance(answer, tuple) else (200, {})
        body = answer if isinstance(answer, bytes) else json.dumps(answer if status == 200 else {}).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
