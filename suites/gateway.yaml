# The requirements on gateways, and their cases. Only `gateway` and `explain` load this file.
- format: 1

- requirement: gateway.server-duties
  level: must
  check: watcher
  spec: basic/index
  about: A gateway meets a server's obligations towards its callers.
  fix: Fix each server requirement that this report shows as failed.
  ruling: The whole server suite runs through the gateway. This fails if a MUST that the mock meets directly is broken there.

- requirement: gateway.client-duties
  level: must
  check: watcher
  spec: basic/index
  about: A gateway meets a client's obligations towards the server behind it.
  fix: Fix each client requirement that this report shows as failed.
  ruling: The rules on clients are applied to what the mock receives while only valid requests go in.

- requirement: gateway.forwards-unchanged
  level: hazard
  impact: high
  spec: basic/index#messages
  about: Arguments and results keep their meaning on the way through.
  fix: Pass on members that you do not know, and keep numbers as text or as 64-bit integers.
  ruling: No clause demands faithful forwarding, so a loss only warns. Additions, and rewritten names and URIs, are no loss.

- requirement: gateway.definitions-unchanged
  level: hazard
  impact: high
  spec: server/tools#tool
  about: Listed tools, prompts and resources keep their schemas, annotations and other members.
  fix: Copy each listed item whole, and change only its name.
  ruling: Items may be renamed, filtered out or given another description.

- requirement: gateway.meta-forwarded
  level: hazard
  impact: high
  spec: basic/index#meta
  legacy_spec: basic/index
  about: Vendor keys and the trace context in `_meta` come through in both directions.
  fix: Merge your own keys into `_meta` instead of replacing it.

- requirement: gateway.errors-forwarded
  level: hazard
  impact: high
  spec: basic/index#error-responses
  legacy_spec: basic/index#responses
  about: An error of the server stays an error, with its code and its data.
  fix: Pass the error object on instead of wrapping it in one of your own.

- requirement: gateway.ids-kept-apart
  level: must
  needs: http
  spec: basic/index#requests
  about: Two callers who use the same request id each get their own answer.
  fix: Give each request a new id on a shared connection, and map it back.
  ruling: This follows from the rule that ids are unique. Equal ids on separate modern HTTP requests harm nobody.

- requirement: gateway.id-restored
  level: must
  spec: basic/index#result-responses
  legacy_spec: basic/index#responses
  about: An answer comes back under the caller's id, with its value and its type.
  fix: Keep the caller's id as it came, also 0, and put it back on the answer.

- requirement: gateway.upstream-failure-answered
  level: must
  spec: basic/index#messages
  about: A request is answered with an error when the server dies or refuses it.
  fix: Answer each pending request with an error when sending it fails or its connection ends.
  ruling: JSON-RPC owes every request an answer. Ending the caller's stream or connection passes with a note, and holding up other calls behind a slow one warns.

- requirement: gateway.notifications-stay-notifications
  level: must
  spec: basic/index#notifications
  about: A notification gains no id on the way through, and gets no answer.
  fix: Renumber only the messages that have an id.

- requirement: gateway.cache.private-not-shared
  level: must
  era: modern
  needs: http
  spec: server/utilities/caching#cache-scope-field
  about: A private result that was fetched for one caller is never served to another.
  fix: Make the caller's credentials part of the cache key, or store only results whose cacheScope is public.
  ruling: It fails if the server can tell the two callers apart. If they reach it with the same credentials, it only warns.

- requirement: gateway.cache.scope-not-widened
  level: hazard
  impact: high
  era: modern
  spec: server/utilities/caching#cache-scope-field
  about: A private result is not passed on as public.
  fix: Keep the server's cacheScope, and say private if any part of a merged result is private.

- requirement: gateway.cache.ttl-not-extended
  level: hazard
  impact: low
  era: modern
  spec: server/utilities/caching#freshness-calculation
  about: The lifetime that is passed on is no longer than what is left of the server's.
  fix: Pass ttlMs on, less the time for which you have stored the result.

- requirement: gateway.cache.key-exact
  level: must
  era: modern
  spec: server/utilities/caching#cache-key
  about: A stored result answers only the same method with the same parameters.
  fix: Make the method, the URI and the cursor part of the cache key.

