# The stdio transport.
- format: 1

- requirement: client.stdio.reads-by-line
  level: must
  needs: stdio
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio#receiving-messages
  about: Messages are recovered by line however the bytes were split on arrival.
  fix: Collect bytes up to a newline, and only then decode and parse them.

- requirement: client.stdio.large-lines
  level: hazard
  needs: stdio
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio#receiving-messages
  about: A long line is either read whole or refused with an error, without a hang.
  fix: Raise the reader's limit on a line, or fail the pending requests when a line is past it.

- requirement: client.stdio.stderr-not-failure
  level: should
  since: 2025-11-25
  needs: stdio
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio
  about: Output on the server's error stream is not taken as a sign of failure.
  fix: Show or drop what the server logs, and judge it by its answers and its exit.

- requirement: client.stdio.stderr-drained
  level: hazard
  needs: stdio
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio
  about: A server that logs heavily is not blocked by an error pipe that nobody reads.
  fix: Keep reading the server's standard error, or let it inherit yours.

- requirement: client.stdio.waits-for-exit
  level: should
  needs: stdio
  check: advisory
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio#shutdown
  about: The client gives the server time to exit before killing it.
  fix: Wait a moment between closing the input and the first signal.

- requirement: client.stdio.ends-stuck-server
  level: should
  needs: stdio
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio#shutdown
  about: The client kills a server that does not exit.
  fix: If the server has not exited soon after its input was closed, send SIGTERM and then SIGKILL.

- requirement: client.stdio.restarts-server
  level: should
  era: modern
  needs: stdio
  check: advisory
  spec: basic/transports/stdio#unexpected-termination
  about: A server that dies unexpectedly is launched again.
  fix: Start the server again for the next request.

- requirement: client.stdio.exit-unblocks
  level: hazard
  needs: stdio
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio#unexpected-termination
  about: Pending requests end promptly when the server's output closes.
  fix: Fail all pending requests when the server's output ends.
  enable: It needs a client that calls a tool, and exits by itself.

- requirement: client.stdio.junk-skipped
  level: hazard
  needs: stdio
  spec: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio
  about: A line that is not JSON, such as a banner, does not end the session.
  fix: Log a line that you cannot parse, and read the next.
  ruling: The server breaks a rule here, but many real servers do.

- scenario: stdio/split-writes
  about: The mock writes each page of tools in pieces, one of which ends inside a character of the cursor.
  needs: stdio
  together: legal
  mock:
    rules:
      - { when: { params/cursor: größe }, set: { result/tools: [{ name: after_split, inputSchema: { type: object } }], result/nextCursor: page-2 } }
      - { when: { result/nextCursor: page-2 }, unless: { params/cursor: größe }, set: { result/nextCursor: größe } }
      - { when: { method: tools/list }, split: true }
  expect:
    client.stdio.reads-by-line:
      - { after: { method: tools/list, result: $present }, goes_on: true }
      - after: { result/nextCursor: größe }
        never: { params/cursor: $present, issued: false }
        provided: { params/cursor: größe }
        says: the character that was cut in two came back damaged

- scenario: stdio/joined-writes
  about: The mock writes a notification and an answer in one write.
  needs: stdio
  together: legal
  mock:
    rules:
      - when: { params/name: add_numbers, result: $present }
        replace: { '\A': "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/com.example/joined\"}\n" }
  expect:
    client.stdio.reads-by-line: { after: { reply/method: notifications/com.example/joined }, goes_on: true }

- scenario: stdio/long-line
  about: The mock answers a call with a line of 300 kB.
  needs: stdio
  together: broken
  mock:
    tools: [{ name: long_answer }]
    rules:
      - { when: { params/name: long_answer }, replace: { 'Done\.': "@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@" } }
      - &tenfold { when: { params/name: long_answer }, replace: { '@{30}': "$0$0$0$0$0$0$0$0$0$0" } }
      - *tenfold
      - *tenfold
      - *tenfold
  expect:
    client.stdio.large-lines: &not-stuck
      given: { event: end }
      after: { params/name: long_answer, result: $present }
      sends: [{ event: end }, { method: tools/call }]
      says: the client went on waiting for an answer

- scenario: stdio/alarming-log
  about: The mock writes an alarming line to its standard error with each page of tools.
  needs: stdio
  together: legal
  mock:
    rules: [{ when: { method: tools/list, result: $present }, stderr: "Error: this is only a test" }]
  expect:
    client.stdio.stderr-not-failure: { after: &listed { method: tools/list, result: $present }, goes_on: true }

- scenario: stdio/long-log
  about: The mock writes 400 kB to its standard error ahead of the first page of tools.
  needs: stdio
  together: legal
  mock:
    rules:
      - when: &first-page { method: tools/list, result: $present, count: 1 }
        set:
          note/a: "only a test, only a test, only a test, only a tes\n"
          note/b: "${note/a}${note/a}${note/a}${note/a}${note/a}${note/a}${note/a}${note/a}${note/a}${note/a}"
          note/c: "${note/b}${note/b}${note/b}${note/b}${note/b}${note/b}${note/b}${note/b}${note/b}${note/b}"
          note/d: "${note/c}${note/c}${note/c}${note/c}${note/c}${note/c}${note/c}${note/c}${note/c}${note/c}"
        stderr: "${note/d}${note/d}${note/d}${note/d}${note/d}${note/d}${note/d}${note/d}"
        remove: [note/b, note/c]
  expect:
    client.stdio.stderr-drained: { after: { method: tools/list }, goes_on: true }

- scenario: stdio/junk-line
  about: The mock writes a line that is not JSON ahead of the first page of tools.
  needs: stdio
  together: broken
  mock:
    rules: [{ when: *first-page, before: [Listening on stdio] }]
  expect:
    client.stdio.junk-skipped: { after: { reply: Listening on stdio }, goes_on: true }

- scenario: stdio/stays-after-input-ends
  about: The mock does not exit when its input is closed.
  needs: stdio
  given: { event: close-input }
  mock:
    rules:
      - { when: { method: tools/list }, set: { memory/has_worked: true } }
      - { at: eof, when: { memory/has_worked: true }, hang: true }
  expect:
    client.stdio.ends-stuck-server:
      given: { event: end }
      after: *listed
      sends: { event: signal }
      says: the client did not end the server
    client.stdio.waits-for-exit:
      after: { event: close-input }
      never: { event: signal, elapsed: { maximum: 50 } }
      says: the client sent a signal within 50 ms of closing the input
      else: note

- scenario: stdio/exit-in-call
  about: The mock exits in the middle of a call.
  needs: stdio
  given: { method: tools/call }
  mock:
    rules: [{ at: request, when: { method: tools/call, count: 1 }, exit: 1 }]
  expect:
    client.stdio.exit-unblocks: { <<: *not-stuck, after: &died { event: exit, text: exited with status 1 } }
    client.stdio.restarts-server:
      given: { params/name: finish }
      after: *died
      sends: { event: start }
      says: the client did not start the server again, although it had more to do
      else: note
