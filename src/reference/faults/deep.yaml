# Faults that only an unusual input sets off. No scripted case finds them; `mcp-conform fuzz` does.

- fault: deep-empty-key-name
  about: A `_meta` key that is only a prefix ends the process.
  breaks: [robustness.survives]
  needs: [fuzz]
  rules:
    - at: request
      when: { era: modern, meta: { type: object, not: { propertyNames: { not: { pattern: "^[a-z]+/$" } } } } }
      stderr: "IndexError: string index out of range"
      exit: 1

- fault: deep-inherited-key
  about: A `_meta` key named `constructor` ends the process.
  breaks: [robustness.survives]
  needs: [fuzz]
  rules:
    - at: request
      when: { era: modern, meta/constructor: $present }
      stderr: "TypeError: handlers[key] is not a function"
      exit: 1

- fault: deep-token-with-log-level
  about: A negative progress token ends the process, if the request also asks for logs.
  breaks: [robustness.survives]
  needs: [fuzz]
  rules:
    - at: request
      when: { era: modern, meta/progressToken: { type: integer, maximum: -1 }, meta/@logLevel: { type: string } }
      stderr: "panicked: attempt to subtract with overflow"
      exit: 101

- fault: deep-repeated-version
  about: A `_meta` that names the version twice ends the process.
  breaks: [robustness.survives]
  needs: [fuzz]
  rules:
    - at: request
      when: { request: $present, text: '~protocol/protocolVersion":.*protocol/protocolVersion":' }
      stderr: "fatal: duplicate field"
      exit: 1

- fault: deep-nested-capabilities
  about: Client capabilities nested more than 20 deep make the server hang.
  breaks: [robustness.survives]
  needs: [fuzz]
  rules:
    - at: request
      when: { meta/@clientCapabilities: '~\[{20}|(\{"a":){20}', depth: { type: integer, maximum: 64 } }
      hang: true

- fault: deep-astral-client-name
  about: A client whose name holds a character beyond U+FFFF is refused.
  breaks: [meta.other-keys-accepted]
  needs: [fuzz]
  rules:
    - when: { era: modern, result: $present, meta/@clientInfo/name: '~[\x{10000}-\x{10FFFF}]' }
      set: { reply/error: { code: -32603, message: The name cannot be stored. } }
      remove: [reply/result]

- fault: deep-later-traceparent
  about: A traceparent of a later version, with a further field, is refused.
  breaks: [meta.other-keys-accepted]
  needs: [fuzz]
  rules:
    - when: { era: modern, result: $present, meta/traceparent: '~^[0-9a-f]{2}(-[0-9a-f]+){3}-' }
      set: { reply/error: { code: -32602, message: The traceparent has too many fields. } }
      remove: [reply/result]

- fault: deep-version-by-prefix
  about: Any version that merely starts with the right one is served.
  breaks: [version.unsupported-error]
  needs: [fuzz]
  rules:
    - at: request
      when: { meta/@protocolVersion: "~^2026-07-28." }
      set: { meta/@protocolVersion: "2026-07-28" }

- fault: deep-long-id-cut
  about: An id longer than 128 characters comes back cut.
  breaks: [jsonrpc.result-id]
  needs: [fuzz]
  rules:
    - when: { era: modern, result: $present, id: { type: string, minLength: 129 } }
      set: { reply/id: cut }

- fault: deep-baggage-on-stdout
  about: Baggage that has properties is printed to standard output.
  breaks: [stdio.stdout-clean]
  needs: [fuzz]
  rules:
    - when: { era: modern, meta/baggage: "~;" }
      before: ["ignoring the properties of an entry"]

- fault: deep-level-outlives-request
  about: After a request with the log level `emergency`, one with a tracestate ends the process.
  breaks: [robustness.survives]
  needs: [fuzz]
  rules:
    - { at: request, when: { era: modern, meta/tracestate: $present, memory/muted: true }, exit: 1 }
    - { at: request, when: { era: modern, meta/@logLevel: emergency }, set: { memory/muted: true } }

- fault: deep-nameless-client
  about: A handshake whose client has an empty name ends the process.
  breaks: [robustness.survives]
  needs: [fuzz]
  era: legacy
  rules:
    - { at: request, when: { method: initialize, params/clientInfo/name: "" }, exit: 1 }

- fault: deep-method-header-by-prefix
  about: An Mcp-Method that merely starts with the right one is accepted.
  breaks: [http.method-header-match]
  needs: [fuzz]
  transport: http
  rules:
    - at: request
      when: { method: "~/list$", headers/mcp-method: "~/list[a-zA-Z0-9._-]$" }
      set: { headers/mcp-method: "${method}" }
