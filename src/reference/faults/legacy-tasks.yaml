- fault: legacy-task-invented
  about: tasks/get reports on a task that never existed.
  breaks: [legacy.task-unknown-id]
  era: legacy
  rules:
    - when: { method: tasks/get, error: $present }
      set:
        result: { taskId: "${params/taskId}", status: working, createdAt: "2026-01-01T00:00:00Z", lastUpdatedAt: "2026-01-01T00:00:00Z", ttl: null }
      remove: [error]

- fault: legacy-task-cursor-breaks
  about: An unknown cursor of tasks/list gets an internal error.
  breaks: [legacy.task-list-cursor]
  era: legacy
  rules:
    - { when: { method: tasks/list, error: $present }, set: { error/code: -32603 } }

- fault: legacy-task-without-timestamps
  about: Tasks lack createdAt.
  breaks: [legacy.task-shape]
  era: legacy
  needs: [fixtures]
  rules:
    - { remove: [result/createdAt, result/task/createdAt] }

- fault: legacy-task-not-created
  about: A call that asks for a task gets the plain result.
  breaks: [legacy.task-created]
  era: legacy
  needs: [fixtures]
  rules:
    - { at: request, remove: [params/task] }

- fault: legacy-task-result-unmarked
  about: The answer to tasks/result does not name its task.
  breaks: [legacy.task-result-related]
  era: legacy
  needs: [fixtures]
  rules:
    - { when: { method: tasks/result }, remove: [result/_meta] }

- fault: legacy-task-result-early
  about: tasks/result is answered while the task still runs.
  breaks: [legacy.task-result-waits]
  era: legacy
  needs: [fixtures]
  rules:
    - at: request
      when: { method: tasks/result, params/taskId: "~^[0-9a-f]+$" }
      answer: { result: { content: [], _meta: { io.modelcontextprotocol/related-task: { taskId: "${params/taskId}" } } } }

- fault: legacy-task-unlisted
  about: tasks/list is always empty.
  breaks: [legacy.task-listed]
  era: legacy
  needs: [fixtures]
  rules:
    - { when: { method: tasks/list }, set: { result/tasks: [] } }

- fault: legacy-task-cancelled-when-finished
  about: Cancelling a finished task succeeds.
  breaks: [legacy.task-cancel-finished]
  era: legacy
  needs: [fixtures]
  rules:
    - when: { method: tasks/cancel, error/message: ~finished }
      set:
        result: { taskId: "${params/taskId}", status: cancelled, createdAt: "2026-01-01T00:00:00Z", lastUpdatedAt: "2026-01-01T00:00:00Z", ttl: null }
      remove: [error]

- fault: legacy-task-works-on
  about: A cancelled task is still reported as working.
  breaks: [legacy.task-cancelled]
  era: legacy
  needs: [fixtures]
  rules:
    - { when: { method: tasks/get, result/status: cancelled }, set: { result/status: working } }
