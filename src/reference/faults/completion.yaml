- fault: completions-undeclared
  about: Values are suggested, but completions are not declared.
  breaks: [completion.capability-declared]
  rules:
    - remove: [result/capabilities/completions]

- fault: completions-missing
  about: Completions are declared, but their method does not exist.
  breaks: [hazard.completions-not-served]
  rules:
    - { at: request, when: { method: completion/complete }, answer: { error: { code: -32601, message: Method not found } } }

- fault: completion-values-as-objects
  about: Suggestions are objects.
  breaks: [completion.result-shape]
  rules:
    - set: { result/completion/values: [{ label: payments }] }

- fault: completions-undeclared-empty
  about: Completions are not declared, yet asking gives an empty list and not an error.
  breaks: [completion.unsupported-code]
  rules:
    - remove: [result/capabilities/completions]
    - set: { result/completion: { values: [] } }

- fault: completes-unknown-prompt
  about: A prompt that does not exist gets an empty list of suggestions.
  breaks: [completion.unknown-prompt]
  rules:
    - at: request
      when: { method: completion/complete, params/ref/name: ~no-such }
      answer: { result: { completion: { values: [] } } }

- fault: completion-argument-assumed
  about: A completion without `argument` is reported as an internal error.
  breaks: [completion.missing-argument]
  rules:
    - { when: { method: completion/complete, params/argument: $absent }, set: { error/code: -32603 } }

- fault: completion-reference-unchecked
  about: Any type of reference is taken for a prompt.
  breaks: [completion.validate-input]
  rules:
    - at: request
      when: { method: completion/complete, params/ref/name: $present }
      set: { params/ref/type: ref/prompt }
