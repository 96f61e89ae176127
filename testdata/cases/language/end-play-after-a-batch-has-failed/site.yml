- hosts: all
  gather_facts: false
  serial: 1
  tasks:
    - block:
        - fail:
      always:
        - meta: end_play

- hosts: all
  gather_facts: false
  tasks:
    - debug: {var: ansible_play_hosts}
    - fail:
