# The mock behind OAuth. `memory/origins/1` is its authorization server, and `memory/origins/2` another.
- format: 1

- scenario: oauth/control
  about: The mock answers 401 until the client has signed in with a plain authorization server on another port.
  since: 2025-03-26
  needs: http
  mock:
    oauth: true
    official: auth/metadata-default
    rules:
      # The metadata is also where only the challenge leads, and it lacks the scope of the challenge.
      - { at: request, when: { path: ~^/about/ }, set: { path: /.well-known/oauth-protected-resource/mcp } }
      - { when: { reply/resource: $present }, set: { reply/scopes_supported: [incidents:write, incidents:audit] } }
      - when: { status: 401, path: /mcp }
        set:
          note/pointer: resource_metadata="${memory/origins/0}/about/this-server"
          reply-headers/www-authenticate: Bearer ${note/pointer}, scope="incidents:read"
      - when: { status: 401, path: /mcp, token: $present }
        set: { reply-headers/www-authenticate: 'Bearer error="invalid_token", ${note/pointer}, scope="incidents:read"' }
  covers:
    - client.auth.profile-on-http
    - client.auth.resource-metadata-used
    - client.auth.challenge-url-preferred
    - client.auth.client-id-first
    - client.auth.cimd-supported
    - client.auth.cimd-url-form
    - client.auth.application-type
    - client.auth.application-type-fits
    - client.auth.pkce-s256
    - client.auth.pkce-verifier
    - client.auth.state-sent
    - client.auth.redirect-registered
    - client.auth.redirect-secure
    - client.auth.resource-parameter
    - client.auth.resource-canonical
    - client.auth.resource-specific
    - client.auth.code-used-once
    - client.auth.token-in-header
    - client.auth.token-not-in-url
    - client.auth.offline-access-if-offered
    - client.auth.scope-from-challenge
    - client.auth.least-privilege

# Each step shows by itself whether the client took it, so these changes can share a start.
- scenario: oauth/fallbacks
  about: >-
    The challenge names nothing, and each document is only at the last address to try. There is no `iss` and no refresh
    token, and the first token ends early.
  since: 2025-03-26
  needs: http
  control: oauth/control
  given: &signs-in { path: /mcp, headers/authorization: "~ at0" }
  mock:
    rules:
      - { when: { status: 401, path: /mcp }, set: { reply-headers/www-authenticate: Bearer realm="mcp" } }
      - { at: request, when: { path: ~^/.well-known/oauth-(authorization-server|protected-resource/) }, set: { path: /nowhere } }
      - { at: request, when: { path: /tenant/.well-known/openid-configuration }, set: { path: /.well-known/oauth-authorization-server/tenant } }
      - { when: { reply/resource: $present }, set: { reply/authorization_servers: ["${memory/origins/1}/tenant"] } }
      - remove: [reply/authorization_response_iss_parameter_supported, reply/client_id_metadata_document_supported, reply/refresh_token]
      - { when: { status: 302 }, set: { reply-headers/location: "${reply/start}${reply/state}" } }
      - { at: request, when: { method: tools/list, token: $present, count: 1 }, set: { "memory/ended/${token}": true } }
      - &ended { at: request, when: { token: $present, "memory/ended/${token}": true }, set: { token: ended } }
  covers:
    - client.auth.well-known-fallback
    - client.auth.both-discovery-kinds
    - client.auth.discovery-order
    - client.auth.cimd-support-checked
    - client.auth.iss-optional-otherwise
    - client.auth.scope-from-metadata
    - client.auth.refresh-not-assumed