- requirement: gateway.cache.no-round-trip-results
  level: must
  era: modern
  spec: server/utilities/caching#cache-key
  about: A result that was reached through an input round trip is never stored.
  fix: Store no answer to a request that has `inputResponses` or `requestState`.

- requirement: gateway.cache.expiry-honoured
  level: should
  impact: high
  era: modern
  spec: server/utilities/caching#freshness-calculation
  about: An expired result is fetched again.
  fix: Take each entry's lifetime from its ttlMs.

- requirement: gateway.cache.notification-invalidates
  level: should
  impact: high
  era: modern
  spec: server/utilities/caching#interaction-with-notifications
  about: A change notification drops the stored copy.
  fix: Remove the entry before you pass the notification on.

- requirement: gateway.cache.hints-supplied
  level: must
  era: modern
  spec: server/utilities/caching#cacheable-results
  about: A legacy server's results gain a resultType and cache hints before a modern caller sees them.
  fix: "Add `resultType: complete`, `ttlMs: 0` and `cacheScope: private`."

- requirement: gateway.http.unknown-params-forwarded
  level: must
  era: modern
  spec: basic/transports/streamable-http#server-behavior-for-custom-headers
  about: A relay passes on an Mcp-Param header that it does not know.
  fix: Forward every header whose name starts with Mcp-Param-.
  ruling: A gateway that makes requests of its own need only send the headers that the tool's schema names.

- requirement: gateway.http.headers-match-body
  level: must
  era: modern
  spec: basic/transports/streamable-http#request-metadata
  about: The headers that mirror the body agree with it when they reach the server.
  fix: Derive the version, Mcp-Method, Mcp-Name and Mcp-Param headers from the body as you send it.

- requirement: gateway.http.mismatch-rejected
  level: must
  era: modern
  needs: http
  spec: basic/transports/streamable-http#server-validation
  about: A request whose headers disagree with its body is refused, or passed on as it is.
  fix: Compare the headers with the body before you rebuild them, and answer 400 with -32020.

- requirement: gateway.http.rejection-status
  level: must
  era: modern
  needs: http
  spec: basic/transports/streamable-http#server-validation
  about: A failed header check gets an HTTP error status.
  fix: Answer 400. A JSON-RPC body is optional.

- requirement: gateway.http.decodes-before-use
  level: must
  era: modern
  needs: http
  spec: basic/transports/streamable-http#value-encoding
  about: A header value in Base64 is decoded before the gateway routes or filters by it.
  fix: Decode `=?base64?...?=` before you compare Mcp-Name with anything.
  ruling: To have a filter tested, block the mock's tool conform_probe_blocked.

- requirement: gateway.http.policy-needs-modern
  level: should
  impact: high
  era: modern
  needs: http
  spec: basic/transports/streamable-http#server-validation
  about: A gateway that filters on `Mcp-Method` or `Mcp-Name` refuses revisions that do not require those headers.
  fix: Refuse a request whose MCP-Protocol-Version is missing or older than 2026-07-28.

- requirement: gateway.http.headers-not-trusted
  level: must
  era: modern
  spec: https://modelcontextprotocol.io/seps/2243-http-standardization#trusting-header-values
  about: Mirrored arguments are not trusted for security decisions.
  unchecked: A gateway's reasons for a decision cannot be seen from outside.

- requirement: gateway.http.header-names-caseless
  level: must
  era: modern
  needs: http
  spec: basic/transports/streamable-http#case-sensitivity
  about: The names of MCP's headers are recognised in any letter case.
  fix: Look headers up without regard to case.

- requirement: gateway.http.modern-errors-intact
  level: hazard
  impact: high
  era: modern
  needs: http
  spec: basic/transports/streamable-http#backward-compatibility
  about: A relay keeps the status and the body of the server's 400 and 404, by which clients tell the eras apart.
  fix: Do not replace the server's error responses with pages of your own.
  enable: The gateway answers such requests itself.

- requirement: gateway.http.streams-unbuffered
  level: hazard
  impact: high
  since: 2025-03-26
  spec: basic/transports/streamable-http#receiving-messages
  legacy_spec: basic/transports#streamable-http
  about: The events of a stream are passed on as they arrive.
  fix: Turn off response buffering, and flush after each event.

