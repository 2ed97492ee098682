# How a client signs in. The rules are in src/judge/rules/client/oauth/, and the scenarios in oauth.yaml.
- format: 1

- requirement: client.auth.profile-on-http
  level: should
  since: 2025-03-26
  needs: http
  spec: basic/authorization/index#protocol-requirements
  legacy_spec: basic/authorization
  about: A client that signs in over HTTP does so with the OAuth profile of MCP.
  fix: Use the authorization code flow with PKCE, not the implicit or the password flow.
  enable: The client did not finish signing in after a 401. It has to open the authorization URL, which redirects at once.

- requirement: client.auth.challenge-parsed
  level: must
  since: 2025-06-18
  needs: http
  spec: basic/authorization/authorization-server-discovery#protected-resource-metadata-discovery-requirements
  legacy_spec: basic/authorization
  about: The challenge of a 401 is understood however HTTP allows it to be written.
  fix: Parse `WWW-Authenticate` with a library. The scheme may be in any case, the parameters in any order, and a quoted value may hold a comma.
  enable: &no-sign-in The client did not sign in, or did not come to this step. A dual-era client signs in as a legacy one only with --revision.

- requirement: client.auth.resource-metadata-used
  level: must
  since: 2025-06-18
  needs: http
  spec: basic/authorization/index#overview
  legacy_spec: basic/authorization
  about: The authorization server is found through the protected-resource metadata.
  fix: Fetch the metadata that the 401 points to, and use one of its `authorization_servers`.
  enable: *no-sign-in

- requirement: client.auth.challenge-url-preferred
  level: must
  since: 2025-11-25
  needs: http
  spec: basic/authorization/authorization-server-discovery#protected-resource-metadata-discovery-requirements
  legacy_spec: basic/authorization
  about: The metadata is fetched from the URL that the challenge names.
  fix: Try the well-known paths only if the challenge has no `resource_metadata`.
  enable: *no-sign-in

- requirement: client.auth.well-known-fallback
  level: must
  since: 2025-11-25
  needs: http
  spec: basic/authorization/authorization-server-discovery#protected-resource-metadata-discovery-requirements
  legacy_spec: basic/authorization
  about: If the challenge names no URL, the well-known path for the endpoint is tried, and then the one at the root.
  fix: Try /.well-known/oauth-protected-resource followed by the path of the endpoint, and then without it.
  ruling: The wrong order only warns, since requests that are made at once may overtake each other.
  enable: *no-sign-in

- requirement: client.auth.resource-matches
  level: must
  since: 2025-06-18
  needs: http
  spec: basic/authorization/authorization-server-discovery#authorization-server-location
  legacy_spec: basic/authorization
  about: Metadata that describes another server is not used.
  fix: Stop unless `resource` is the server's URL, or a start of it.
  ruling: RFC 9728 states it in section 3.3.
  enable: *no-sign-in

- requirement: client.auth.both-discovery-kinds
  level: must
  since: 2025-11-25
  needs: http
  spec: basic/authorization/index#overview
  legacy_spec: basic/authorization
  about: Both OAuth and OpenID Connect metadata can be found and used.
  fix: Try /.well-known/oauth-authorization-server, and then /.well-known/openid-configuration.
  enable: *no-sign-in

- requirement: client.auth.discovery-order
  level: must
  since: 2025-11-25
  needs: http
  spec: basic/authorization/authorization-server-discovery#authorization-server-metadata-discovery
  legacy_spec: basic/authorization
  about: "The well-known addresses of an issuer are tried in their order: three if it has a path, and otherwise two."
  fix: For an issuer with a path, put each of the two well-known names before the path, and then the OpenID one after it.
  ruling: The wrong order only warns, since requests that are made at once may overtake each other.
  enable: *no-sign-in

