# Streamable HTTP: responses and streams.
- format: 1

- requirement: client.http.reads-json
  level: must
  since: 2025-03-26
  needs: http
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#sending-messages
  about: An answer sent as one JSON body is understood.
  fix: Compare the media type without its parameters.

- requirement: client.http.reads-sse
  level: must
  since: 2025-03-26
  needs: http
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#sending-messages
  about: An answer sent as an event stream is understood.
  fix: Choose by the `Content-Type` of each response whether to read JSON or events.

- requirement: client.http.sse-syntax
  level: must
  since: 2025-03-26
  needs: http
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#receiving-messages
  about: Every legal spelling of an event stream is parsed.
  fix: Use a parser that follows the standard for server-sent events.

- requirement: client.http.sse-comments
  level: must
  since: 2025-03-26
  needs: http
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#receiving-messages
  about: Comment lines on a stream are skipped without complaint.
  fix: Skip each line that starts with a colon.

- requirement: client.http.sse-incremental
  level: hazard
  since: 2025-03-26
  needs: http
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#receiving-messages
  about: Events are acted on as they arrive and not only when the stream closes.
  fix: Handle each event as it comes, and do not wait for the end of the body.

- requirement: client.http.accepts-202
  level: must
  since: 2025-03-26
  needs: http
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#sending-messages
  about: An empty 202 is taken as success for a notification.
  fix: Do not parse the body of a 202.

- requirement: client.http.error-body-read
  level: should
  era: modern
  needs: http
  spec: basic/transports/streamable-http#backward-compatibility
  about: The body of a 400 is read before the client decides what it means.
  fix: Parse the body of a 400, and fall back only if it holds no modern error.

- requirement: client.http.error-ends-request
  level: hazard
  since: 2025-03-26
  needs: http
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#sending-messages
  about: An error status with no JSON-RPC body ends the request instead of leaving it pending.
  fix: Fail the request when its response has an error status.

- requirement: client.http.header-names-caseless
  level: must
  since: 2025-03-26
  needs: http
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#case-sensitivity
  about: Response header names are matched without regard to case.
  fix: Look headers up without regard to case.

- requirement: client.http.reissues-with-new-id
  level: must
  era: modern
  needs: http
  spec: changelog#major-changes
  about: A request whose stream broke is sent again only as a fresh request with a fresh id.
  fix: Take a new id for a request that you send again.
  enable: The client did not send the request again, which is legal.

- requirement: client.http.dropped-stream-noticed
  level: hazard
  era: modern
  needs: http
  spec: basic/transports/streamable-http#receiving-messages
  about: A stream that ends before the answer ends its request, instead of leaving it pending.
  fix: When a stream ends without the answer, fail the request or send it again with a new id.
  ruling: A client that gives up at its own time limit passes, so this needs --client-timeout to find one that does not.

- scenario: http/json-with-charset
  about: The mock labels its first answer `application/json; charset=utf-8`.
  needs: http
  together: legal
  mock:
    rules: [{ when: { method: [server/discover, initialize], stream: false }, set: { reply-headers/content-type: application/json; charset=utf-8 } }]
  expect:
    client.http.reads-json: { after: { reply-headers/content-type: ~charset }, goes_on: true }

- scenario: http/json-indented
  about: The mock spreads the JSON body of its first answer over several lines.
  needs: http
  together: legal
  mock:
    rules: [{ when: { method: [server/discover, initialize], stream: false }, replace: { '\A\{': "{\n  ", '\}\z': "\n}\n" } }]
  expect:
    client.http.reads-json: { after: { method: [server/discover, initialize], result: $present }, goes_on: true }

- scenario: http/title-case
  about: The mock spells the names of its headers with capitals, and in lower case in the control.
  needs: http
  together: legal
  mock: { title_case_headers: true }
  expect:
    client.http.header-names-caseless: { after: { result: $present }, goes_on: true }

- scenario: http/streams
  about: The mock sends each page of tools as an event stream.
  needs: http
  together: legal
  mock:
    rules: [&streamed { when: &listed { method: tools/list, result: $present }, set: { stream: true } }]
  expect:
    client.http.reads-sse: &goes-on { after: *listed, goes_on: true }

