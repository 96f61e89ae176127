version: "2"
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - exhaustive
    - forbidigo
    - gochecknoglobals
    - gochecknoinits
    - gocritic
    - misspell
    - unconvert
  settings:
    depguard:
      rules:
        # The tree of docs/architecture.md, from the top. Each rule keeps a folder from those below it.
        cli:
          files: ["!$test", "**/internal/{server,deploy,verify,plan,galaxy,report,run,project,action,python,network,remote,template,load,host,lib,core}/**"]
          deny: [{pkg: fixpoint/internal/cli, desc: &upward imports point down the tree in docs/architecture.md}]
        server:
          files: ["!$test", "**/internal/{deploy,verify,plan,galaxy,report,run,project,action,python,network,remote,template,load,host,lib,core}/**"]
          deny: [{pkg: fixpoint/internal/server, desc: *upward}]
        deploy:
          files: ["!$test", "**/internal/{verify,plan,galaxy,report,run,project,action,python,network,remote,template,load,host,lib,core}/**"]
          deny: [{pkg: fixpoint/internal/deploy, desc: *upward}]
        verify:
          files: ["!$test", "**/internal/{plan,galaxy,report,run,project,action,python,network,remote,template,load,host,lib,core}/**"]
          deny: [{pkg: fixpoint/internal/verify, desc: *upward}]
        plan:
          files: ["!$test", "**/internal/{galaxy,report,run,project,action,python,network,remote,template,load,host,lib,core}/**"]
          deny: [{pkg: fixpoint/internal/plan, desc: *upward}]
        galaxy:
          files: ["!$test", "**/internal/{report,run,project,action,python,network,remote,template,load,host,lib,core}/**"]
          deny: [{pkg: fixpoint/internal/galaxy, desc: *upward}]
        report:
          files: ["!$test", "**/internal/{run,project,action,python,network,remote,template,load,host,lib,core}/**"]
          deny: [{pkg: fixpoint/internal/report, desc: *upward}]
        run:
          files: ["!$test", "**/internal/{project,action,python,network,remote,template,load,host,lib,core}/**"]
          deny: [{pkg: fixpoint/internal/run, desc: *upward}]
        project:
          files: ["!$test", "**/internal/{action,python,network,remote,template,load,host,lib,core}/**"]
          deny: [{pkg: fixpoint/internal/project, desc: *upward}]
        action:
          files: ["!$test", "**/internal/{python,network,remote,template,load,host,lib,core}/**"]
          deny: [{pkg: fixpoint/internal/action, desc: *upward}]
        python:
          files: ["!$test", "**/internal/{network,remote,template,load,host,lib,core}/**"]
          deny: [{pkg: fixpoint/internal/python, desc: *upward}]
        network:
          files: ["!$test", "**/internal/{remote,template,load,host,lib,core}/**"]
          deny: [{pkg: fixpoint/internal/network, desc: *upward}]
        remote:
          files: ["!$test", "**/internal/{template,load,host,lib,core}/**"]
          deny: [{pkg: fixpoint/internal/remote, desc: *upward}]
        template:
          files: ["!$test", "**/internal/{load,host,lib,core}/**"]
          deny: [{pkg: fixpoint/internal/template, desc: *upward}]
        load:
          files: ["!$test", "**/internal/{host,lib,core}/**"]
          deny: [{pkg: fixpoint/internal/load, desc: *upward}]
        host:
          files: ["!$test", "**/internal/{lib,core}/**"]
          deny: [{pkg: fixpoint/internal/host, desc: *upward}]
        lib:
          files: ["!$test", "**/internal/core/**"]
          deny: [{pkg: fixpoint/internal/lib, desc: *upward}]
        tasks-know-no-layer:
          files: ["!$test", "**/internal/run/{task,engine}/**"]
          list-mode: lax
          deny: [{pkg: fixpoint/internal/run, desc: only run.Open knows the layers}]
          allow: [fixpoint/internal/run/task]
        tasks-know-no-device:
          files: ["!$test", "**/internal/run/{task,engine}/**"]
          deny: [{pkg: fixpoint/internal/network, desc: devices are behind task.Devices}]
        files-know-no-host:
          files: ["!$test", "**/internal/{load,template}/**"]
          deny: [{pkg: fixpoint/internal/host, desc: this runs on hosts}]
        host-knows-no-events:
          files: ["!$test", "**/internal/host/**"]
          deny: [{pkg: fixpoint/internal/core/event, desc: this belongs to the controller}]
        modules-use-system:
          files: ["**/internal/host/module/**", "!$test"]
          deny:
            - {pkg: "os$", desc: a module reaches the host only through system}
            - {pkg: os/exec, desc: a module reaches the host only through system}
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      forbid:
        - pattern: '^(os\.(Args|Exit|Chdir|Getwd|Environ|Getenv|LookupEnv|Setenv|Unsetenv|Stdin|Stdout|Stderr)|fmt\.Print(f|ln)?)$'
          msg: a run carries its own world, in config.World
  exclusions:
    presets: [std-error-handling]
    rules:
      # A value that is made once, and then only read, is not mutable state.
      - {linters: [gochecknoglobals], source: '= sync\.OnceValues?\('}
      - {linters: [gochecknoglobals], text: '^(migrations|keywordNames|(play|role|block|task)Level|directives) is'}
      - {linters: [gochecknoglobals, forbidigo], path: '_test\.go$|^test/'}
      # These own their process: the command, and what runs in the agent.
      - {linters: [forbidigo], path: '^(cmd/|packaging/|internal/cli/[^/]+$|internal/host/(agent|system|pyworker)/)'}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