- requirement: client.auth.issuer-matches
  level: must
  era: modern
  needs: http
  spec: basic/authorization/authorization-server-discovery#authorization-server-metadata-discovery
  about: Metadata whose `issuer` is not the one that it was fetched for is not used.
  fix: Compare `issuer` with the entry of `authorization_servers`, and stop if they differ.
  ruling: Earlier revisions do not spell this out, so a client of those only gets a warning.
  enable: *no-sign-in

- requirement: client.auth.client-id-first
  level: must
  since: 2025-11-25
  needs: http
  spec: basic/authorization/index#client-registration
  legacy_spec: basic/authorization
  about: The client has a client id before it asks for authorization.
  fix: Use a configured id or the URL of a metadata document, or register first.
  enable: *no-sign-in

- requirement: client.auth.registration-order
  level: should
  since: 2025-11-25
  needs: http
  spec: basic/authorization/client-registration
  legacy_spec: basic/authorization
  about: Credentials that the client was given come before any other way to get an id.
  fix: Do not register, or use a metadata document, when a client id is configured.
  enable: Have the client take `client_id` and `client_secret` from the JSON in MCP_CONFORMANCE_CONTEXT.

- requirement: client.auth.cimd-supported
  level: should
  since: 2025-11-25
  needs: http
  check: advisory
  spec: basic/authorization/client-registration#client-id-metadata-documents
  legacy_spec: basic/authorization
  about: The client can use the URL of a Client ID Metadata Document as its `client_id`.
  fix: Publish a client ID metadata document, and use its URL as `client_id` where that is offered.
  ruling: It is only noted, since the user may not have given the client such a URL.
  enable: *no-sign-in

- requirement: client.auth.cimd-support-checked
  level: should
  since: 2025-11-25
  needs: http
  spec: basic/authorization/client-registration#advertising-cimd-support
  legacy_spec: basic/authorization
  about: A URL is used as the client id only where the authorization server says that it takes one.
  fix: Look at `client_id_metadata_document_supported`, and register dynamically if it is not true.
  enable: It needs a client that goes by the URL of a metadata document.

- requirement: client.auth.cimd-url-form
  level: must
  since: 2025-11-25
  needs: http
  spec: basic/authorization/client-registration#implementation-requirements
  legacy_spec: basic/authorization
  about: A URL that is used as the client id is https and has a path.
  fix: Host the document at a URL such as https://app.example.com/client.json.
  enable: It needs a client that goes by the URL of a metadata document.

- requirement: client.auth.static-credentials
  level: should
  since: 2025-11-25
  needs: http
  spec: basic/authorization/client-registration#pre-registration
  legacy_spec: basic/authorization
  about: Credentials that were registered in advance can be given to the client, and are used.
  fix: Present the configured secret at the token endpoint, in a way that the metadata lists.
  enable: Have the client take `client_id` and `client_secret` from the JSON in MCP_CONFORMANCE_CONTEXT.

- requirement: client.auth.application-type
  level: must
  era: modern
  needs: http
  spec: basic/authorization/client-registration#application-type-and-redirect-uri-constraints
  about: A dynamic registration states an `application_type`.
  fix: Send "native" from a program on the user's machine, and "web" from a hosted one.
  enable: *no-sign-in

- requirement: client.auth.application-type-fits
  level: should
  era: modern
  needs: http
  spec: basic/authorization/client-registration#application-type-and-redirect-uri-constraints
  about: A program with a local redirect URI registers as native.
  fix: Send `"application_type":"native"`; OpenID providers refuse a local redirect URI for "web".
  enable: *no-sign-in

- requirement: client.auth.registration-refusal
  level: must
  era: modern
  needs: http
  spec: basic/authorization/client-registration#application-type-and-redirect-uri-constraints
  about: After a refused registration the client stops, or tries a few changed ones.
  fix: Show the error to the user, and do not ask for authorization without a client id.
  ruling: We count 10 attempts as a loop.
  enable: *no-sign-in

