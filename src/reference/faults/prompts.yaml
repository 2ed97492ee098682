- fault: prompts-undeclared
  about: Prompts are listed, but not declared.
  breaks: [prompts.capability-declared]
  rules:
    - remove: [result/capabilities/prompts]

- fault: capability-not-implemented
  about: Prompts are declared, but prompts/list does not exist.
  breaks: [prompts.list-answered]
  rules:
    - { at: request, when: { method: prompts/list }, answer: { error: { code: -32601, message: Method not found } } }

- fault: prompts-differ-by-connection
  about: Each connection sees a prompt of its own.
  breaks: [prompts.list-connection-independent]
  transport: http
  rules:
    - when: { method: prompts/list, result/nextCursor: $absent }
      set: { result/prompts/-: { name: "own-${connection}" } }

- fault: prompts-unlocked-by-call
  about: A call of add unlocks a prompt for that connection alone.
  breaks: [prompts.list-no-side-effects]
  transport: http
  needs: [fixtures]
  rules:
    - { when: { method: tools/call, params/name: add }, set: { "memory/${connection}": true } }
    - when: { method: prompts/list, result/nextCursor: $absent, "memory/${connection}": true }
      set: { result/prompts/-: { name: "unlocked" } }

- fault: prompt-arguments-as-object
  about: A prompt's arguments are an object.
  breaks: [prompts.list-shape]
  rules:
    - set: { result/prompts/0/arguments: { service: { required: true } } }

- fault: prompt-system-role
  about: A prompt's messages have the role system.
  breaks: [prompts.get-shape]
  needs: [fixtures]
  rules:
    - set: { result/messages/*/role: system }

- fault: prompt-image-not-base64
  about: A prompt's image has a `data:` prefix.
  breaks: [prompts.image-encoding]
  needs: [fixtures]
  rules:
    - when: { result/messages/0/content/type: image }
      set: { result/messages/0/content/data: "data:image/png;base64,AAAA" }

- fault: prompt-audio-bad-media-type
  about: A prompt's audio has the media type wav.
  breaks: [prompts.audio-encoding]
  needs: [fixtures]
  rules:
    - { when: { result/messages/0/content/type: audio }, set: { result/messages/0/content/mimeType: wav } }

- fault: prompt-resource-untyped
  about: A resource in a prompt has no media type.
  breaks: [prompts.embedded-resource]
  needs: [fixtures]
  rules:
    - remove: [result/messages/*/content/resource/mimeType]

- fault: unknown-prompt-internal-error
  about: A prompt that does not exist is reported as an internal error.
  breaks: [prompts.unknown-name]
  rules:
    - { when: { method: prompts/get, error/message: No such prompt. }, set: { error/code: -32603 } }

- fault: prompt-argument-defaulted
  about: A prompt is filled in without its required argument.
  breaks: [prompts.missing-argument]
  needs: [fixtures]
  rules:
    - at: request
      when: { method: prompts/get, params/name: incident.triage, params/arguments/service: $absent }
      set: { params/arguments: { service: undefined } }
