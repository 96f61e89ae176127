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
        commands-on-top:
          files: ["**/internal/**", "!**/internal/{cli,plan,verify,deploy,report}/**", "!$test"]
          deny:
            - {pkg: fixpoint/internal/cli, desc: this is a client of the engine}
            - {pkg: fixpoint/internal/plan, desc: this is a client of the engine}
            - {pkg: fixpoint/internal/verify, desc: this is a client of the engine}
            - {pkg: fixpoint/internal/deploy, desc: this is a client of the engine}
            - {pkg: fixpoint/internal/report, desc: this is a client of the engine}
        tasks-below-the-engine:
          files: ["**/internal/{action,network,python,resolve,playbook,inventory,vars,templating,remote,transport}/**", "!$test"]
          deny:
            - {pkg: fixpoint/internal/engine, desc: this runs the package that imports it}
            - {pkg: fixpoint/internal/executor, desc: this runs the package that imports it}
            - {pkg: fixpoint/internal/project, desc: this runs the package that imports it}
        host-side:
          files: ["**/internal/{agent,module,system,wire,change}/**", "!$test"]
          deny:
            - {pkg: fixpoint/internal/action, desc: this belongs to the controller}
            - {pkg: fixpoint/internal/config, desc: this belongs to the controller}
            - {pkg: fixpoint/internal/jinja, desc: this belongs to the controller}
            - {pkg: fixpoint/internal/remote, desc: this belongs to the controller}
            - {pkg: fixpoint/internal/source, desc: this belongs to the controller}
            - {pkg: fixpoint/internal/templating, desc: this belongs to the controller}
            - {pkg: fixpoint/internal/transport, desc: this belongs to the controller}
        data-at-the-bottom:
          files: ["**/internal/{value,fault,argspec,jinja,yamlout,source,vault,config,event}/**", "!$test"]
          deny:
            - {pkg: fixpoint/internal/action, desc: data knows nothing of running}
            - {pkg: fixpoint/internal/executor, desc: data knows nothing of running}
            - {pkg: fixpoint/internal/inventory, desc: data knows nothing of running}
            - {pkg: fixpoint/internal/module, desc: data knows nothing of running}
            - {pkg: fixpoint/internal/playbook, desc: data knows nothing of running}
            - {pkg: fixpoint/internal/remote, desc: data knows nothing of running}
            - {pkg: fixpoint/internal/system, desc: data knows nothing of running}
            - {pkg: fixpoint/internal/templating, desc: data knows nothing of running}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
