# run_once does not narrow a meta task, and each host sees those that have ended before it.
- hosts: all
  gather_facts: false
  tasks:
    - {debug: msg=first, changed_when: true, notify: restart}
    - run_once: true
      block:
        - meta: flush_handlers
        - {meta: end_host, when: inventory_hostname == 'h3'}
    - {meta: end_host, when: ansible_play_hosts | length == 2}
    - debug: msg=last
  handlers:
    - {name: restart, debug: msg=restarted}
