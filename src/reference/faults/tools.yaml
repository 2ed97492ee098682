- fault: tools-undeclared
  about: Tools are listed, but not declared.
  breaks: [tools.capability-declared]
  rules:
    - remove: [result/capabilities/tools]

- fault: tools-list-missing
  about: Tools are declared, but tools/list does not exist.
  breaks: [tools.list-answered]
  rules:
    - { at: request, when: { method: tools/list }, answer: { error: { code: -32601, message: Method not found } } }

- fault: tools-differ-by-connection
  about: Each connection sees a tool of its own.
  breaks: [tools.list-connection-independent]
  transport: http
  rules:
    - when: { method: tools/list, result/nextCursor: $absent }
      set: { result/tools/-: { name: "own-${connection}", inputSchema: { type: object } } }

- fault: tools-unlocked-by-call
  about: A call of add unlocks a tool for that connection alone.
  breaks: [tools.list-no-side-effects]
  transport: http
  needs: [fixtures]
  rules:
    - { when: { method: tools/call, params/name: add }, set: { "memory/${connection}": true } }
    - when: { method: tools/list, result/nextCursor: $absent, "memory/${connection}": true }
      set: { result/tools/-: { name: "unlocked", inputSchema: { type: object } } }

- fault: tools-differ-by-process
  about: Each process lists a tool of its own.
  breaks: [tools.list-connection-independent]
  verdict: warn
  rules:
    - when: { method: tools/list, result/nextCursor: $absent }
      set: { result/tools/-: { name: "own-${random}", inputSchema: { type: object } } }

- fault: null-in-typed-field
  about: The last page of tools has a null cursor, and a resource a null description.
  breaks: [tools.list-shape, resources.list-shape]
  rules:
    - { when: { method: tools/list, result/nextCursor: $absent }, set: { result/nextCursor: null } }
    - set: { result/resources/0/description: null }

- fault: tools-shuffled
  about: Every second listing has the tools of its first page in reverse.
  breaks: [tools.list-order]
  rules:
    - { when: { method: tools/list, params/cursor: $absent, count: { multipleOf: 2 } }, reverse: [result/tools] }

- fault: input-schema-untyped
  about: A tool's inputSchema is an empty object.
  breaks: [tools.input-schema-object]
  rules:
    - set: { result/tools/name=echo/inputSchema: {} }

- fault: input-schema-null
  about: A tool's inputSchema is null.
  breaks: [tools.input-schema-object]
  rules:
    - set: { result/tools/name=echo/inputSchema: null }

- fault: tool-name-long
  about: A tool's name has 129 characters.
  breaks: [tools.name-length]
  rules:
    - set:
        result/tools/name=echo/name: eeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee

- fault: tool-name-spaced
  about: A tool's name holds a space.
  breaks: [tools.name-characters]
  rules:
    - set: { result/tools/name=echo/name: echo text }

- fault: tool-name-repeated
  about: The last page lists a second tool named echo.
  breaks: [tools.name-unique]
  rules:
    - when: { method: tools/list, result/nextCursor: $absent }
      set: { result/tools/-: { name: echo, inputSchema: { type: object } } }

- fault: tool-name-any-case
  about: Tools are looked up in lower case.
  breaks: [tools.name-case-sensitive]
  needs: [fixtures]
  rules:
    - { at: request, when: { method: tools/call, params/name: { type: string } }, set: { params/name: "${params/name|lower}" } }

- fault: header-annotation-spaced
  about: An x-mcp-header holds a space.
  breaks: [tools.header-name-token]
  transport: http
  rules:
    - set: { result/tools/name=test_mirrored_headers/inputSchema/properties/urgent/x-mcp-header: Is Urgent }

- fault: header-annotation-repeated
  about: Two parameters are mirrored into Region and REGION.
  breaks: [tools.header-name-unique]
  transport: http
  rules:
    - set: { result/tools/name=test_mirrored_headers/inputSchema/properties/urgent/x-mcp-header: REGION }