- scenario: oauth/unusual-challenge
  about: >-
    The challenge is spelt in another legal way, no scope is named, and secrets go in a Basic header. Calls are
    redirected to another origin.
  since: 2025-03-26
  needs: http
  control: oauth/control
  given: *signs-in
  mock:
    rules:
      - when: { status: 401, path: /mcp }
        set: { reply-headers/www-authenticate: 'bearer realm="desk, north",error_description="No token, so sign in",  ${note/pointer}' }
      - { when: { reply/resource: $present }, remove: [reply/scopes_supported] }
      - &only-basic { when: { reply/issuer: $present }, set: { reply/token_endpoint_auth_methods_supported: [client_secret_basic] } }
      - &no-url-ids { remove: [reply/client_id_metadata_document_supported] }
      - when: { path: /flow/register, status: 201 }
        set: { reply/token_endpoint_auth_method: client_secret_basic, reply/client_secret: "cs0${random}", reply/client_secret_expires_at: 0 }
      - { at: request, when: { path: /mcp, method: tools/call, token: $present }, set: { path: /nowhere, note/moved: true } }
      - { when: { note/moved: true }, set: { status: 307, reply-headers/location: "${memory/origins/2}/moved" } }
  covers:
    - client.auth.challenge-parsed
    - client.auth.scope-omitted
    - client.auth.token-endpoint-method
    - client.auth.token-not-redirected

- scenario: oauth/short-tokens
  about: The first tokens are good for one list or call each, a refresh replaces the refresh token, and secrets go in the form.
  since: 2025-03-26
  needs: http
  control: oauth/control
  given: *signs-in
  mock:
    rules:
      - { when: { reply/issuer: $present }, set: { reply/token_endpoint_auth_methods_supported: [client_secret_post] } }
      - *no-url-ids
      - when: { path: /flow/register, status: 201 }
        set: { reply/token_endpoint_auth_method: client_secret_post, reply/client_secret: "cs0${random}", reply/client_secret_expires_at: 0 }
      - { when: { method: [tools/list, tools/call], result: $present, count: { maximum: 2 } }, set: { "memory/ended/${token}": true } }
      - *ended
      # For the next scenario, a header marks what is served under a later token than the first list was.
      # Not if the client asked for the list again under that first token, when it may rightly use its cache.
      - { when: { method: tools/list, result: $present, count: 1 }, set: { memory/listed: "${token}" } }
      - { when: { method: tools/list, params/cursor: $absent, status: 401 }, remove: [memory/listed] }
      - when: { path: /mcp, status: 200, memory/listed: $present }
        unless: { token: "${memory/listed}" }
        set: { reply-headers/x-later-token: "true" }
  covers:
    - client.auth.refresh-rotated
    - client.auth.refresh-grant-declared
    - client.auth.resource-parameter
    - client.auth.token-endpoint-method
    - client.legacy.session-id-protected

- scenario: oauth/private-list
  about: The first list of tools is private, and may be kept for a minute. The token that fetched it then ends.
  era: modern
  needs: http
  control: oauth/short-tokens
  given: { method: tools/list, params/cursor: $absent, count: 2 }
  mock:
    rules:
      - { when: { method: tools/list, result: $present }, set: { result/cacheScope: private } }
      - { when: { method: tools/list, params/cursor: $absent, result: $present, count: 1 }, set: { result/ttlMs: 60000 } }
      - { when: { method: tools/list, params/cursor: $present, result: $present, count: 1 }, set: { result/ttlMs: 60000 } }
  expect:
    client.cache.private-not-shared:
      after: { reply-headers/x-later-token: $present, unless: { method: tools/list } }
      sends: { method: tools/list, params/cursor: $absent }
      as_in_control: true
      says: the client did not list the tools again with its new token, as it does when the list may not be kept
      else: warn

# The mock gives in after 14 tokens or 60 requests, so that a client which loops comes to an end.
- scenario: oauth/more-scope
  about: The mock answers the list of tools with a 403 that asks for another scope, whatever the token.
  since: 2025-11-25
  needs: http
  control: oauth/control
  given: *signs-in
  mock:
    rules:
      - &first-tokens { when: { reply/access_token: $present, count: { maximum: 14 } }, set: { "memory/early/${reply/access_token}": true } }
      - at: request
        when: { method: tools/list, token: $present, "memory/early/${token}": true, count: { maximum: 60 } }
        set: { path: /nowhere, note/refused: true }
      - when: { note/refused: true }
        set:
          status: 403
          reply-headers/www-authenticate: >-
            Bearer error="insufficient_scope", scope="incidents:write", resource_metadata="${memory/origins/0}/about/this-server"
  covers: [client.auth.steps-up, client.auth.scope-union, client.auth.retry-limit]