- scenario: http/sse-data-lines
  about: The mock spreads the data of an event over several lines, with no space after the colon, and names the event.
  needs: http
  together: legal
  mock:
    rules: [*streamed, { when: *listed, replace: { '\Adata: \{': "event:message\ndata:{\ndata:" } }]
  expect:
    client.http.sse-syntax: *goes-on

- scenario: http/sse-comments
  about: The mock sends comment lines ahead of an event.
  needs: http
  together: legal
  mock:
    rules: [*streamed, { when: *listed, replace: { '\A': ": keep-alive\n\n: another\n" } }]
  expect:
    client.http.sse-comments: *goes-on

- scenario: http/sse-other-fields
  about: The mock gives an event a `retry` field, and one that the standard does not define.
  needs: http
  together: legal
  mock:
    rules: [*streamed, { when: *listed, replace: { '\n\n\z': "\nretry: 1000\nexample: 1\n\n" } }]
  expect:
    client.http.sse-syntax: *goes-on

- scenario: http/sse-crlf
  about: The mock ends the lines of an event stream with CRLF.
  needs: http
  together: legal
  mock:
    rules: [*streamed, { when: *listed, replace: { '\n': "\r\n" } }]
  expect:
    client.http.sse-syntax: *goes-on

- scenario: http/sse-split
  about: The mock sends each event in three chunks.
  needs: http
  together: legal
  mock:
    rules: [*streamed, { when: *listed, split: true }]
  expect:
    client.http.sse-syntax: *goes-on

# Line readers often stop at 64 KiB. A client may also have a limit on purpose, so this only warns.
- scenario: http/sse-long-line
  about: The mock sends the first page of tools as an event with a line of 100 kB.
  needs: http
  together: legal
  mock:
    rules:
      - *streamed
      # Tabs are white space to JSON, and occur nowhere else in a message.
      - { when: &first-page { <<: *listed, params/cursor: $absent }, replace: { '"tools":\[': "\"tools\":\t\t\t\t\t\t\t\t\t\t[" } }
      - &tenfold { when: *first-page, replace: { '\t': "\t\t\t\t\t\t\t\t\t\t" } }
      - *tenfold
      - *tenfold
      - *tenfold
  expect:
    client.http.sse-syntax: { after: *first-page, goes_on: true, else: warn }

- scenario: http/stream-stays-open
  about: The mock keeps the stream open after it has sent the answer to a call.
  needs: http
  together: legal
  mock:
    tools: [{ name: stays_open }]
    rules: [{ when: { params/name: stays_open, result: $present }, set: { stream: true }, hold: stays-open }]
  expect:
    client.http.sse-incremental: { after: { params/name: stays_open, result: $present }, goes_on: true }

- scenario: http/error-page
  about: The mock answers a call with status 500 and a page of HTML.
  needs: http
  together: broken
  mock:
    tools: [{ name: error_page }]
    rules: [{ when: { params/name: error_page }, set: { status: 500, reply-headers/content-type: text/html, reply: <h1>Internal Server Error</h1> } }]
  expect:
    client.http.error-ends-request: &not-stuck
      given: { event: end }
      after: { params/name: error_page, status: 500 }
      sends: [{ event: end }, { method: [tools/call, tools/list] }]
      says: the client went on waiting for an answer

- scenario: http/dropped-stream
  about: The mock closes the stream of the first `tools/list` before the answer.
  era: modern
  needs: http
  mock:
    stalls: true
    rules: [{ when: { method: tools/list, result: $present, count: 1 }, set: { stream: true }, replace: { '(?s).+': ": working\n\n" } }]
  expect:
    client.http.dropped-stream-noticed: { <<: *not-stuck, after: &dropped { method: tools/list, status: 200 } }
    client.http.reissues-with-new-id:
      after: *dropped
      each: { method: tools/list, count: 1 }
      has: { unless: { id: "${earlier/request/id}" } }
      says: the client sent the request again under its old id
