- fault: first-page-only
  about: It ignores the cursor.
  breaks: [client.paging.follows-pages]
  era: modern
  rules:
    - { remove: [result/nextCursor] }

- fault: cursor-trimmed
  about: It trims the cursor.
  breaks: [client.paging.cursor-opaque]
  era: modern
  rules:
    - { at: request, replace: { '"cursor":" ': '"cursor":"' } }

- fault: empty-cursor-ends-list
  about: It takes an empty cursor for the end.
  breaks: [client.paging.empty-cursor]
  era: modern
  rules:
    - { when: { result/nextCursor: "" }, remove: [result/nextCursor] }

- fault: empty-page-ends-list
  about: It takes an empty page for the end.
  breaks: [client.paging.no-fixed-size]
  era: modern
  rules:
    - { when: { result/tools: { maxItems: 0 } }, remove: [result/nextCursor] }

- fault: pages-past-the-end
  about: It asks for one more page after the last.
  breaks: [client.paging.stops-at-end]
  era: modern
  rules:
    - { when: { method: tools/list, result/nextCursor: $absent }, set: { result/nextCursor: more } }

- fault: pages-for-ever
  about: It follows a cursor that does not advance.
  breaks: [client.paging.bounded]
  era: modern
  switches: [no-limits]

- fault: cursor-kept-across-sessions
  about: It goes on from its cursor in a new session.
  breaks: [client.paging.cursor-not-kept]
  era: legacy
  transport: http
  rules:
    - { when: { status: 404, params/cursor: $present }, set: { memory/cursor: "${params/cursor}" } }
    - { at: request, when: { method: tools/list, memory/cursor: $present }, set: { params/cursor: "${memory/cursor}" } }

- fault: caches-by-method
  about: It caches reads by their method alone.
  breaks: [client.cache.key-exact]
  era: modern
  rules:
    - { when: { method: resources/read, result/ttlMs: { minimum: 1 } }, set: { memory/read: "${result}" } }
    - { at: request, when: { method: resources/read, memory/read: $present }, answer: { result: "${memory/read}" } }

- fault: caches-after-input
  about: It caches a read that needed input.
  breaks: [client.cache.no-round-trip-results]
  era: modern
  rules:
    - { when: { method: resources/read, result/ttlMs: { minimum: 1 } }, set: { "memory/reads/${params/uri}": "${result}" } }
    - { at: request, when: { "memory/reads/${params/uri}": $present }, answer: { result: "${memory/reads/${params/uri}}" } }

- fault: caches-calls
  about: It caches a call whose result has a lifetime.
  breaks: [client.cache.no-interim-results]
  era: modern
  rules:
    - { when: { method: tools/call, result/ttlMs: { minimum: 1 } }, set: { "memory/calls/${params/name}": "${result}" } }
    - { at: request, when: { "memory/calls/${params/name}": $present }, answer: { result: "${memory/calls/${params/name}}" } }

- fault: lists-again
  about: It lists the tools once more when it has called them, which is no fault.
  switches: [lists-again]

- fault: caches-tools-for-any-token
  about: It keeps the list of tools for its lifetime, whatever token it was fetched with.
  breaks: [client.cache.private-not-shared]
  era: modern
  transport: http
  switches: [lists-again]
  rules:
    - { when: { method: tools/list, params/cursor: $absent, result/ttlMs: { minimum: 1 } }, set: { memory/tools: "${result}" } }
    - { at: request, when: { method: tools/list, params/cursor: $absent, memory/tools: $present }, answer: { result: "${memory/tools}" } }

- fault: refuses-negative-ttl
  about: It refuses a negative lifetime.
  breaks: [client.cache.bad-ttl-is-zero]
  era: modern
  rules:
    - { when: { result/ttlMs: { maximum: -1 } }, exit: 1 }

- fault: filter-is-list
  about: Its filter is a list.
  breaks: [client.listen.filter-shape]
  era: modern
  rules:
    - { at: request, when: { method: subscriptions/listen }, set: { params/notifications: [toolsListChanged] } }

- fault: needs-whole-filter
  about: It gives up when it is granted less than it asked for.
  breaks: [client.listen.checks-acknowledgement]
  era: modern
  rules:
    - { when: { reply/params/notifications: { maxProperties: 0 } }, exit: 1 }

- fault: exits-with-subscription
  about: It gives up when a subscription ends.
  breaks: [client.listen.end-accepted]
  era: modern
  rules:
    - { when: { method: subscriptions/listen, result: $present }, exit: 1 }

- fault: listens-in-a-loop
  about: It listens again at once, for ever.
  breaks: [client.listen.no-reconnect-storm]
  era: modern
  switches: [no-limits]
