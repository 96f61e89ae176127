- name: A file's name sees only the variables below vars_files
  hosts: localhost
  gather_facts: false
  vars: {which: play}
  vars_files: ["{{ which }}.yml"]
  roles: [r]
  tasks:
    - debug: {var: from}
      vars: {which: task}
    - include_vars: which.yml
    - debug: {var: from}
    - set_fact: {which: fact}
    - debug: {var: from}

- name: A role's defaults are below it, and so is a cacheable fact
  hosts: localhost
  gather_facts: false
  vars_files: ["{{ other }}.yml"]
  roles: [r]
  tasks:
    - set_fact: {other: fact}
    - debug: {var: from}
    - set_fact: {other: cached, cacheable: true}
    - debug: {var: from}

- name: A fact from an earlier play is seen through hostvars
  hosts: localhost
  gather_facts: false
  vars_files: ["{{ hostvars[inventory_hostname].which }}.yml"]
  tasks:
    - debug: {var: from}

- name: But not by its name
  hosts: localhost
  gather_facts: false
  vars_files: ["{{ which }}.yml"]
  tasks:
    - debug: {msg: "{{ from | default('unread') }}"}
