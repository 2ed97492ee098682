#!/usr/bin/env python3
"""A small MCP server that is correct until --quirk makes it act out one public bug report.

    server.py [--era modern|legacy] [--http PORT] [--quirk NAME]

To see what a quirk does, search for its name.
The tools have no side effects. Over HTTP it listens on 127.0.0.1 only, at /mcp.
"""

from __future__ import annotations

import argparse
import base64
import os
import re
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, ClassVar

from protocol import (
    LEGACY,
    MODERN,
    PATIENCE,
    Json,
    Refusal,
    Server,
    Session,
    classify,
    encode,
    parse,
)

FAULTS = (
    "root-combinator",
    "property-key-symbols",
    "tool-name-over-64",
    "boolean-property-schema",
    "python-only-pattern",
    "date-time-without-zone",
    "output-ref-wrong-type",
    "tool-prints-to-stdout",
    "stdin-read-as-cp1252",
    "progress-after-result",
    "call-blocks-reader",
    "roots-asked-inside-initialize",
    "sse-event-unterminated",
    "notification-gets-200",
    "one-handshake-only",
    "cancelled-post-hangs",
)
# Correct servers that some other checker blamed, or could not start.
LEGAL = (
    "sse-priming-event",
    "discover-refused-as-bad-params",
    "meta-checked-before-headers",
    "first-argument-has-dashes",
)


def serve_stdio(server: Server) -> None:
    session, lock = Session(), threading.Lock()

    def send(message: Json) -> None:
        with lock:
            try:
                sys.stdout.buffer.write(encode(message) + b"\n")
                sys.stdout.buffer.flush()
            except OSError:
                os._exit(0)

    def respond(message: Json, stop: threading.Event) -> None:
        try:
            reply = server.answer(message, session, send, stop)
        except Refusal as refusal:
            reply = refusal.reply(message)
        session.running.pop(message["id"], None)
        if not stop.is_set():
            send(reply)

    in_background = {"tools/call", "subscriptions/listen"}
    if server.quirk == "call-blocks-reader":
        in_background.remove("tools/call")
    if server.quirk == "roots-asked-inside-initialize":
        in_background.add("initialize")  # so that the client's answer can be read
    for line in sys.stdin.buffer:
        if not line.strip():
            continue
        message = None
        try:
            message = parse(line, "cp1252" if server.quirk == "stdin-read-as-cp1252" else "utf-8")
            kind = classify(message)
        except Refusal as refusal:
            send(refusal.reply(message))
            continue
        if kind == "response":
            session.answers.put(message)
        elif kind == "notification":
            server.notified(message, session)
        else:
            stop = session.running[message["id"]] = threading.Event()
            if message["method"] in in_background:
                threading.Thread(target=respond, args=(message, stop), daemon=True).start()
            else:
                respond(message, stop)


