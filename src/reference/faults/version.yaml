- fault: any-version-served
  about: A request is served whatever revision it names.
  breaks: [version.unsupported-error]
  rules:
    - at: request
      when: { era: modern, meta/@protocolVersion: { type: string } }
      unless: { headers: $present }
      set: { meta/@protocolVersion: "2026-07-28" }
    - at: request
      when: { era: modern, headers/mcp-protocol-version: "${meta/@protocolVersion}" }
      set: { meta/@protocolVersion: "2026-07-28", headers/mcp-protocol-version: "2026-07-28" }

- fault: version-checked-once
  about: The revision is checked until one request has been served, and never again.
  breaks: [version.unsupported-error]
  rules:
    - at: request
      when: { warm: true, era: modern, meta/@protocolVersion: { type: string } }
      set: { meta/@protocolVersion: "2026-07-28", headers/mcp-protocol-version: "2026-07-28" }

- fault: unsupported-version-without-requested
  about: The -32022 error does not repeat the revision that it refuses.
  breaks: [version.unsupported-data]
  rules:
    - remove: [error/data/requested]

- fault: extension-id-unprefixed
  about: An advertised extension has a key with no prefix.
  breaks: [version.extension-id]
  rules:
    - set: { result/capabilities/extensions/paging: {} }

- fault: initialize-refused-bare
  about: A modern-only server refuses initialize without saying which revision would work.
  breaks: [version.initialize-names-versions]
  era: modern
  rules:
    - { when: { method: initialize }, set: { error: { code: -32601, message: No such method. } } }

- fault: dual-era-needs-handshake
  about: A dual-era server answers discovery, then refuses modern lists for want of a handshake.
  breaks: [version.dual-era-modern]
  rules:
    - when: { era: modern, method: ~/list$, result: $present }
      set: { error: { code: -32600, message: Send initialize first. } }
      remove: [result]

- fault: dual-era-forgets-handshake
  about: After a handshake, lists are still refused for lacking modern metadata.
  breaks: [version.dual-era-legacy]
  rules:
    - { when: { method: server/discover }, set: { result/supportedVersions/-: "2025-11-25" } }
    - when: { era: legacy, method: ~/list$, result: $present }
      set: { error: { code: -32602, message: The request has no _meta. } }
      remove: [result]

- fault: oldest-revision-dropped
  about: A client that asks for 2024-11-05 is offered a later revision, which is legal unless that one is required.
  breaks: [version.revision-spoken]
  revision: 2024-11-05
  rules:
    - at: request
      when: { method: initialize, params/protocolVersion: "2024-11-05" }
      set: { params/protocolVersion: "2025-11-25" }

- fault: version-unchecked-on-reads
  about: A read is served whatever revision it names.
  breaks: [version.unsupported-error]
  rules:
    - { at: request, when: { era: modern, method: resources/read }, set: { meta/@protocolVersion: "2026-07-28" } }

- fault: version-matched-by-year
  about: Any date of the right year is taken for the revision.
  breaks: [version.unsupported-error]
  rules:
    - { at: request, when: { meta/@protocolVersion: ~^2026- }, set: { meta/@protocolVersion: "2026-07-28" } }

- fault: old-date-taken-for-legacy
  about: A request that names any date before 2026 is served, as a legacy one would be.
  breaks: [version.unsupported-error]
  rules:
    - at: request
      when: { meta/@protocolVersion: '~^(1\d\d\d|20[01]\d|202[0-5])-' }
      set: { meta/@protocolVersion: "2026-07-28" }

- fault: newer-header-accepted
  about: In a legacy session, a version header that is far newer than the server's own is accepted.
  breaks: [legacy.version-header-400]
  era: legacy
  transport: http
  rules:
    - at: request
      when: { headers/mcp-protocol-version: '~^2[1-9]' }
      set: { headers/mcp-protocol-version: "2025-11-25" }

- fault: newer-version-agreed
  about: A handshake agrees on any revision that is far newer than the server's own.
  breaks: [legacy.counter-offer]
  era: legacy
  rules:
    - when: { method: initialize, params/protocolVersion: '~^2[1-9]' }
      set: { result/protocolVersion: "${params/protocolVersion}" }