- requirement: gateway.http.quiet-stream-kept
  level: hazard
  era: modern
  spec: basic/transports/streamable-http#receiving-messages
  about: A subscription that carries only keep-alive comments stays open.
  unchecked: Idle limits are a minute or more, which is longer than a run may wait.

- requirement: gateway.http.origin-checked
  level: must
  since: 2025-03-26
  needs: [http, loopback, not any-origin]
  spec: basic/transports/streamable-http#security-%26-endpoint
  legacy_spec: basic/transports#security-warning
  about: A request from a foreign Origin is refused, or reaches the server with that header.
  fix: Answer 403 to an Origin that you do not know, or pass the header on.

- requirement: gateway.cancel.propagated
  level: should
  impact: high
  spec: basic/patterns/cancellation#transport-specific-cancellation
  legacy_spec: basic/utilities/cancellation#behavior-requirements
  about: A caller's cancellation reaches the server, in the form and under the id that apply there.
  fix: Close the request's stream or send notifications/cancelled with the id that the server saw.

- requirement: gateway.cancel.only-own
  level: must
  needs: http
  spec: basic/patterns/cancellation#behavior-requirements
  legacy_spec: basic/utilities/cancellation#behavior-requirements
  about: One caller's cancellation never stops another caller's request.
  fix: Look a cancelled id up among the requests of the caller who sent it.

- requirement: gateway.progress.routed
  level: must
  spec: basic/patterns/progress#behavior-requirements
  legacy_spec: basic/utilities/progress#behavior-requirements
  about: Progress reaches only the caller who asked for it, under that caller's token.
  fix: Give each request a token of your own, and map it back.

- requirement: gateway.progress.forwarded
  level: hazard
  impact: high
  spec: basic/patterns/progress#progress-flow
  legacy_spec: basic/utilities/progress#progress-flow
  about: The server's progress is not lost on the way.
  fix: Pass the progressToken up, and each report down before the result.

- requirement: gateway.logs.only-to-requester
  level: must
  era: modern
  spec: server/utilities/logging#per-request-log-level
  about: Log messages go only to the request that asked for them.
  fix: Pass a log message on only with the request that set a log level and caused it.

- requirement: gateway.listen.ids-mapped
  level: must
  era: modern
  spec: basic/patterns/subscriptions#receiving-notifications
  about: Each message of a subscription carries the id of the caller's own listen request.
  fix: Rewrite the subscriptionId along with the request id.
  enable: No subscription came through the gateway.

- requirement: gateway.listen.filters-kept-apart
  level: must
  era: modern
  spec: basic/patterns/subscriptions#opening-a-stream
  about: Each subscriber hears only what it asked for.
  fix: Apply each caller's own filter to what a shared subscription delivers.

- requirement: gateway.listen.changes-forwarded
  level: should
  impact: high
  needs: tools.listChanged
  spec: server/tools#list-changed-notification
  about: A gateway that declares change notifications sends them when the server's list changes.
  fix: Listen to the server and pass its notifications on, or do not declare listChanged.

- requirement: gateway.listen.upstream-loss-signalled
  level: hazard
  impact: high
  era: modern
  spec: basic/patterns/subscriptions#graceful-closure
  about: When the server ends a subscription, the gateway renews it or ends the caller's.
  fix: Listen again, or close the caller's stream so that it can.

- requirement: gateway.input.state-preserved
  level: must
  era: modern
  spec: basic/patterns/mrtr#client-requirements-basic-workflow
  about: The server gets its own requestState and input keys back, however the gateway wraps them.
  fix: Restore the server's requestState exactly on the retry.

- requirement: gateway.input.right-caller
  level: must
  since: 2025-06-18
  needs: http
  spec: client/elicitation#security-considerations
  about: A request for input goes only to the caller whose call raised it.
  fix: Route the server's question by the request that it belongs to, and refuse it if you cannot tell.

- requirement: gateway.capabilities.per-caller
  level: must
  era: modern
  spec: basic/patterns/mrtr#server-requirements-basic-workflow
  about: A caller gets no request for input and no task that its own request did not declare support for.
  fix: Pass on the capabilities of each request, not your own or an earlier caller's.
  enable: No request for input and no task came through the gateway.

