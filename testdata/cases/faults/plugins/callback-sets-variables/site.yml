# A callback sets variables of hosts and of the play when a play starts, and an action sees what it has set up.
- hosts: all
  gather_facts: false
  vars: {stage: test}
  tasks:
    - debug: {msg: "{{ badge }} {{ banner }}"}
    - greeted:
      register: greeted
    - debug: {var: greeted.by}