- fault: header-annotation-on-number
  about: A parameter of type number is mirrored.
  breaks: [tools.header-primitive]
  transport: http
  rules:
    - set: { result/tools/name=test_mirrored_headers/inputSchema/properties/priority/type: number }

- fault: header-annotation-on-int64
  about: A mirrored integer may have 64 bits.
  breaks: [tools.header-safe-integer]
  transport: http
  rules:
    - set: { result/tools/name=test_mirrored_headers/inputSchema/properties/priority/maximum: 9223372036854775807 }

- fault: header-annotation-in-array
  about: The items of an array are mirrored.
  breaks: [tools.header-reachable]
  transport: http
  rules:
    - set:
        result/tools/name=test_mirrored_headers/inputSchema/properties/tags: { type: array, items: { type: string, x-mcp-header: Tag } }

- fault: header-annotation-on-secret
  about: An API key is mirrored.
  breaks: [tools.header-not-sensitive]
  rules:
    - set: { result/tools/name=test_mirrored_headers/inputSchema/properties/api_key: { type: string, x-mcp-header: Key } }

- fault: tool-content-as-string
  about: A tool's content is a bare string.
  breaks: [tools.result-shape]
  needs: [fixtures]
  rules:
    - { when: { method: tools/call, params/name: echo }, set: { result/content: hello } }

- fault: tool-image-as-data-url
  about: A tool's image has a `data:` prefix.
  breaks: [tools.result-shape]
  needs: [fixtures]
  rules:
    - set: { result/content/type=image/data: "data:image/png;base64,AAAA" }

- fault: structured-array-on-legacy
  about: In a legacy session, structuredContent is a bare array.
  breaks: [tools.result-shape]
  needs: [fixtures]
  rules:
    - when: { era: legacy, result/structuredContent/incidents: $present }
      set: { result/structuredContent: "${result/structuredContent/incidents}" }

- fault: output-schema-without-structured
  about: Tools that have an outputSchema return only text.
  breaks: [tools.structured-conforms]
  needs: [fixtures]
  rules:
    - remove: [result/structuredContent]

- fault: structured-breaks-schema
  about: The sum is a string, where the outputSchema has a number.
  breaks: [tools.structured-conforms]
  needs: [fixtures]
  rules:
    - { when: { params/name: add }, set: { result/structuredContent/sum: "three" } }

- fault: structured-breaks-loose-pattern
  about: A label breaks a pattern that JavaScript reads only without the `u` flag.
  breaks: [tools.structured-conforms]
  needs: [fixtures]
  rules:
    - set: { result/tools/name=add/outputSchema/properties/label: { pattern: '^[\w-.]+$' } }
    - { when: { params/name: add }, set: { result/structuredContent/label: two words } }

- fault: structured-without-text
  about: Structured output has no copy as text.
  breaks: [tools.structured-text-copy]
  needs: [fixtures]
  rules:
    - { when: { result/structuredContent: $present }, set: { result/content: [] } }

- fault: embeds-without-resources
  about: A tool embeds a resource, and resources are neither declared nor served.
  breaks: [tools.embedded-needs-resources]
  needs: [fixtures]
  rules:
    - remove: [result/capabilities/resources]
    - { at: request, when: { method: ~^resources/ }, answer: { error: { code: -32601, message: Method not found } } }

- fault: tool-failure-as-error
  about: A tool's failure is sent as a JSON-RPC error.
  breaks: [tools.execution-error-in-result]
  needs: [fixtures]
  rules:
    - when: { params/name: test_error_handling, result/isError: true }
      set: { error: { code: -32603, message: The tool failed. } }
      remove: [result]

- fault: unknown-tool-as-result
  about: A tool that does not exist gets an isError result.
  breaks: [tools.unknown-tool-error]
  rules:
    - at: request
      when: { method: tools/call, params/name: ~no-such }
      answer: { result: { content: [{ type: text, text: No such tool. }], isError: true } }

