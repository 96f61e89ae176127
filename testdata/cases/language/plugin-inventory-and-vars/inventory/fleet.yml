plugin: fleet
size: 2
keyed_groups: [{key: zone, prefix: zone}]
