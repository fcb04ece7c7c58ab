version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nolintlint, unconvert]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # These have checked the error that they return.
      - {linters: [errcheck], path: _test\.go, source: wantError|errorOf}
formatters:
  enable: [gofmt]
