- fault: input-schema-malformed
  about: A tool without arguments has null for its properties.
  breaks: [schema.valid]
  rules:
    - set: { result/tools/name=test_simple_text/inputSchema/properties: null }

- fault: output-schema-invalid
  about: An outputSchema names the type float.
  breaks: [schema.valid]
  rules:
    - set: { result/tools/name=add/outputSchema/properties/sum/type: float }

- fault: schema-reference-dangles
  about: A schema refers to a definition that it lacks.
  breaks: [schema.valid]
  rules:
    - set: { result/tools/name=echo/inputSchema/properties/text: { $ref: "#/$defs/Text" } }

- fault: schema-in-draft-7
  about: A schema is written in draft 7.
  breaks: [schema.prefer-2020-12]
  rules:
    - set: { result/tools/name=echo/inputSchema/$schema: "http://json-schema.org/draft-07/schema#" }

- fault: default-dialect-ignored
  about: A schema without `$schema` has a keyword of 2020-12 that is not enforced.
  breaks: [schema.default-dialect]
  verdict: warn
  needs: [fixtures]
  rules:
    - set: { result/tools/name=echo/inputSchema/unevaluatedProperties: false }

- fault: declared-dialect-ignored
  about: A schema that names 2020-12 has a keyword of it that is not enforced.
  breaks: [schema.declared-dialect]
  verdict: warn
  needs: [fixtures]
  rules:
    - set:
        result/tools/name=echo/inputSchema/$schema: "https://json-schema.org/draft/2020-12/schema"
        result/tools/name=echo/inputSchema/unevaluatedProperties: false
