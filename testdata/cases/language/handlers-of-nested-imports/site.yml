- hosts: nested
  gather_facts: false
  tasks:
    - {import_role: {name: app}, when: installed is undefined, delegate_to: other}
- hosts: listed
  gather_facts: false
  roles: [{role: app, when: installed is undefined}]
- hosts: applied
  gather_facts: false
  tasks:
    - {include_role: {name: app, apply: {when: installed is undefined}}, vars: {who: outer}}
- hosts: deep
  gather_facts: false
  tasks:
    - import_role: {name: top}
- hosts: dynamic
  gather_facts: false
  tasks:
    - {import_role: {name: late}, when: installed is undefined}
- {import_playbook: inner.yml, when: done is undefined}
