# Forced handlers do not keep max_fail_percentage from stopping the play.
- hosts: all
  gather_facts: false
  force_handlers: true
  max_fail_percentage: 0
  tasks:
    - {debug: msg=first, changed_when: true, notify: restart, tags: notify}
    - {fail: , when: inventory_hostname == 'h2'}
    - debug: msg=last
  handlers:
    - {name: restart, debug: msg=restarted}
