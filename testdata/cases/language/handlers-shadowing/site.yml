- hosts: localhost
  gather_facts: false
  roles:
    - {role: a, when: true}
    - {role: b, when: gate is undefined}
  tasks:
    - set_fact: {gate: shut}
    - {name: Same name everywhere, debug: , changed_when: true, notify: [same, topic, b only, imported file, grouped]}
    - import_role: {name: c}
    - {name: Looped include, include_role: {name: d}, loop: [1, 2]}
  handlers:
    - {name: same, debug: {msg: play}}
    - {name: listener, debug: {msg: play}, listen: topic}
    - {name: imported file, import_tasks: file.yml}
    - name: grouped
      block:
        - {name: In the block, debug: , listen: grouped}
      rescue:
        - {name: Rescue, debug: }
