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
