"""Streamable HTTP, in both eras, with authorization."""

from __future__ import annotations

import base64
import gzip
import json
import math
import queue
import re
import secrets
import select
import ssl
import sys
import time
from collections.abc import Iterable
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from protocol import KEY, MODERN, Core, Json, Refusal, Session

Headers = list[tuple[str, str]]

TOKEN = "good-token"
WELL_KNOWN = "/.well-known/oauth-protected-resource"
NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
MODERN_STATUS = {-32700: 400, -32600: 400, -32602: 400, -32020: 400, -32022: 400, -32601: 404}


class Stop(Exception):
    """A refusal by the HTTP layer."""

    def __init__(self, status: int, headers: Headers | None = None) -> None:
        super().__init__(status)
        self.status, self.headers = status, headers or []


class Site(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port: int, core: Core, auth: bool, pem: str | None) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.core, self.auth = core, auth
        self.origin = f"{'https' if pem else 'http'}://127.0.0.1:{self.server_port}"
        self.endpoint = "/mcp/" if "trailing-slash" in core.quirks else "/mcp"
        self.metadata = WELL_KNOWN + ("" if "root-document" in core.quirks else self.endpoint)
        self.sessions: dict[str, Session] = {}
        self.busy_until = 0
        if pem:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(pem)
            self.socket = context.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Site

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def has(self, quirk: str) -> bool:
        return quirk in self.server.core.quirks

    def header(self, name: str) -> str | None:
        value = self.headers.get(name)
        return None if value is None else str(value).strip(" \t")

    def route(self) -> None:
        body = self.rfile.read(int(self.header("Content-Length") or 0))
        try:
            if self.server.auth and (self.command, self.path) == ("GET", self.server.metadata):
                return self.send_metadata()
            if self.path.partition("?")[0] != self.server.endpoint:
                raise Stop(404)
            self.check_rate()
            self.check_origin()
            self.check_token()
            if self.command == "POST":
                self.post(body)
            elif self.server.core.modern:
                raise Stop(405, [("Allow", "POST")])
            elif self.command == "GET":
                self.listen(self.session())
            else:
                self.end_session()
        except Stop as stop:
            self.send(stop.status, headers=stop.headers)

    do_GET = do_POST = do_DELETE = route

    def send(
        self,
        status: int,
        body: bytes = b"",
        kind: str = "",
        headers: Iterable[tuple[str, str]] = (),
    ) -> None:
        self.send_response(status)
        accepted = self.header("Accept-Encoding")
        if (
            body
            and self.has("gzip")
            and (accepted is None or "gzip" in accepted or "*" in accepted)
        ):
            body = gzip.compress(body)
            self.send_header("Content-Encoding", "gzip")
        if kind:
            self.send_header("Content-Type", kind)
        for name, value in [*headers, ("Content-Length", str(len(body)))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def send_json(self, status: int, value: Json, kind: str = "application/json") -> None:
        self.send(status, json.dumps(value).encode(), kind)

    def send_stream(self, body: bytes, headers: Iterable[tuple[str, str]] = ()) -> None:
        self.send(200, body, "text/event-stream", [("X-Accel-Buffering", "no"), *headers])

    def check_rate(self) -> None:
        if not (self.has("retry-after-date") or self.has("retry-after-seconds")):
            return
        until = self.server.busy_until = self.server.busy_until or int(time.time()) + 3
        left = until - time.time()
        if left > 0:
            wait = (
                formatdate(until, usegmt=True)
                if self.has("retry-after-date")
                else str(math.ceil(left))
            )
            raise Stop(429, [("Retry-After", wait)])

    def check_origin(self) -> None:
        if self.has("no-origin-check") or self.has(f"{self.command.lower()}-skips-origin"):
            return
        if self.header("Origin") not in (None, self.server.origin):
            raise Stop(403)

    def check_token(self) -> None:
        if not self.server.auth or self.has(f"{self.command.lower()}-skips-token"):
            return
        scheme, _, token = (self.header("Authorization") or "").partition(" ")
        if scheme.lower() != "bearer":
            raise Stop(401, self.challenges(None))
        if not token:
            raise Stop(400, self.challenges("invalid_request"))
        if token.strip() == TOKEN or self.has("any-token"):
            return
        if self.has("bare-token-400"):
            raise Stop(400)
        raise Stop(400 if self.has("invalid-token-400") else 401, self.challenges("invalid_token"))

    def challenges(self, error: str | None) -> Headers:
        parts = ['realm="mcp"', 'scope="mcp:use"', *([f'error="{error}"'] if error else [])]
        if not (self.has("trailing-slash") or self.has("root-document")):
            path = "/moved-away" if self.has("dead-pointer") else self.server.metadata
            parts.append(f'resource_metadata="{self.server.origin}{path}"')
        values = ["Bearer " + ", ".join(parts)]
        if self.has("second-bearer"):
            values.insert(0, 'Bearer realm="gateway"')
        if self.has("token68-challenge"):
            values = ["Negotiate YWJjZA==, " + values[0]]
        return [("WWW-Authenticate", value) for value in values]

    def send_metadata(self) -> None:
        document = {
            "resource": self.server.origin
            + ("" if self.has("resource-origin-only") else self.server.endpoint),
            "authorization_servers": [
                "our-login" if self.has("issuer-not-url") else "https://login.example"
            ],
            "scopes_supported": ["mcp:use"],
        }
        self.send_json(
            200, document, "text/html" if self.has("metadata-as-html") else "application/json"
        )

    def post(self, body: bytes) -> None:
        core, message = self.server.core, None
        try:
            message = core.parse(body)
            kind = core.classify(message)
            if core.modern and kind == "request":
                self.check_headers(message)
        except Refusal as refusal:
            return self.send_json(400, refusal.reply(message))
        if kind == "request":
            return self.answer_modern(message) if core.modern else self.answer_legacy(message)
        if not core.modern:
            self.session()
        return self.send_json(200, {"ok": True}) if self.has(f"{kind}-200") else self.send(202)

    def check_headers(self, request: Json) -> None:
        params = request["params"] if isinstance(request.get("params"), dict) else {}
        meta = params["_meta"] if isinstance(params.get("_meta"), dict) else {}
        version = self.header("MCP-Protocol-Version")
        if version is None or version != meta.get(KEY + "protocolVersion", version):
            raise Refusal(
                -32020, f"MCP-Protocol-Version must match the body; this server speaks {MODERN}"
            )
        if self.header("Mcp-Method") != request["method"]:
            raise Refusal(-32020, "Mcp-Method must match the body")
        named = params.get(NAMED_BY.get(request["method"], ""))
        if isinstance(named, str) and self.name_header() != named:
            raise Refusal(-32020, "Mcp-Name must match the body")

    def name_header(self) -> str | None:
        value = self.header("Mcp-Name")
        if value is None or not re.fullmatch(r"[ -~]*", value):
            return None
        wrapped = re.fullmatch(r"=\?base64\?(.*)\?=", value)
        try:
            return base64.b64decode(wrapped[1], validate=True).decode() if wrapped else value
        except ValueError:
            return None

    def answer_modern(self, request: Json) -> None:
        replies = self.server.core.serve(request, Session())
        if len(replies) > 1:
            return self.send_stream(
                "".join(f"data: {json.dumps(one)}\n\n" for one in replies).encode()
            )
        self.send_json(MODERN_STATUS.get(replies[0].get("error", {}).get("code"), 200), replies[0])

    def session(self) -> Session:
        session_id = self.header("Mcp-Session-Id")
        if session_id is None:
            raise Stop(400)
        session = self.server.sessions.get(session_id)
        if session is None:
            raise Stop(404)
        if self.header("MCP-Protocol-Version") not in (None, *self.server.core.revisions):
            raise Stop(400)
        return session

    def end_session(self) -> None:
        self.session()
        self.server.sessions.pop(self.header("Mcp-Session-Id") or "", None)
        self.send(200)

    def answer_legacy(self, request: Json) -> None:
        opens = request["method"] == "initialize"
        session, headers = Session() if opens else self.session(), []
        replies = self.server.core.serve(request, session)
        if opens:
            if "error" in replies[-1]:
                return self.send_json(200, replies[-1])
            session_id = secrets.token_hex(16)
            self.server.sessions[session_id] = session
            headers.append(("Mcp-Session-Id", session_id))
        session.requests += 1
        if self.has("session-expires") and session.requests >= 10:
            self.server.sessions.pop(self.header("Mcp-Session-Id") or "", None)
        for listener in list(session.listeners) if self.has("broadcast") else ():
            for notification in replies[:-1]:
                listener.put(notification)
        primes = session.revision >= "2025-11-25"
        events = session.record([None, *replies] if primes else replies)
        if primes and not opens and self.has("sse-polling"):
            return self.send_stream(b"retry: 20\n" + events[0].encode())
        self.send_stream(b"".join(event.encode() for event in events), headers)

    def listen(self, session: Session) -> None:
        last = self.header("Last-Event-ID")
        if last is not None:
            return self.resume(session, last)
        inbox: queue.SimpleQueue[Json] = queue.SimpleQueue()
        session.listeners.append(inbox)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Connection", "close")
        self.end_headers()
        try:
            while session in self.server.sessions.copy().values():
                while not inbox.empty():
                    self.wfile.write(f"data: {json.dumps(inbox.get())}\n\n".encode())
                if select.select([self.connection], [], [], 0.01)[0]:
                    return
        finally:
            session.listeners.remove(inbox)

    def resume(self, session: Session, last: str) -> None:
        seen = next(
            (event for event in session.events if f"{event.stream}-{event.number}" == last), None
        )
        if seen is None:
            raise Stop(400)
        later = session.events[seen.number + 1 :]
        due = [
            event
            for event in later
            if event.stream == seen.stream or self.has("replays-other-streams")
        ]
        self.send_stream(b"".join(event.encode() for event in due))
