"""A stand-in for a Qdrant server's REST API on loopback, as strict as Qdrant's docs and source.

It keeps each point once. Its peers decide only where it says that copies are, and which writes fail.
"""

import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from qdrant_client import QdrantClient, models

from tests.support.qdrant_points import StoredPoints

LIMIT_BYTES = 32 << 20
DEFAULT_TIMEOUT_SECONDS = 60
#: The release that the manifests deploy.
(RELEASE,) = re.findall(
    r"qdrant/qdrant:v([\d.]+)", (Path(__file__).parents[2] / "deploy/compose.yaml").read_text()
)

# By the method, and the path after the collection's name.
_ACTIONS = {
    ("GET", ""): "describe",
    ("PUT", ""): "create",
    ("DELETE", ""): "delete",
    ("GET", "exists"): "exists",
    ("GET", "cluster"): "cluster",
    ("GET", "snapshots"): "snapshots",
    ("PUT", "index"): "index",
    ("PUT", "points"): "upsert",
    ("POST", "points"): "retrieve",
    ("POST", "points/payload"): "set_payload",
    ("POST", "points/delete"): "delete_points",
    ("POST", "points/scroll"): "scroll",
    ("POST", "points/query/batch"): "query_batch",
}
_WRITES = ("index", "upsert", "set_payload", "delete_points")
# By the whole path.
_SERVER_ACTIONS = {"/": "version", "/collections": "list", "/snapshots": "snapshots"}
_WITHOUT_TIMEOUT = ("version", "list", "describe", "exists", "cluster", "snapshots")
_NO_SPACE = "No space left on device: WAL buffer size exceeds available disk space"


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
        self.release = RELEASE
        self.is_disk_full = False
        #: The peers that the cluster knows. The first one answers.
        self.peers = [1]
        #: Those that do not answer, and those of them whose copies the cluster has marked as dead.
        self.down = set()
        self.dead = set()
        #: How many snapshots each collection has, even a deleted one. The whole storage's name is "".
        self.snapshots = {}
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
        if reply := self.interfere(request) or self._timed_out(request) or self._refused(request):
            return reply
        with self._lock:
            return self._perform(request, json.loads(content or "{}"))

    def _parse(self, method, url, size):
        parts = urlsplit(url)
        root = f"{self._prefix}/collections"
        for path, action in _SERVER_ACTIONS.items():
            if parts.path == self._prefix + path:
                return Request(action, "", {}, size)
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

    def _refused(self, request):
        """The failure of a change that the disk or the peers do not allow, if it is one."""
        cause = ""
        if self.is_disk_full and request.action in ("create", *_WRITES):
            cause = _NO_SPACE
        elif request.action in ("create", "delete") and 2 * len(self.down) >= len(self.peers):
            cause = "Waiting for consensus operation commit failed"
        elif request.action in _WRITES and request.collection in self.collections:
            cause = self._missing_peer(self.collections[request.collection], request)
        return failure(500, f"Service internal error: {cause}") if cause else None

    def _missing_peer(self, points, request):
        for holders in points.holders:
            alive = set(holders) - self.dead
            leaders = {"strong": holders, "medium": alive}.get(request.parameters.get("ordering"))
            if leaders and max(leaders) in self.down:
                return f"Failed to apply update via leader peer {max(leaders)}"
            needed = min(points.config.get("write_consistency_factor", 1), len(alive))
            if len(alive - self.down) < max(needed, 1):
                return "Too few replicas applied the update"
        return ""

    def _cluster(self, points):
        copies = [
            {"shard_id": shard, "peer_id": peer, "state": "Dead" if peer in self.dead else "Active"}
            for shard, holders in enumerate(points.holders)
            for peer in holders
        ]
        own = self.peers[0]
        return {
            "peer_id": own,
            "shard_count": len(points.holders),
            "local_shards": [one | {"points_count": 0} for one in copies if one["peer_id"] == own],
            "remote_shards": [one for one in copies if one["peer_id"] != own],
            "shard_transfers": [],
        }

    def _perform(self, request, body):
        name = request.collection
        match request.action:
            case "version":
                return Reply(200, {"title": "qdrant", "version": self.release})
            case "snapshots" if not name or name in self.collections:
                return _success([{"name": "one", "size": 1}] * self.snapshots.get(name, 0))
            case "cluster" if name in self.collections:
                return _success(self._cluster(self.collections[name]))
            case "list":
                return _success({"collections": [{"name": one} for one in self.collections]})
            case "exists":
                return _success({"exists": name in self.collections})
            case "delete":
                return _success(self.collections.pop(name, None) is not None)
            case "create" if name in self.collections:
                return failure(409, f"Wrong input: Collection `{name}` already exists!")
            case "create":
                self.collections[name] = StoredPoints(body, self.peers)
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
    description = local.get_collection("one").model_dump(mode="json")
    description["config"]["params"]["replication_factor"] = config.get("replication_factor", 1)
    return description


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