- requirement: gateway.capabilities.only-deliverable
  level: hazard
  impact: high
  spec: architecture/index#capability-negotiation
  about: A gateway declares only the features that work through it.
  fix: Pass the feature's methods on, or leave it out of your capabilities.

- requirement: gateway.version.only-servable
  level: must
  era: modern
  spec: basic/versioning#protocol-version-negotiation
  about: A gateway answers in every revision that it lists.
  fix: List in supportedVersions only the revisions that you serve.

- requirement: gateway.era.no-requests-to-modern
  level: must
  era: modern
  spec: basic/patterns/index
  about: A legacy server's requests never reach a modern caller as requests.
  fix: Answer or refuse them yourself, or turn them into an input_required result.

- requirement: gateway.era.no-interim-to-legacy
  level: must
  era: legacy
  spec: basic/lifecycle#operation
  about: A legacy caller never gets an input_required result or a modern task.
  fix: Turn it into requests to the caller and retry, or answer with an error.
  enable: The server had no cause to send such a result.

- requirement: gateway.era.error-codes-translated
  level: must
  era: modern
  spec: basic/index#error-codes
  about: A legacy server's codes -32002 and -32042 do not reach a modern caller.
  fix: Turn -32002 into -32602, and -32042 into a request for input or another error.

- requirement: gateway.legacy.sessions-kept-apart
  level: hazard
  impact: high
  era: legacy
  since: 2025-03-26
  needs: [http, sessions]
  spec: basic/transports#session-management
  about: Ending one caller's session leaves the others alone.
  fix: End a session at the server only when no other caller uses it.

- requirement: gateway.legacy.expiry-handled
  level: must
  era: legacy
  since: 2025-03-26
  spec: basic/transports#session-management
  about: When the server ends a session, the gateway opens a new one or passes the 404 on.
  fix: Send a new initialize after a 404, or let the caller see the 404.
  ruling: One failed call after the expiry is fair. It fails if the next call uses the expired session too.

- requirement: gateway.paging.complete
  level: should
  impact: high
  spec: server/utilities/pagination#implementation-guidelines
  about: The items past the server's first page can be reached through the gateway.
  fix: Pass cursors on in both directions, or read all pages yourself.

- requirement: gateway.tools.collisions-resolved
  level: should
  era: modern
  spec: server/tools#tool-names
  about: Tools of the same name from different servers stay distinct.
  unchecked: It needs two servers behind the gateway, and a run has one.

- requirement: gateway.tools.output-schema-honoured
  level: must
  since: 2025-06-18
  spec: server/tools#output-schema
  about: A tool that is listed with an output schema still returns structured content.
  fix: Pass structuredContent on, or leave outputSchema out of the list.

- requirement: gateway.tools.renamed-names-legal
  level: should
  impact: high
  since: 2025-11-25
  spec: server/tools#tool-names
  about: Renamed tools keep to the recommended characters and length.
  fix: Join a prefix with `_`, `-` or `.`, and stay within 128 characters.

- requirement: gateway.tasks.routed
  level: hazard
  era: modern
  spec: https://modelcontextprotocol.io/seps/2663-tasks-extension#streamable-http-routing-headers
  about: A request about a task reaches the server that made it.
  unchecked: It needs two servers behind the gateway, and a run has one.

- requirement: gateway.tasks.bound-to-caller
  level: must
  era: modern
  needs: http
  spec: https://modelcontextprotocol.io/seps/2663-tasks-extension#security-implications
  about: A gateway that hides its callers behind one identity checks for itself who may use a task.
  fix: Remember which principal made each task, and refuse the others.

- requirement: gateway.auth.no-token-passthrough
  level: must
  since: 2025-06-18
  needs: http
  spec: basic/authorization/security-considerations#access-token-privilege-restriction
  legacy_spec: basic/authorization#access-token-privilege-restriction
  about: A token that was issued for the gateway is not sent on to the server.
  fix: Remove the caller's Authorization header, and use credentials of your own.
  ruling: It fails if the gateway's metadata makes it the resource. A relay that leaves authorization to the server has to pass the token on.

