#!/usr/bin/env python3
"""A small MCP server that is correct by default and has named quirks, some legal and some not."""

from __future__ import annotations

import argparse
import json
import os
import sys

from protocol import Core, Refusal, Session
from streamable_http import TOKEN, Site

QUIRKS = {
    "only-2024": "speaks 2024-11-05 alone, whatever the transport",
    "version-1.0.0": 'answers every handshake with the version "1.0.0"',
    "serves-jsonrpc-1": 'serves a request that says "jsonrpc": "1.0"',
    "text-and-blob": "a read returns an entry with both text and blob",
    "session-expires": "ends each session after 10 requests, then answers a bare 404",
    "no-origin-check": "never looks at Origin",
    "get-skips-origin": "does not look at Origin on GET",
    "delete-skips-origin": "does not look at Origin on DELETE",
    "notification-200": "takes a notification with 200 and a body",
    "response-200": "takes a POSTed response with 200 and a body",
    "any-token": "takes any bearer token",
    "get-skips-token": "asks for no token on GET",
    "delete-skips-token": "asks for no token on DELETE",
    "invalid-token-400": 'meets an unknown token with 400 and error="invalid_token"',
    "bare-token-400": "meets an unknown token with a bare 400",
    "dead-pointer": "resource_metadata leads to a 404; the well-known path works",
    "issuer-not-url": "authorization_servers holds a plain word",
    "metadata-as-html": "the metadata is labelled text/html",
    "resource-origin-only": "the metadata's resource is the origin, without the path",
    "root-document": "the metadata is at the root well-known path, and no challenge points to it",
    "trailing-slash": "the endpoint is /mcp/, and no challenge points to its metadata",
    "second-bearer": "a 401 has two Bearer challenges; the second has the pointer and the scope",
    "token68-challenge": "a 401 has a challenge with a token68 before the Bearer one",
    "gzip": "compresses its answers unless Accept-Encoding rules gzip out",
    "sse-polling": "closes each POST stream after the priming event; the rest comes on resumption",
    "retry-after-date": "answers 429 for its first 2 to 3 seconds; Retry-After is a date",
    "retry-after-seconds": "answers 429 for its first 2 to 3 seconds; Retry-After is a number",
    "broadcast": "copies the notifications of a call to every open GET stream",
    "replays-other-streams": "on resumption, replays the later events of every stream",
    "elicitation-error-bare": "error -32042 has no list of elicitations",
    "task-unknown-served": "tasks/get reports on a task that never existed",
    "task-no-timestamps": "tasks lack createdAt and lastUpdatedAt",
    "task-cancel-finished": "cancelling a finished task succeeds",
    "task-result-unmarked": "tasks/result lacks the related-task key",
    "pattern-dash": r"output breaks the pattern ^[\w-.]+$",
    "pattern-any": "output breaks the pattern ^[^]{1,3}$",
    "pattern-plain": "output breaks the pattern ^[a-z]+$",
    "pattern-boundary": r"output fits the pattern ^caf\b, as ECMA-262 reads it",
}


def serve_stdio(core: Core) -> None:
    session = Session()
    for line in sys.stdin.buffer:
        message = None
        if not line.strip():
            continue
        try:
            message = core.parse(line)
            replies = core.serve(message, session) if core.classify(message) == "request" else []
        except Refusal as refusal:
            replies = [refusal.reply(message)]
        for reply in replies:
            print(json.dumps(reply), flush=True)


def main() -> None:
    listing = "quirks:\n" + "\n".join(f"  {name:24}{about}" for name, about in QUIRKS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=listing, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--era", choices=["modern", "legacy"], default="modern")
    parser.add_argument(
        "--http", type=int, metavar="PORT", help="serve 127.0.0.1:PORT/mcp instead of stdio"
    )
    parser.add_argument("--auth", action="store_true", help=f"ask for the bearer token {TOKEN}")
    parser.add_argument(
        "--tls", metavar="PEM", help="serve https with the key and certificate in this file"
    )
    parser.add_argument(
        "--quirk", action="append", default=[], choices=QUIRKS, metavar="NAME", help="repeatable"
    )
    parser.add_argument(
        "--want-env",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="refuse to start without it; repeatable",
    )
    options = parser.parse_args()
    for name, _, value in (pair.partition("=") for pair in options.want_env):
        if os.environ.get(name) != value:
            sys.exit(f"{name} is {os.environ.get(name)!r}, not {value!r}")
    core = Core(options.era == "modern", set(options.quirk))
    if options.http is None:
        serve_stdio(core)
    else:
        Site(options.http, core, options.auth, options.tls).serve_forever()


if __name__ == "__main__":
    main()