class Handler(BaseHTTPRequestHandler):
    """Streamable HTTP. An answer is plain JSON, unless progress or a quirk needs a stream."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    mcp: Server
    sessions: ClassVar[dict[str, Session]] = {}
    streaming = False
    new_session = ""

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def head(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in (
            headers | ({"Mcp-Session-Id": self.new_session} if self.new_session else {})
        ).items():
            self.send_header(name, value)
        self.end_headers()

    def plain(self, status: int, message: Json | None = None) -> None:
        body = encode(message) if message else b""
        headers = {"Content-Length": str(len(body))} | (
            {"Content-Type": "application/json"} if body else {}
        )
        self.head(status, headers | ({"Allow": "POST"} if status == 405 else {}))
        self.wfile.write(body)

    def open_stream(self) -> None:
        if not self.streaming:
            self.streaming = True
            self.head(
                200,
                {
                    "Content-Type": "text/event-stream",
                    "X-Accel-Buffering": "no",
                    "Connection": "close",
                },
            )
            if self.mcp.quirk == "sse-priming-event":
                self.wfile.write(f"id: {uuid.uuid4()}\nretry: 500\ndata:\n\n".encode())

    def event(self, message: Json) -> None:
        self.open_stream()
        end = b"\n" if self.mcp.quirk == "sse-event-unterminated" and "id" in message else b"\n\n"
        self.wfile.write(b"event: message\ndata: " + encode(message) + end)

    def hold(self) -> None:
        """Say nothing until the client hangs up."""
        self.close_connection = True
        self.connection.settimeout(PATIENCE)
        self.connection.recv(1)

    def route(self) -> None:
        self.streaming, self.new_session, message = False, "", None
        try:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            try:
                if self.path != "/mcp":
                    return self.plain(404)
                origin = self.headers.get("Origin", "http://localhost")
                if not re.fullmatch(r"http://(127\.0\.0\.1|localhost)(:\d+)?", origin):
                    return self.plain(403)
                if self.command != "POST":
                    return self.get_or_delete()
                message = parse(body)
                self.post(message)
            except Refusal as refusal:
                self.plain(refusal.status, refusal.reply(message))
        except OSError:  # the client has gone, which also ends its call
            self.close_connection = True

    do_GET = do_POST = do_DELETE = route

    def session(self) -> Session:
        if self.headers.get("MCP-Protocol-Version", LEGACY[0]) not in LEGACY:
            raise Refusal(-32600, "Unsupported version header")
        if "Mcp-Session-Id" not in self.headers:
            raise Refusal(-32600, "No session id")
        if (session := self.sessions.get(self.headers["Mcp-Session-Id"])) is None:
            raise Refusal(-32600, "Unknown session", 404)
        return session

    def get_or_delete(self) -> None:
        if self.command == "DELETE" and not self.mcp.modern:
            self.session()
            self.sessions.pop(self.headers["Mcp-Session-Id"], None)
            self.plain(200)
        else:
            self.plain(405)

    def check_headers(self, message: Json) -> None:
        if self.mcp.quirk == "meta-checked-before-headers":
            self.mcp.check_meta(message)
        if "MCP-Protocol-Version" not in self.headers:
            raise Refusal(-32020, f"No version header; this server speaks {MODERN}")
        wanted = {
            "MCP-Protocol-Version": self.mcp.check_meta(message),
            "Mcp-Method": message["method"],
        }
        member = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}.get(
            message["method"]
        )
        if member and isinstance(message["params"].get(member), str):
            wanted["Mcp-Name"] = message["params"][member]
        for name, value in wanted.items():
            got = self.headers.get(name, "").strip(" \t")
            legal = name in self.headers and got.isascii() and got.isprintable()
            if name == "Mcp-Name" and (wrapped := re.fullmatch(r"=\?base64\?(.*)\?=", got)):
                try:
                    got = base64.b64decode(wrapped[1], validate=True).decode()
                except ValueError:
                    legal = False
            if not legal or got != value:
                raise Refusal(-32020, f"{name} is missing, or differs from the body")

    def post(self, message: Any) -> None:
        mcp, kind = self.mcp, classify(message)
        opening = not mcp.modern and kind == "request" and message["method"] == "initialize"
        if opening and mcp.quirk == "one-handshake-only" and mcp.handshaken:
            return self.plain(
                400, Refusal(-32600, "The handshake has been made already").reply() | {"id": None}
            )
        session = Session() if mcp.modern or opening else self.session()
        if kind != "request":
            if kind == "notification":
                mcp.notified(message, session)
            return self.plain(200 if mcp.quirk == "notification-gets-200" else 202)
        if mcp.modern:
            self.check_headers(message)
        stop = session.running[message["id"]] = threading.Event()
        quiet = (
            mcp.quirk == "cancelled-post-hangs"
        )  # that transport answers in JSON only, so it has no progress
        try:
            reply = mcp.answer(message, session, (lambda _: None) if quiet else self.event, stop)
        except Refusal as refusal:
            return self.plain(refusal.status if mcp.modern else 200, refusal.reply(message))
        finally:
            session.running.pop(message["id"], None)
        if opening:
            self.new_session = uuid.uuid4().hex
            self.sessions[self.new_session] = session
        if stop.is_set():
            return self.hold() if quiet else self.open_stream()
        if self.streaming or mcp.quirk in ("sse-event-unterminated", "sse-priming-event"):
            self.event(reply)
            if mcp.quirk == "sse-event-unterminated":
                self.hold()
        else:
            self.plain(200, reply)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--era", choices=("modern", "legacy"), default="modern")
    parser.add_argument("--http", type=int, metavar="PORT")
    parser.add_argument("--quirk", choices=FAULTS + LEGAL, default="", metavar="NAME")
    args = parser.parse_args()
    # first-argument-has-dashes changes nothing here: it is about how a host starts this program.
    server = Server(args.era, args.quirk)
    if args.http is None:
        serve_stdio(server)
        os._exit(0)
    Handler.mcp = server
    ThreadingHTTPServer.request_queue_size = 128
    ThreadingHTTPServer(("127.0.0.1", args.http), Handler).serve_forever()


if __name__ == "__main__":
    main()