- requirement: client.auth.credentials-per-issuer
  level: must
  era: modern
  needs: http
  spec: basic/authorization/client-registration#authorization-server-binding
  about: What one authorization server issued is never sent to another.
  fix: Store the client id, the secret and the tokens under their issuer.
  ruling: Earlier revisions do not spell this out, so a client of those only gets a warning.
  enable: *no-sign-in

- requirement: client.auth.registers-again
  level: must
  era: modern
  needs: http
  spec: basic/authorization/client-registration#authorization-server-binding
  about: A client that registered dynamically does so again when the server names another authorization server.
  fix: Register anew when `authorization_servers` changes.
  ruling: Earlier revisions do not spell this out, so a client of those only gets a warning.
  enable: *no-sign-in

- requirement: client.auth.static-mismatch-reported
  level: should
  era: modern
  needs: http
  spec: basic/authorization/client-registration#authorization-server-binding
  about: Configured credentials are not tried at another authorization server than their own.
  fix: Remember their issuer, and show an error when the server names another.
  enable: Have the client take `client_id` and `client_secret` from the JSON in MCP_CONFORMANCE_CONTEXT.

- requirement: client.auth.pkce-s256
  level: must
  since: 2025-03-26
  needs: http
  spec: basic/authorization/security-considerations#authorization-code-protection
  legacy_spec: basic/authorization
  about: Each authorization request has a PKCE challenge that was made with S256.
  fix: Send `code_challenge` and `code_challenge_method=S256`.
  enable: *no-sign-in

- requirement: client.auth.pkce-verifier
  level: must
  since: 2025-03-26
  needs: http
  spec: basic/authorization/security-considerations#authorization-code-protection
  legacy_spec: basic/authorization
  about: The token request has a new, well-formed verifier that fits the challenge.
  fix: Draw a verifier of 43 to 128 characters for each authorization, and send its SHA-256 in unpadded Base64url as the challenge.
  ruling: RFC 7636 states it. A saved trace holds only a digest of the verifier, so there its form is not judged.
  enable: *no-sign-in

- requirement: client.auth.pkce-support-checked
  level: must
  since: 2025-11-25
  needs: http
  spec: basic/authorization/security-considerations#authorization-code-protection
  legacy_spec: basic/authorization
  about: The client stops if the metadata of the authorization server lists no PKCE methods.
  fix: Refuse to go on unless `code_challenge_methods_supported` is there and has S256.
  ruling: Going on with a list that lacks S256 only warns, since the text does not name that case.
  enable: *no-sign-in

- requirement: client.auth.state-sent
  level: should
  since: 2025-06-18
  needs: http
  spec: basic/authorization/security-considerations#open-redirection
  legacy_spec: basic/authorization
  about: Each authorization request has a `state`.
  fix: Draw a random `state` for each request.
  enable: *no-sign-in

- requirement: client.auth.state-checked
  level: should
  since: 2025-06-18
  needs: http
  spec: basic/authorization/security-considerations#open-redirection
  legacy_spec: basic/authorization
  about: A redirect that lacks the `state` which was sent is thrown away.
  fix: Compare `state` before you redeem the code. Many SDKs leave that to the application.
  enable: *no-sign-in

- requirement: client.auth.redirect-registered
  level: must
  since: 2025-06-18
  needs: http
  spec: basic/authorization/security-considerations#open-redirection
  legacy_spec: basic/authorization
  about: The redirect URI is one that the client registered.
  fix: Send the same URI in the registration and in the authorization request.
  ruling: On loopback the port may differ.
  enable: *no-sign-in

- requirement: client.auth.redirect-secure
  level: must
  since: 2025-03-26
  needs: http
  spec: basic/authorization/security-considerations#communication-security
  legacy_spec: basic/authorization
  about: A redirect URI is https, or on the same machine.
  fix: Redirect to https, or to http on localhost or a loopback address.
  ruling: A private scheme only warns, since OAuth 2.1 allows it to native programs.
  enable: *no-sign-in

