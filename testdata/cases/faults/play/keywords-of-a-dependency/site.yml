# What a role says of its dependency yields to all that a task which brings the role in has or inherits.
- {hosts: localhost, gather_facts: false, check_mode: true, roles: [outer]}
- {hosts: localhost, gather_facts: false, roles: [{role: outer, check_mode: true}]}
- {hosts: localhost, gather_facts: false, tasks: [{import_role: {name: outer}, check_mode: true}]}
- {hosts: localhost, gather_facts: false, tasks: [{block: [import_role: {name: outer}], check_mode: true}]}
- {hosts: localhost, gather_facts: false, check_mode: true, tasks: [import_role: {name: outer}]}
- {hosts: localhost, gather_facts: false, tasks: [include_role: {name: outer, apply: {check_mode: true}}]}
- {hosts: localhost, gather_facts: false, tasks: [{block: [include_role: {name: outer}], check_mode: true}]}
- {hosts: localhost, gather_facts: false, check_mode: true, tasks: [include_role: {name: outer}]}
