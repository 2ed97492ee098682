- format: 1

- requirement: logging.capability-declared
  level: must
  check: watcher
  spec: server/utilities/logging#capabilities
  about: A server that sends log notifications says so in its capabilities.
  fix: Declare `"logging":{}`, or write logs to standard error instead.
  enable: The server sent no log; a tool that logs, allowed with --allow-tool, would show it.
