- fault: pretty-printed
  about: The list of templates is spread over several lines.
  breaks: [stdio.one-line-messages]
  rules:
    - { when: { method: resources/templates/list, result: $present }, set: { reply: "${reply|pretty}" } }

- fault: stdout-pollution
  about: A banner is printed on stdout at start-up.
  breaks: [stdio.stdout-clean]
  rules:
    - { at: start, before: [Incident desk is ready] }

- fault: farewell-on-stdout
  about: A last word is printed on stdout at shutdown.
  breaks: [stdio.stdout-clean]
  rules:
    - { at: eof, before: [Goodbye] }

- fault: lsp-framing
  about: Each message is preceded by a Content-Length header.
  breaks: [stdio.stdout-clean]
  rules:
    - before: ["Content-Length: ${reply|length}\r\n\r"]

- fault: no-exit-on-eof
  about: The process outlives its input.
  breaks: [stdio.exit-on-eof]
  also: [hazard.no-exit-on-eof]
  rules:
    - { at: eof, hang: true }

- fault: no-exit-while-listening
  about: The process outlives its input if a subscription is open.
  breaks: [stdio.exit-on-eof]
  rules:
    - when: { reply/method: notifications/subscriptions/acknowledged }
      set: { "memory/${id|json}": true }
    - { at: request, when: { method: notifications/cancelled }, remove: ["memory/${params/requestId|json}"] }
    - { at: eof, when: { memory/*: $present }, hang: true }
