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
      # wantError has checked the error that it returns.
      - {linters: [errcheck], path: _test\.go, source: wantError}
formatters:
  enable: [gofmt]
