version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # An action's signature is that of its interface.
      - {linters: [unparam], path: internal/workspace/, text: '\.apply - result 0'}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
