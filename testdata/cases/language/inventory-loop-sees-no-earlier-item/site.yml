- hosts: localhost
  gather_facts: false
  tasks:
    - add_host:
        name: new{{ item }}
        groups: added
        seen: "{{ groups.added | default([]) }} {{ hostvars.new1.seen | default('nothing') }}"
      loop: [1, 2, 9, 1]
      when: item != 9
      register: added
    - debug: {msg: "{{ [hostvars.new1.seen, hostvars.new2.seen, added.results | map(attribute='changed'), added.results | map(attribute='item')] }}"}
    - add_host: {name: "late{{ item }}", groups: late}
      loop: [1, 2, 3]
      when: groups.late is undefined
      changed_when: item == 2
      loop_control: {label: "number {{ item }}", break_when: item == 2}
    - debug: var=groups.late
    - add_host: {name: "checked{{ item }}", groups: checked}
      loop: [1, 2, 3]
      failed_when: item == 2
      ignore_errors: true
    - debug: var=groups.checked
- hosts: new1
  gather_facts: false
  tasks:
    - group_by: {key: "{{ item }}_{{ group_names | length }}"}
      loop: [a, b]
    - debug: var=group_names
