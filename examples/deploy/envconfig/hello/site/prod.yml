targets:
  - {host: prod1, labels: {canary: "true"}}
  - {host: prod2}
  - {host: prod3}
params:
  var.greeting: Welcome
  var.out: /tmp/fixpoint-example
rollout:
  waves:
    - {name: canary, select: canary=true, bake: 5s}
    - {name: rest, select: canary!=true}
  maxUnavailable: 1
