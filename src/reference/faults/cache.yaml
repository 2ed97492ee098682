- fault: cache-hints-missing
  about: Lists and reads carry no cache hints.
  breaks: [cache.hints-present]
  rules:
    - { unless: { method: server/discover }, remove: [result/ttlMs, result/cacheScope] }

- fault: cache-hints-first-page-only
  about: Only the first page of a list has a ttlMs.
  breaks: [cache.hints-present]
  rules:
    - { when: { params/cursor: $present }, remove: [result/ttlMs] }

- fault: ttl-negative
  about: The list of tools has a ttlMs of -1.
  breaks: [cache.ttl-valid]
  rules:
    - { when: { method: tools/list, era: modern }, set: { result/ttlMs: -1 } }

- fault: cache-scope-empty-string
  about: The list of tools has an empty cacheScope.
  breaks: [cache.scope-valid]
  rules:
    - { when: { method: tools/list, era: modern }, set: { result/cacheScope: "" } }

- fault: cache-scope-varies-by-page
  about: The first page of templates is public and the next is private.
  breaks: [cache.scope-same-across-pages]
  rules:
    - when: { method: resources/templates/list, era: modern, params/cursor: $present }
      set: { result/cacheScope: private }

- fault: cache-hints-on-interim
  about: A result that asks for input carries cache hints.
  breaks: [cache.no-hints-on-interim]
  needs: [fixtures]
  rules:
    - { when: { result/resultType: input_required }, set: { result/ttlMs: 1000, result/cacheScope: private } }
