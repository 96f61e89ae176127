plugin: constructed
compose: {seen: env | default('none')}
keyed_groups: [{key: env, prefix: env}]
