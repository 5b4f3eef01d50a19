"""A stand-in for a Qdrant server's REST API on loopback, with the limits that Qdrant documents.

It is one node: it records shards and replicas, and does nothing with them.
"""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from qdrant_client import QdrantClient, models

from tests.support.qdrant_points import StoredPoints

LIMIT_BYTES = 32 << 20
DEFAULT_TIMEOUT_SECONDS = 60

# By the method, and the path after the collection's name.
_ACTIONS = {
    ("GET", ""): "describe",
    ("PUT", ""): "create",
    ("DELETE", ""): "delete",
    ("GET", "exists"): "exists",
    ("PUT", "index"): "index",
    ("PUT", "points"): "upsert",
    ("POST", "points"): "retrieve",
    ("POST", "points/payload"): "set_payload",
    ("POST", "points/delete"): "delete_points",
    ("POST", "points/scroll"): "scroll",
    ("POST", "points/query/batch"): "query_batch",
}
_WRITES = ("index", "upsert", "set_payload", "delete_points")
_WITHOUT_TIMEOUT = ("list", "describe", "exists")


@dataclass(frozen=True)
class Request:
    action: str
    collection: str
    parameters: dict
    size: int


@dataclass(frozen=True)
class Reply:
    status: int
    #: Bytes, or what JSON can hold.
    body: object
    headers: dict = field(default_factory=dict)


def failure(status, message, headers=None):
    return Reply(status, {"status": {"error": message}, "time": 0}, headers or {})


def _success(result):
    return Reply(200, {"result": result, "status": "ok", "time": 0})


class StandIn:
    def __init__(self, api_key, prefix):
        self.url = ""
        self.collections = {}
        self.requests = []
        #: Called with each request. It may return a reply to give in place of the true one.
        self.interfere = lambda request: None
        #: How long each call pretends to take. Nothing really waits.
        self.seconds_needed = 0
        self._api_key = api_key
        self._prefix = prefix
        self._lock = threading.Lock()

    def sent(self, action):
        return [request for request in self.requests if request.action == action]

    def answer(self, method, url, api_key, content):
        request = self._parse(method, url, len(content))
        if request is None:
            return Reply(404, b"")
        self.requests.append(request)
        if self._api_key and api_key != self._api_key:
            return Reply(401, b"Invalid API key or JWT")
        if request.size > LIMIT_BYTES:
            message = f"JSON payload ({request.size} bytes) is larger than allowed"
            return failure(400, f"Payload error: {message} (limit: {LIMIT_BYTES} bytes).")
        if reply := self.interfere(request) or self._timed_out(request):
            return reply
        with self._lock:
            return self._perform(request, json.loads(content or "{}"))

    def _parse(self, method, url, size):
        parts = urlsplit(url)
        root = f"{self._prefix}/collections"
        if parts.path == root:
            return Request("list", "", {}, size)
        collection, _, rest = parts.path.removeprefix(f"{root}/").partition("/")
        if not parts.path.startswith(f"{root}/") or (method, rest) not in _ACTIONS:
            return None
        return Request(_ACTIONS[method, rest], collection, dict(parse_qsl(parts.query)), size)

    def _timed_out(self, request):
        timeout = int(request.parameters.get("timeout", DEFAULT_TIMEOUT_SECONDS))
        if request.action in _WITHOUT_TIMEOUT or self.seconds_needed <= timeout:
            return None
        if request.action in _WRITES:
            return _success({"operation_id": 0, "status": "wait_timeout"})
        return failure(408, f"Timeout: Operation timed out after {timeout} seconds")

    def _perform(self, request, body):
        name = request.collection
        match request.action:
            case "list":
                return _success({"collections": [{"name": one} for one in self.collections]})
            case "exists":
                return _success({"exists": name in self.collections})
            case "delete":
                return _success(self.collections.pop(name, None) is not None)
            case "create" if name in self.collections:
                return failure(409, f"Wrong input: Collection `{name}` already exists!")
            case "create":
                self.collections[name] = StoredPoints(body)
                return _success(True)
        if name not in self.collections:
            return failure(404, f"Not found: Collection `{name}` doesn't exist!")
        return _success(_perform_on(self.collections[name], request, body))


def _perform_on(points, request, body):
    if request.action == "describe":
        return _description(points.config)
    if request.action not in _WRITES:
        return getattr(points, request.action)(body)
    if request.action == "index":
        points.indexes[body["field_name"]] = body["field_schema"]
    else:
        getattr(points, request.action)(body)
    waited = request.parameters.get("wait") == "true"
    return {"operation_id": 0, "status": "completed" if waited else "acknowledged"}


def _description(config):
    """Local mode fills in the many fields that a description must have."""
    local = QdrantClient(":memory:")
    local.create_collection("one", models.CreateCollection(**config).vectors)
    return local.get_collection("one").model_dump(mode="json")


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.qdrant.answer(self.command, self.path, self.headers["api-key"], content)
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = do_POST = do_DELETE = _serve

    def log_message(self, *_):
        """`StandIn.requests` is the log."""


@contextmanager
def stand_in(api_key="", prefix=""):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.qdrant = StandIn(api_key, prefix)
        server.qdrant.url = f"http://127.0.0.1:{server.server_port}{prefix}"
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server.qdrant
        finally:
            server.shutdown()
            thread.join()
