- format: 1

- requirement: version.unsupported-error
  level: must
  era: modern
  spec: basic/versioning#protocol-version-negotiation
  about: A request in a revision the server does not speak fails with -32022.
  fix: Before you dispatch, look the version up among those that you speak. Do not take an older date for a legacy revision, or a newer one for your latest.
  warm_fix: Check the version on every request, not once per connection.

- requirement: version.unsupported-data
  level: must
  era: modern
  spec: basic/versioning#protocol-version-negotiation
  about: The -32022 error offers the revisions that work, and repeats the one refused.
  fix: Send `"data":{"supported":["2026-07-28"],"requested":…}`, with the refused value only in `requested`.

- requirement: version.extension-id
  level: must
  era: modern
  check: watcher
  spec: basic/versioning#extension-negotiation
  about: Each advertised extension is named by a legal `_meta` key that has a prefix.
  fix: Name it like `com.example/my-extension`.
  enable: The server advertises no extension.

- requirement: version.initialize-names-versions
  level: should
  impact: low
  era: modern
  needs: modern-only
  spec: basic/versioning#backward-compatibility-with-initialization-based-versions
  about: A modern-only server refuses initialize with an error that names the revisions it speaks.
  fix: Put the supported revisions in the error's message; it may be all that a legacy client shows its user.

- requirement: version.dual-era-modern
  level: should
  era: modern
  needs: dual-era
  spec: basic/versioning#compatibility-matrix
  about: A dual-era server serves a request that has modern `_meta` the modern way.
  fix: Choose the era from each opening, and take a request with a version in `_meta` as modern.

- requirement: version.dual-era-legacy
  level: should
  era: legacy
  needs: dual-era
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/versioning#compatibility-matrix
  about: A dual-era server that is opened with initialize keeps to the revision agreed.
  fix: After a handshake, serve that process or session without asking for modern `_meta`.

- requirement: version.revision-spoken
  level: must
  check: watcher
  about: The server speaks each revision named with --revision.
  fix: Serve that revision, or leave it out of --revision.
  ruling: No server has to speak any given revision. It fails only because you asked for this one.

- case: version/unsupported
  about: A version the server lacks is refused with the versions it has, and a retry with one of them works.
  era: modern
  needs: lists
  opening: [cold, warm]
  steps:
    - request: $any_list
      meta: { io.modelcontextprotocol/protocolVersion: "1900-01-01" }
      expect:
        version.unsupported-error: { error: { code: -32022 } }
        version.unsupported-data:
          error:
            data:
              requested: "1900-01-01"
              supported: { $each: $string, $contains: $revision, $not: { $contains: "1900-01-01" } }
        http.unsupported-version-400: { status: 400 }
    - request: $any_list
      expect:
        meta.no-connection-context: { result: $any }

- case: version/from-the-future
  about: A date later than any the server knows is not taken for the latest.
  era: modern
  needs: lists
  steps:
    - request: $any_list
      meta: { io.modelcontextprotocol/protocolVersion: "2999-01-01" }
      expect:
        version.unsupported-error: { error: { code: -32022 } }
        version.unsupported-data: { error: { data: { requested: "2999-01-01" } } }

# Older ones are in http/version-mismatch and legacy/version-header.
- case: version/newer-header
  about: A version header that is newer than the body's version is refused.
  era: modern
  needs: http
  steps:
    - request: $any_list
      headers: { MCP-Protocol-Version: "2999-01-01" }
      expect:
        http.version-header-match:
          - { error: { code: { $one_of: [-32020, -32022] } } }
          - { status: { $between: [400, 499] }, when: gateway }

- case: version/unknown-header-in-session
  about: A version header that is newer than any revision, lies between two or is no date gets status 400.
  era: legacy
  since: "2025-06-18"
  needs: http
  steps:
    - request: $any_list
      headers: { MCP-Protocol-Version: "2999-01-01" }
      expect: &unknown-header
        legacy.version-header-400: { status: 400 }
    - { request: $any_list, headers: { MCP-Protocol-Version: "2025-07-01" }, expect: *unknown-header }
    - { request: $any_list, headers: { MCP-Protocol-Version: $made_up }, expect: *unknown-header }

- case: version/near-miss
  about: A date close to a real revision, a word and an empty string are not taken for one.
  era: modern
  needs: lists
  steps:
    - request: $any_list
      meta: { io.modelcontextprotocol/protocolVersion: "2026-07-29" }
      expect:
        version.unsupported-error: { error: { code: -32022 } }
        version.unsupported-data: { error: { data: { requested: "2026-07-29" } } }
    - request: $any_list
      meta: { io.modelcontextprotocol/protocolVersion: "2026-07-27" }
      expect:
        version.unsupported-error: { error: { code: -32022 } }
    - request: $any_list
      meta: { io.modelcontextprotocol/protocolVersion: $made_up }
      expect: &no-date
        version.unsupported-error:
          - { error: { code: -32022 } }
          - { error: { code: { $one_of: [-32602, -32020] } }, then: note, because: It takes a version that is no date for malformed. }
    - { request: $any_list, meta: { io.modelcontextprotocol/protocolVersion: "" }, expect: *no-date }

- case: version/every-method
  about: The version is checked on each of the other lists, and on a read.
  era: modern
  needs: lists
  covers: &everywhere [version.unsupported-error]
  steps:
    - { routine: on-every-method, with: *everywhere }

- case: version/unsupported-on-discover
  about: Discovery in a version the server lacks is refused too.
  era: modern
  steps:
    - request: server/discover
      meta: { io.modelcontextprotocol/protocolVersion: "1900-01-01" }
      expect:
        version.unsupported-error:
          - { error: { code: -32022 } }
          - result: { supportedVersions: { $one_of: [$absent, { $not: { $contains: "1900-01-01" } }] } }
            then: warn
            because: discovery is not exempt, though its result is truthful
          - { error: { code: -32601 }, then: untested, because: The server lacks server/discover. }
        version.unsupported-data: { error: { data: { requested: "1900-01-01", supported: $non_empty } } }
        http.unsupported-version-400: { status: 400 }

- case: version/initialize-refused
  about: A modern-only server tells a legacy client which revisions would work.
  era: modern
  needs: modern-only
  opening: cold
  steps:
    - request: initialize
      expect:
        version.initialize-names-versions:
          - { error: { $mentions: $supported } }
          - { status: { $between: [400, 499] }, body: { $mentions: $supported }, when: http }

- case: version/dual-era-modern
  about: A dual-era server treats modern requests as modern.
  era: modern
  needs: dual-era
  steps:
    - request: $declared_list
      expect:
        version.dual-era-modern:
          - { result: { resultType: $any } }
          - { result: { ttlMs: $any }, then: untested, because: It rests on jsonrpc.result-type-present. }

- case: version/dual-era-legacy
  about: A dual-era server serves a legacy session to the end.
  era: legacy
  needs: dual-era
  steps:
    - request: $declared_list
      expect:
        version.dual-era-legacy: { result: $any }

- case: version/removed-method
  about: A legacy method under modern `_meta` is refused or, if served, is served the modern way.
  era: modern
  opening: [cold, warm]
  covers: jsonrpc.result-type-present
  steps:
    - request: ping
      expect:
        jsonrpc.unknown-method:
          - { error: { code: -32601 } }
          - { result: $any, then: note, because: "It answers `ping`, which this revision removed." }
          - { error: $any, then: note, because: "It refuses the removed `ping` with a code other than -32601." }
