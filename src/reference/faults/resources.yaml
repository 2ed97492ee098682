- fault: resources-undeclared
  about: Resources are listed, but not declared.
  breaks: [resources.capability-declared]
  rules:
    - remove: [result/capabilities/resources]

- fault: resources-list-missing
  about: Resources are declared, but resources/list does not exist.
  breaks: [resources.list-answered]
  rules:
    - { at: request, when: { method: resources/list }, answer: { error: { code: -32601, message: Method not found } } }

- fault: resources-differ-by-connection
  about: Each connection sees a resource of its own.
  breaks: [resources.list-connection-independent]
  transport: http
  rules:
    - when: { method: resources/list, result/nextCursor: $absent }
      set: { result/resources/-: { uri: "desk://own-${connection}", name: extra } }

- fault: resources-unlocked-by-call
  about: A call of add unlocks a resource for that connection alone.
  breaks: [resources.list-no-side-effects]
  transport: http
  needs: [fixtures]
  rules:
    - { when: { method: tools/call, params/name: add }, set: { "memory/${connection}": true } }
    - when: { method: resources/list, result/nextCursor: $absent, "memory/${connection}": true }
      set: { result/resources/-: { uri: "desk://unlocked", name: extra } }

- fault: resources-null
  about: An empty list of resources is null.
  breaks: [resources.list-shape]
  rules:
    - { when: { method: resources/list }, set: { result/resources: null }, remove: [result/nextCursor] }

- fault: templates-list-missing
  about: Resources are declared, but resources/templates/list does not exist.
  breaks: [hazard.templates-not-served]
  rules:
    - { at: request, when: { method: resources/templates/list }, answer: { error: { code: -32601, message: Method not found } } }

- fault: template-unnamed
  about: Templates have no name.
  breaks: [resources.templates-shape]
  rules:
    - remove: [result/resourceTemplates/*/name]

- fault: template-unclosed
  about: A template lacks its closing brace.
  breaks: [resources.templates-shape]
  rules:
    - set: { result/resourceTemplates/name=incident/uriTemplate: "desk://incidents/{id" }

- fault: read-without-uri
  about: What is read has no uri.
  breaks: [resources.read-shape]
  rules:
    - remove: [result/contents/*/uri]

- fault: resource-uri-spaced
  about: A listed URI holds a space.
  breaks: [resources.uri-syntax]
  rules:
    - set: { result/resources/name=runbook/uri: "desk://run book" }

- fault: missing-resource-internal-error
  about: A resource that does not exist is reported as an internal error.
  breaks: [resources.not-found-code, legacy.resource-not-found]
  rules:
    - when: { method: resources/read, error/message: No such resource. }
      set: { error/code: -32603 }

- fault: missing-resource-empty
  about: A resource that does not exist has empty contents.
  breaks: [resources.not-found-not-empty]
  also: [hazard.modern-fields-in-legacy, legacy.resource-not-found]
  rules:
    - at: request
      when: { method: resources/read, params/uri: ~no-such }
      answer: { result: { contents: [], ttlMs: 0, cacheScope: private } }

- fault: uri-unchecked
  about: A string that is no URI is read as the runbook.
  breaks: [resources.validate-uri]
  rules:
    - at: request
      when: { method: resources/read, params/uri: { type: string, pattern: "^[^:]*$" } }
      set: { params/uri: "desk://runbook" }

- fault: blob-not-base64
  about: A blob holds its bytes as they are.
  breaks: [resources.binary-encoding]
  rules:
    - { when: { result/contents/0/blob: $present }, set: { result/contents/0/blob: "\x89PNG" } }

- fault: missing-resource-retired-code
  about: A modern read of a resource that does not exist gets -32002.
  breaks: [resources.not-found-code]
  rules:
    - { when: { method: resources/read, error/message: No such resource. }, set: { error/code: -32002 } }

- fault: missing-neighbour-empty
  about: A resource that does not exist has empty contents if its scheme is the server's own.
  breaks: [resources.not-found-not-empty]
  also: [hazard.modern-fields-in-legacy, legacy.resource-not-found]
  rules:
    - at: request
      when: { method: resources/read, params/uri: "~^(desk|test)://.*no-such" }
      answer: { result: { contents: [], ttlMs: 0, cacheScope: private } }

- fault: text-beside-blob
  about: A read returns an entry with both a text and a blob.
  breaks: [resources.read-shape]
  verdict: warn
  rules:
    - { when: { result/contents/0/text: $present }, set: { result/contents/0/blob: aGVsbG8= } }