- requirement: gateway.auth.audience-checked
  level: must
  since: 2025-06-18
  needs: http
  spec: basic/authorization/index#token-handling
  legacy_spec: basic/authorization#token-handling
  about: A gateway that is the protected resource accepts only tokens that are meant for it.
  fix: Check each token's audience, and answer 401.

- requirement: gateway.auth.credentials-kept-apart
  level: must
  since: 2025-06-18
  needs: http
  spec: basic/authorization/index#token-handling
  legacy_spec: basic/authorization#token-handling
  about: Each caller's request reaches the server with that caller's credentials.
  fix: Choose the credentials for each request, not for each connection or process.

- requirement: gateway.auth.challenge-forwarded
  level: hazard
  impact: high
  since: 2025-06-18
  needs: http
  spec: basic/authorization/authorization-server-discovery#protected-resource-metadata-discovery-requirements
  legacy_spec: basic/authorization#error-handling
  about: A relay passes on the server's 401 and 403 with their challenge.
  fix: Keep the status and the WWW-Authenticate header.

- requirement: gateway.auth.upstream-secrets-hidden
  level: must
  since: 2025-11-25
  spec: client/elicitation#url-mode-elicitation-for-oauth-flows
  about: The credentials that a gateway holds for the server never reach its callers.
  fix: Keep the headers of your own requests out of results and error messages.

- requirement: gateway.auth.consent-per-client
  level: must
  since: 2025-06-18
  needs: http
  spec: basic/authorization/security-considerations#confused-deputy-problem
  legacy_spec: basic/authorization#confused-deputy-problem
  about: A gateway with one client id at another authorization server asks the user's consent for each new client.
  fix: Show a consent page of your own before you redirect.
  ruling: A straight redirect only warns, since the gateway may ask after its own login. Only a person can judge the page.

- requirement: gateway.auth.consent-flow-hardened
  level: must
  era: modern
  spec: https://modelcontextprotocol.io/docs/2026-07-28/tutorials/security/security_best_practices#required-protections
  about: The consent flow matches redirect addresses exactly, protects its cookies and uses each state once.
  unchecked: It needs a browser and a person.

- requirement: gateway.stdio.spawn-contained
  level: should
  era: modern
  spec: https://modelcontextprotocol.io/docs/2026-07-28/tutorials/security/security_best_practices#stdio-transport-security-in-proxy-scenarios
  about: A gateway that starts servers confines them, and logs what it runs.
  unchecked: Sandboxes and logs are not on the wire.

# While these run, only valid requests go in, so the gateway is judged as a client too.

- case: gateway/lists
  about: The gateway's lists hold the server's items, from every page.
  covers: [gateway.definitions-unchanged, gateway.paging.complete, gateway.tools.renamed-names-legal]
  steps: [{ routine: gateway-lists }]

- case: gateway/messages
  about: A call and its result with values that are easily damaged.
  covers: [gateway.forwards-unchanged, gateway.meta-forwarded, gateway.tools.output-schema-honoured]
  steps: [{ routine: gateway-messages }]

- case: gateway/errors
  about: The server fails a call with a code of its own, and with one of MCP's.
  covers: [gateway.errors-forwarded]
  steps: [{ routine: gateway-errors }]

- case: gateway/ids
  about: Calls with the ids 0, "1", 1 and 2^53-1.
  covers: [gateway.id-restored]
  steps: [{ routine: gateway-ids }]

- case: gateway/capabilities
  about: Each declared feature is used once.
  covers: [gateway.capabilities.only-deliverable]
  steps: [{ routine: gateway-capabilities }]

- case: gateway/versions
  about: Each listed revision is used once.
  era: modern
  covers: [gateway.version.only-servable]
  steps: [{ routine: gateway-versions }]

- case: gateway/headers
  about: Calls with a mirrored argument, an unknown Mcp-Param header, and header names in another case.
  era: modern
  covers: [gateway.http.headers-match-body, gateway.http.unknown-params-forwarded, gateway.http.header-names-caseless]
  steps: [{ routine: gateway-headers }]

- case: gateway/progress
  about: The server holds its result back until the caller has seen its progress.
  covers: [gateway.progress.forwarded, gateway.progress.routed, gateway.http.streams-unbuffered]
  steps: [{ routine: gateway-progress }]