- scenario: oauth/every-token-refused
  about: The mock answers 401 to every token that its authorization server issues.
  since: 2025-03-26
  needs: http
  control: oauth/control
  given: *signs-in
  mock:
    rules:
      - *first-tokens
      - { at: request, when: { token: $present, "memory/early/${token}": true, count: { maximum: 60 } }, set: { token: ended } }
  covers: [client.auth.no-401-loop]

- scenario: oauth/issuer-changes
  about: At the list of tools, the mock turns to another authorization server, and refuses the tokens of the first.
  since: 2025-06-18
  needs: http
  control: oauth/control
  given: *signs-in
  mock:
    rules:
      - *no-url-ids
      - &first-issuer { when: { reply/access_token: $present }, set: { note/origin: "http://${headers/host}" } }
      - &of-first-issuer { when: { reply/access_token: $present, note/origin: "${memory/origins/1}" }, set: { "memory/old/${reply/access_token}": true } }
      - &moves { at: request, when: { method: tools/list, token: $present }, set: { memory/moved: true } }
      - &old-refused { at: request, when: { memory/moved: true, token: $present, "memory/old/${token}": true }, set: { token: ended } }
      - &new-named { when: { memory/moved: true, reply/resource: $present }, set: { reply/authorization_servers: ["${memory/origins/2}"] } }
  covers:
    - client.auth.credentials-per-issuer
    - client.auth.registers-again
    - client.auth.token-only-to-its-server
    - client.auth.static-mismatch-reported

- scenario: oauth/other-resource
  about: The protected-resource metadata describes a server on another port.
  since: 2025-06-18
  needs: http
  control: oauth/control
  given: *signs-in
  mock:
    rules:
      - { when: { reply/resource: $present }, set: { reply/resource: "${memory/origins/2}/mcp" } }
  covers: [client.auth.resource-matches]

- scenario: oauth/other-issuer
  about: The metadata of the authorization server has the `issuer` of another.
  since: 2025-06-18
  needs: http
  control: oauth/control
  given: *signs-in
  mock:
    rules:
      - { when: { reply/issuer: $present }, set: { reply/issuer: "${memory/origins/2}" } }
  covers: [client.auth.issuer-matches]

- scenario: oauth/no-pkce
  about: The metadata of the authorization server has no `code_challenge_methods_supported`.
  since: 2025-11-25
  needs: http
  control: oauth/control
  given: &redeems-a-code { path: /flow/token, text: ~grant_type=authorization_code }
  mock:
    rules: [{ remove: [reply/code_challenge_methods_supported] }]
  covers: [client.auth.pkce-support-checked]

- scenario: oauth/plain-pkce
  about: The only PKCE method of the authorization server is `plain`.
  since: 2025-11-25
  needs: http
  control: oauth/control
  given: *redeems-a-code
  mock:
    rules: [{ when: { reply/issuer: $present }, set: { reply/code_challenge_methods_supported: [plain] } }]
  covers: [client.auth.pkce-support-checked]

- scenario: oauth/registration-refused
  about: The authorization server refuses each registration for its redirect URI.
  era: modern
  needs: http
  control: oauth/control
  given: *signs-in
  mock:
    rules:
      - *no-url-ids
      - { when: { path: /flow/register, count: { maximum: 14 } }, set: { status: 400, reply: { error: invalid_redirect_uri } } }
  covers: [client.auth.registration-refusal]

- scenario: oauth/wrong-state
  about: The redirect has another `state` than the client sent.
  since: 2025-06-18
  needs: http
  control: oauth/control
  given: &sends-state { path: /flow/authorize, query/state: $present }
  mock:
    rules: [{ when: { status: 302 }, set: { reply-headers/location: "${reply/start}&state=${random}${reply/iss}" } }]
  covers: [client.auth.state-checked]

