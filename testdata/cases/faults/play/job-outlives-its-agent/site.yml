# A job that nobody polls runs a little past its limit, and keeps its folder while other tasks go on.
- hosts: all
  gather_facts: false
  become: true
  tasks:
    - file: {path: ~deploy, mode: "0711"}
    - shell: sleep 3 && touch here && touch /tmp/finished
      become_user: alice
      async: 1
      poll: 0
    - command: "true"
    - wait_for: {path: /tmp/finished, timeout: 9}
