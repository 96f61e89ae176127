- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ [inventory_hostname, inventory_hostname_short, group_names] }}"}
    - debug: {msg: "{{ [inventory_hostname, inventory_hostname_short] }}"}
      vars: {inventory_hostname: "{{ item }}"}
      loop: [other]
    - set_fact: {group_names: "{{ group_names + ['extra'] }}", playbook_dir: /ignored, groups: ignored}
    - debug: {msg: "{{ [group_names, hostvars['one.example.com'].group_names, playbook_dir == '/ignored', groups.web] }}"}
      when: "'extra' in group_names"
    - command: echo {{ inventory_hostname }}
      vars: {inventory_hostname: renamed}
      register: said
    - debug: var=said.stdout
- hosts: all
  gather_facts: false
  vars: {inventory_hostname_short: of-the-play}
  tasks:
    - debug: {msg: "{{ [inventory_hostname, inventory_hostname_short, hostvars[inventory_hostname].inventory_hostname_short] }}"}