- requirement: client.auth.iss-validated
  level: must
  era: modern
  needs: http
  spec: basic/authorization/index#authorization-response-validation
  about: A code that comes back with the wrong `iss` is not redeemed.
  fix: Compare `iss`, whenever it is there, with the `issuer` of the metadata. Hand the whole query of the redirect to your SDK.
  ruling: Earlier revisions do not spell this out, so a client of those only gets a warning.
  enable: *no-sign-in

- requirement: client.auth.iss-required-when-advertised
  level: must
  era: modern
  needs: http
  spec: basic/authorization/index#authorization-response-validation
  about: A redirect without `iss` is refused if the metadata promised one.
  fix: Demand `iss` when `authorization_response_iss_parameter_supported` is true.
  ruling: Earlier revisions do not spell this out, so a client of those only gets a warning.
  enable: *no-sign-in

- requirement: client.auth.iss-optional-otherwise
  level: must
  era: modern
  needs: http
  spec: basic/authorization/index#authorization-response-validation
  about: A redirect without `iss` is accepted if none was promised.
  fix: Demand `iss` only when `authorization_response_iss_parameter_supported` is true.
  enable: *no-sign-in

- requirement: client.auth.iss-not-normalised
  level: must
  era: modern
  needs: http
  spec: basic/authorization/index#authorization-response-validation
  about: "`iss` is compared letter for letter."
  fix: Compare the two as strings, not as URLs.
  ruling: Earlier revisions do not spell this out, so a client of those only gets a warning.
  enable: *no-sign-in

- requirement: client.auth.iss-on-errors
  level: must
  era: modern
  needs: http
  spec: basic/authorization/index#authorization-response-validation
  about: The error in a redirect with the wrong `iss` is not acted on.
  fix: Check `iss` before you read `error`, `error_description` or `error_uri`.
  ruling: Only a request for `error_uri` counts, since what the client shows its user cannot be seen.
  enable: It needs a client that signs in, and refuses a code that comes back with the wrong `iss`.

- requirement: client.auth.resource-parameter
  level: must
  since: 2025-06-18
  needs: http
  spec: basic/authorization/index#resource-parameter-implementation
  legacy_spec: basic/authorization
  about: Authorization requests and token requests name the MCP server in `resource`.
  fix: Send `resource` with both, and with each refresh, whatever the metadata says.
  ruling: Leaving it out of a refresh only warns, since the text does not name refreshes.
  enable: *no-sign-in

- requirement: client.auth.resource-canonical
  level: must
  since: 2025-06-18
  needs: http
  spec: basic/authorization/index#canonical-server-uri
  legacy_spec: basic/authorization
  about: "`resource` is an absolute URL of that server, without a fragment."
  fix: Send the `resource` of the server's metadata.
  enable: *no-sign-in

- requirement: client.auth.resource-specific
  level: should
  since: 2025-06-18
  needs: http
  spec: basic/authorization/index#canonical-server-uri
  legacy_spec: basic/authorization
  about: "`resource` is as precise as the server's metadata, and has not gained a final slash."
  fix: Send the value as it is written. URL types often add a slash.
  enable: *no-sign-in

- requirement: client.auth.token-endpoint-method
  level: must
  since: 2025-03-26
  needs: http
  spec: basic/authorization/index#standards-compliance
  legacy_spec: basic/authorization
  about: The client authenticates at the token endpoint in the one way that it was registered for.
  fix: Use the `token_endpoint_auth_method` in the answer to the registration, and no other beside it.
  ruling: OAuth 2.1 and RFC 7591 state it. Sending the secret in another way that the metadata lists only warns.
  enable: *no-sign-in

- requirement: client.auth.code-used-once
  level: must
  since: 2025-03-26
  needs: http
  spec: basic/authorization/security-considerations#authorization-code-protection
  legacy_spec: basic/authorization
  about: An authorization code is redeemed once.
  fix: Forget the code once it is redeemed. A second use may revoke the tokens of the first.
  ruling: OAuth 2.1 states it.
  enable: *no-sign-in

