# Three pretend hosts. project/group_vars/all.yml makes each a folder on this machine.
targets:
  - {host: web1, labels: {az: a, canary: "true"}}
  - {host: web2, labels: {az: a}}
  - {host: web3, labels: {az: b}}
params:
  var.greeting: Hello
  var.out: /tmp/fixpoint-example
rollout:
  waves:
    - {name: canary, select: canary=true, bake: 1s}
    - {name: rest, select: canary!=true, by: az}
  maxUnavailable: 1
  onFailure: rollback-all