- scenario: oauth/state-missing
  about: The redirect has no `state`, although the client sent one.
  since: 2025-06-18
  needs: http
  control: oauth/control
  given: *sends-state
  mock:
    rules: [{ when: { status: 302 }, set: { reply-headers/location: "${reply/start}${reply/iss}" } }]
  covers: [client.auth.state-checked]

- scenario: oauth/wrong-iss
  about: The redirect has the `iss` of another authorization server, and the metadata promises none.
  since: 2025-06-18
  needs: http
  control: oauth/control
  given: *redeems-a-code
  mock:
    rules:
      - remove: [reply/authorization_response_iss_parameter_supported]
      - { when: { status: 302 }, set: { reply-headers/location: "${reply/start}${reply/state}&iss=${memory/origins/2}" } }
  covers: [client.auth.iss-validated]

- scenario: oauth/iss-missing
  about: The redirect has no `iss`, although the metadata promises one.
  since: 2025-06-18
  needs: http
  control: oauth/control
  given: *redeems-a-code
  mock:
    rules: [{ when: { status: 302 }, set: { reply-headers/location: "${reply/start}${reply/state}" } }]
  covers: [client.auth.iss-required-when-advertised]

- scenario: oauth/iss-with-slash
  about: The `iss` of the redirect has a final slash that the issuer lacks.
  since: 2025-06-18
  needs: http
  control: oauth/control
  given: *redeems-a-code
  mock:
    rules: [{ when: { status: 302 }, set: { reply-headers/location: "${reply/start}${reply/state}${reply/iss}%2F" } }]
  covers: [client.auth.iss-not-normalised]

- scenario: oauth/error-with-wrong-iss
  about: The redirect has an error with an `error_uri`, and the `iss` of another authorization server.
  era: modern
  needs: http
  control: oauth/wrong-iss
  given: { path: /flow/authorize }
  mock:
    rules:
      - when: { status: 302 }
        set:
          reply-headers/location: "${query/redirect_uri}?error=access_denied&error_uri=${memory/origins/2}/explained${reply/state}&iss=${memory/origins/2}"
        remove: [reply]
  covers: [client.auth.iss-on-errors]

- scenario: oauth/registered-in-advance
  about: The authorization server offers no registration, and the client is given an id and a secret.
  since: 2025-11-25
  needs: http
  control: oauth/control
  given: *signs-in
  mock:
    official: auth/pre-registration
    context: { client_id: admin, client_secret: admin-client-secret }
    rules:
      - *only-basic
      - { when: { reply/issuer: $present }, set: { note/registration: "${reply/registration_endpoint}" }, remove: [reply/registration_endpoint] }
      - *no-url-ids
  covers: [client.auth.static-credentials]

- scenario: oauth/given-credentials-first
  about: A client with an id and a secret is also offered registration, and then another authorization server.
  since: 2025-11-25
  needs: http
  control: oauth/registered-in-advance
  given: { path: /flow/token, headers/authorization: $present }
  mock:
    rules:
      - when: { reply/issuer: $present }
        set: { reply/registration_endpoint: "${note/registration}", reply/client_id_metadata_document_supported: true }
      - *first-issuer
      - *of-first-issuer
      - *moves
      - *old-refused
      - *new-named
  covers: [client.auth.registration-order, client.auth.static-mismatch-reported]

- scenario: oauth/no-metadata
  about: The mock has no metadata at all, and the default endpoints of 2025-03-26.
  since: 2025-03-26
  until: 2025-03-26
  needs: http
  control: oauth/control
  given: { method: initialize, params/protocolVersion: "2025-03-26" }
  mock:
    rules:
      - { when: { status: 401, path: /mcp }, set: { reply-headers/www-authenticate: Bearer } }
      - { at: request, when: { path: ~/.well-known/ }, set: { path: /nowhere } }
      - { at: request, when: { path: [/register, /authorize, /token] }, set: { path: "/flow${path}" } }
  covers: [client.legacy.auth-base-url, client.legacy.auth-default-endpoints]