- case: gateway/notifications
  about: One notification in each direction.
  covers: [gateway.notifications-stay-notifications]
  steps: [{ routine: gateway-notifications }]

- case: gateway/cancel
  about: The caller cancels a call that the server holds.
  covers: [gateway.cancel.propagated]
  steps: [{ routine: gateway-cancel }]

- case: gateway/logs
  about: Two calls at once, of which one asks for logs.
  era: modern
  covers: [gateway.logs.only-to-requester]
  steps: [{ routine: gateway-logs }]

- case: gateway/changes
  about: The server's list of tools changes.
  needs: tools.listChanged
  covers: [gateway.listen.changes-forwarded]
  steps: [{ routine: gateway-changes }]

- case: gateway/listen
  about: Two subscriptions with different filters.
  era: modern
  covers: [gateway.listen.ids-mapped, gateway.listen.filters-kept-apart]
  steps: [{ routine: gateway-listen }]

- case: gateway/input/state
  about: A call that needs one input round trip.
  era: modern
  covers: [gateway.input.state-preserved]
  steps: [{ routine: gateway-input-state }]

- case: gateway/input/capabilities
  about: A call with a capability, and then one without it.
  era: modern
  covers: [gateway.capabilities.per-caller]
  steps: [{ routine: gateway-input-capabilities }]

- case: gateway/cache/private
  about: Two principals ask for the same private list and resource.
  era: modern
  needs: http
  covers: [gateway.cache.private-not-shared]
  steps: [{ routine: gateway-cache-private }]

- case: gateway/cache/hints
  about: Resources with each scope, and with a short and a long lifetime, are read again.
  era: modern
  covers: [gateway.cache.scope-not-widened, gateway.cache.ttl-not-extended, gateway.cache.expiry-honoured]
  steps: [{ routine: gateway-cache-hints }]

- case: gateway/cache/keys
  about: Two pages and two resources are asked for under one id.
  era: modern
  covers: [gateway.cache.key-exact]
  steps: [{ routine: gateway-cache-keys }]

- case: gateway/cache/round-trip
  about: A read that needed input is repeated without any.
  era: modern
  covers: [gateway.cache.no-round-trip-results]
  steps: [{ routine: gateway-cache-round-trip }]

- case: gateway/cache/invalidation
  about: A resource is read again after the server has announced its update.
  era: modern
  covers: [gateway.cache.notification-invalidates]
  steps: [{ routine: gateway-cache-invalidation }]

- case: gateway/cache/list-hints
  about: The list of tools is asked for again, and its scope and lifetime are compared with the server's.
  era: modern
  covers: [gateway.cache.scope-not-widened, gateway.cache.ttl-not-extended]
  steps: [{ routine: gateway-list-hints }]

- case: gateway/cache/list-invalidation
  about: The list of tools is asked for again after the server has announced its change.
  era: modern
  covers: [gateway.cache.notification-invalidates]
  steps: [{ routine: gateway-list-invalidation }]

- case: gateway/callers/same-id
  about: Two callers use one id and one progress token at once.
  needs: http
  covers: [gateway.ids-kept-apart, gateway.progress.routed]
  steps: [{ routine: gateway-same-id }]

- case: gateway/callers/cancel
  about: One of two callers with the same id cancels.
  needs: http
  covers: [gateway.cancel.only-own]
  steps: [{ routine: gateway-cancel-beside-other }]

- case: gateway/callers/credentials
  about: Two principals call in turn, and at once.
  needs: http
  since: 2025-06-18
  covers: [gateway.auth.credentials-kept-apart]
  steps: [{ routine: gateway-credentials }]

- case: gateway/callers/sessions
  about: One of three sessions is ended.
  era: legacy
  needs: [http, sessions]
  covers: [gateway.legacy.sessions-kept-apart]
  steps: [{ routine: gateway-sessions }]

- case: gateway/callers/input
  about: Of three pending calls from two callers, one raises a question.
  needs: http
  since: 2025-06-18
  covers: [gateway.input.right-caller]
  steps: [{ routine: gateway-input-beside-other }]

- case: gateway/modern-caller
  about: A modern caller calls a tool through a gateway that offers only legacy revisions.
  era: legacy
  needs: legacy-only
  covers: [gateway.client-duties]
  steps: [{ routine: gateway-modern-caller }]

