- fault: wrong-jsonrpc-tag
  about: The list of templates is tagged as JSON-RPC 1.0.
  breaks: [jsonrpc.envelope]
  rules:
    - { when: { method: resources/templates/list }, set: { reply/jsonrpc: "1.0" } }

- fault: answered-twice
  about: Each list of prompts is sent twice.
  breaks: [jsonrpc.one-response]
  rules:
    - { when: { method: prompts/list, result: $present }, after: ["${reply}"] }

- fault: result-beside-error
  about: A successful list of templates also holds a null error.
  breaks: [jsonrpc.result-xor-error]
  rules:
    - { when: { method: resources/templates/list, result: $present }, set: { error: null } }

- fault: string-id-mangled
  about: A string id that is all digits comes back as a number, and an empty or non-ASCII one as 0.
  breaks: [jsonrpc.result-id]
  rules:
    - when: { result: $present, id: { type: string, pattern: "^[1-9][0-9]*$" } }
      replace: { '"id":"([0-9]+)"': '"id":$1' }
    - { when: { result: $present, id: '~^$|[^ -~]' }, set: { reply/id: 0 } }

- fault: error-without-id
  about: The refusal of an unknown method has a null id.
  breaks: [jsonrpc.error-id]
  rules:
    - { when: { error/code: -32601 }, set: { reply/id: null } }

- fault: error-without-message
  about: The refusal of an unknown method has a code and no message.
  breaks: [jsonrpc.error-shape]
  rules:
    - { when: { error/code: -32601 }, remove: [error/message] }

- fault: error-code-as-string
  about: The code for a broken cursor is written as a string.
  breaks: [jsonrpc.error-code-integer]
  rules:
    - { when: { error/message: ~cursor }, set: { error/code: "${error/code|text}" } }

- fault: error-with-stack-trace
  about: The refusal of an unknown method holds a stack trace.
  breaks: [jsonrpc.error-message-concise]
  rules:
    - when: { error/code: -32601 }
      set: { error/message: "Error: no handler\n    at route (desk.js:41:9)\n    at serve (desk.js:12:3)" }

- fault: result-type-missing
  about: Lists and completions have no resultType.
  breaks: [jsonrpc.result-type-present]
  rules:
    - { when: { method: [~/list$, completion/complete] }, remove: [result/resultType] }

- fault: cold-ping-untyped
  about: A modern ping that is the first message gets an empty result with no resultType.
  breaks: [jsonrpc.result-type-present]
  rules:
    - { when: { nth: 1, method: ping, era: modern }, set: { result: {} }, remove: [error] }

- fault: result-type-invented
  about: The list of templates has a resultType that nothing defines.
  breaks: [jsonrpc.result-type-known]
  rules:
    - { when: { method: resources/templates/list, era: modern }, set: { result/resultType: success } }

- fault: parse-error-wrong-code
  about: Text that is not JSON is refused as an internal error.
  breaks: [jsonrpc.parse-error]
  verdict: warn
  rules:
    - { when: { error/code: -32700 }, set: { error/code: -32603 } }

- fault: parse-error-silent
  about: Text that is not JSON gets no answer.
  breaks: [jsonrpc.parse-error]
  verdict: warn
  rules:
    - { when: { error/code: -32700 }, drop: true }

- fault: log-on-junk
  about: Text that is not JSON draws a log notification, though logging is not declared.
  breaks: [logging.capability-declared]
  verdict: warn
  era: legacy
  rules:
    - remove: [result/capabilities/logging]
    - { when: { reply/method: notifications/message }, drop: true }
    - when: { error/code: -32700 }
      before: [{ method: notifications/message, params: { level: error, data: Could not read a line. } }]

- fault: invalid-request-served
  about: A request is served whatever its jsonrpc member says.
  breaks: [jsonrpc.invalid-request]
  rules:
    - { at: request, set: { request/jsonrpc: "2.0" } }

- fault: unknown-method-served
  about: An unknown method gets an empty result.
  breaks: [jsonrpc.unknown-method]
  rules:
    - at: request
      when: { id: $present, method: { type: string } }
      unless: { method: ~^(initialize|ping|(server|tools|resources|prompts|completion|logging|subscriptions|tasks)/.*)$ }
      set: { note/unknown: true }
    - when: { note/unknown: true, error/code: -32601 }
      set:
        result:
          resultType: complete
          _meta: { io.modelcontextprotocol/serverInfo: { name: desk, version: "1" } }
      remove: [error]

- fault: undeclared-feature-empty-list
  about: Prompts are not declared, yet listing them gives an empty list and not an error.
  breaks: [jsonrpc.undeclared-feature]
  rules:
    - remove: [result/capabilities/prompts]
    - { when: { method: prompts/list }, set: { result/prompts: [] }, remove: [result/nextCursor] }

- fault: invalid-params-internal-error
  about: A name or a URI that is not a string is reported as an internal error.
  breaks: [jsonrpc.invalid-params]
  rules:
    - { when: { error/message: "~^`(name|uri)` must be a string" }, set: { error/code: -32603 } }

- fault: notification-answered
  about: A notification that the server does not know draws an error.
  breaks: [jsonrpc.notification-no-reply]
  rules:
    - at: request
      when: { id: $absent, method: { type: string } }
      unless: { method: [notifications/initialized, notifications/cancelled] }
      answer: { error: { code: -32601, message: No such method. } }
    - { when: { id: $absent, error/code: -32601, status: $present }, set: { status: 200 } }

- fault: notification-with-null-id
  about: Every notification has a null id.
  breaks: [jsonrpc.notification-no-id]
  rules:
    - { when: { reply/method: ~^notifications/ }, set: { reply/id: null } }

- fault: server-sends-request
  about: The server asks for the client's roots with a request of its own.
  breaks: [jsonrpc.no-server-requests]
  rules:
    - when: { method: tools/list, era: modern, result: $present }
      before: [{ id: "roots-${count}", method: roots/list }]

- fault: latin1-output
  about: A description is written in Latin-1.
  breaks: [jsonrpc.utf8]
  rules:
    - { when: { method: resources/templates/list }, replace: { One incident: 'Caf\xE9 incident' } }

- fault: grandfathered-code
  about: A broken cursor is refused with -32001.
  breaks: [jsonrpc.avoid-legacy-codes, pagination.invalid-cursor]
  rules:
    - { when: &bad-cursor { era: modern, error/message: ~cursor }, set: { error/code: -32001 } }

- fault: unassigned-mcp-code
  about: A broken cursor is refused with -32050, which MCP keeps for itself.
  breaks: [jsonrpc.no-undefined-reserved-codes, pagination.invalid-cursor]
  rules:
    - { when: *bad-cursor, set: { error/code: -32050 } }

- fault: header-code-misused
  about: A broken cursor is refused as a header mismatch.
  breaks: [jsonrpc.reserved-code-meaning, pagination.invalid-cursor]
  rules:
    - { when: *bad-cursor, set: { error/code: -32020 } }

- fault: retired-code
  about: A broken cursor is refused with the retired -32002.
  breaks: [jsonrpc.no-retired-codes, pagination.invalid-cursor]
  rules:
    - { when: *bad-cursor, set: { error/code: -32002 } }

- fault: custom-code-in-reserved-block
  about: A broken cursor is refused with -32500, which JSON-RPC keeps for itself.
  breaks: [jsonrpc.custom-codes-outside-range, pagination.invalid-cursor]
  rules:
    - { when: *bad-cursor, set: { error/code: -32500 } }
