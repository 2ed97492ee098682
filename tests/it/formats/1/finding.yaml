- format: 1
- case: fuzz/version.unsupported-error-6d8a3ce1
  about: Found by mcp-conform fuzz with seed 1.
  era: modern
  opening: warm
  covers: version.unsupported-error
  spoils: true
  steps:
  - request: $any_list
    meta:
      io.modelcontextprotocol/protocolVersion: "1900-01-01"
    expect:
      version.unsupported-error:
      - error:
          code: -32022
      version.unsupported-data:
        error:
          data:
            requested: "1900-01-01"
            supported: $non_empty
