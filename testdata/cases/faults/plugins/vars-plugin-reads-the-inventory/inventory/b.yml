plugin: constructed
use_vars_plugins: true
keyed_groups: [{key: place, prefix: at}]
