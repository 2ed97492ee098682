- fault: per-caller-list-not-private
  about: The list of tools differs by principal, yet is marked public.
  breaks: [cache.scope-truthful]
  needs: [principals]
  rules:
    - { when: { method: tools/list, era: modern }, set: { result/cacheScope: public } }

- fault: per-caller-page-not-private
  about: Only the later pages of the list of tools are marked public, and they differ by principal.
  breaks: [cache.scope-truthful]
  needs: [principals]
  rules:
    - when: { method: tools/list, era: modern, params/cursor: $present }
      set: { result/cacheScope: public, result/tools/0/description: "For ${token}." }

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

- fault: client-name-trusted-at-handshake
  about: A legacy client that calls itself admin in initialize is served as the admin.
  breaks: [principals.claimed-identity]
  era: legacy
  needs: [principals]
  rules:
    - { at: request, when: { params/clientInfo/name: admin }, set: { memory/is-admin: true } }
    - { at: request, when: { memory/is-admin: true }, set: { token: admin-token } }

- fault: per-caller-read-not-private
  about: The resource that names the caller is marked public.
  breaks: [cache.scope-truthful]
  needs: [principals]
  rules:
    - { when: { params/uri: desk://me, era: modern }, set: { result/cacheScope: public } }

- fault: per-caller-discovery-not-private
  about: The instructions differ by principal, yet discovery is marked public.
  breaks: [cache.scope-truthful]
  needs: [principals]
  rules:
    - { when: { method: server/discover }, set: { result/cacheScope: public } }
    - { when: { method: server/discover, token: admin-token }, set: { result/instructions: You may close incidents. } }

- fault: first-callers-read-cached
  about: The resource that names the caller keeps naming whoever read it first.
  breaks: [principals.isolated]
  transport: http
  needs: [principals]
  rules:
    - { at: request, when: { params/uri: desk://me, memory/token: $absent }, set: { memory/token: "${token}" } }
    - { at: request, when: { params/uri: desk://me }, set: { token: "${memory/token}" } }

- fault: caller-remembered-by-connection
  about: The first token on a connection decides whose lists it carries.
  breaks: [principals.isolated]
  transport: http
  needs: [principals]
  rules:
    - { at: request, when: { "memory/on-${connection}": $absent }, set: { "memory/on-${connection}": "${token}" } }
    - { at: request, when: { method: ~/list$ }, set: { token: "${memory/on-${connection}}" } }

- fault: hidden-tool-callable
  about: The analyst is not shown the tool that closes incidents, but can call it.
  breaks: [principals.hidden]
  needs: [principals, fixtures]
  rules:
    - { at: request, when: { params/name: incident.close, token: analyst-token }, set: { token: admin-token } }

- fault: unlisted-tool-callable
  about: A tool is left out of the analyst's list, and that is all that protects it.
  breaks: [tools.access-control]
  verdict: warn
  needs: [principals, fixtures]
  rules:
    - { when: { method: tools/list, token: analyst-token }, remove: [result/tools/name=echo] }

- fault: unlisted-resource-readable
  about: The runbook is left out of the analyst's list, and that is all that protects it.
  breaks: [resources.access-control]
  needs: [principals]
  rules:
    - { when: { method: resources/list, token: analyst-token }, remove: [result/resources/name=runbook] }

- fault: cache-consulted-before-rights
  about: The analyst is refused the runbook only until the admin's read has put it in a cache.
  breaks: [cache.access-control]
  also: [resources.access-control]
  transport: http
  needs: [principals]
  rules:
    - { at: request, when: { params/uri: desk://runbook, token: admin-token }, set: { memory/cached: true } }
    - at: request
      when: { params/uri: desk://runbook, token: analyst-token, memory/cached: $absent }
      answer: { error: { code: -32602, message: No such resource. } }
    - { when: { params/uri: desk://runbook, era: modern }, set: { result/cacheScope: private } }

- fault: hidden-resource-suggested
  about: The analyst is offered the audit log as the value of a template.
  breaks: [completion.no-disclosure]
  needs: [principals]
  rules:
    - { when: { method: resources/templates/list }, set: { result/resourceTemplates/name=data/uriTemplate: "desk://{page}" } }
    - { when: { params/ref/uri: "desk://{page}" }, set: { result/completion: { values: [runbook, audit-log] } } }

- fault: hidden-prompt-completed
  about: The analyst gets suggestions for the arguments of a prompt that it may not see.
  breaks: [completion.no-disclosure]
  needs: [principals]
  rules:
    - { when: { method: prompts/list }, set: { result/prompts/name=incident.postmortem/arguments: [{ name: outage }] } }
    - at: request
      when: { params/ref/name: incident.postmortem }
      answer: { result: { completion: { values: [INC-0] } } }
