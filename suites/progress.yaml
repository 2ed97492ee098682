- format: 1

- requirement: progress.known-token
  level: must
  check: watcher
  spec: basic/patterns/progress#behavior-requirements
  legacy_spec: basic/utilities/progress#behavior-requirements
  about: Progress is reported only under a token that a request supplied.
  fix: Repeat the request's progressToken with its type unchanged, and report nothing if it has none.
  enable: &progress The server reported no progress.

- requirement: progress.increasing
  level: must
  check: watcher
  spec: basic/patterns/progress#progress-flow
  legacy_spec: basic/utilities/progress#progress-flow
  about: Each report for a token has a larger figure than the one before.
  fix: Send a report only when the figure has risen; a fraction will do.
  enable: *progress

- requirement: progress.stops
  level: must
  check: watcher
  spec: basic/patterns/progress#implementation-notes
  legacy_spec: basic/utilities/progress#implementation-notes
  about: No progress follows the answer to its request.
  fix: Stop timers and wait for pending reports to be written before you return the result.
  enable: *progress

- requirement: progress.shape
  level: must
  check: watcher
  spec: schema#progressnotification
  legacy_spec: basic/utilities/progress#progress-flow
  about: A report has a string or integer token, and numbers for its figures.
  fix: Send `progressToken` and a numeric `progress`, and leave out a `total` that you do not know.
  enable: *progress

- requirement: progress.readable-message
  level: should
  since: 2025-03-26
  spec: basic/patterns/progress#progress-flow
  legacy_spec: basic/utilities/progress#progress-flow
  about: The message of a report means something to a person.
  fix: Say in plain words what is being done.
  unchecked: No test can tell what is readable.

- requirement: progress.track-tokens
  level: should
  spec: basic/patterns/progress#implementation-notes
  legacy_spec: basic/utilities/progress#implementation-notes
  about: The server keeps track of which tokens are live.
  fix: Keep the token with its request, and drop both together.
  unchecked: The bookkeeping is internal; progress.known-token and progress.stops check its effects.

- requirement: progress.rate-limit
  level: should
  spec: basic/patterns/progress#implementation-notes
  legacy_spec: basic/utilities/progress#implementation-notes
  about: The server limits how fast it reports.
  fix: Skip a report that follows closely on the last one.
  unchecked: No rate is specified.

- case: progress/reports
  about: A list, a read and each allowed call run with an integer token; those that report, also with a string and with none.
  covers: [progress.known-token, progress.increasing, progress.stops, progress.shape, subscriptions.no-request-scoped]
  steps:
    - routine: report-progress
