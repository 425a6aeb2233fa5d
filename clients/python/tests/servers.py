"""The real service, and a proxy that puts faults in front of it. Both listen on loopback."""

import contextlib
import json
import os
import re
import subprocess
import threading
import time
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PROJECT = Path(__file__).parents[3]


def plain_environment(**more):
    """Without the developer's own service, database, keys and tracing."""
    kept = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    path = os.pathsep.join(str(PROJECT / "clients/python" / folder) for folder in ("src", "tests"))
    return {**kept, "PYTHONPATH": path, **more}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return found


def send(url, method="GET", data=None, headers=None):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = opener.open(urllib.request.Request(url, data, headers or {}, method=method), timeout=120)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, dict(response.headers), response.read()


class Service:
    def __init__(self, folder, flags=("--allow-keyless",)):
        self.flags = flags
        self.folder = folder
        self.url = "http://127.0.0.1:0"
        self.start()

    def start(self):
        """Again on the same port and data, if it was killed."""
        port = self.url.rsplit(":", 1)[1]
        command = ["node", PROJECT / "dist/cli/main.js", "serve", "--port", port, "--data", self.folder]
        self.process = subprocess.Popen(
            [*command, "--log-level", "error", *self.flags],
            stdout=subprocess.PIPE,
            text=True,
            env=plain_environment(),
        )
        said = re.search(r"http://[\d.:]+", self.process.stdout.readline())
        assert said, 'the service did not start: run "npm run build" first'
        self.url = said[0]

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def call(self, method, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        status, _, text = send(self.url + path, method, data, {"Content-Type": "application/json"})
        assert status == 200, text
        return json.loads(text)

    def get(self, agent, path):
        return self.call("GET", f"/v1/agents/{agent}/{path}")

    def run(self, agent, run_id):
        return self.get(agent, f"runs/{run_id}")

    def set(self, agent, **settings):
        self.call("PATCH", f"/v1/agents/{agent}/settings", settings)


class Proxy:
    """Passes requests on, unless `fault(request)` answers one itself and gives True."""

    def __init__(self, target):
        self.fault = None
        self.requests = []
        self.released = threading.Event()
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def serve(self):
                self.data = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
                self.body = json.loads(self.data) if self.data else None
                self.time = time.monotonic()
                seen = {name: getattr(self, name) for name in ("path", "body", "time", "client_address")}
                proxy.requests.append(seen := {**seen, "headers": self.headers})
                if not (proxy.fault and proxy.fault(self)):
                    seen["status"], headers, data = self.forward()
                    self.answer(seen["status"], data, {"ETag": headers["etag"]} if "etag" in headers else {})

            do_GET = do_POST = serve

            def forward(self):
                names = [name for name in ("Content-Type", "If-None-Match") if name in self.headers]
                return send(target + self.path, self.command, self.data, {n: self.headers[n] for n in names})

            def answer(self, status, data=b"", headers=None):
                with contextlib.suppress(OSError):
                    self.send_response(status)
                    for name, value in {**(headers or {}), "Content-Length": len(data)}.items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(data)
                return True

            def hang_up(self):
                self.close_connection = True
                return True

            def stall(self):
                proxy.released.wait(60)
                return self.hang_up()

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server.request_queue_size = 128
        self.server.server_bind()
        self.server.server_activate()
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.released.set()
        self.server.shutdown()
        self.server.server_close()


class Judge:
    """A fault for a proxy, which plays a service whose judge doubts everything."""

    REASON = "It is the wrong order."

    def __init__(self):
        self.delay = 0

    def __call__(self, request):
        if "judge=true" not in request.path:
            return False
        time.sleep(self.delay)
        doubt = {"judgement": {"score": 0.1, "reason": self.REASON}, "proposed": "ask"}
        return request.answer(200, json.dumps(doubt).encode())


def kinds(errors):
    return [error.kind for error in errors]


def first(times, fault):
    """A proxy fault that strikes only the first requests."""
    left = iter(range(times))
    return lambda request: next(left, None) is not None and fault(request)
