- fault: message-by-put
  about: It sends a list with PUT.
  breaks: [client.http.post-per-message]
  era: modern
  transport: http
  rules:
    - { at: request, when: { method: prompts/list }, set: { verb: PUT } }

- fault: accept-header-missing
  about: Its posts accept JSON only.
  breaks: [client.http.accept-both]
  era: modern
  transport: http
  rules:
    - { at: request, set: { headers/accept: application/json } }

- fault: no-content-type
  about: Its posts have no content type.
  breaks: [client.http.content-type]
  era: modern
  transport: http
  rules:
    - { at: request, remove: [headers/content-type] }

- fault: no-version-header
  about: Its modern requests have no version header.
  breaks: [client.http.version-header]
  era: modern
  transport: http
  rules:
    - { at: request, remove: [headers/mcp-protocol-version] }

- fault: no-method-header
  about: Its requests have no `Mcp-Method`.
  breaks: [client.http.method-header]
  era: modern
  transport: http
  rules:
    - { at: request, remove: [headers/mcp-method] }

- fault: modern-last-event-id
  about: Its modern calls have a `Last-Event-ID`.
  breaks: [client.http.no-legacy-mechanics]
  era: modern
  transport: http
  rules:
    - { at: request, when: { method: tools/call }, set: { headers/last-event-id: "1" } }

- fault: exact-content-type
  about: It refuses a content type that has a charset.
  breaks: [client.http.reads-json]
  era: modern
  transport: http
  rules:
    - { when: { reply-headers/content-type: ~charset }, exit: 1 }

- fault: json-only
  about: It cannot read a list from an event stream.
  breaks: [client.http.reads-sse]
  era: modern
  transport: http
  fails_on: 'data:.*"tools":\['

- fault: sse-without-crlf
  about: It cannot read lines that end with CRLF.
  breaks: [client.http.sse-syntax]
  era: modern
  transport: http
  fails_on: '\}\r\n(\r|retry)'

- fault: sse-short-lines
  about: It cannot read a very long line of an event stream.
  breaks: [client.http.sse-syntax]
  era: modern
  transport: http
  fails_on: '\t{1000}'

- fault: json-by-line
  about: It cannot read a JSON body that has several lines.
  breaks: [client.http.reads-json]
  era: modern
  transport: http
  fails_on: '\{\n  '

- fault: sse-without-comments
  about: It cannot read a comment line.
  breaks: [client.http.sse-comments]
  era: modern
  transport: http
  fails_on: '(?m)^: keep'

- fault: buffers-streams
  about: It reads a stream to its end before it looks at it.
  breaks: [client.http.sse-incremental]
  era: modern
  transport: http
  switches: [buffers-streams]

- fault: parses-202
  about: It parses the empty body of a 202.
  breaks: [client.http.accepts-202]
  era: legacy
  transport: http
  rules:
    - { when: { status: 202, method: notifications/initialized }, exit: 1 }

- fault: waits-after-error-page
  about: It goes on waiting after status 500.
  breaks: [client.http.error-ends-request]
  era: modern
  transport: http
  rules:
    - { when: { status: 500 }, hang: true }

- fault: waits-after-dropped-stream
  about: It goes on waiting when a stream has ended.
  breaks: [client.http.dropped-stream-noticed]
  era: modern
  transport: http
  rules:
    - { at: request, when: { method: tools/list, params/cursor: $absent, count: 2 }, hang: true }

- fault: reissues-with-old-id
  about: It repeats a request under its old id.
  breaks: [client.http.reissues-with-new-id]
  era: modern
  transport: http
  rules:
    - { at: request, when: { method: tools/list, params/cursor: $absent }, set: { id: list } }
    - { when: { reply/id: list }, set: { reply/id: "${id}" } }

- fault: lower-case-headers-only
  about: It finds a header only if its name is in lower case.
  breaks: [client.http.header-names-caseless]
  era: modern
  transport: http
  fails_on: '\r\nContent-Type:'

