- name: Nobody
  hosts: absent
- name: Work
  hosts: all
  gather_facts: false
  vars_prompt: [{name: colour, default: green, private: false}]
  roles: [app]
  tasks:
    - {name: "Loop on {{ colour }}", debug: {msg: "{{ item }}"}, loop: [1, 2], when: item == 1}
    - {name: Hide, debug: {msg: secret}, no_log: true}
    - {name: Retry, command: "false", register: tried, until: tried.rc == 0, retries: 1, delay: 0, ignore_errors: true}
    - {name: Background, command: "true", async: 20, poll: 1, when: inventory_hostname == "a"}
    - {name: Elsewhere, command: "true", delegate_to: a}
    - {name: Include, include_tasks: part.yml}
    - {set_stats: {data: {release: 7}}, run_once: true}
    - block: [{name: Break, fail: {msg: no}}]
      rescue: [{name: Mend, debug: {msg: mended}}]
    - {name: Lose one, fail: {msg: lost}, when: inventory_hostname == "b"}
