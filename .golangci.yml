version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - intrange
    - lll
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    lll:
      line-length: 120
      tab-width: 4
    depguard:
      rules:
        json:
          files: ["!**/internal/codec/gltf/*.go"]
          deny:
            - pkg: github.com/goccy/go-json
              desc: its speed matters only in the glTF codec; use encoding/json
        bundle:
          files: ["**/bundle/*.go", "**/internal/writer/*.go", "!$test"]
          deny:
            - pkg: github.com/scenebatch/scenebatch/internal/pass
              desc: &writer the writer only serializes
            - pkg: github.com/scenebatch/scenebatch/batching
              desc: *writer
            - pkg: github.com/scenebatch/scenebatch/importer
              desc: *writer
            - pkg: github.com/scenebatch/scenebatch/verify
              desc: *writer
        product:
          files: ["!**/internal/dev/**", "!$test"]
          deny:
            - pkg: github.com/scenebatch/scenebatch/internal/dev
              desc: it is for tests, benchmarks and releases
  exclusions:
    presets:
      - std-error-handling
    rules:
      # A struct tag cannot be wrapped.
      - linters: [lll]
        source: '`[^`]*\bhelp:"[^`]*`'
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
