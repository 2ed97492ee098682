- fault: capabilities-defaulted
  about: A request with no client capabilities is served as if it declared none.
  breaks: [meta.required-fields]
  rules:
    - at: request
      when: { era: modern, meta/@clientCapabilities: $absent }
      set: { meta/@clientCapabilities: {} }

- fault: missing-meta-wrong-code
  about: A request that lacks _meta is refused as an unknown method.
  breaks: [meta.required-fields]
  era: modern
  rules:
    - { when: { meta: $absent, error/message: ~_meta }, set: { error/code: -32601 } }

- fault: cold-missing-meta-unsupported
  about: A first message that lacks _meta is refused as an unsupported version.
  breaks: [meta.required-fields]
  era: modern
  rules:
    - when: { nth: 1, meta: $absent, error/message: ~_meta }
      set: { error: { code: -32022, message: Unsupported version., data: { supported: ["2026-07-28"] } } }

- fault: client-info-demanded
  about: A request that leaves out the optional clientInfo is refused.
  breaks: [meta.client-info-optional]
  rules:
    - at: request
      when: { era: modern, id: $present, meta/@protocolVersion: "2026-07-28", meta/@clientInfo: $absent }
      answer: { error: { code: -32602, message: clientInfo is required. } }

- fault: bad-version-remembered
  about: After one request in an unknown revision, the next is refused for that revision too.
  breaks: [meta.no-connection-context]
  also: [jsonrpc.reserved-code-meaning]
  rules:
    - at: request
      when: { memory/version: $present, meta/@protocolVersion: "2026-07-28" }
      set: { meta/@protocolVersion: "${memory/version}", headers/mcp-protocol-version: "${memory/version}" }
      remove: [memory/version]
    - when: { error/code: -32022, meta/@protocolVersion: "${error/data/requested}" }
      set: { memory/version: "${error/data/requested}" }

- fault: discover-demanded-first
  about: Lists are refused until server/discover has been called.
  breaks: [meta.no-connection-context]
  rules:
    - { at: request, when: { method: server/discover }, set: { memory/discovered: true } }
    - when: { era: modern, method: ~/list$, result: $present, memory/discovered: $absent }
      set: { error: { code: -32600, message: Call server/discover first. } }
      remove: [result]

- fault: busy-while-listening
  about: While a subscription is open, lists are refused.
  breaks: [meta.interleaving]
  rules:
    - when: { reply/method: notifications/subscriptions/acknowledged }
      set: { "memory/open/${id|json}": true }
    - { at: request, when: { method: notifications/cancelled }, remove: ["memory/open/${params/requestId|json}"] }
    - when: { method: ~/list$, result: $present, memory/open/*: $present }
      set: { error: { code: -32603, message: The server is busy. } }
      remove: [result]

- fault: cursor-bound-to-process
  about: A cursor works only on the connection that was given it.
  breaks: [meta.no-connection-affinity]
  rules:
    - { when: { result/nextCursor: $present }, set: { "memory/${connection}/${result/nextCursor}": true } }
    - at: request
      when: { params/cursor: { type: string }, "memory/${connection}/${params/cursor}": $absent }
      set: { params/cursor: unknown }

- fault: missing-capability-listed
  about: The -32021 error gives the missing capabilities as an array of names.
  breaks: [meta.missing-capability-data]
  needs: [fixtures]
  rules:
    - { when: { error/code: -32021 }, set: { error/data/requiredCapabilities: [sampling] } }

- fault: server-info-missing
  about: No result says which server sent it.
  breaks: [meta.server-info]
  rules:
    - remove: [result/_meta/@serverInfo]

- fault: served-by-client-name
  about: A client that does not call itself mcp-conform loses a tool.
  breaks: [meta.client-info-no-behaviour]
  rules:
    - when: { meta/@clientInfo/name: $present }
      unless: { meta/@clientInfo/name: mcp-conform }
      remove: [result/tools/name=greet]

- fault: meta-key-bad-prefix
  about: A key in a result's _meta has a label that starts with a digit.
  breaks: [meta.key-prefix-syntax]
  rules:
    - set: { result/_meta/com.9lives~1shard: a }

- fault: meta-key-bad-name
  about: A key in a result's _meta has a name that ends with a hyphen.
  breaks: [meta.key-name-syntax]
  rules:
    - set: { result/_meta/com.example~1shard-: a }

- fault: meta-key-forward-dns
  about: A key in a result's _meta has its domain the usual way round.
  breaks: [meta.key-reverse-dns]
  rules:
    - set: { result/_meta/example.com~1shard: a }

- fault: meta-key-reserved
  about: A key of the server's own uses the prefix that MCP reserves.
  breaks: [meta.reserved-prefix]
  rules:
    - set: { result/_meta/@shard: a }

- fault: traceparent-malformed
  about: Results carry a traceparent that is not in the W3C form.
  breaks: [meta.trace-format]
  rules:
    - set: { result/_meta/traceparent: request-42 }

- fault: meta-types-unchecked
  about: Client capabilities that are no object are taken for empty ones.
  breaks: [meta.field-types]
  rules:
    - { at: request, when: { meta/@clientCapabilities: { type: array } }, set: { meta/@clientCapabilities: {} } }

- fault: unknown-meta-key-refused
  about: A `_meta` key that the server does not know gets the request refused.
  breaks: [meta.other-keys-accepted]
  rules:
    - at: request
      when: { meta/traceparent: $present }
      answer: { error: { code: -32602, message: Unknown field in _meta. } }

- fault: client-info-demanded-for-prompts
  about: The list of prompts alone is refused without clientInfo.
  breaks: [meta.client-info-optional]
  rules:
    - at: request
      when: { era: modern, method: prompts/list, meta/@clientInfo: $absent }
      answer: { error: { code: -32602, message: clientInfo is required. } }

- fault: string-token-refused
  about: Only integers are taken as progress tokens.
  breaks: [meta.other-keys-accepted]
  era: modern
  rules:
    - at: request
      when: { meta/progressToken: { type: string } }
      answer: { error: { code: -32602, message: progressToken must be a number. } }

- fault: client-info-closed
  about: A clientInfo with more than a name and a version is refused.
  breaks: [meta.other-keys-accepted]
  rules:
    - at: request
      when: { meta/@clientInfo/title: $present }
      answer: { error: { code: -32602, message: Unknown field in clientInfo. } }

- fault: null-capabilities-served
  about: Client capabilities that are null are taken for empty ones.
  breaks: [meta.field-types]
  rules:
    - { at: request, when: { meta/@clientCapabilities: null }, set: { meta/@clientCapabilities: {} } }

- fault: mistyped-client-info-crash
  about: A clientInfo that is a string ends the process.
  breaks: [robustness.survives]
  rules:
    - { at: request, when: { meta/@clientInfo: { type: string } }, stderr: "'str' has no attribute 'get'", exit: 1 }

- fault: legacy-mistyped-meta-crash
  about: A legacy `_meta` that is an array ends the process.
  breaks: [robustness.survives]
  era: legacy
  rules:
    - { at: request, when: { meta: { type: array } }, stderr: "'list' has no attribute 'get'", exit: 1 }
