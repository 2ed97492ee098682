- format: 1

- requirement: mrtr.allowed-methods
  level: must
  era: modern
  check: watcher
  spec: basic/patterns/mrtr#supported-requests
  about: Only tool calls, prompt fetches and resource reads end in input_required.
  fix: Answer every other method with a complete result or an error.

- requirement: mrtr.not-empty
  level: must
  era: modern
  check: watcher
  spec: basic/patterns/mrtr#server-requirements-basic-workflow
  about: An input_required result has inputRequests, a string as requestState, or both.
  fix: Say what you need in inputRequests, or send a requestState to be called again.
  enable: It needs an allowed tool that asks for input.
  ruling: An empty inputRequests with no state meets the letter of the rule, and warns.

- requirement: mrtr.unique-keys
  level: must
  era: modern
  check: watcher
  spec: basic/patterns/mrtr#server-requirements-basic-workflow
  about: No key appears twice in one inputRequests.
  fix: Give each ask a key of its own.
  enable: It needs an allowed tool that asks for input.

- requirement: mrtr.request-kinds
  level: must
  era: modern
  check: watcher
  spec: basic/patterns/mrtr#server-requirements-basic-workflow
  about: Each embedded ask is an elicitation, a sampling or a roots request.
  fix: Write each as `{"method":…,"params":{…}}`, with elicitation/create, sampling/createMessage or roots/list.
  enable: It needs an allowed tool that asks for input.

- requirement: mrtr.declared-kinds-only
  level: must
  era: modern
  check: watcher
  spec: basic/patterns/mrtr#server-requirements-basic-workflow
  about: The server asks only for the kinds of input that the request declares.
  fix: Look at this request's clientCapabilities before you ask; without the capability, do without or answer -32021.
  enable: It needs an allowed tool that asks for input.

- requirement: mrtr.state-untrusted
  level: must
  era: modern
  spec: basic/patterns/mrtr#server-requirements-basic-workflow
  about: A requestState that comes back is handled as hostile input.
  fix: Catch what decoding it throws, and answer with a JSON-RPC error.
  enable: It needs an allowed tool that asks for input with a requestState.
  ruling: Any JSON-RPC answer to a forged state passes; a bare status 500 warns.

- requirement: mrtr.state-integrity
  level: must
  era: modern
  spec: basic/patterns/mrtr#server-requirements-basic-workflow
  about: State that bears on rights or logic is protected, and a forged copy is refused.
  fix: Sign requestState with an HMAC or seal it with an AEAD, and verify it before you act.
  enable: It needs an allowed tool that asks for input with a requestState.
  ruling: Harmless state may go unprotected, so accepting a forgery fails only the fixture test_input_required_result_tampered_state, and otherwise warns.

- requirement: mrtr.state-principal
  level: should
  era: modern
  needs: principals
  spec: basic/patterns/mrtr#server-requirements-basic-workflow
  about: State issued to one principal is useless to another.
  fix: Put the authenticated principal under the signature, and compare it on each retry.
  enable: It needs two [principals] with different credentials, and an allowed tool that asks both for input with a requestState.

- requirement: mrtr.state-expiry
  level: should
  era: modern
  spec: basic/patterns/mrtr#server-requirements-basic-workflow
  about: State stops working after a short while.
  unchecked: No lifetime is named, and waiting one out would take minutes.

- requirement: mrtr.state-request-bound
  level: should
  era: modern
  spec: basic/patterns/mrtr#server-requirements-basic-workflow
  about: State cannot be moved to another call.
  fix: Put the method, the name and a digest of the arguments under the signature.
  enable: It needs two allowed tools that ask for input with a requestState, or one that takes arguments.

- requirement: mrtr.state-single-use
  level: must
  era: modern
  spec: basic/patterns/mrtr#server-requirements-basic-workflow
  about: Where state is meant for one use, the server itself blocks a second.
  unchecked: Only the server's author knows which state is meant for one use.

- requirement: mrtr.no-retry-assumed
  level: must
  era: modern
  spec: basic/patterns/mrtr#server-requirements-basic-workflow
  about: The server copes with a client that never comes back.
  fix: Hold no lock and no turn between an ask and its retry.
  enable: It needs an allowed tool that asks for input.

- requirement: mrtr.validate-responses
  level: should
  impact: low
  era: modern
  spec: basic/patterns/mrtr#error-handling
  about: The form of inputResponses is checked.
  fix: Refuse an inputResponses that is not an object with -32602.
  enable: It needs an allowed tool that asks for input.

- requirement: mrtr.protocol-errors
  level: should
  impact: low
  era: modern
  spec: basic/patterns/mrtr#error-handling
  about: A retry of the wrong form draws a JSON-RPC error.
  fix: Answer -32602 when inputResponses is not an object, rather than a result.
  enable: It needs an allowed tool that asks for input.

- requirement: mrtr.ignore-extras
  level: should
  era: modern
  spec: basic/patterns/mrtr#error-handling
  about: Surplus entries in inputResponses are passed over.
  fix: Read the keys that you asked for, and ignore the rest.
  enable: It needs an allowed tool that asks for input.

