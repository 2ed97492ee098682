- fault: cursor-never-ends
  about: The last page of tools has a cursor that leads to itself.
  breaks: [hazard.cursor-never-ends]
  rules:
    - { when: { method: tools/list, params/cursor: $present }, set: { result/nextCursor: "${params/cursor}" } }

- fault: cursor-counts-for-ever
  about: After the last prompt come empty pages without end, each with a new cursor.
  breaks: [hazard.cursor-never-ends]
  also: [hazard.modern-fields-in-legacy]
  rules:
    - at: request
      when: { method: prompts/list, params/cursor: ~^after- }
      answer: { result: { prompts: [], ttlMs: 0, cacheScope: private } }
    - { when: { method: prompts/list, result/nextCursor: $absent }, set: { result/nextCursor: "after-${nth}" } }

- fault: cursor-used-up
  about: A cursor of the resources works once.
  breaks: [pagination.stable-cursors]
  rules:
    - { when: { method: resources/list, result/nextCursor: $present }, set: { memory/fresh: true } }
    - at: request
      when: { method: resources/list, params/cursor: { type: string }, memory/fresh: false }
      set: { params/cursor: used }
    - { at: request, when: { method: resources/list, params/cursor: $present }, set: { memory/fresh: false } }

- fault: invalid-cursor-ignored
  about: An unknown cursor yields the first page.
  breaks: [pagination.invalid-cursor]
  rules:
    - { at: request, when: { params/cursor: ~no-such }, remove: [params/cursor] }
