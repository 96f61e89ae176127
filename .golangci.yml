version: "2"
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gochecknoinits
    - gocritic
    - misspell
    - unconvert
  settings:
    depguard:
      rules:
        modules-use-system:
          files: ["**/internal/module/**", "!$test"]
          deny:
            - {pkg: "os$", desc: a module reaches the host only through system}
            - {pkg: os/exec, desc: a module reaches the host only through system}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
