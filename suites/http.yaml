- format: 1

- requirement: http.missing-meta-400
  level: must
  era: modern
  needs: http
  spec: basic/index#meta
  about: The refusal for a missing `_meta` field has status 400.
  fix: Send that -32602 with status 400.

- requirement: http.unsupported-version-400
  level: must
  era: modern
  needs: http
  spec: basic/transports/streamable-http#protocol-version-header
  about: Error -32022 travels with status 400.
  fix: Set the status before the response starts; clients look for 400 to tell a modern server.

- requirement: http.unknown-method-404
  level: must
  era: modern
  needs: http
  spec: basic/transports/streamable-http#protocol-version-header
  about: The refusal of an unknown method has status 404.
  fix: Send -32601 with status 404 and a JSON-RPC body.
