"""The protocol, apart from any transport."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]
Send = Callable[[Json], None]

MODERN = "2026-07-28"
LEGACY = ("2025-11-25", "2025-06-18")
KEY = "io.modelcontextprotocol/"
INFO = {"name": "quirk-mock", "version": "1.0.0"}
PATIENCE = 120.0  # seconds; the longest that anything is held open


class Refusal(Exception):
    """A JSON-RPC error, and the HTTP status that goes with it."""

    def __init__(self, code: int, text: str, status: int = 400, data: Json | None = None) -> None:
        super().__init__(text)
        self.status = status
        self.error: Json = {"code": code, "message": text} | ({"data": data} if data else {})

    def reply(self, message: Any = None) -> Json:
        known = isinstance(message, dict) and is_id(message.get("id"))
        return {"jsonrpc": "2.0", "error": self.error} | ({"id": message["id"]} if known else {})


@dataclass
class Session:
    """One client: its calls in flight, and its answers to our requests."""

    running: dict[str | int, threading.Event] = field(default_factory=dict)
    answers: queue.Queue[Json] = field(default_factory=queue.Queue)


def is_id(value: Any) -> bool:
    return type(value) in (str, int)


def encode(message: Json) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode()


def parse(raw: bytes, encoding: str = "utf-8") -> Any:
    try:
        return json.loads(raw.decode(encoding, "strict" if encoding == "utf-8" else "replace"))
    except (ValueError, RecursionError):
        raise Refusal(-32700, "Not JSON") from None


def classify(message: Any) -> str:
    """Say whether this is a request, a notification or a response, or refuse it."""
    if isinstance(message, dict) and message.get("jsonrpc") == "2.0":
        if "method" not in message and ("result" in message or "error" in message):
            return "response"
        if isinstance(message.get("method"), str) and "id" not in message:
            return "notification"
        if isinstance(message.get("method"), str) and is_id(message["id"]):
            return "request"
    raise Refusal(-32600, "Not a JSON-RPC message")


def closed(properties: Json, *required: str) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def list_tools(quirk: str) -> list[Json]:
    text: Json = {"type": "string"}
    echo_in = closed({"text": text}, "text")
    clock_out = closed({"now": {"type": "string", "format": "date-time"}}, "now")
    echo_name = "echo"
    match quirk:
        case "root-combinator":
            echo_in = closed({"text": text, "note": text})
            echo_in["oneOf"] = [{"required": ["text"]}, {"required": ["note"]}]
        case "property-key-symbols":
            echo_in["properties"] |= {"$limit": {"type": "integer"}, "@mode": text}
        case "boolean-property-schema":
            echo_in["properties"]["payload"] = True
        case "tool-name-over-64":
            echo_name = "echo_the_text_of_one_comment_on_one_task_in_one_project_of_one_workspace"
        case "python-only-pattern":
            clock_out["properties"]["now"]["pattern"] = "^(?P<year>[0-9]{4})-"
        case "output-ref-wrong-type":
            clock_out = closed({"now": {"$ref": "#/$defs/Instant"}}, "now") | {
                "$defs": {"Instant": {"type": "object"}}
            }
    return [
        {
            "name": "clock",
            "description": "Tells the time.",
            "inputSchema": closed({}),
            "outputSchema": clock_out,
        },
        {"name": echo_name, "description": "Repeats a text.", "inputSchema": echo_in},
        {
            "name": "work",
            "description": "Takes about a second, and reports progress.",
            "inputSchema": closed({}),
        },
    ]


def fits(schema: Any, value: Any) -> bool:
    """Validate with the few keywords that list_tools uses for input."""
    if schema is True:
        return True
    types = {"object": dict, "array": list, "string": str, "integer": int}
    if "type" in schema and type(value) is not types[schema["type"]]:
        return False
    if "enum" in schema and value not in schema["enum"]:
        return False
    if "oneOf" in schema and sum(fits(branch, value) for branch in schema["oneOf"]) != 1:
        return False
    if any(name not in value for name in schema.get("required", ())):
        return False
    known = schema.get("properties")
    return known is None or all(
        name in known and fits(known[name], item) for name, item in value.items()
    )


def text_result(text: str) -> Json:
    return {"content": [{"type": "text", "text": text}]}


class Server:
    def __init__(self, era: str, quirk: str) -> None:
        self.modern = era == "modern"
        self.quirk = quirk
        self.tools = list_tools(quirk)
        self.handshaken = False

    def notified(self, message: Json, session: Session) -> None:
        params = message.get("params")
        if message["method"] != "notifications/cancelled" or not isinstance(params, dict):
            return
        if is_id(params.get("requestId")) and (stop := session.running.get(params["requestId"])):
            stop.set()

    def check_meta(self, message: Json) -> str:
        """Return the revision that a modern request names."""
        params = message.get("params")
        meta = params.get("_meta") if isinstance(params, dict) else None
        if not isinstance(meta, dict) or not isinstance(meta.get(KEY + "protocolVersion"), str):
            raise Refusal(-32602, f"_meta lacks the protocol version; this server speaks {MODERN}")
        if not isinstance(meta.get(KEY + "clientCapabilities"), dict):
            raise Refusal(-32602, "_meta lacks the client's capabilities")
        return str(meta[KEY + "protocolVersion"])

    def answer(self, message: Json, session: Session, send: Send, stop: threading.Event) -> Json:
        """Return the response to a request, or raise a Refusal."""
        method, params = message["method"], message.get("params", {})
        if self.modern and method == "initialize":
            raise Refusal(
                -32601, f"There is no handshake in {MODERN}, the only revision served", 404
            )
        if self.modern and (asked := self.check_meta(message)) != MODERN:
            raise Refusal(
                -32022, "Unsupported revision", data={"supported": [MODERN], "requested": asked}
            )
        if not isinstance(params, dict):
            raise Refusal(-32602, "params is not an object")
        cache: Json = {"ttlMs": 0, "cacheScope": "public"} if self.modern else {}
        result: Json
        if method == "server/discover" and self.modern:
            result = {"supportedVersions": [MODERN], "capabilities": {"tools": {}}} | cache
        elif method == "server/discover" and self.quirk == "discover-refused-as-bad-params":
            raise Refusal(-32602, "The request fits no known shape")
        elif method == "initialize" and not self.modern:
            result = self.initialize(params, session, send)
        elif method == "ping" and not self.modern:
            result = {}
        elif method == "tools/list":
            if "cursor" in params:
                raise Refusal(-32602, "Unknown cursor")
            result = {"tools": self.tools} | cache
        elif method == "subscriptions/listen" and self.modern:
            if not isinstance(params.get("notifications"), dict):
                raise Refusal(-32602, "The filter is not an object")
            tag = {KEY + "subscriptionId": message["id"]}
            granted = {"_meta": tag, "notifications": {}}
            send(
                {
                    "jsonrpc": "2.0",
                    "method": "notifications/subscriptions/acknowledged",
                    "params": granted,
                }
            )
            stop.wait(PATIENCE)  # nothing here ever changes
            result = {"_meta": tag}
        elif method == "tools/call":
            result = self.call(params, send, stop)
        else:
            raise Refusal(-32601, "Unknown method", 404)
        if self.modern:
            result["resultType"] = "complete"
            result["_meta"] = result.get("_meta", {}) | {KEY + "serverInfo": INFO}
        return {"jsonrpc": "2.0", "id": message["id"], "result": result}

    def initialize(self, params: Json, session: Session, send: Send) -> Json:
        asked, capabilities = params.get("protocolVersion"), params.get("capabilities")
        if not isinstance(asked, str) or not isinstance(capabilities, dict):
            raise Refusal(-32602, "initialize needs a version and capabilities")
        if self.quirk == "roots-asked-inside-initialize" and "roots" in capabilities:
            send({"jsonrpc": "2.0", "id": "roots-1", "method": "roots/list"})
            with contextlib.suppress(queue.Empty):
                session.answers.get(timeout=PATIENCE)
        self.handshaken = True
        agreed = asked if asked in LEGACY else LEGACY[0]
        return {"protocolVersion": agreed, "capabilities": {"tools": {}}, "serverInfo": INFO}

    def call(self, params: Json, send: Send, stop: threading.Event) -> Json:
        tool = next((tool for tool in self.tools if tool["name"] == params.get("name")), None)
        arguments = params.get("arguments", {})
        if tool is None or not isinstance(arguments, dict):
            raise Refusal(-32602, "Unknown tool, or arguments that are not an object")
        if not fits(tool["inputSchema"], arguments):
            return text_result("The arguments do not fit the schema.") | {"isError": True}
        if tool["name"] == "clock":
            if self.quirk == "tool-prints-to-stdout":
                os.write(1, b"reading the clock\n")
            zone = None if self.quirk == "date-time-without-zone" else UTC
            value = {"now": datetime(2026, 1, 2, 3, 4, 5, tzinfo=zone).isoformat()}
            return text_result(json.dumps(value)) | {"structuredContent": value}
        if tool["name"] == "work":
            meta = params.get("_meta")
            self.work(meta.get("progressToken") if isinstance(meta, dict) else None, send, stop)
            return text_result("Done.")
        return text_result(str(arguments.get("text", arguments.get("note"))))

    def work(self, token: Any, send: Send, stop: threading.Event) -> None:
        def report(step: int) -> None:
            if is_id(token):
                params = {"progressToken": token, "progress": step}
                send({"jsonrpc": "2.0", "method": "notifications/progress", "params": params})

        for step in range(1, 5):
            if stop.is_set():
                return
            report(step)
            stop.wait(0.25)
        if self.quirk == "progress-after-result" and not stop.is_set():
            threading.Timer(
                0.25, report, [5]
            ).start()  # the job goes on, at the same pace, behind the answer