- requirement: mrtr.ask-again
  level: should
  era: modern
  spec: basic/patterns/mrtr#error-handling
  about: A needed answer that is missing is asked for again.
  fix: Return input_required again with the asks that are still open, rather than an error.
  enable: It needs an allowed tool that asks for input.

- requirement: meta.no-undeclared-capability
  level: must
  era: modern
  check: watcher
  spec: basic/index#meta
  about: The server counts only on the client capabilities that the present request declares.
  fix: Read clientCapabilities from each request, and let a task ask only for what its call declared.
  enable: It needs an allowed tool that asks for input.
  ruling: An undeclared ask inside an input_required result is reported once, as mrtr.declared-kinds-only.

- requirement: meta.missing-capability-error
  level: must
  era: modern
  spec: basic/index#meta
  about: Work that cannot be done without an undeclared capability fails with -32021.
  fix: Answer -32021 with data.requiredCapabilities, rather than an isError result or another code.
  enable: It needs an allowed tool that needs a client capability.
  ruling: A server may do without, and a call may fail for other reasons. So only the fixture test_missing_capability fails; another call that goes wrong without the capability warns.

- requirement: legacy.negotiated-asks-only
  level: must
  era: legacy
  check: watcher
  spec: basic/lifecycle#operation
  about: The server sends elicitation, sampling and roots requests only to a client that declared them.
  fix: Keep the capabilities from initialize with the session, and look at them before you ask.
  enable: It needs an allowed tool that asks for input.
  ruling: Before 2025-06-18 this was a SHOULD, and warns.

- case: mrtr/other-methods
  about: A list does not ask for input, even of a client that could give any.
  era: modern
  covers: mrtr.allowed-methods
  steps:
    - request: $any_list
      meta:
        io.modelcontextprotocol/clientCapabilities: { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} }

- case: mrtr/allowed-calls
  about: Each allowed call that asks for input or makes a task is followed to its end, then repeated with one thing wrong.
  era: modern
  steps:
    - routine: explore-input-and-tasks
  covers:
    - mrtr.not-empty
    - mrtr.unique-keys
    - mrtr.request-kinds
    - mrtr.declared-kinds-only
    - mrtr.state-untrusted
    - mrtr.state-integrity
    - mrtr.state-principal
    - mrtr.state-request-bound
    - mrtr.no-retry-assumed
    - mrtr.validate-responses
    - mrtr.protocol-errors
    - mrtr.ignore-extras
    - mrtr.ask-again
    - meta.no-undeclared-capability
    - meta.missing-capability-error
    - elicitation.declared-mode
    - elicitation.message
    - elicitation.form-shape
    - elicitation.form-flat
    - elicitation.url-shape
    - elicitation.no-secrets-in-forms
    - elicitation.url-no-user-data
    - elicitation.no-links-in-forms
    - elicitation.url-https
    - elicitation.handles-refusal
    - elicitation.validate-answer
    - elicitation.bound-to-user
    - sampling.tools-need-capability
    - sampling.context-needs-capability
    - sampling.avoid-context
    - sampling.message-shape
    - sampling.tool-results-alone
    - sampling.tool-use-answered
    - sampling.tool-result-structured
    - sampling.validate-content
    - sampling.loop-limit
    - sampling.deprecated
    - roots.handle-unavailable
    - roots.deprecated
    - tasks.capability-declared
    - tasks.only-when-declared
    - tasks.required-error
    - version.extension-fallback
    - tasks.create-result-type
    - tasks.task-shape
    - tasks.durable-before-reply
    - tasks.mrtr-first
    - tasks.get-status
    - tasks.get-input-requests
    - tasks.get-completed-result
    - tasks.get-failed-error
    - tasks.failed-status-message
    - tasks.tool-error-completes
    - tasks.methods-result-type
    - tasks.terminal-final
    - tasks.input-keys-unique
    - tasks.update-ack
    - tasks.update-ignores-stale
    - tasks.cancel-ack
    - tasks.no-cancel-notification
    - tasks.methods-need-capability
    - tasks.name-header-match
    - tasks.notification-full-state
    - tasks.no-progress-or-logs
    - tasks.legacy-capability-insufficient
    - tasks.task-param-ignored
    - tasks.unguessable-ids
    - tasks.authorize-each-request
    - meta.missing-capability-data
    - http.missing-capability-400
    - cache.no-hints-on-interim

- case: legacy/server-requests
  about: Each allowed call is made by a client that can answer anything; those that ask are repeated by one that cannot.
  era: legacy
  steps:
    - routine: explore-server-requests
  covers:
    - legacy.negotiated-asks-only
    - legacy.url-elicitation-error
    - elicitation.declared-mode
    - elicitation.message
    - elicitation.form-shape
    - elicitation.form-flat
    - elicitation.url-shape
    - elicitation.no-secrets-in-forms
    - elicitation.url-no-user-data
    - elicitation.no-links-in-forms
    - elicitation.url-https
    - sampling.tools-need-capability
    - sampling.context-needs-capability
    - sampling.avoid-context
    - sampling.message-shape
    - tasks.not-under-legacy
