version: "2"
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - forbidigo
    - gochecknoglobals
    - gochecknoinits
    - gocritic
    - misspell
    - unconvert
  settings:
    depguard:
      rules:
        # The layers of docs/architecture.md, from the top. Each rule denies a layer's packages to
        # every file but those that it names, so a new package starts at the bottom.
        commands:
          files: ["!$test", "!**/{cmd,packaging}/**", "!**/internal/{cli,plan,verify,deploy,galaxy,manual,listing,report}/**"]
          deny:
            - {pkg: fixpoint/internal/cli, desc: &upward imports point down the layers in docs/architecture.md}
            - {pkg: fixpoint/internal/plan, desc: *upward}
            - {pkg: fixpoint/internal/verify, desc: *upward}
            - {pkg: fixpoint/internal/deploy, desc: *upward}
            - {pkg: fixpoint/internal/galaxy, desc: *upward}
            - {pkg: fixpoint/internal/manual, desc: *upward}
            - {pkg: fixpoint/internal/listing, desc: *upward}
            - {pkg: fixpoint/internal/report, desc: *upward}
            - {pkg: fixpoint/internal/page, desc: *upward}
        runs:
          files: ["!$test", "!**/internal/{cli,deploy,listing}/**", "!**/internal/{engine,executor}/**"]
          deny:
            - {pkg: fixpoint/internal/engine, desc: *upward}
            - {pkg: fixpoint/internal/executor, desc: *upward}
            - {pkg: fixpoint/internal/project, desc: *upward}
        playbooks:
          files: ["!$test", "!**/internal/{cli,deploy,listing,manual}/**", "!**/internal/{engine,executor,project,playbook,vars}/**"]
          deny:
            - {pkg: fixpoint/internal/playbook, desc: *upward}
            - {pkg: fixpoint/internal/vars, desc: *upward}
            - {pkg: fixpoint/internal/resolve, desc: *upward}
        tasks:
          files: ["!$test", "!**/internal/{cli,manual}/**", "!**/internal/{engine,executor,project,resolve,action,network,python}/**"]
          deny:
            - {pkg: fixpoint/internal/action, desc: *upward}
            - {pkg: fixpoint/internal/network, desc: *upward}
            - {pkg: fixpoint/internal/python$, desc: *upward}
            - {pkg: fixpoint/internal/python/plugins, desc: *upward}
        services:
          files: ["**/internal/**", "!$test", "!**/internal/{cli,listing,engine,executor,project,vars,action,network,python,templating,remote,transport}/**"]
          deny:
            - {pkg: fixpoint/internal/inventory, desc: *upward}
            - {pkg: fixpoint/internal/templating, desc: *upward}
            - {pkg: fixpoint/internal/remote, desc: *upward}
            - {pkg: fixpoint/internal/transport, desc: *upward}
            - {pkg: fixpoint/internal/agentbin, desc: *upward}
        # What runs on hosts and what the controller reads share a layer, and know nothing of each other.
        files:
          files: ["**/internal/{config,source,vault,event,jinja,yamlout}/**", "!$test"]
          deny:
            - {pkg: fixpoint/internal/agent, desc: &hosts this runs on hosts}
            - {pkg: fixpoint/internal/module, desc: *hosts}
            - {pkg: fixpoint/internal/system, desc: *hosts}
        agent:
          files: ["**/internal/{agent,module,system,python/worker}/**", "!$test"]
          deny:
            - {pkg: fixpoint/internal/config, desc: &controller this belongs to the controller}
            - {pkg: fixpoint/internal/source, desc: *controller}
            - {pkg: fixpoint/internal/vault, desc: *controller}
            - {pkg: fixpoint/internal/event, desc: *controller}
            - {pkg: fixpoint/internal/jinja, desc: *controller}
            - {pkg: fixpoint/internal/yamlout, desc: *controller}
        data:
          files: ["**/internal/{wire,change,argspec,value,fault,archive,charset,clock,fnmatch,keyvalue,pyre,shlex,wholefile}/**", "!$test"]
          list-mode: lax
          deny: [{pkg: fixpoint/internal/, desc: *upward}]
          allow: [fixpoint/internal/change, fixpoint/internal/fault, fixpoint/internal/value]
        modules-use-system:
          files: ["**/internal/module/**", "!$test"]
          deny:
            - {pkg: "os$", desc: a module reaches the host only through system}
            - {pkg: os/exec, desc: a module reaches the host only through system}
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
      - {linters: [forbidigo], path: '^(cmd|packaging|internal/(cli|agent|system|python/worker))/'}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