- requirement: client.auth.token-in-header
  level: must
  since: 2025-03-26
  needs: http
  spec: basic/authorization/index#token-requirements
  legacy_spec: basic/authorization
  about: "Once it has a token, the client sends it as `Authorization: Bearer` with every request."
  fix: Add the header in one place, for GET, DELETE and notifications too.
  ruling: An opening is exempt, since it may be that of a second connection.
  enable: *no-sign-in

- requirement: client.auth.token-not-in-url
  level: must
  since: 2025-03-26
  needs: http
  spec: basic/authorization/index#token-requirements
  legacy_spec: basic/authorization
  about: An access token is never in the query of a URL.
  fix: Send it in the `Authorization` header alone.
  enable: *no-sign-in

- requirement: client.auth.token-only-to-its-server
  level: must
  since: 2025-06-18
  needs: http
  spec: basic/authorization/index#token-handling
  legacy_spec: basic/authorization
  about: A server gets only tokens of its own authorization server.
  fix: Store tokens under their issuer and resource, and drop them when the server names another issuer.
  enable: *no-sign-in

- requirement: client.auth.token-not-redirected
  level: hazard
  since: 2025-03-26
  needs: http
  spec: basic/authorization/security-considerations#token-theft
  legacy_spec: basic/authorization
  about: A token does not follow a redirect to another origin.
  fix: Drop `Authorization` when a redirect changes the scheme, the host or the port.
  enable: *no-sign-in

- requirement: client.auth.refresh-grant-declared
  level: should
  era: modern
  needs: http
  spec: basic/authorization/index#refresh-tokens
  about: A client that uses refresh tokens has registered that grant.
  fix: Add "refresh_token" to `grant_types`.
  enable: *no-sign-in

- requirement: client.auth.refresh-not-assumed
  level: must
  era: modern
  needs: http
  spec: basic/authorization/index#refresh-tokens
  about: The client works without a refresh token.
  fix: If none was issued, ask for authorization again when the access token ends.
  enable: *no-sign-in

- requirement: client.auth.refresh-rotated
  level: must
  since: 2025-03-26
  needs: http
  spec: basic/authorization/security-considerations#token-theft
  legacy_spec: basic/authorization
  about: A new refresh token replaces the old one.
  fix: Store the `refresh_token` of every token response.
  ruling: OAuth 2.1 states it.
  enable: *no-sign-in

- requirement: client.auth.offline-access-if-offered
  level: hazard
  era: modern
  needs: http
  spec: basic/authorization/index#refresh-tokens
  about: The scope offline_access is asked for only where the authorization server lists it.
  fix: Look for it in `scopes_supported`; other servers may refuse the request.
  enable: *no-sign-in

- requirement: client.auth.scope-from-challenge
  level: must
  since: 2025-11-25
  needs: http
  spec: basic/authorization/index#scope-selection-strategy
  legacy_spec: basic/authorization
  about: The client asks for the scopes that the challenge names, whatever the metadata lists.
  fix: Prefer `scope` in the challenge to `scopes_supported`.
  ruling: It only warns, since the user may have chosen the scopes.
  enable: *no-sign-in

- requirement: client.auth.scope-from-metadata
  level: should
  since: 2025-11-25
  needs: http
  spec: basic/authorization/index#scope-selection-strategy
  legacy_spec: basic/authorization
  about: If the challenge names no scope, the client asks for all in the server's metadata.
  fix: Use `scopes_supported` of the protected-resource metadata, not that of the authorization server.
  enable: *no-sign-in

- requirement: client.auth.scope-omitted
  level: should
  since: 2025-11-25
  needs: http
  spec: basic/authorization/index#scope-selection-strategy
  legacy_spec: basic/authorization
  about: If the server names no scope, the client asks for none.
  fix: Leave the `scope` parameter out.
  enable: *no-sign-in

