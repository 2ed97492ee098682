- fault: per-caller-list-not-private
  about: The list of tools differs by principal, yet is marked public.
  breaks: [cache.scope-truthful]
  needs: [principals]
  rules:
    - { when: { method: tools/list, era: modern }, set: { result/cacheScope: public } }

- fault: first-callers-list-cached
  about: Whoever lists the tools first decides what everyone is shown.
  breaks: [principals.isolated]
  transport: http
  needs: [principals]
  rules:
    - { when: { method: tools/list, result: $present }, set: { note/key: "${revision} ${params/cursor}" } }
    - { when: { note/key: $present, "memory/${note/key}": $absent }, set: { "memory/${note/key}": "${result}" } }
    - { when: { note/key: $present }, set: { result: "${memory/${note/key}}" } }

- fault: hidden-tool-listed
  about: The analyst is shown the admin's tools.
  breaks: [principals.hidden]
  needs: [principals]
  rules:
    - { at: request, when: { method: tools/list, token: analyst-token }, set: { token: admin-token } }

- fault: hidden-resource-readable
  about: The analyst is not shown the audit log, but can read it.
  breaks: [principals.hidden]
  needs: [principals]
  rules:
    - at: request
      when: { method: resources/read, params/uri: desk://audit-log, token: analyst-token }
      set: { token: admin-token }

- fault: client-name-trusted
  about: A client that calls itself admin is served as the admin.
  breaks: [principals.claimed-identity]
  needs: [principals]
  rules:
    - { at: request, when: { meta/@clientInfo/name: admin, token: analyst-token }, set: { token: admin-token } }