- fault: tool-arguments-unchecked
  about: The tool echo runs without its required argument.
  breaks: [tools.validate-input]
  needs: [fixtures]
  rules:
    - at: request
      when: { method: tools/call, params/name: echo, params/arguments/text: $absent }
      set: { params/arguments: { text: undefined } }

- fault: tool-argument-types-unchecked
  about: The tool echo takes an object for its text.
  breaks: [tools.validate-input]
  needs: [fixtures]
  rules:
    - at: request
      when: { method: tools/call, params/name: echo, params/arguments/text: { type: object } }
      set: { params/arguments/text: "[object Object]" }

- fault: tool-runs-in-any-version
  about: The version is checked on every method but tools/call.
  breaks: [version.unsupported-error]
  needs: [fixtures]
  rules:
    - at: request
      when: { method: tools/call, era: modern, meta/@protocolVersion: { type: string } }
      set: { meta/@protocolVersion: "2026-07-28", headers/mcp-protocol-version: "2026-07-28" }

- fault: tool-runs-under-any-header
  about: Mcp-Name and Mcp-Method are not checked on a call of add.
  breaks: [http.name-header-match, http.method-header-match]
  transport: http
  needs: [fixtures]
  rules:
    - at: request
      when: { method: tools/call, params/name: add, era: modern }
      set: { headers/mcp-name: add, headers/mcp-method: tools/call }

- fault: large-reply-kills-server
  about: The process ends when a tool's content passes a cap of 200 characters.
  breaks: [robustness.survives]
  needs: [fixtures]
  rules:
    - { when: { method: tools/call, result/content: '~.{200}' }, exit: 1 }

- fault: concurrent-replies-lost
  about: Of calls of add that overlap, only the last is answered.
  breaks: [jsonrpc.one-response]
  needs: [fixtures]
  rules:
    - { at: request, when: { params/name: add }, set: { memory/last: "${id}" }, delay: 20 }
    - { when: { params/name: add }, unless: { memory/last: "${id}" }, drop: true }

- fault: param-header-unchecked
  about: An Mcp-Param header may contradict its argument.
  breaks: [http.param-header-match]
  also: [http.param-header-invalid-characters]
  transport: http
  needs: [fixtures]
  rules:
    - at: request
      when: { params/name: test_mirrored_headers, headers/mcp-param-region: $present }
      set: { headers/mcp-param-region: "${params/arguments/region|header}" }

- fault: param-header-optional
  about: An Mcp-Param header may be left out.
  breaks: [http.param-header-required]
  transport: http
  needs: [fixtures]
  rules:
    - at: request
      when: { params/name: test_mirrored_headers, params/arguments/region: { type: string }, headers/mcp-param-region: $absent }
      set: { headers/mcp-param-region: "${params/arguments/region|header}" }

- fault: param-header-always-demanded
  about: A header is demanded for a required argument that is absent.
  breaks: [http.param-header-not-expected]
  transport: http
  needs: [fixtures]
  rules:
    - at: request
      when: { params/name: test_mirrored_headers, era: modern, headers/mcp-param-region: $absent }
      answer: { error: { code: -32020, message: Mcp-Param-Region is missing. } }

- fault: param-header-any-bytes
  about: An Mcp-Param header may hold raw bytes above 0x7F.
  breaks: [http.param-header-invalid-characters]
  verdict: warn
  transport: http
  needs: [fixtures]
  rules:
    - at: request
      when: { params/name: test_mirrored_headers, params/arguments/region: '~[^\x00-\x7F]' }
      set: { headers/mcp-param-region: "${params/arguments/region|header}" }

- fault: param-header-compared-as-text
  about: A mirrored integer must be spelt as in the body.
  breaks: [http.param-header-numeric]
  transport: http
  needs: [fixtures]
  rules:
    - at: request
      when: { params/name: test_mirrored_headers, headers/mcp-param-priority: '~\.' }
      set: { headers/mcp-param-priority: another }
