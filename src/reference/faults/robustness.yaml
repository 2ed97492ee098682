- fault: dies-on-unknown-method
  about: An unknown method ends the process.
  breaks: [robustness.survives]
  rules:
    - { when: { error/code: -32601 }, stderr: "panic: no handler for ${method}", exit: 101 }

- fault: hangs-on-unknown-method
  about: After an unknown method, nothing is answered again.
  breaks: [robustness.survives]
  rules:
    - { when: { error/code: -32601 }, hang: true }

- fault: deep-input-dropped
  about: A request that is nested too deep for the parser gets no answer.
  breaks: [hazard.extreme-input]
  rules:
    - { at: request, when: { depth: { minimum: 100 } }, drop: true }

- fault: legacy-no-exit-on-eof
  about: A legacy server outlives the end of its input.
  breaks: [hazard.no-exit-on-eof]
  era: legacy
  rules:
    - { at: eof, hang: true }

- fault: bare-notification-crash
  about: A modern-only server dies on a notification that has no parameters.
  breaks: [robustness.survives]
  era: modern
  rules:
    - { at: request, when: { method: ~^notifications/, params: $absent }, exit: 2 }
