- format: 1

- requirement: elicitation.declared-mode
  level: must
  since: 2025-11-25
  check: watcher
  spec: client/elicitation#capabilities
  about: Only a mode that the client declared is used; declaring none means forms.
  fix: Look for elicitation.url before you send a link, and for elicitation.form, or no mode at all, before a form.
  enable: It needs an allowed tool that elicits.

- requirement: elicitation.message
  level: must
  since: 2025-06-18
  check: watcher
  spec: client/elicitation#elicitation-requests
  legacy_spec: client/elicitation#protocol-messages
  about: Every elicitation has a message for the user.
  fix: Say in a string `message` why you ask.
  enable: It needs an allowed tool that elicits.

- requirement: elicitation.form-shape
  level: must
  since: 2025-06-18
  check: watcher
  spec: client/elicitation#form-mode-elicitation-requests
  legacy_spec: client/elicitation#protocol-messages
  about: A form has a requestedSchema that describes an object, and no mode but form.
  fix: Send `"requestedSchema":{"type":"object","properties":{…}}`.
  enable: It needs an allowed tool that elicits with a form.

- requirement: elicitation.form-flat
  level: must
  since: 2025-06-18
  check: watcher
  spec: client/elicitation#requested-schema
  legacy_spec: client/elicitation#protocol-messages
  about: A form is one level of simple fields and choices.
  fix: Use only string, number, integer, boolean and choice fields, and flatten nested objects.
  enable: It needs an allowed tool that elicits with a form.

- requirement: elicitation.url-shape
  level: must
  since: 2025-11-25
  check: watcher
  spec: client/elicitation#url-mode-elicitation-requests
  about: An elicitation in URL mode gives a valid URL.
  fix: Send an absolute URL as `url`, and in 2025-11-25 an elicitationId too.
  enable: It needs an allowed tool that elicits with a link.

- requirement: elicitation.no-secrets-in-forms
  level: must
  since: 2025-06-18
  check: advisory
  spec: client/elicitation#user-interaction-model
  about: A form never asks for credentials or payment details.
  fix: Gather secrets on a page of your own, through URL mode.
  enable: It needs an allowed tool that elicits with a form.

- requirement: elicitation.url-no-user-data
  level: must
  since: 2025-11-25
  check: watcher
  spec: client/elicitation#safe-url-handling
  about: The link holds no credentials or personal details of the user.
  fix: Put a random handle in the link, and look the user up when it is opened.
  enable: It needs an allowed tool that elicits with a link, and a credential given to the server in --header, env or [principals].
  ruling: Only the credentials that this run was given can be looked for.

- requirement: elicitation.url-not-preauthenticated
  level: must
  since: 2025-11-25
  spec: client/elicitation#safe-url-handling
  about: Holding the link is not enough to reach anything protected.
  unchecked: It takes a visit to a page outside the MCP endpoint.

- requirement: elicitation.no-links-in-forms
  level: should
  since: 2025-11-25
  check: advisory
  spec: client/elicitation#safe-url-handling
  about: The text of a form offers no link to click.
  fix: Send links through URL mode.
  enable: It needs an allowed tool that elicits with a form.

- requirement: elicitation.url-https
  level: should
  since: 2025-11-25
  check: watcher
  spec: client/elicitation#safe-url-handling
  about: Outside development, the link is https.
  fix: Serve the page over https.
  enable: It needs an allowed tool that elicits with a link.
  ruling: A link to loopback, or to a name under .localhost or .test, counts as development.

- requirement: elicitation.handles-refusal
  level: must
  era: modern
  spec: client/elicitation#error-handling
  about: The server deals with a user who declines or cancels.
  fix: Look at `action` before you read `content`.
  enable: It needs an allowed tool that elicits.
  ruling: Any answer passes, except an internal error, which warns.

- requirement: elicitation.validate-answer
  level: should
  era: modern
  spec: client/elicitation#form-mode-security
  about: What the user submits is checked against the form.
  fix: Validate `content` with the requestedSchema, and ask again if it does not fit.
  enable: It needs an allowed tool that elicits with a form.
  ruling: A bad answer may be refused, asked for again or ignored. It warns only if the bad value shows in a successful result.

- requirement: elicitation.bound-to-user
  level: must
  era: modern
  needs: principals
  spec: client/elicitation#security-considerations
  about: An elicitation can be answered only by the user it was put to.
  fix: Record who owns the task, and refuse tasks/update from anyone else.
  enable: It needs HTTP, two [principals] with different credentials, and an allowed tool whose task elicits.
  ruling: It is tried on a task. For an input_required result, see mrtr.state-principal.

- requirement: elicitation.state-protected
  level: must
  since: 2025-11-25
  spec: client/elicitation#statefulness
  about: Stored elicitation state is out of reach of outsiders.
  unchecked: Storage cannot be seen from outside.

- requirement: elicitation.identity-from-auth
  level: must
  since: 2025-11-25
  needs: http
  spec: client/elicitation#statefulness
  about: Where it can, a remote server learns who the user is from the access token.
  unchecked: The source of an identity is internal.

- requirement: elicitation.no-claimed-identity
  level: must
  since: 2025-11-25
  spec: client/elicitation#identifying-the-user
  about: A client's bare word about who the user is counts for nothing.
  unchecked: No harness can know which input would be read as an identity.

- requirement: elicitation.not-for-own-auth
  level: must
  since: 2025-11-25
  spec: client/elicitation#url-mode-elicitation-for-oauth-flows
  about: URL mode is no substitute for signing in to the server itself.
  unchecked: The purpose of a link cannot be read from the wire.

- requirement: elicitation.third-party-secrets-stay
  level: must
  since: 2025-11-25
  spec: client/elicitation#understanding-the-distinction
  about: Credentials won from a third party never reach the client.
  unchecked: A harness neither runs that flow nor knows those secrets.

- requirement: elicitation.direct-user-grant
  level: must
  since: 2025-11-25
  spec: client/elicitation#understanding-the-distinction
  about: The user grants third-party access to the server, with no client in between.
  unchecked: It happens in a browser, outside MCP.

- requirement: elicitation.same-user-completes
  level: must
  since: 2025-11-25
  spec: client/elicitation#phishing
  about: The server confirms that whoever opens the link is the person it was made for.
  unchecked: It takes the browser sessions of two users.

- requirement: elicitation.link-tamper-proof
  level: must
  since: 2025-11-25
  spec: client/elicitation#phishing
  about: Editing the link cannot defeat the check of who opens it.
  unchecked: It takes a browser session, outside MCP.