- requirement: client.auth.least-privilege
  level: should
  since: 2025-11-25
  needs: http
  spec: basic/authorization/index#scope-selection-strategy
  legacy_spec: basic/authorization
  about: The client asks for no more scopes than the challenge names.
  fix: Ask for more only when a 403 names them.
  enable: *no-sign-in

- requirement: client.auth.steps-up
  level: should
  since: 2025-11-25
  needs: http
  spec: basic/authorization/index#step-up-authorization-flow
  legacy_spec: basic/authorization
  about: A client that acts for a user answers `insufficient_scope` by authorizing again, and repeats the request.
  fix: Start a new authorization with the scopes of the 403. A refresh cannot add a scope.
  enable: *no-sign-in

- requirement: client.auth.scope-union
  level: should
  era: modern
  needs: http
  spec: basic/authorization/index#step-up-authorization-flow
  about: A step-up asks for the earlier scopes together with the new ones.
  fix: Add the scopes of the 403 to those that you asked for before.
  enable: *no-sign-in

- requirement: client.auth.retry-limit
  level: should
  since: 2025-11-25
  needs: http
  spec: basic/authorization/index#step-up-authorization-flow
  legacy_spec: basic/authorization
  about: The client stops after a few failed requests for more scopes.
  fix: Count the step-ups for each request, and stop after two or three.
  ruling: We count 10 tokens for one request as a loop.
  enable: *no-sign-in

- requirement: client.auth.no-401-loop
  level: hazard
  since: 2025-03-26
  needs: http
  spec: basic/authorization/index#error-handling
  legacy_spec: basic/authorization
  about: A server that refuses every new token does not make the client sign in for ever.
  fix: Give up when a token that was just issued gets a 401.
  ruling: We count 10 tokens for one request as a loop.
  enable: *no-sign-in

- requirement: client.auth.url-scheme-checked
  level: must
  era: modern
  needs: http
  spec: https://modelcontextprotocol.io/docs/2026-07-28/tutorials/security/security_best_practices#oauth-authorization-url-validation
  about: An authorization URL is opened only if it is https, or http on loopback.
  unchecked: What a client hands to its system does not cross the wire, and the mock names only URLs of its own.

- requirement: client.cache.private-not-shared
  level: must
  era: modern
  needs: http
  spec: server/utilities/caching#cache-scope-field
  about: A private result is never reused under other credentials.
  fix: Make the access token part of the key under which you store a private result.
  ruling: >-
    No command line can ask a client to act for two users, so the mock makes it renew the token of one.
    The specification counts that as other credentials, but nothing leaks, so it only warns.
  enable: It needs a client that signs in, lists the tools, makes another request and lists them again.

- requirement: client.legacy.session-id-protected
  level: must
  since: 2025-11-25
  until: 2025-11-25
  needs: http
  spec: basic/transports#session-management
  about: The session id is kept from other parties, such as the authorization server.
  fix: Add `Mcp-Session-Id` only to requests to the MCP endpoint.
  enable: It needs a client that signs in during a legacy session. For a dual-era client, add --revision 2025-11-25.

- requirement: client.legacy.auth-base-url
  level: must
  since: 2025-03-26
  until: 2025-03-26
  needs: http
  spec: basic/authorization#authorization-base-url
  about: The metadata of the authorization server is sought at the root of the MCP server's host.
  fix: Drop the path of the endpoint before you add /.well-known/oauth-authorization-server.

- requirement: client.legacy.auth-default-endpoints
  level: must
  since: 2025-03-26
  until: 2025-03-26
  needs: http
  spec: basic/authorization#fallbacks-for-servers-without-metadata-discovery
  about: The default paths /register, /authorize and /token are used if, and only if, there is no metadata.
  fix: Look for metadata first, and use the default paths after a 404.