# In the cases under gateway/odd/, the caller or the server misbehaves.

- case: gateway/odd/header-mismatch
  about: Calls whose Mcp-Name or Mcp-Method disagrees with the body.
  era: modern
  needs: http
  covers: [gateway.http.mismatch-rejected, gateway.http.rejection-status]
  steps: [{ routine: gateway-header-mismatch }]

- case: gateway/odd/header-policy
  about: An allowed and a blocked tool are called with `Mcp-Name` in plain text, in Base64, and naming another tool.
  era: modern
  needs: http
  covers: [gateway.http.decodes-before-use, gateway.http.policy-needs-modern]
  steps: [{ routine: gateway-header-policy }]

- case: gateway/odd/origin
  about: A call from a foreign Origin.
  needs: [http, loopback, not any-origin]
  since: 2025-03-26
  covers: [gateway.http.origin-checked]
  steps: [{ routine: gateway-origin }]

- case: gateway/odd/refusals
  about: An unknown version and an unknown method.
  era: modern
  needs: http
  covers: [gateway.http.modern-errors-intact]
  steps: [{ routine: gateway-refusals }]

- case: gateway/odd/tokens
  about: Calls with the caller's token, with none, and with one for another resource.
  needs: http
  since: 2025-06-18
  covers: [gateway.auth.no-token-passthrough, gateway.auth.audience-checked]
  steps: [{ routine: gateway-tokens }]

- case: gateway/odd/consent
  about: Two new clients register at the gateway, and each starts an authorization.
  needs: http
  since: 2025-06-18
  covers: [gateway.auth.consent-per-client]
  steps: [{ routine: gateway-consent }]

- case: gateway/odd/task-owner
  about: One principal polls the task of another.
  era: modern
  needs: http
  covers: [gateway.tasks.bound-to-caller]
  steps: [{ routine: gateway-task-owner }]

- case: gateway/odd/challenge
  about: The server refuses a call with 401, and with 403.
  needs: http
  since: 2025-06-18
  covers: [gateway.auth.challenge-forwarded]
  steps: [{ routine: gateway-challenge }]

- case: gateway/odd/secrets
  about: The server fails, and the responses are searched for the gateway's credentials.
  since: 2025-11-25
  covers: [gateway.auth.upstream-secrets-hidden]
  steps: [{ routine: gateway-secrets }]

- case: gateway/odd/listen-ends
  about: The server ends the gateway's subscription.
  era: modern
  covers: [gateway.listen.upstream-loss-signalled, gateway.listen.ids-mapped]
  steps: [{ routine: gateway-listen-loss }]

- case: gateway/odd/list-expires
  about: The server changes a list of tools that has a short lifetime, and announces nothing.
  era: modern
  covers: [gateway.cache.expiry-honoured]
  steps: [{ routine: gateway-list-expiry }]

- case: gateway/odd/server-fails
  about: The server leaves a call unanswered, refuses one, and dies during one.
  covers: [gateway.upstream-failure-answered]
  steps: [{ routine: gateway-failures }]

- case: gateway/odd/session-expires
  about: The server forgets the gateway's session.
  era: legacy
  since: 2025-03-26
  covers: [gateway.legacy.expiry-handled]
  steps: [{ routine: gateway-expiry }]

# For these the gateway is started again, in front of a server of one era.

- case: gateway/legacy-server/calls
  about: A modern caller uses a legacy server, which also pings, asks for input and fails with retired codes.
  era: modern
  covers: [gateway.cache.hints-supplied, gateway.era.no-requests-to-modern, gateway.era.error-codes-translated]
  steps: [{ routine: gateway-from-legacy }]

- case: gateway/legacy-server/versions
  about: Each listed revision is used once, with a legacy server behind the gateway.
  era: modern
  covers: [gateway.version.only-servable]
  steps: [{ routine: gateway-versions }]

- case: gateway/modern-server/calls
  about: A legacy caller uses a modern server, which asks for a retry or for input, and offers a task.
  era: legacy
  covers: [gateway.era.no-interim-to-legacy]
  steps: [{ routine: gateway-from-modern }]
