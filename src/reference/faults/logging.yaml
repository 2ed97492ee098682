- fault: logs-undeclared
  about: Logs are sent, but the logging capability is not declared.
  breaks: [logging.capability-declared]
  era: legacy
  rules:
    - remove: [result/capabilities/logging]
    - when: { method: tools/list, result: $present }
      before: [{ method: notifications/message, params: { level: error, data: Listing. } }]
