targets: [{host: web1}, {host: web2}]
rollout: {maxUnavailable: 1, onFailure: stop}
