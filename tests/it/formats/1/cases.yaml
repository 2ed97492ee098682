- format: 1

- requirement: sample.holds
  about: Every answer is as written here.
  level: must
  era: both
  since: 2025-03-26
  until: 2026-07-28
  needs: tools
  fix: Answer as before.
  spec: https://example.com/modern
  legacy_spec: basic/lifecycle
  enable: Allow the tool add.
  ruling: It is a sample.

- { requirement: sample.warns, level: should, about: An outcome may warn. }
- { requirement: sample.notes, level: hazard, about: An outcome may leave a note. }

- case: sample/patterns
  about: Variables, captures and patterns.
  era: modern
  since: 2026-07-28
  until: 2026-07-28
  needs: [tool add, prompt incident.postmortem, "resource desk://audit-log", not gateway]
  opening: [cold, warm]
  covers: robustness.survives
  steps:
    - request: tools/call
      id: mine
      params: { name: add, arguments: { a: 1, b: 2 } }
      meta: { com.example/price: $$5 }
      split: 10
      capture: { sum: /result/structuredContent/sum }
      expect:
        sample.holds:
          id: mine
          error: $absent
          result:
            resultType: { $all_of: [$any, $string, $non_empty, { $not: $empty }, { $matches: ^comp }] }
            content: { $all_of: [$array], $contains: { type: text }, $each: $object, $mentions: text }
            structuredContent: { $exactly: { sum: 3 } }
            isError: { $one_of: [$absent, $boolean] }
    - request: tools/call
      params: { name: add, arguments: { a: $sum, b: 1 } }
      meta: { com.example/note: "é ${revision} ${made_up_uri}" }
      split: inside-character
      expect:
        sample.holds:
          result: { structuredContent: { sum: { $all_of: [$integer, $number], $between: [4, 4] } } }
    - request: server/discover
      expect:
        sample.holds: { result: { supportedVersions: $supported } }
    - request: $declared_list
      expect:
        sample.notes: { result: $any, then: note, because: It was served. }
        sample.warns:
          - { result: $any, when: [legacy-only, modern-only, any-origin], then: fail }
          - { result: $any, when: not modern, then: skip }
          - { error: $any, when: [stdio, sessions, lists, dual-era, principals], then: untested }
          - { error: $any, when: [resources, resources.subscribe, prompts, tools.listChanged], then: pass }
          - { error: $any, when: [completions, logging, tasks] }
          - { result: $any, then: warn, because: As it was told to. }

- case: sample/overlap
  era: modern
  steps:
    - { request: tools/call, params: { name: slow_compute, arguments: { seconds: 5 } }, label: slow }
    - { request: tools/call, params: { name: test_tool_with_progress }, meta: { progressToken: p }, label: busy }
    - cancel: slow
    - await: busy
      expect:
        sample.holds: { notification: { method: notifications/progress } }

- case: sample/junk
  era: modern
  spoils: true
  steps:
    - notify: $made_up
      expect:
        sample.holds: { silence: true }
    - request: $any_list
      envelope: { jsonrpc: $absent }
      expect:
        sample.holds: { error: { code: -32600 } }
    - raw: { $latin1: "ÿ" }
      expect:
        sample.holds: { error: { code: -32700 } }
    - raw: '{"jsonrpc":"2.0","id":${id},"method":"tools/list","params":{"_meta":${meta}}}'
      headers: { Mcp-Method: tools/list, MCP-Protocol-Version: $revision }
      expect:
        sample.holds: { result: $object }

- case: sample/http
  era: modern
  needs: [http, loopback]
  steps:
    - request: tools/call
      params: { name: add, arguments: { a: 1, b: 2 } }
      headers: { Mcp-Name: { $base64: add }, X-Region: $absent }
      expect:
        sample.holds: { status: 200, headers: { content-type: $string }, body: $non_empty }
    - http: GET
      path: /nowhere
      expect:
        sample.holds: { status: 404 }

- case: sample/principal
  era: legacy
  needs: principals
  steps:
    - as: analyst
    - request: resources/read
      params: { uri: "desk://audit-log" }
      expect:
        sample.holds: { error: $object }
    - close: stdin
