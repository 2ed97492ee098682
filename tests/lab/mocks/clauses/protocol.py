"""The protocol, apart from any transport."""

from __future__ import annotations

import json
import queue
import secrets
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

# The pattern in the output schema of the tool `label`, and the value that the tool returns.
PATTERNS = {
    "pattern-dash": (r"^[\w-.]+$", "two words!"),
    "pattern-any": ("^[^]{1,3}$", "far too long"),
    "pattern-plain": ("^[a-z]+$", "two words!"),
    "pattern-boundary": (r"^caf\b", "café"),
}

MODERN = "2026-07-28"
LEGACY = ["2025-11-25", "2025-06-18", "2024-11-05"]
KEY = "io.modelcontextprotocol/"
INFO = {"name": "quirky", "version": "1.0.0"}
NOTE_URI = "memo://note"
CACHEABLE = (
    "server/discover",
    "tools/list",
    "resources/list",
    "resources/templates/list",
    "resources/read",
)


class Refusal(Exception):
    """A JSON-RPC error."""

    def __init__(self, code: int, message: str, data: Json | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.error: Json = {"code": code, "message": message, **({"data": data} if data else {})}

    def reply(self, message: Any = None) -> Json:
        known = isinstance(message, dict) and type(message.get("id")) in (int, str)
        return {"jsonrpc": "2.0", **({"id": message["id"]} if known else {}), "error": self.error}


@dataclass
class Event:
    stream: int
    number: int
    message: Json | None

    def encode(self) -> bytes:
        data = json.dumps(self.message) if self.message else ""
        return f"id: {self.stream}-{self.number}\ndata: {data}\n\n".encode()


@dataclass(eq=False)
class Session:
    """A legacy client: a stdio process, or one Mcp-Session-Id."""

    revision: str = LEGACY[0]
    capabilities: Json = field(default_factory=dict)
    requests: int = 0
    tasks: dict[str, tuple[Json, Json]] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    listeners: list[queue.SimpleQueue[Json]] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def record(self, messages: Iterable[Json | None]) -> list[Event]:
        """Numbers the events of a new stream, and keeps them for resumption."""
        with self.lock:
            first = len(self.events)
            self.events += [Event(first, first + at, one) for at, one in enumerate(messages)]
            return self.events[first:]


class Core:
    def __init__(self, modern: bool, quirks: set[str]) -> None:
        self.modern, self.quirks = modern, quirks
        self.revisions = LEGACY[-1:] if "only-2024" in quirks else LEGACY
        self.pattern, self.label = next(
            (PATTERNS[q] for q in PATTERNS if q in quirks), ("^[a-z]+$", "plain")
        )

    def parse(self, raw: bytes) -> Any:
        try:
            return json.loads(raw.decode())
        except (ValueError, RecursionError):
            raise Refusal(-32700, "Parse error") from None

    def classify(self, message: Any) -> str:
        versions = ("2.0", "1.0") if "serves-jsonrpc-1" in self.quirks else ("2.0",)
        if isinstance(message, dict) and message.get("jsonrpc") in versions:
            if "method" not in message and ("result" in message or "error" in message):
                return "response"
            if isinstance(message.get("method"), str):
                if "id" not in message:
                    return "notification"
                if type(message["id"]) in (int, str):
                    return "request"
        raise Refusal(-32600, "Invalid request")

    def serve(self, request: Json, session: Session) -> list[Json]:
        """The notifications that a request draws, and then its answer."""
        sent: list[Json] = []
        method, params = request["method"], request.get("params", {})
        try:
            if not isinstance(params, dict) or not isinstance(params.get("_meta", {}), dict):
                raise Refusal(-32602, "params and _meta must be objects")
            if self.modern:
                self.check_meta(method, params.get("_meta", {}))
            if self.modern and method == "subscriptions/listen":
                result = self.subscribe(request["id"], params, sent)
            else:
                result = self.dispatch(method, params, session, sent)
        except Refusal as refusal:
            return [refusal.reply(request)]
        if self.modern:
            result |= {
                "resultType": "complete",
                "_meta": result.get("_meta", {}) | {KEY + "serverInfo": INFO},
            }
            if method in CACHEABLE:
                result |= {"ttlMs": 0, "cacheScope": "private"}
        return [*sent, {"jsonrpc": "2.0", "id": request["id"], "result": result}]

    def check_meta(self, method: str, meta: Json) -> None:
        version = meta.get(KEY + "protocolVersion")
        if method == "initialize" and version is None:
            raise Refusal(-32602, f"There is no handshake; this server speaks {MODERN}")
        if not isinstance(version, str) or not isinstance(
            meta.get(KEY + "clientCapabilities"), dict
        ):
            raise Refusal(-32602, "_meta needs a protocol version and client capabilities")
        if version != MODERN:
            raise Refusal(
                -32022,
                "Unsupported protocol version",
                {"supported": [MODERN], "requested": version},
            )
        levels = ("debug", "info", "notice", "warning", "error", "critical", "alert", "emergency")
        if meta.get(KEY + "logLevel", "info") not in levels:
            raise Refusal(-32602, "Unknown log level")
        if not isinstance(meta.get(KEY + "clientInfo", {}), dict):
            raise Refusal(-32602, "clientInfo must be an object")

    def dispatch(self, method: str, params: Json, session: Session, sent: list[Json]) -> Json:
        lists: dict[str, Json] = {
            "tools/list": {"tools": self.tools(session)},
            "resources/list": {
                "resources": [{"uri": NOTE_URI, "name": "note", "mimeType": "text/plain"}]
            },
            "resources/templates/list": {"resourceTemplates": []},
        }
        if method in lists:
            if "cursor" in params:
                raise Refusal(-32602, "Unknown cursor")
            return lists[method]
        if method == "resources/read":
            return self.read(params.get("uri"))
        if method == "tools/call":
            return self.call(params, session, sent)
        if self.modern and method == "server/discover":
            return {"supportedVersions": [MODERN], "capabilities": {"tools": {}, "resources": {}}}
        if not self.modern and method == "initialize":
            return self.initialize(params, session)
        if not self.modern and method == "ping":
            return {}
        if self.has_tasks(session) and method in (
            "tasks/get",
            "tasks/result",
            "tasks/cancel",
            "tasks/list",
        ):
            return self.on_task(method, params, session)
        raise Refusal(-32601, "Method not found")

    def subscribe(self, request_id: int | str, params: Json, sent: list[Json]) -> Json:
        """Nothing ever changes here, so a subscription is granted nothing and ends at once."""
        if not isinstance(params.get("notifications"), dict):
            raise Refusal(-32602, "notifications must be an object")
        stamp: Json = {"_meta": {KEY + "subscriptionId": request_id}}
        granted: Json = stamp | {"notifications": {}}
        sent.append(
            {
                "jsonrpc": "2.0",
                "method": "notifications/subscriptions/acknowledged",
                "params": granted,
            }
        )
        return stamp

    def initialize(self, params: Json, session: Session) -> Json:
        asked = params.get("protocolVersion")
        if not isinstance(asked, str) or not isinstance(params.get("capabilities"), dict):
            raise Refusal(-32602, "initialize needs protocolVersion and capabilities")
        session.revision = asked if asked in self.revisions else self.revisions[0]
        session.capabilities = params["capabilities"]
        capabilities: Json = {"tools": {}, "resources": {}}
        if self.has_tasks(session):
            capabilities["tasks"] = {"list": {}, "cancel": {}, "requests": {"tools": {"call": {}}}}
        agreed = "1.0.0" if "version-1.0.0" in self.quirks else session.revision
        return {"protocolVersion": agreed, "capabilities": capabilities, "serverInfo": INFO}

    def has_tasks(self, session: Session) -> bool:
        return not self.modern and session.revision == "2025-11-25"

    def is_structured(self, session: Session) -> bool:
        return self.modern or session.revision >= "2025-06-18"

    def read(self, uri: Any) -> Json:
        if not isinstance(uri, str):
            raise Refusal(-32602, "uri must be a string")
        if uri != NOTE_URI:
            raise Refusal(-32602 if self.modern else -32002, "Resource not found")
        entry = {"uri": uri, "mimeType": "text/plain", "text": "hello"}
        if "text-and-blob" in self.quirks:
            entry["blob"] = "aGVsbG8="
        return {"contents": [entry]}

    def tools(self, session: Session) -> list[Json]:
        def tool(name: str, description: str) -> Json:
            return {"name": name, "description": description, "inputSchema": {"type": "object"}}

        label, count = (
            tool("label", "Returns a label."),
            tool("count", "Counts to two, with progress."),
        )
        if self.is_structured(session):
            properties = {"label": {"type": "string", "pattern": self.pattern}}
            label["outputSchema"] = {
                "type": "object",
                "properties": properties,
                "required": ["label"],
            }
        if not self.has_tasks(session):
            return [label, count]
        count["execution"] = {"taskSupport": "optional"}
        return [label, count, tool("link_account", "Needs the user to visit a page first.")]

    def call(self, params: Json, session: Session, sent: list[Json]) -> Json:
        name = params.get("name")
        if name not in [tool["name"] for tool in self.tools(session)]:
            raise Refusal(-32602, "Unknown tool")
        if not isinstance(params.get("arguments", {}), dict):
            raise Refusal(-32602, "arguments must be an object")
        as_task = self.has_tasks(session) and "task" in params
        if as_task and name != "count":
            raise Refusal(-32601, "This tool cannot run as a task")
        if name == "link_account":
            return self.link_account(session)
        if name == "label":
            output = {"label": self.label}
            structured = {"structuredContent": output} if self.is_structured(session) else {}
            return {"content": [{"type": "text", "text": json.dumps(output)}], **structured}
        result = {"content": [{"type": "text", "text": "1 2"}]}
        if as_task:
            task = self.new_task(secrets.token_hex(16))
            session.tasks[task["taskId"]] = (task | {"status": "completed"}, result)
            return {"task": task}
        token = params.get("_meta", {}).get("progressToken")
        for step in (1, 2) if type(token) in (int, str) else ():
            progress = {"progressToken": token, "progress": step, "total": 2}
            sent.append({"jsonrpc": "2.0", "method": "notifications/progress", "params": progress})
        return result

    def link_account(self, session: Session) -> Json:
        elicitation = session.capabilities.get("elicitation")
        if not isinstance(elicitation, dict) or "url" not in elicitation:
            return {
                "content": [{"type": "text", "text": "This client cannot open a page."}],
                "isError": True,
            }
        ask = {
            "mode": "url",
            "elicitationId": secrets.token_hex(8),
            "message": "Link your account.",
        }
        data = {"elicitations": [ask | {"url": "https://accounts.example/link"}]}
        raise Refusal(
            -32042, "A visit is needed", None if "elicitation-error-bare" in self.quirks else data
        )

    def new_task(self, task_id: str) -> Json:
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        stamps = (
            {} if "task-no-timestamps" in self.quirks else {"createdAt": now, "lastUpdatedAt": now}
        )
        return {"taskId": task_id, "status": "working", "ttl": None, "pollInterval": 10, **stamps}

    def on_task(self, method: str, params: Json, session: Session) -> Json:
        if method == "tasks/list":
            if "cursor" in params:
                raise Refusal(-32602, "Unknown cursor")
            return {"tasks": [task for task, _ in session.tasks.values()]}
        task_id = str(params.get("taskId"))
        if task_id not in session.tasks:
            if method == "tasks/get" and "task-unknown-served" in self.quirks:
                return self.new_task(task_id)
            raise Refusal(-32602, "Unknown task")
        task, result = session.tasks[task_id]
        if method == "tasks/result":
            related = {"_meta": {KEY + "related-task": {"taskId": task_id}}}
            return result if "task-result-unmarked" in self.quirks else result | related
        if method == "tasks/cancel":
            if "task-cancel-finished" not in self.quirks:
                raise Refusal(-32602, "The task has finished")
            task["status"] = "cancelled"
        return task
