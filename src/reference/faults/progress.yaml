- fault: progress-token-as-text
  about: An integer token comes back as a string.
  breaks: [progress.known-token]
  rules:
    - when: { reply/method: notifications/progress }
      set: { reply/params/progressToken: "${meta/progressToken|text}" }

- fault: progress-unasked
  about: A read without a token reports progress under its id.
  breaks: [progress.known-token]
  rules:
    - { at: request, when: { method: resources/read, meta/progressToken: $absent }, set: { meta/progressToken: "${id}" } }

- fault: progress-stands-still
  about: Every report has the same figure.
  breaks: [progress.increasing]
  rules:
    - { when: { reply/method: notifications/progress }, set: { reply/params/progress: 1 } }

- fault: progress-after-answer
  about: A last report follows a call's answer by a moment.
  breaks: [progress.stops]
  needs: [fixtures]
  rules:
    - when: { params/name: test_tool_with_progress, meta/progressToken: $present, result: $present }
      after: [{ method: notifications/progress, params: { progressToken: "${meta/progressToken}", progress: 101 } }]
      wait: 50

- fault: progress-total-null
  about: An unknown total is sent as null.
  breaks: [progress.shape]
  rules:
    - { when: { reply/method: notifications/progress }, set: { reply/params/total: null } }

- fault: falsy-token-replaced
  about: Progress for the token 0 or the empty string is reported under a token of the server's own.
  breaks: [progress.known-token]
  rules:
    - when: { reply/method: notifications/progress, reply/params/progressToken: [0, ""] }
      set: { reply/params/progressToken: default }