- fault: no-name-header
  about: Its calls have no `Mcp-Name`.
  breaks: [client.http.name-header]
  era: modern
  transport: http
  rules:
    - { at: request, remove: [headers/mcp-name] }

- fault: name-not-encoded
  about: It escapes a name in `Mcp-Name` as in a URL.
  breaks: [client.http.name-encoded]
  era: modern
  transport: http
  rules:
    - { at: request, when: { params/name: größe_messen }, set: { headers/mcp-name: gr%C3%B6%C3%9Fe_messen } }

- fault: param-headers-skipped
  about: It mirrors no argument.
  breaks: [client.http.param-headers]
  era: modern
  transport: http
  rules:
    - { remove: [result/tools/*/inputSchema/properties/*/x-mcp-header, result/tools/*/inputSchema/properties/*/properties] }

- fault: param-from-top-level
  about: It reads a nested argument from the top level.
  breaks: [client.http.param-nested]
  era: modern
  transport: http
  rules:
    - { at: request, when: { headers/mcp-param-inner: $present }, set: { headers/mcp-param-inner: "${params/arguments/region}" } }

- fault: param-falsy-dropped
  about: It leaves out the header of an argument that is 0.
  breaks: [client.http.param-text-form]
  era: modern
  transport: http
  rules:
    - { at: request, when: { headers/mcp-param-zero: "0" }, remove: [headers/mcp-param-zero] }

- fault: param-not-encoded
  about: It puts text with spaces around it into a header as it is.
  breaks: [client.http.param-base64]
  era: modern
  transport: http
  rules:
    - { at: request, when: { headers/mcp-param-padded: $present }, set: { headers/mcp-param-padded: "${params/arguments/padded}" } }

- fault: param-sentinel-bare
  about: It does not encode a value that looks encoded.
  breaks: [client.http.param-sentinel-escaped]
  era: modern
  transport: http
  rules:
    - { at: request, when: { headers/mcp-param-wrapped: $present }, set: { headers/mcp-param-wrapped: "${params/arguments/wrapped}" } }

- fault: param-null-sent
  about: It sends a header for an argument that it leaves out.
  breaks: [client.http.param-omitted]
  era: modern
  transport: http
  rules:
    - { at: request, when: { params/name: test_custom_headers_null }, set: { headers/mcp-param-optional: "null" } }

- fault: mirrors-every-argument
  about: It mirrors an argument that is not marked.
  breaks: [client.http.param-only-marked]
  era: modern
  transport: http
  rules:
    - { at: request, set: { headers/mcp-param-note: "${params/arguments/note}" } }

- fault: keeps-bad-marks
  about: It keeps tools whose marks are wrong.
  breaks: [client.http.bad-annotation-excluded, client.http.unreachable-annotation-excluded]
  era: modern
  transport: http
  rules:
    - { set: { result/tools/name=invalid_empty/inputSchema: {}, result/tools/name=unreachable_in_items/inputSchema: {} } }

- fault: drops-list-with-bad-mark
  about: It drops the whole page if one tool has a wrong mark.
  breaks: [client.http.valid-tools-kept]
  era: modern
  transport: http
  rules:
    - { when: { result/tools/*/name: invalid_empty }, set: { result/tools: [] } }

- fault: no-relist-on-mismatch
  about: It gives up a call at -32020.
  breaks: [client.http.relists-on-mismatch]
  era: modern
  transport: http
  rules:
    - { when: { error/code: -32020 }, set: { error/code: -32602 } }

- fault: keeps-old-definition
  about: It lists the tools again after -32020, and repeats the call by the old definition.
  breaks: [client.http.relists-on-mismatch]
  era: modern
  transport: http
  rules:
    - { remove: [result/tools/name=gains_a_mark/inputSchema/properties/zone/x-mcp-header] }
