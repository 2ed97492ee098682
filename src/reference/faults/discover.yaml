- fault: discover-missing
  about: A modern-only server serves everything but server/discover.
  breaks: [discover.implemented]
  era: modern
  rules:
    - when: { method: server/discover, result: $present }
      set: { error: { code: -32601, message: No such method. } }
      remove: [result]
    - { when: { method: server/discover, error/code: -32601, status: $present }, set: { status: 404 } }

- fault: discover-wrong-shape
  about: Discovery names one protocolVersion, as a handshake would, and lists no revisions.
  breaks: [discover.result-shape]
  rules:
    - when: { method: server/discover }
      set: { result/protocolVersion: "2026-07-28" }
      remove: [result/supportedVersions]

- fault: discover-capability-mistyped
  about: Discovery gives a capability as true, not as an object.
  breaks: [discover.result-shape]
  rules:
    - { when: { method: server/discover }, set: { result/capabilities/completions: true } }

- fault: discover-lists-unserved-version
  about: Discovery lists 2026-07-28, but every list is refused in that revision.
  breaks: [discover.versions-truthful]
  also: [jsonrpc.reserved-code-meaning]
  rules:
    - when: { era: modern, method: ~/list$, result: $present }
      set:
        error:
          code: -32022
          message: Unsupported version.
          data: { requested: "2026-07-28", supported: ["2025-11-25"] }
      remove: [result]
