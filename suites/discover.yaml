- format: 1

- requirement: discover.implemented
  level: must
  era: modern
  spec: server/discover
  about: Every server answers server/discover.
  fix: Answer it with supportedVersions, capabilities and cache hints.

- requirement: discover.result-shape
  level: must
  era: modern
  check: watcher
  spec: schema#discoverresult
  about: The result of discovery has an array of revisions and a well-typed capabilities object.
  fix: Send `supportedVersions` as an array of strings, and each capability and extension as an object.

- requirement: discover.versions-truthful
  level: should
  era: modern
  spec: server/discover#discoverresult
  about: Discovery lists the modern revisions that the server really serves.
  fix: Build discovery, the -32022 error and the version check from one list.

- case: discover/answered
  about: Discovery is answered, and lists the revision in which it was served.
  era: modern
  covers: [discover.result-shape, cache.hints-present, version.extension-id, meta.server-info]
  steps:
    - request: server/discover
      expect:
        discover.implemented: { result: $any }
        discover.versions-truthful:
          - { result: { supportedVersions: { $contains: $revision } } }
          - result: { supportedVersions: { $one_of: [$absent, { $not: $array }] } }
            then: untested
            because: Discovery lists no versions.

- case: discover/versions-served
  about: Each modern revision that discovery lists is served, and is offered in the -32022 error too.
  era: modern
  covers: discover.versions-truthful
  steps:
    - routine: compare-versions
